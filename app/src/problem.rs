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
    /// The name of the form's field that is at fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
}

impl Problem {
    pub const SIGNED_OUT: &str = "your session has ended";

    pub fn new(status: u16, detail: impl Into<String>) -> Self {
        Self { status, detail: detail.into(), field: None }
    }

    pub fn in_field(field: &str, detail: impl Into<String>) -> Self {
        Self::new(400, detail).at(field)
    }

    pub fn at(self, field: &str) -> Self {
        Self { field: Some(field.into()), ..self }
    }

    pub fn changed_meanwhile(what: &str) -> Self {
        Self::new(
            409,
            format!(
                "the {what} has changed since you opened this page, so nothing was saved. Open it in another tab to see how"
            ),
        )
    }

    /// `cause` is serde's, and names the field in backquotes if one is missing.
    pub(crate) fn unreadable_form(cause: &str) -> Self {
        match cause.split_once("missing field `").and_then(|(_, rest)| rest.split_once('`')) {
            Some((field, _)) => Self::in_field(field, "fill this in"),
            None => Self::new(400, "a field holds something that cannot be read, such as letters in place of a number"),
        }
    }
}

impl FromServerFnError for Problem {
    type Encoder = JsonEncoding;

    fn from_server_fn_error(error: ServerFnErrorErr) -> Self {
        match error {
            ServerFnErrorErr::Request(_) => Self::new(503, "the server cannot be reached; try again in a moment"),
            ServerFnErrorErr::Args(cause) => Self::unreadable_form(&cause),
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
