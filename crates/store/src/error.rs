//! Why an operation on the database failed.

use std::{io, path::PathBuf, sync::Arc};

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no system named \"{0:.80}\"")]
    NoSuchLog(String),
    #[error("the database is empty: it was lost, or another one is meant")]
    Empty,
    #[error("the database failed: {0}")]
    Database(Arc<dyn std::error::Error + Send + Sync>),
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: Arc<io::Error> },
    #[error("{0}")]
    Setup(String),
    #[error("the store is damaged: {0}")]
    Damaged(String),
}

impl Error {
    pub fn unsound_head(log: &str, problem: impl std::fmt::Display) -> Self {
        Self::Damaged(format!("the head of the log \"{log}\" is unsound: {problem}"))
    }

    pub fn missing_record(index: u64) -> Self {
        Self::Damaged(format!("record {index} is missing"))
    }
}

impl From<sqlx::Error> for Error {
    fn from(cause: sqlx::Error) -> Self {
        Self::Database(Arc::new(cause))
    }
}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        Self::Database(Arc::new(cause))
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(cause: tokio::task::JoinError) -> Self {
        Self::Database(Arc::new(cause))
    }
}
