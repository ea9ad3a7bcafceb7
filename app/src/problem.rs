use leptos::server_fn::{
    codec::JsonEncoding,
    error::{FromServerFnError, ServerFnErrorErr},
};
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use whosent_service::http::ApiError;

/// A refusal or failure, in words that may be shown to whoever asked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{detail}")]
pub struct Problem {
    /// As in HTTP.
    pub status: u16,
    pub detail: String,
}

impl Problem {
    pub fn new(status: u16, detail: impl Into<String>) -> Self {
        Self { status, detail: detail.into() }
    }
}

impl FromServerFnError for Problem {
    type Encoder = JsonEncoding;

    fn from_server_fn_error(error: ServerFnErrorErr) -> Self {
        match error {
            ServerFnErrorErr::Request(_) => Self::new(503, "the server cannot be reached"),
            other => Self::new(400, other.to_string()),
        }
    }
}

#[cfg(feature = "ssr")]
impl From<ApiError> for Problem {
    fn from(error: ApiError) -> Self {
        Self::new(error.status(), error.into_detail())
    }
}

#[cfg(feature = "ssr")]
impl From<whosent_log::Error> for Problem {
    fn from(error: whosent_log::Error) -> Self {
        ApiError::from(error).into()
    }
}

#[cfg(feature = "ssr")]
impl From<whosent_identity::Error> for Problem {
    fn from(error: whosent_identity::Error) -> Self {
        ApiError::from(error).into()
    }
}
