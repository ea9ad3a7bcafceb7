//! PostgreSQL: several writers, locks on rows, and a planner that must be told how large a log is.

pub(crate) mod copy;
pub(crate) mod statements;

use std::ops::Range;

use sqlx::{
    ConnectOptions, Connection, Executor, PgConnection, PgPool,
    postgres::{PgConnectOptions, PgPoolOptions},
};

use super::{ACQUIRE_TIMEOUT, Dialect, Readers, migration_failed};
use crate::Error;

pub(crate) const BEGIN_SNAPSHOT: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
pub(super) const DIALECT: Dialect = Dialect {
    lock_rows: " FOR NO KEY UPDATE",
    as_hex: ("encode(", ", 'hex')"),
    numbers_in_json: "(SELECT CAST(value AS BIGINT) FROM json_array_elements_text(CAST(? AS json)))",
};
/// A commit must have reached the disk when it returns, whatever the server's own default is. It is said for each
/// transaction, since a pooler does not keep a session's settings.
pub(crate) const BEGIN_WRITE: &str = "BEGIN ISOLATION LEVEL READ COMMITTED;
    SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'";
const SETTINGS: &str = "SET jit = off";
const WRITERS: u32 = 8;
/// The number is arbitrary. The lock ends with the transaction, and so works through a pooler.
const LOCK_FOR_MIGRATIONS: &str = "SELECT pg_advisory_xact_lock(7380)";
/// PostgreSQL's codes for a prepared statement that is missing, and for one that exists already.
const STATEMENT_MIX_UPS: [&str; 2] = ["26000", "42P05"];
/// From this size on, the planner no longer takes a log for a few rows.
const GROWN_LOG: u64 = 1 << 20;

pub(crate) struct Pools {
    pub readers: Readers<PgPool>,
    pub writers: PgPool,
}

impl Pools {
    pub async fn close(&self) {
        for pool in self.readers.all().into_iter().chain([&self.writers]) {
            pool.close().await;
        }
    }
}

pub(crate) async fn open(url: &str, may_set_up: bool) -> Result<Pools, Error> {
    // PgBouncer refuses this parameter, and no table has floats.
    let options = url.parse::<PgConnectOptions>()?.extra_float_digits(None);
    // A pool would try again for a minute, and then hide the cause.
    let mut first = options.connect().await?;
    require_own_statements(&mut first, options.connect().await?).await?;
    if !may_set_up && first.fetch_optional("SELECT 1 WHERE to_regclass('installation') IS NOT NULL").await?.is_none() {
        return Err(Error::Empty);
    }
    let mut transaction = first.begin_with(BEGIN_WRITE).await?;
    transaction.execute(LOCK_FOR_MIGRATIONS).await?;
    sqlx::migrate!("../../migrations/postgres")
        .set_locking(false)
        .run(&mut *transaction)
        .await
        .map_err(migration_failed)?;
    transaction.commit().await?;
    first.close().await?;
    let pool = |connections| {
        PgPoolOptions::new()
            .max_connections(connections)
            .acquire_timeout(ACQUIRE_TIMEOUT)
            .after_connect(|connection, _| Box::pin(async move { connection.execute(SETTINGS).await.map(drop) }))
            .connect_lazy_with(options.clone())
    };
    Ok(Pools { readers: Readers::new(|_, size| pool(size)), writers: pool(WRITERS) })
}

/// A pooler that shares sessions, and does not track prepared statements, would run one client's under another's name.
/// Both connections are new, so their first statements get the same name.
async fn require_own_statements(first: &mut PgConnection, mut second: PgConnection) -> Result<(), Error> {
    let mut are_kept_apart = true;
    for _ in 0..3 {
        for (connection, statement, expected) in [(&mut *first, "SELECT 1", 1), (&mut second, "SELECT 2", 2)] {
            are_kept_apart &= match sqlx::query_scalar::<_, i32>(statement).fetch_one(connection).await {
                Err(error) if is_mix_up(&error) => false,
                answer => answer? == expected,
            };
        }
    }
    second.close().await?;
    let problem = "the database's connection pooler mixes up prepared statements. In transaction mode, PgBouncer must be \
        version 1.21 or later and have max_prepared_statements above 0; otherwise use session mode";
    are_kept_apart.then_some(()).ok_or_else(|| Error::Setup(problem.into()))
}

fn is_mix_up(error: &sqlx::Error) -> bool {
    error.as_database_error().and_then(|error| error.code()).is_some_and(|code| STATEMENT_MIX_UPS.contains(&&*code))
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
