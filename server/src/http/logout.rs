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
use whosent_app::server::Site;

use super::{
    Refusal, read_body,
    throttle::{Sender, Throttle},
};

const MAX_FORM_BYTES: usize = 64 << 10;

#[derive(Deserialize)]
struct Form {
    logout_token: String,
}

/// The specification has one status for a logout that is invalid and for one that failed.
pub async fn receive(
    State(site): State<Site>,
    Extension(throttle): Extension<Arc<Throttle>>,
    ConnectInfo(from): ConnectInfo<SocketAddr>,
    Path(issuer): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Response {
    if let Err(throttled) = throttle.check(from.ip(), Sender::Provider(&issuer)) {
        return throttled.into_response();
    }
    match log_out(&site, &issuer, &headers, body).await {
        Ok(()) => StatusCode::OK.into_response(),
        Err(refusal) => {
            throttle.count(from.ip(), Sender::Provider(&issuer));
            let error = json!({"error": "invalid_request", "error_description": refusal.into_detail()});
            (StatusCode::BAD_REQUEST, Json(error)).into_response()
        }
    }
}

async fn log_out(site: &Site, issuer: &str, headers: &HeaderMap, body: Body) -> Result<(), Refusal> {
    let form = serde_urlencoded::from_bytes(&read_body(headers, body, MAX_FORM_BYTES).await?);
    let Form { logout_token } = form.map_err(|_| Refusal::new(400, "the form must have one logout_token"))?;
    Ok(site.authority.log_out(issuer, &logout_token).await?)
}
