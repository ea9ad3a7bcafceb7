//! SQLite: one writer, a write-ahead log, and files from which deleted bytes must leave.

use std::{
    fs::OpenOptions,
    io,
    path::{Path, PathBuf},
};

use sqlx::{
    ConnectOptions, Connection, Executor, SqlStr, Sqlite, SqlitePool,
    sqlite::{SqliteConnectOptions, SqlitePoolOptions},
};

use super::{ACQUIRE_TIMEOUT, Dialect, Pools, migration_failed, sweep, turnstile::Turnstile};
use crate::Error;

pub const SQLITE_FILE: &str = "whosent.db";
/// With `OR FAIL`, SQLite keeps no journal of the statement.
pub(super) const DIALECT: Dialect = Dialect {
    lock_rows: "",
    bulk_insert: "INSERT OR FAIL",
    as_hex: ("lower(hex(", "))"),
    numbers_in_json: "(SELECT value FROM json_each(?))",
};
/// A commit must have reached the disk when it returns. A write waits a minute for another process's.
pub(super) const SETTINGS: &str = "PRAGMA busy_timeout = 60000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON; PRAGMA secure_delete = ON";
/// With 32 MiB of cache a large commit writes each page once. The writer checkpoints only if the
/// [checkpoints beside it](super::checkpoints) have let the log grow to 1 GiB.
const WRITER_SETTINGS: &str = "PRAGMA cache_size = -32768; PRAGMA wal_autocheckpoint = 262144";
/// Says how many frames the write-ahead log has, and how many of them are in the database's file.
pub(super) const LOOK_AT_LOG: &str = "PRAGMA wal_checkpoint(NOOP)";

/// The file that a `sqlite://` URL names.
pub fn sqlite_file_of(url: &str) -> Option<PathBuf> {
    file_in(url).ok().filter(|_| url.starts_with("sqlite:"))
}

pub(crate) fn file_in(url: &str) -> Result<PathBuf, Error> {
    Ok(url.parse::<SqliteConnectOptions>()?.get_filename().into())
}

pub(crate) async fn open(file: &Path, may_set_up: bool) -> Result<Pools<Sqlite>, Error> {
    if !may_set_up && !file.exists() {
        return Err(Error::Empty);
    }
    let unusable = |cause: io::Error| Error::File { path: file.into(), cause: cause.into() };
    let path = create_privately(file).map_err(unusable)?;
    let options = SqliteConnectOptions::new().filename(&path);
    // A pool would try again for a minute, and then hide the cause.
    let mut first = options.connect().await?;
    if !may_set_up && first.fetch_optional("SELECT 1 FROM sqlite_schema WHERE name = 'installation'").await?.is_none() {
        return Err(Error::Empty);
    }
    first.execute(SETTINGS).await?;
    sqlx::migrate!("../../migrations/sqlite").run(&mut first).await.map_err(migration_failed)?;
    first.close().await?;
    // The last connection to close deletes the log. If nobody had the database open, a power cut may lie behind it.
    if !beside(&path, "-wal").exists() {
        sweep::discard_mark(&path).map_err(unusable)?;
    }
    let pool = |connections: u32, settings: &'static [&'static str]| {
        SqlitePoolOptions::new()
            .max_connections(connections)
            .acquire_timeout(ACQUIRE_TIMEOUT)
            .test_before_acquire(false)
            .after_connect(move |connection, _| {
                Box::pin(async move {
                    for setting in settings {
                        connection.execute(*setting).await?;
                    }
                    Ok(())
                })
            })
            .connect_lazy_with(options.clone())
    };
    Ok(Pools::new(pool(1, &[SETTINGS, WRITER_SETTINGS]), |connections| pool(connections, &[SETTINGS])))
}

pub(crate) async fn begin_write(writers: &SqlitePool) -> Result<sqlx::Transaction<'static, Sqlite>, Error> {
    let connection = writers.acquire().await?;
    let _turn = Turnstile::enter(writers).await?;
    Ok(sqlx::Transaction::begin(connection, Some(SqlStr::from_static("BEGIN IMMEDIATE"))).await?)
}

/// Does without the write-ahead log, which would hold all that is written a second time.
pub(crate) async fn begin_bulk(pools: &Pools<Sqlite>) -> Result<sqlx::Transaction<'static, Sqlite>, Error> {
    let mut connection = pools.writers.acquire().await?;
    connection.execute("PRAGMA journal_mode = DELETE").await?;
    Ok(sqlx::Transaction::begin(connection, None).await?)
}

pub(super) fn file_of(pool: &SqlitePool) -> PathBuf {
    pool.connect_options().get_filename().into()
}

/// The file whose name is the database's, followed by `suffix`.
pub(super) fn beside(database: &Path, suffix: &str) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Only its owner can read a file that this creates.
pub(super) fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true);
    options
}

/// SQLite gives its journal the same mode. Returns the absolute path.
fn create_privately(path: &Path) -> io::Result<PathBuf> {
    // Closing any descriptor of the file would drop the locks that SQLite holds on it in this process.
    if !path.exists() {
        private_file().append(true).open(path)?;
    }
    std::path::absolute(path)
}
