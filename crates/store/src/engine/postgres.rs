//! PostgreSQL: several writers, locks on rows, and a planner that must be told how large a log is.

use std::ops::Range;

use sqlx::{
    ConnectOptions, Connection, Executor, PgConnection, Postgres,
    postgres::{PgConnectOptions, PgPoolOptions},
};

use super::{ACQUIRE_TIMEOUT, CONNECTIONS, Dialect, Pools, migration_failed};
use crate::Error;

pub(crate) const BEGIN_SNAPSHOT: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
pub(super) const DIALECT: Dialect =
    Dialect { lock_rows: " FOR NO KEY UPDATE", bulk_insert: "INSERT", as_hex: ("encode(", ", 'hex')") };
/// A commit must have reached the disk when it returns, whatever the server's own default is.
const SETTINGS: &str = "SET default_transaction_isolation = 'read committed'; SET jit = off;
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";
/// From this size on, the planner no longer takes a log for a few rows.
const GROWN_LOG: u64 = 1 << 20;

pub(crate) async fn open(url: &str, may_set_up: bool) -> Result<Pools<Postgres>, Error> {
    let options: PgConnectOptions = url.parse()?;
    // A pool would try again for a minute, and then hide the cause.
    let mut first = options.connect().await?;
    if !may_set_up && first.fetch_optional("SELECT 1 WHERE to_regclass('installation') IS NOT NULL").await?.is_none() {
        return Err(Error::Empty);
    }
    first.execute(SETTINGS).await?;
    sqlx::migrate!("../../migrations/postgres").run(&mut first).await.map_err(migration_failed)?;
    first.close().await?;
    let pool = || {
        PgPoolOptions::new()
            .max_connections(CONNECTIONS)
            .acquire_timeout(ACQUIRE_TIMEOUT)
            .after_connect(|connection, _| Box::pin(async move { connection.execute(SETTINGS).await.map(drop) }))
            .connect_lazy_with(options.clone())
    };
    Ok(Pools { readers: pool(), writers: pool() })
}

/// Has PostgreSQL measure the tables whenever a young log doubles. It takes a log that it has not measured for a few
/// rows, and reads all of it for each lookup; in a large database it would be slow to notice by itself.
pub(crate) async fn note_growth(connection: &mut PgConnection, sizes: Range<u64>) -> Result<(), Error> {
    let has_doubled = sizes.start.checked_ilog2() != sizes.end.checked_ilog2();
    if has_doubled && sizes.start < GROWN_LOG {
        // Only these columns matter to ingest. A table that is being measured already is skipped, which needs no warning.
        let analyze = "SET LOCAL client_min_messages = error;
            ANALYZE (SKIP_LOCKED) records (log, idx, cause, call_key), event_index, tallies (log, quarters, start)";
        connection.execute(analyze).await?;
    }
    Ok(())
}
