use leptos::server_fn::{
    codec::JsonEncoding,
    error::{FromServerFnError, ServerFnErrorErr},
};
use serde::{Deserialize, Serialize};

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
impl Problem {
    /// The cause goes to the server's log alone, since it may name files and queries.
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!("{cause}");
        Self::new(500, "the server failed; its log has the cause")
    }
}

#[cfg(feature = "ssr")]
impl From<whosent_ledger::Error> for Problem {
    fn from(error: whosent_ledger::Error) -> Self {
        use whosent_ledger::Error::*;
        let status = match error {
            Invalid(_) => 400,
            Unauthenticated => 401,
            Forbidden(_) => 403,
            NotFound(_) => 404,
            Conflict(_) => 409,
            Busy => 429,
            Damaged(_) => 500,
            Database(_) => return Self { status: 503, ..Self::internal(error) },
            File { .. } | Setup(_) | Internal(_) => return Self::internal(error),
        };
        Self::new(status, error.to_string())
    }
}

#[cfg(feature = "ssr")]
impl From<whosent_identity::Error> for Problem {
    fn from(error: whosent_identity::Error) -> Self {
        use whosent_identity::Error::*;
        let status = match error {
            WrongPassword | BadToken { .. } => 401,
            SignInRefused(_) => 403,
            OAuth(..) => 422,
            Provider(_) => 502,
            Throttled => 429,
            PasswordLength => 400,
            Ledger(error) => return error.into(),
        };
        Self::new(status, error.to_string())
    }
}
