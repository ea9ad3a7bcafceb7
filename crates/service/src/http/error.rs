//! Errors as RFC 9457 problems.

use axum::response::{IntoResponse, Response};
use http::{HeaderValue, StatusCode, header};
use serde::Serialize;
use utoipa::ToSchema;
use whosent_log::EventError;

// The doc comments of this type appear in the OpenAPI document.
#[derive(Serialize, ToSchema)]
#[schema(as = Problem)]
pub struct ApiError {
    title: &'static str,
    status: u16,
    detail: String,
    /// Where in the body a malformed event is.
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    event: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    field: Option<Box<str>>,
    #[serde(skip)]
    is_bad_token: bool,
}

impl ApiError {
    pub fn new(status: u16, detail: impl Into<String>) -> Self {
        let title = StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason()).unwrap_or_default();
        Self { title, status, detail: detail.into(), line: None, event: None, field: None, is_bad_token: false }
    }

    /// The cause goes to the server's log alone, since it may name files and queries.
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!("{cause}");
        Self::new(500, "the server failed; its log has the cause")
    }

    pub fn status(&self) -> u16 {
        self.status
    }

    pub fn detail(&self) -> &str {
        &self.detail
    }

    pub fn into_detail(self) -> String {
        self.detail
    }
}

impl From<whosent_log::Error> for ApiError {
    fn from(error: whosent_log::Error) -> Self {
        use whosent_log::Error::*;
        let status = match error {
            Invalid(_) => 400,
            Unauthenticated => 401,
            Forbidden(_) => 403,
            NotFound(_) => 404,
            Conflict(_) => 409,
            Busy => 429,
            Damaged(_) => 500,
            Database(_) => return Self::new(503, Self::internal(error).detail),
            File { .. } | Setup(_) | Internal(_) => return Self::internal(error),
        };
        Self::new(status, error.to_string())
    }
}

impl From<whosent_identity::Error> for ApiError {
    fn from(error: whosent_identity::Error) -> Self {
        use whosent_identity::Error::*;
        let status = match error {
            WrongPassword | BadToken { .. } => 401,
            SignInRefused(_) => 403,
            OAuth(..) => 422,
            Provider(_) => 502,
            Throttled => 429,
            PasswordLength | SecondFactor(_) => 400,
            StepEnded => 410,
            Ledger(error) => return error.into(),
        };
        Self { is_bad_token: matches!(error, BadToken { .. }), ..Self::new(status, error.to_string()) }
    }
}

impl From<EventError> for ApiError {
    fn from(error: EventError) -> Self {
        let refusal = Self::new(400, error.to_string());
        Self { line: Some(error.line), event: error.event, field: error.field.map(Into::into), ..refusal }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let challenge = if self.is_bad_token { "Bearer error=\"invalid_token\"" } else { "Bearer" };
        let mut response =
            (status, [(header::CONTENT_TYPE, "application/problem+json")], axum::Json(self)).into_response();
        let advice = match status {
            StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, challenge)),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => Some((header::RETRY_AFTER, "1")),
            _ => None,
        };
        response.headers_mut().extend(advice.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    }
}
