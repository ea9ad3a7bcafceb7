//! The OAuth endpoints that agents call. Their errors have RFC 6749's form, which OAuth libraries read.

use std::{net::SocketAddr, sync::Arc};

use axum::{
    Extension, Json,
    body::Body,
    extract::{ConnectInfo, State},
    response::{IntoResponse, Response},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use http::{
    HeaderMap, StatusCode,
    header::{AUTHORIZATION, RETRY_AFTER, WWW_AUTHENTICATE},
};
use serde_json::{Value, json};
use whosent_identity::{Error, OAuthError, TokenRequest, TokenResponse};
use whosent_service::{
    AppState,
    http::{ApiError, read_body},
};
use whosent_tokens::jwt::{KeySet, MAX_TOKEN_BYTES};

use super::throttle::{Sender, Throttle, Throttled};

const MAX_REGISTRATION_BYTES: usize = 64 << 10;

pub enum OAuthErrorResponse {
    Failed(Error),
    Throttled(Throttled),
}

pub async fn metadata(State(state): State<AppState>) -> Json<Value> {
    Json(state.authority.metadata())
}

pub async fn keys(State(state): State<AppState>) -> Json<KeySet> {
    Json(state.authority.keys())
}

pub async fn register(
    State(state): State<AppState>,
    Extension(throttle): Extension<Arc<Throttle>>,
    ConnectInfo(from): ConnectInfo<SocketAddr>,
    headers: HeaderMap,
    body: Body,
) -> Result<(StatusCode, Json<Value>), OAuthErrorResponse> {
    throttle.count(from.ip(), Sender::Unregistered)?;
    let asked = serde_json::from_slice(&read(&headers, body, MAX_REGISTRATION_BYTES).await?);
    let asked = asked.map_err(|problem| OAuthError::InvalidClientMetadata.because(problem.to_string()))?;
    Ok((StatusCode::CREATED, Json(state.authority.register(asked, from.ip()).await?)))
}

pub async fn token(
    State(state): State<AppState>,
    Extension(throttle): Extension<Arc<Throttle>>,
    ConnectInfo(from): ConnectInfo<SocketAddr>,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<TokenResponse>, OAuthErrorResponse> {
    let form = Form::read(&headers, body).await;
    let granted = async {
        let request = form.request?;
        let client = state.authority.authenticate(&form.client_id, form.client_secret.as_deref()).await?;
        state.authority.grant(&client, &request).await
    };
    granted.await.map(Json).map_err(|error| counted(error, &throttle, from, &form.client_id))
}

pub async fn revoke(
    State(state): State<AppState>,
    Extension(throttle): Extension<Arc<Throttle>>,
    ConnectInfo(from): ConnectInfo<SocketAddr>,
    headers: HeaderMap,
    body: Body,
) -> Result<(), OAuthErrorResponse> {
    let form = Form::read(&headers, body).await;
    let revoked = async {
        let request = form.request?;
        let client = state.authority.authenticate(&form.client_id, form.client_secret.as_deref()).await?;
        state.authority.revoke(&client, &request).await
    };
    revoked.await.map_err(|error| counted(error, &throttle, from, &form.client_id))
}

/// Past the limit a failure is answered with 429, which tells an OAuth library to back off.
fn counted(error: Error, throttle: &Throttle, from: SocketAddr, client_id: &str) -> OAuthErrorResponse {
    throttle.count(from.ip(), Sender::Client(client_id)).map_or_else(Into::into, |()| error.into())
}

/// A request for a token or a revocation, with credentials that are not yet verified.
struct Form {
    client_id: String,
    client_secret: Option<String>,
    request: Result<TokenRequest, Error>,
}

impl Form {
    async fn read(headers: &HeaderMap, body: Body) -> Self {
        let unsound = |problem| OAuthError::InvalidRequest.because(format!("the form is unsound: {problem}"));
        let request = read(headers, body, MAX_TOKEN_BYTES).await.and_then(|form| token_request(&form).map_err(unsound));
        let in_form =
            request.as_ref().ok().and_then(|form| Some((form.client_id.clone()?, form.client_secret.clone())));
        let (client_id, client_secret) = basic_credentials(headers).or(in_form).unwrap_or_default();
        Self { client_id, client_secret, request }
    }
}

/// A field with no value counts as absent.
fn token_request(form: &[u8]) -> anyhow::Result<TokenRequest> {
    let mut fields: Vec<(String, String)> = serde_urlencoded::from_bytes(form)?;
    fields.retain(|(_, value)| !value.is_empty());
    Ok(serde_urlencoded::from_str(&serde_urlencoded::to_string(fields)?)?)
}

/// The id and the secret are each form-encoded before they are joined.
fn basic_credentials(headers: &HeaderMap) -> Option<(String, Option<String>)> {
    let (scheme, encoded) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    let joined = String::from_utf8(BASE64_STANDARD.decode(encoded.trim()).ok()?).ok()?;
    let (id, secret) =
        serde_urlencoded::from_str::<Vec<(String, String)>>(&joined.replacen(':', "=", 1)).ok()?.pop()?;
    scheme.eq_ignore_ascii_case("basic").then_some((id, Some(secret)))
}

async fn read(headers: &HeaderMap, body: Body, limit: usize) -> Result<Vec<u8>, Error> {
    read_body(headers, body, limit).await.map_err(|refusal| OAuthError::InvalidRequest.because(refusal.into_detail()))
}

impl From<Error> for OAuthErrorResponse {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<Throttled> for OAuthErrorResponse {
    fn from(throttled: Throttled) -> Self {
        Self::Throttled(throttled)
    }
}

impl IntoResponse for OAuthErrorResponse {
    fn into_response(self) -> Response {
        let error = match self {
            Self::Failed(error) => error,
            Self::Throttled(throttled) => return throttled.into_response(),
        };
        let (status, code, description) = match error {
            Error::OAuth(code @ OAuthError::InvalidClient, description) => (401, json!(code), description),
            Error::OAuth(code, description) => (400, json!(code), description),
            other => {
                let error = ApiError::from(other);
                match error.status() {
                    429 => (429, json!("temporarily_unavailable"), error.into_detail()),
                    status @ 500.. => (status, json!("server_error"), error.into_detail()),
                    _ => (400, json!(OAuthError::InvalidRequest), error.into_detail()),
                }
            }
        };
        let challenge = (status == 401).then_some([(WWW_AUTHENTICATE, "Basic realm=\"whosent\"")]);
        let retry_after = (status == 429).then_some([(RETRY_AFTER, "60")]);
        let status = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        (status, challenge, retry_after, Json(json!({"error": code, "error_description": description}))).into_response()
    }
}
