//! What comes back from an upstream, and why nothing did.

use std::sync::Arc;

use axum::body::Bytes;
use futures::{StreamExt, TryStreamExt, stream::BoxStream};
use http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use whosent_evidence::Outcome;
use whosent_identity::{Upstream, root_cause};
use whosent_service::http::ApiError;

use super::{
    events::{Event, Splitter},
    scrub::Scrubber,
};

const MAX_RESULT_BYTES: usize = 32 << 20;

/// Why a request has no answer from its upstream.
#[derive(Debug)]
pub struct Failure {
    pub outcome: Outcome,
    pub text: String,
}

/// Nothing can be read from it that still holds the credential which the upstream was given.
pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    body: BoxStream<'static, Result<Bytes, Failure>>,
    scrubber: Arc<Scrubber>,
}

impl Reply {
    pub fn new(
        status: StatusCode,
        mut headers: HeaderMap,
        body: BoxStream<'static, Result<Bytes, Failure>>,
        credential: &str,
    ) -> Self {
        let scrubber = Arc::new(Scrubber::new(credential));
        for value in headers.values_mut() {
            let scrubbed = HeaderValue::from_maybe_shared(scrubber.scrub(Bytes::copy_from_slice(value.as_bytes())));
            *value = scrubbed.unwrap_or(HeaderValue::from_static(""));
        }
        let mut read = 0;
        let count = move |piece: Result<Bytes, Failure>| {
            read += piece.as_ref().map_or(0, Bytes::len);
            if read > MAX_RESULT_BYTES { Err(Failure::error("the upstream's answer is over 32 MiB")) } else { piece }
        };
        Self { status, headers, body: body.map(count).boxed(), scrubber }
    }

    /// Adds a header with the upstream's credential to a request, and sends it.
    pub async fn to(request: reqwest::RequestBuilder, (name, value): (String, String)) -> Result<Self, Failure> {
        let header = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(&value).ok());
        let header = header.ok_or_else(|| Failure::error("the credential does not fit into a header"))?;
        let broken = |error: reqwest::Error| Failure::error(format!("the upstream failed: {}", root_cause(&error)));
        let response = request.headers(HeaderMap::from_iter([header])).send().await.map_err(broken)?;
        let status = response.status();
        // Passed on, these would tell the agent that its own token is bad, or lead it round the gateway.
        if status == StatusCode::UNAUTHORIZED || status.is_redirection() {
            return Err(Failure::error(format!("the upstream answered the gateway with {status}")));
        }
        Ok(Self::new(status, response.headers().clone(), response.bytes_stream().map_err(broken).boxed(), &value))
    }

    pub fn is_stream(&self) -> bool {
        let media_type = self.headers.get(http::header::CONTENT_TYPE);
        media_type.is_some_and(|media_type| media_type.as_bytes().starts_with(b"text/event-stream"))
    }

    pub async fn whole(self) -> Result<Bytes, Failure> {
        Ok(self.scrubber.scrub(self.body.map_ok(Vec::from).try_concat().await?.into()))
    }

    /// Whole events, so that no credential slips through in two pieces.
    pub fn events(self) -> BoxStream<'static, Result<Event, Failure>> {
        let Self { mut body, scrubber, .. } = self;
        Box::pin(async_stream::try_stream! {
            let mut splitter = Splitter::default();
            while let Some(piece) = body.next().await {
                splitter.feed(&piece?);
                while let Some(event) = splitter.next_event() {
                    yield Event(scrubber.scrub(event.0));
                }
            }
        })
    }
}

impl Failure {
    pub fn error(text: impl Into<String>) -> Self {
        Self { outcome: Outcome::Error, text: text.into() }
    }

    pub fn cancelled() -> Self {
        Self { outcome: Outcome::Cancelled, text: "the agent cancelled it, though the tool may have run".into() }
    }

    pub fn timed_out(upstream: &Upstream) -> Self {
        let text = format!("the upstream did not answer within {} seconds", upstream.timeout_seconds);
        Self { outcome: Outcome::Timeout, text }
    }

    pub fn status(&self) -> StatusCode {
        if self.outcome == Outcome::Timeout { StatusCode::GATEWAY_TIMEOUT } else { StatusCode::BAD_GATEWAY }
    }
}

impl From<whosent_identity::Error> for Failure {
    fn from(error: whosent_identity::Error) -> Self {
        Self::error(ApiError::from(error).into_detail())
    }
}

impl From<whosent_log::Error> for Failure {
    fn from(error: whosent_log::Error) -> Self {
        Self::error(ApiError::from(error).into_detail())
    }
}

impl From<Failure> for ApiError {
    fn from(failure: Failure) -> Self {
        Self::new(failure.status().as_u16(), failure.text)
    }
}

impl std::error::Error for Failure {}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}
