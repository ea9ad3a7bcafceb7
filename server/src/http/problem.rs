//! Errors as RFC 9457 problems.

use axum::response::{IntoResponse, Response};
use http::{HeaderValue, StatusCode, header};
use serde::Serialize;
use whosent_app::Problem;
use whosent_ledger::EventError;

#[derive(Serialize)]
pub struct Refusal {
    title: &'static str,
    #[serde(flatten)]
    problem: Problem,
    #[serde(flatten)]
    place: Option<Box<PlaceInBody>>,
    #[serde(skip)]
    is_bad_token: bool,
}

#[derive(Serialize)]
struct PlaceInBody {
    line: usize,
    event: Option<usize>,
    field: Option<String>,
}

impl Refusal {
    pub fn new(status: u16, detail: impl Into<String>) -> Self {
        let title = StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason()).unwrap_or_default();
        Self { title, problem: Problem::new(status, detail), place: None, is_bad_token: false }
    }

    pub fn into_detail(self) -> String {
        self.problem.detail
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
        Self {
            place: Some(Box::new(PlaceInBody { line: error.line, event: error.event, field: error.field })),
            ..refusal
        }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.problem.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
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
