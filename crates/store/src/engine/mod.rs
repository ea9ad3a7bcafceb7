//! What differs between SQLite and PostgreSQL, in a module for each.

pub(crate) mod postgres;
pub(crate) mod sqlite;

use std::time::Duration;

use sqlx::{Pool, migrate::MigrateError};

use crate::Error;

const CONNECTIONS: u32 = 8;
/// How long a query waits for a connection.
const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq)]
pub enum Engine {
    Sqlite,
    Postgres,
}

/// The words that the two engines spell differently.
pub(crate) struct Dialect {
    /// Ends a `SELECT` whose rows nobody else may change until the commit.
    pub lock_rows: &'static str,
    /// Begins an `INSERT` of many rows, in a transaction that is given up if one of them fails.
    pub bulk_insert: &'static str,
    /// What stands before and after a column, to give its bytes as lower-case hex.
    pub as_hex: (&'static str, &'static str),
}

pub(crate) struct Pools<D: sqlx::Database> {
    pub readers: Pool<D>,
    /// Apart from the readers, so that a long report never holds up a write.
    pub writers: Pool<D>,
}

impl Engine {
    pub(crate) fn dialect(self) -> Dialect {
        match self {
            Self::Sqlite => sqlite::DIALECT,
            Self::Postgres => postgres::DIALECT,
        }
    }
}

impl<D: sqlx::Database> Pools<D> {
    pub async fn close(&self) {
        self.readers.close().await;
        self.writers.close().await;
    }
}

fn migration_failed(error: MigrateError) -> Error {
    Error::Setup(match error {
        MigrateError::VersionMissing(schema) => format!(
            "the database is newer than this program: it has schema {schema}, which Whosent {} does not know. \
             Nothing was changed; install the newer Whosent",
            env!("CARGO_PKG_VERSION")
        ),
        other => format!("cannot bring the database up to date: {other}"),
    })
}
