//! The tables, and in this file the connections to SQLite and PostgreSQL.

pub(crate) mod columns;
pub(crate) mod copy;
pub(crate) mod event_index;
pub(crate) mod groups;
pub(crate) mod logs;
pub(crate) mod records;
pub(crate) mod signed;
pub(crate) mod statement;
pub(crate) mod tallies;

use std::{
    fs::OpenOptions,
    ops::Range,
    path::Path,
    time::{Duration, Instant},
};

use sqlx::{
    Any, AnyConnection, AnyPool, ConnectOptions, Connection, Executor, Row, Transaction, any::AnyPoolOptions,
    migrate::MigrateError, pool::PoolConnection, sqlite::SqliteConnectOptions,
};
pub(crate) use statement::{Sql, sql};

use crate::Error;

pub(crate) const SQLITE_FILE: &str = "whosent.db";
const GROWN_LOG: u64 = 1 << 20;
const CONNECTIONS: u32 = 8;
/// How long a query waits for a connection, and on SQLite for another process's write.
const PATIENCE: Duration = Duration::from_secs(60);
const PURGE_TIMEOUT: Duration = Duration::from_secs(15);
const BETWEEN_CHECKPOINTS: Duration = Duration::from_millis(100);
/// With 32 MiB of cache a large commit writes each page once. With 64 MiB of journal, a page that every commit changes
/// is seldom copied into the database.
const SQLITE_WRITER: [&str; 2] = ["PRAGMA cache_size = -32768", "PRAGMA wal_autocheckpoint = 16384"];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Engine {
    Sqlite,
    Postgres,
}

pub(crate) struct Database {
    engine: Engine,
    readers: AnyPool,
    /// Apart from the readers, so that a long report never holds up a write.
    writers: AnyPool,
}

/// The file that a `sqlite://` URL names.
pub fn sqlite_file_of(url: &str) -> Option<std::path::PathBuf> {
    let options = url.parse::<SqliteConnectOptions>().ok().filter(|_| url.starts_with("sqlite:"))?;
    Some(options.get_filename().into())
}

impl Database {
    pub async fn open(url: Option<&str>, data: &Path) -> Result<Self, Error> {
        Self::connect(url, data, true).await
    }

    /// Unless `may_set_up`, it creates no file and no table where there is none.
    pub async fn connect(url: Option<&str>, data: &Path, may_set_up: bool) -> Result<Self, Error> {
        let sqlite_url = |path: &Path| if may_set_up || path.exists() { sqlite_url(path) } else { Err(Error::empty()) };
        sqlx::any::install_default_drivers();
        let (engine, url) = match url.map(|url| (url.split(':').next().unwrap_or_default(), url)) {
            None => (Engine::Sqlite, sqlite_url(&data.join(SQLITE_FILE))?),
            Some(("sqlite", url)) => (Engine::Sqlite, sqlite_url(url.parse::<SqliteConnectOptions>()?.get_filename())?),
            Some(("postgres" | "postgresql", url)) => (Engine::Postgres, url.to_owned()),
            Some(_) => return Err(Error::Setup("the database URL must start with postgres:// or sqlite://".into())),
        };
        // A pool would try again for a minute, and then hide the cause.
        let mut first = <AnyConnection as Connection>::connect(&url).await?;
        if !may_set_up && engine.find_installation().optional(&mut first).await?.is_none() {
            return Err(Error::empty());
        }
        first.execute(engine.settings()).await?;
        let migrated = match engine {
            Engine::Sqlite => sqlx::migrate!("../../migrations/sqlite").run(&mut first).await,
            Engine::Postgres => sqlx::migrate!("../../migrations/postgres").run(&mut first).await,
        };
        migrated.map_err(|error| match error {
            MigrateError::VersionMissing(schema) => Error::Setup(format!(
                "the database is newer than this program: it has schema {schema}, which Whosent {} does not know. \
                 Nothing was changed; install the newer Whosent",
                env!("CARGO_PKG_VERSION")
            )),
            other => Error::Setup(format!("cannot bring the database up to date: {other}")),
        })?;
        first.close().await?;
        let pool = |connections: u32, settings: &'static [&'static str]| {
            AnyPoolOptions::new()
                .max_connections(connections)
                .acquire_timeout(PATIENCE)
                .test_before_acquire(engine == Engine::Postgres)
                .after_connect(move |connection, _| {
                    Box::pin(async move {
                        for setting in [engine.settings()].iter().chain(settings) {
                            connection.execute(*setting).await?;
                        }
                        Ok(())
                    })
                })
                .connect_lazy(&url)
        };
        let writers = if engine == Engine::Sqlite { pool(1, &SQLITE_WRITER) } else { pool(CONNECTIONS, &[]) }?;
        Ok(Self { engine, readers: pool(CONNECTIONS, &[])?, writers })
    }

    pub async fn read(&self) -> Result<PoolConnection<Any>, Error> {
        Ok(self.readers.acquire().await?)
    }

    /// Sees every table as it stood at one moment, and holds up no write.
    pub async fn snapshot(&self) -> Result<Transaction<'static, Any>, Error> {
        let begin =
            if self.engine == Engine::Sqlite { "BEGIN" } else { "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" };
        Ok(self.readers.begin_with(begin).await?)
    }

    /// On SQLite this already holds the only write lock. On PostgreSQL, rows are locked as they are read.
    pub async fn write(&self) -> Result<Transaction<'static, Any>, Error> {
        Ok(self.writers.begin_with(if self.engine == Engine::Sqlite { "BEGIN IMMEDIATE" } else { "BEGIN" }).await?)
    }

    /// Leaves no deleted bytes in SQLite's files: rebalancing leaves copies in pages, and the write-ahead log keeps old
    /// pages. Writers wait meanwhile. Returns false if a long read, such as a backup, still holds those pages.
    /// PostgreSQL's files are its administrator's to vacuum.
    pub async fn purge(&self) -> Result<bool, Error> {
        if self.engine == Engine::Postgres {
            return Ok(true);
        }
        self.writers.acquire().await?.execute("VACUUM").await?;
        let deadline = Instant::now() + PURGE_TIMEOUT;
        // SQLite does not wait for another process's checkpoint, and any commit after a VACUUM starts one.
        while !self.empty_write_ahead_log().await? {
            if Instant::now() > deadline {
                return Ok(false);
            }
            tokio::time::sleep(BETWEEN_CHECKPOINTS).await;
        }
        Ok(true)
    }

    /// One attempt. It holds the write lock while it waits for readers, so it does not wait long.
    pub async fn empty_write_ahead_log(&self) -> Result<bool, Error> {
        if self.engine == Engine::Postgres {
            return Ok(true);
        }
        let mut connection = self.writers.acquire().await?;
        connection.execute("PRAGMA busy_timeout = 1000").await?;
        let emptied = sql!("PRAGMA wal_checkpoint(TRUNCATE)").one(&mut connection).await;
        connection.execute(self.engine.settings()).await?;
        Ok(emptied?.try_get::<i64, _>(0)? == 0)
    }

    pub fn engine(&self) -> Engine {
        self.engine
    }

    pub async fn close(&self) {
        self.readers.close().await;
        self.writers.close().await;
    }
}

