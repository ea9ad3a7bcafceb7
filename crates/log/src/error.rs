//! Why an operation on the ledger failed.

use std::{io, path::PathBuf, sync::Arc};

use whosent_store as store;
use whosent_store::{Head, system_of};

/// The first group is the caller's to mend, and its text may be shown to them. The second is the operator's.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Invalid(String),
    #[error("the key, token or link is unknown, revoked or expired")]
    Unauthenticated,
    #[error("{0}")]
    Forbidden(String),
    /// Also the answer for what exists but is not the viewer's to know of.
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Conflict(String),
    #[error("too many events are waiting to be stored; send these again in a moment")]
    Busy,

    #[error(transparent)]
    Database(store::Error),
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: Arc<io::Error> },
    #[error("{0}")]
    Setup(String),
    #[error("the store is damaged: {0}")]
    Damaged(String),
    #[error("{0}")]
    Internal(String),
}

impl Error {
    pub(crate) fn file(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::File { path: path.into(), cause: Arc::new(cause) }
    }

    pub fn internal(cause: impl ToString) -> Self {
        Self::Internal(cause.to_string())
    }

    pub(crate) fn behind(logs: &str) -> Self {
        Self::Setup(format!(
            "the database is behind what these keys have signed for {logs}, and going on would fork the record. Use a \
             newer database if there is one; otherwise run `whosent recover`"
        ))
    }

    pub fn closed(log: &Head) -> Self {
        let system = system_of(&log.name);
        Self::Conflict(format!("the log {} was closed after a loss, and takes nothing new; use {system}", log.name))
    }

    pub fn no_system(name: &str) -> Self {
        store::Error::NoSuchLog(name.into()).into()
    }
}

impl From<store::Error> for Error {
    fn from(error: store::Error) -> Self {
        match error {
            store::Error::NoSuchLog(_) => Self::NotFound(error.to_string()),
            store::Error::Empty | store::Error::Setup(_) => Self::Setup(error.to_string()),
            store::Error::Damaged(problem) => Self::Damaged(problem),
            store::Error::File { path, cause } => Self::File { path, cause },
            store::Error::Database(_) => Self::Database(error),
        }
    }
}
