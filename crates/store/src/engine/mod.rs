//! What differs between SQLite and PostgreSQL, in a module for each.

pub(crate) mod checkpoints;
pub(crate) mod postgres;
pub(crate) mod purge;
pub(crate) mod sqlite;
mod sqlite_format;
mod sweep;

use std::time::Duration;

use sqlx::migrate::MigrateError;

use crate::{Error, Lane};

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
    /// What stands before and after a column, to give its bytes as lower-case hex.
    pub as_hex: (&'static str, &'static str),
    /// A subquery for the numbers in one value, which is a JSON array.
    pub numbers_in_json: &'static str,
}

/// A pool of connections for each lane.
pub(crate) struct Readers<Pool> {
    quick: Pool,
    pages: Pool,
    bulk: Pool,
}

impl Engine {
    pub(crate) fn dialect(self) -> Dialect {
        match self {
            Self::Sqlite => sqlite::DIALECT,
            Self::Postgres => postgres::DIALECT,
        }
    }
}

impl<Pool> Readers<Pool> {
    /// `pool` makes one with that many connections.
    fn new(pool: impl Fn(Lane, u32) -> Pool) -> Self {
        Self { quick: pool(Lane::Quick, 6), pages: pool(Lane::Pages, 6), bulk: pool(Lane::Bulk, 4) }
    }

    pub fn of(&self, lane: Lane) -> &Pool {
        match lane {
            Lane::Quick => &self.quick,
            Lane::Pages => &self.pages,
            Lane::Bulk => &self.bulk,
        }
    }

    fn all(&self) -> [&Pool; 3] {
        [&self.quick, &self.pages, &self.bulk]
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