impl Engine {
    pub fn of(connection: &AnyConnection) -> Self {
        if connection.backend_name() == "SQLite" { Self::Sqlite } else { Self::Postgres }
    }

    pub fn row_lock(self) -> &'static str {
        if self == Self::Postgres { " FOR NO KEY UPDATE" } else { "" }
    }

    /// For many rows, in a transaction that is given up if one fails. SQLite then keeps no journal of the statement.
    pub fn bulk_insert(self) -> &'static str {
        if self == Self::Sqlite { "INSERT OR FAIL" } else { "INSERT" }
    }

    /// The bytes in that column, as lower-case hex.
    pub fn hex_of(self, column: &'static str) -> Sql {
        let (start, end) = if self == Self::Sqlite { ("lower(hex(", "))") } else { ("encode(", ", 'hex')") };
        sql!(start).then(sql!(column)).then(sql!(end))
    }

    /// It gives a row if the database has Whosent's tables.
    fn find_installation(self) -> Sql {
        match self {
            Self::Sqlite => sql!("SELECT 1 FROM sqlite_schema WHERE name = 'installation'"),
            Self::Postgres => sql!("SELECT 1 WHERE to_regclass('installation') IS NOT NULL"),
        }
    }

    /// A commit must have reached the disk when it returns, whatever the database's own default is.
    fn settings(self) -> &'static str {
        match self {
            Self::Sqlite => {
                "PRAGMA busy_timeout = 60000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
                 PRAGMA fullfsync = ON; PRAGMA secure_delete = ON"
            }
            Self::Postgres => {
                "SET default_transaction_isolation = 'read committed'; SET jit = off;
                 SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'"
            }
        }
    }
}

/// Has PostgreSQL measure the tables whenever a young log doubles. It takes a log that it has not measured for a few
/// rows, and reads all of it for each lookup; in a large database it would be slow to notice by itself.
pub(crate) async fn note_growth(transaction: &mut AnyConnection, sizes: Range<u64>) -> Result<(), Error> {
    let has_doubled = sizes.start.checked_ilog2() != sizes.end.checked_ilog2();
    if has_doubled && sizes.start < GROWN_LOG && Engine::of(transaction) == Engine::Postgres {
        // Only these columns matter to ingest. A table that is being measured already is skipped, which needs no warning.
        let analyze = "SET LOCAL client_min_messages = error;
            ANALYZE (SKIP_LOCKED) records (log, idx, cause, call_key), event_index, tallies (log, quarters, start)";
        transaction.execute(analyze).await?;
    }
    Ok(())
}

/// Creates the file for its owner alone. SQLite gives its journal the same mode.
fn sqlite_url(path: &Path) -> Result<String, Error> {
    // Closing any descriptor of the file would drop the locks that SQLite holds on it in this process.
    if !path.exists() {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.create(true).append(true).open(path).map_err(Error::file(path))?;
    }
    let path = std::path::absolute(path).map_err(Error::file(path))?;
    // sqlx decodes percent signs in a file name, and does not encode them.
    Ok(SqliteConnectOptions::new().filename(path.to_string_lossy().replace('%', "%25")).to_url_lossy().into())
}
