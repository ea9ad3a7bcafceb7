//! SQLite: one writer, a write-ahead log, and files from which deleted bytes must leave.
//!
//! sqlx only migrates it. It would run each statement on another thread, and copy each row twice.

mod pool;
mod row;
pub(crate) mod statements;
mod writer;

use std::{
    fs::{File, OpenOptions, TryLockError},
    io,
    path::{Path, PathBuf},
};

pub(crate) use pool::{Lease, Pool};
pub(crate) use row::SqliteRow;
use sqlx::{ConnectOptions, Connection, Executor, sqlite::SqliteConnectOptions};
pub(crate) use writer::{Turn, Writer};

use super::{Dialect, Readers, migration_failed, sweep};
use crate::{Error, Lane};

pub const SQLITE_FILE: &str = "whosent.db";
pub(super) const DIALECT: Dialect =
    Dialect { lock_rows: "", as_hex: ("lower(hex(", "))"), numbers_in_json: "(SELECT value FROM json_each(?))" };
/// A commit must have reached the disk when it returns. A write waits a minute for another process's.
pub(super) const SETTINGS: &str = "PRAGMA busy_timeout = 60000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON; PRAGMA secure_delete = ON";
/// Says how many frames the write-ahead log has, and how many of them are in the database's file.
pub(super) const LOOK_AT_LOG: &str = "PRAGMA wal_checkpoint(NOOP)";

pub(crate) struct Pools {
    pub readers: Readers<Pool>,
    pub writer: Writer,
}

impl Pools {
    pub async fn close(&self) {
        for pool in self.readers.all().into_iter().chain([&self.writer.pool]) {
            pool.close().await;
        }
    }
}

/// The file that a `sqlite://` URL names.
pub fn sqlite_file_of(url: &str) -> Option<PathBuf> {
    file_in(url).ok().filter(|_| url.starts_with("sqlite:"))
}

pub(crate) fn file_in(url: &str) -> Result<PathBuf, Error> {
    Ok(url.parse::<SqliteConnectOptions>()?.get_filename().into())
}

pub(crate) async fn open(file: &Path, may_set_up: bool) -> Result<Pools, Error> {
    if !may_set_up && !file.exists() {
        return Err(Error::Empty);
    }
    let unusable = |cause: io::Error| Error::File { path: file.into(), cause: cause.into() };
    let path = create_privately(file).map_err(unusable)?;
    let mut first = SqliteConnectOptions::new().filename(&path).connect().await?;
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
    let readers = Readers::new(|lane, size| Pool::new(&path, &[SETTINGS], size, matches!(lane, Lane::Quick)));
    Ok(Pools { readers, writer: Writer::new(&path).map_err(unusable)? })
}

/// Does without the write-ahead log, which would hold all that is written a second time.
pub(crate) async fn begin_bulk(pools: &Pools) -> Result<Lease, Error> {
    let lease = pools.writer.pool.acquire().await?;
    lease.execute("PRAGMA journal_mode = DELETE; BEGIN").await?;
    Ok(lease)
}

/// The file whose name is the database's, followed by `suffix`.
pub(super) fn beside(database: &Path, suffix: &str) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Opens the file [beside](beside) the database, and creates it if need be.
pub(super) fn open_beside(database: &Path, suffix: &str) -> io::Result<File> {
    let file = private_file().read(true).write(true).open(beside(database, suffix))?;
    // Otherwise one command that root runs would lock out the server's user. SQLite does the same for its own files.
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let owner = database.metadata()?;
        if file.metadata()?.uid() == 0 && owner.uid() != 0 {
            fchown(&file, Some(owner.uid()), Some(owner.gid()))?;
        }
    }
    Ok(file)
}

/// Takes the file's lock, or returns false if someone else has it.
pub(super) fn try_lock(file: &File) -> io::Result<bool> {
    match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(cause)) => Err(cause),
    }
}

/// Only its owner can read a file that this creates.
fn private_file() -> OpenOptions {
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
