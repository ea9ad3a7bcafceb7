//! The OAuth endpoints that agents call. Their errors have RFC 6749's form, which OAuth libraries read.

use std::net::SocketAddr;

use axum::{
    Json,
    body::Body,
    extract::{ConnectInfo, State},
    response::{IntoResponse, Response},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use http::{
    HeaderMap, StatusCode,
    header::{AUTHORIZATION, WWW_AUTHENTICATE},
};
use serde_json::{Value, json};
use whosent_app::{Problem, server::Site};
use whosent_evidence::token::{KeySet, MAX_TOKEN_BYTES};
use whosent_identity::{Client, Error, OAuthError, TokenRequest, TokenResponse};

use super::read_body;

const MAX_REGISTRATION_BYTES: usize = 64 << 10;

pub struct OAuthRefusal(Error);

pub async fn metadata(State(site): State<Site>) -> Json<Value> {
    Json(site.authority.metadata())
}

pub async fn keys(State(site): State<Site>) -> Json<KeySet> {
    Json(site.authority.keys())
}

pub async fn register(
    State(site): State<Site>,
    ConnectInfo(from): ConnectInfo<SocketAddr>,
    headers: HeaderMap,
    body: Body,
) -> Result<(StatusCode, Json<Value>), OAuthRefusal> {
    let asked = serde_json::from_slice(&read(&headers, body, MAX_REGISTRATION_BYTES).await?);
    let asked = asked.map_err(|problem| OAuthError::InvalidClientMetadata.because(problem.to_string()))?;
    Ok((StatusCode::CREATED, Json(site.authority.register(asked, from.ip()).await?)))
}

pub async fn token(
    State(site): State<Site>,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<TokenResponse>, OAuthRefusal> {
    let (client, request) = authenticated(&site, &headers, body).await?;
    Ok(Json(site.authority.grant(&client, &request).await?))
}

pub async fn revoke(State(site): State<Site>, headers: HeaderMap, body: Body) -> Result<(), OAuthRefusal> {
    let (client, request) = authenticated(&site, &headers, body).await?;
    Ok(site.authority.revoke(&client, &request).await?)
}

async fn authenticated(site: &Site, headers: &HeaderMap, body: Body) -> Result<(Client, TokenRequest), Error> {
    let request = token_request(&read(headers, body, MAX_TOKEN_BYTES).await?);
    let request =
        request.map_err(|problem| OAuthError::InvalidRequest.because(format!("the form is unsound: {problem}")))?;
    let in_form = request.client_id.clone().map(|id| (id, request.client_secret.clone()));
    let (id, secret) = basic_credentials(headers).or(in_form).unwrap_or_default();
    Ok((site.authority.authenticate(&id, secret.as_deref()).await?, request))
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

impl From<Error> for OAuthRefusal {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for OAuthRefusal {
    fn into_response(self) -> Response {
        let (status, code, description) = match self.0 {
            Error::OAuth(code @ OAuthError::InvalidClient, description) => (401, json!(code), description),
            Error::OAuth(code, description) => (400, json!(code), description),
            other => match Problem::from(other) {
                Problem { status: 429, detail } => (429, json!("temporarily_unavailable"), detail),
                Problem { status: status @ 500.., detail } => (status, json!("server_error"), detail),
                Problem { detail, .. } => (400, json!(OAuthError::InvalidRequest), detail),
            },
        };
        let challenge = (status == 401).then_some([(WWW_AUTHENTICATE, "Basic realm=\"whosent\"")]);
        let status = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        (status, challenge, Json(json!({"error": code, "error_description": description}))).into_response()
    }
}
