//! Errors as RFC 9457 problems.

use axum::response::{IntoResponse, Response};
use http::{HeaderValue, StatusCode, header};
use serde::Serialize;
use utoipa::ToSchema;
use whosent_app::Problem;
use whosent_ledger::EventError;

#[derive(Serialize, ToSchema)]
#[schema(as = Problem)]
pub struct Refusal {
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

impl Refusal {
    pub fn new(status: u16, detail: impl Into<String>) -> Self {
        let title = StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason()).unwrap_or_default();
        Self { title, status, detail: detail.into(), line: None, event: None, field: None, is_bad_token: false }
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

impl From<whosent_ledger::Error> for Refusal {
    fn from(error: whosent_ledger::Error) -> Self {
        let Problem { status, detail } = error.into();
        Self::new(status, detail)
    }
}

impl From<whosent_identity::Error> for Refusal {
    fn from(error: whosent_identity::Error) -> Self {
        let is_bad_token = matches!(error, whosent_identity::Error::BadToken { .. });
        let Problem { status, detail } = error.into();
        Self { is_bad_token, ..Self::new(status, detail) }
    }
}

impl From<EventError> for Refusal {
    fn from(error: EventError) -> Self {
        let refusal = Self::new(400, error.to_string());
        Self { line: Some(error.line), event: error.event, field: error.field.map(Into::into), ..refusal }
    }
}

impl IntoResponse for Refusal {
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
