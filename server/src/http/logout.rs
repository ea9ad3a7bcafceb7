//! Where a provider posts its back-channel logouts.

use std::{net::SocketAddr, sync::Arc};

use axum::{
    Extension, Json,
    body::Body,
    extract::{ConnectInfo, Path, State},
    response::{IntoResponse, Response},
};
use http::{HeaderMap, StatusCode};
use serde::Deserialize;
use serde_json::json;
use whosent_service::{
    AppState,
    http::{ApiError, read_body},
};

use super::throttle::{Sender, Throttle};

const MAX_FORM_BYTES: usize = 64 << 10;

#[derive(Deserialize)]
struct Form {
    logout_token: String,
}

/// The specification has one status for a logout that is invalid and for one that failed.
pub async fn receive(
    State(state): State<AppState>,
    Extension(throttle): Extension<Arc<Throttle>>,
    ConnectInfo(from): ConnectInfo<SocketAddr>,
    Path(issuer): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Response {
    let Err(error) = log_out(&state, &issuer, &headers, body).await else { return StatusCode::OK.into_response() };
    if let Err(throttled) = throttle.count(from.ip(), Sender::Provider(&issuer)) {
        return throttled.into_response();
    }
    let error = json!({"error": "invalid_request", "error_description": error.into_detail()});
    (StatusCode::BAD_REQUEST, Json(error)).into_response()
}

async fn log_out(state: &AppState, issuer: &str, headers: &HeaderMap, body: Body) -> Result<(), ApiError> {
    let form = serde_urlencoded::from_bytes(&read_body(headers, body, MAX_FORM_BYTES).await?);
    let Form { logout_token } = form.map_err(|_| ApiError::new(400, "the form must have one logout_token"))?;
    Ok(state.authority.log_out(issuer, &logout_token).await?)
}
