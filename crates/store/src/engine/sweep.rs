//! Blanks the unused middle of each of SQLite's pages, a few pages at a time.
//!
//! A rebalancing can move a page's content to a page that has been swept. So the sweep also reads the write-ahead log,
//! and always holds a snapshot, which keeps the log from losing what it has not read.

use std::{
    collections::BTreeSet,
    error::Error as AnyError,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
    time::Instant,
};

use rusqlite::{Connection, OptionalExtension, TransactionBehavior};
use sqlx::Sqlite;

use super::{
    Pools,
    sqlite::SETTINGS,
    sqlite_format::{self, leftovers},
};
use crate::{Error, Lane, make_way};

/// The write-ahead log is checkpointed after so many, which bounds how long any checkpoint takes.
const PAGES_PER_ROUND: i64 = 2048;
const PAGES_PER_COMMIT: usize = 512;
/// After this many tries to catch up with the other writers, they wait for the rest.
const MOST_ROUNDS_TO_CATCH_UP: usize = 20;
const CHECKPOINT: &str = "PRAGMA wal_checkpoint(PASSIVE)";
const BEGIN_SNAPSHOT: &str = "BEGIN; SELECT 1 FROM sqlite_schema WHERE 0";

type Step<T> = Result<T, Box<dyn AnyError + Send + Sync>>;

/// Its connections go round sqlx, which would copy each page and pass it between threads.
struct Sweep {
    snapshot: Connection,
    writer: Connection,
    tail: LogTail,
    /// The pages that were seen with leftovers, and are yet to be blanked.
    pending: BTreeSet<i64>,
}

/// Reads the write-ahead log as it grows.
struct LogTail {
    path: PathBuf,
    page_bytes: usize,
    salt: Option<[u8; 8]>,
    frames_read: u64,
}

/// Runs the steps of a sweep on threads that may block.
struct Driver<'a> {
    pools: &'a Pools<Sqlite>,
    file: PathBuf,
    sweep: Arc<Mutex<Sweep>>,
}

pub(super) async fn run(pools: &Pools<Sqlite>) -> Result<(), Error> {
    let driver = Driver::begin(pools).await?;
    let count = driver.read(|sweep| sweep.page_count()).await?;
    for first in (1..=count).step_by(PAGES_PER_ROUND as usize) {
        driver.read(move |sweep| sweep.scan(first..first + PAGES_PER_ROUND)).await?;
        driver.blank_pending().await?;
    }
    for _ in 0..MOST_ROUNDS_TO_CATCH_UP {
        if driver.blank_pending().await? <= PAGES_PER_COMMIT {
            break;
        }
    }
    driver.write(Sweep::finish).await
}

impl<'a> Driver<'a> {
    async fn begin(pools: &'a Pools<Sqlite>) -> Result<Self, Error> {
        let file = pools.readers(Lane::Quick).connect_options().get_filename().to_owned();
        let path = file.clone();
        let sweep = blocking(&file, move || Sweep::begin(&path)).await?;
        Ok(Self { pools, file, sweep: Arc::new(Mutex::new(sweep)) })
    }

    /// Returns how many pages others have written with leftovers meanwhile.
    async fn blank_pending(&self) -> Result<usize, Error> {
        while self.read(|sweep| Ok(!sweep.pending.is_empty())).await? {
            self.write(Sweep::blank_some).await?;
        }
        self.write(Sweep::renew_snapshot).await
    }

    async fn read<T: Send + 'static>(
        &self,
        step: impl FnOnce(&mut Sweep) -> Step<T> + Send + 'static,
    ) -> Result<T, Error> {
        let sweep = Arc::clone(&self.sweep);
        blocking(&self.file, move || step(&mut sweep.lock().unwrap_or_else(PoisonError::into_inner))).await
    }

    async fn write<T: Send + 'static>(&self, step: fn(&mut Sweep) -> Step<T>) -> Result<T, Error> {
        // It queues with this process's other writers, or a busy server would never leave it a turn.
        let turn = self.pools.writers.acquire().await?;
        let began = Instant::now();
        let done = self.read(step).await?;
        drop(turn);
        make_way(began).await;
        Ok(done)
    }
}

impl Sweep {
    fn begin(file: &Path) -> Step<Self> {
        let [snapshot, writer] = [Connection::open(file)?, Connection::open(file)?];
        snapshot.execute_batch(SETTINGS)?;
        writer.execute_batch(SETTINGS)?;
        // The purge ends with a checkpoint, which makes all of this durable.
        writer.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 0")?;
        // Otherwise the first renewal would copy a full log while the writers wait.
        snapshot.query_row(CHECKPOINT, [], |_| Ok(()))?;
        snapshot.execute_batch(BEGIN_SNAPSHOT)?;
        let select = "SELECT file || '-wal', page_size FROM pragma_database_list, pragma_page_size WHERE name = 'main'";
        let (path, page_bytes): (String, u32) = snapshot.query_row(select, [], |row| row.try_into())?;
        let tail = LogTail { path: path.into(), page_bytes: page_bytes as usize, salt: None, frames_read: 0 };
        Ok(Self { snapshot, writer, tail, pending: BTreeSet::new() })
    }

    fn page_count(&self) -> Step<i64> {
        Ok(self.snapshot.query_row("PRAGMA page_count", [], |row| row.get(0))?)
    }

    fn scan(&mut self, pages: std::ops::Range<i64>) -> Step<()> {
        let mut select = self.snapshot.prepare("SELECT data FROM sqlite_dbpage WHERE pgno = ?")?;
        for number in pages {
            if let Some(page) = select.query([number])?.next()? {
                self.pending.extend(leftovers(number, page.get_ref(0)?.as_blob()?).map(|_| number));
            }
        }
        Ok(())
    }

    fn blank_some(&mut self) -> Step<()> {
        let transaction = self.writer.transaction_with_behavior(TransactionBehavior::Immediate)?;
        blank(&transaction, std::iter::from_fn(|| self.pending.pop_first()).take(PAGES_PER_COMMIT))?;
        Ok(transaction.commit()?)
    }

    /// Lets the log start again. Nobody writes meanwhile, so it holds nothing that has not been read.
    fn renew_snapshot(&mut self) -> Step<usize> {
        let _lock = self.writer.transaction_with_behavior(TransactionBehavior::Immediate)?;
        self.snapshot.execute_batch("COMMIT")?;
        self.pending.extend(self.tail.next_pages(&self.snapshot)?);
        self.snapshot.query_row(CHECKPOINT, [], |_| Ok(()))?;
        self.snapshot.execute_batch(BEGIN_SNAPSHOT)?;
        Ok(self.pending.len())
    }

    fn finish(&mut self) -> Step<()> {
        let transaction = self.writer.transaction_with_behavior(TransactionBehavior::Immediate)?;
        self.snapshot.execute_batch("COMMIT")?;
        self.pending.extend(self.tail.next_pages(&self.snapshot)?);
        blank(&transaction, self.pending.iter().copied())?;
        Ok(transaction.commit()?)
    }
}

/// Each page is judged again, since it may have changed.
fn blank(transaction: &Connection, pages: impl Iterator<Item = i64>) -> Step<()> {
    let mut select = transaction.prepare("SELECT data FROM sqlite_dbpage WHERE pgno = ?")?;
    let mut update = transaction.prepare("UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?")?;
    for number in pages {
        let mut page: Vec<u8> = select.query_row([number], |row| row.get(0)).optional()?.unwrap_or_default();
        if let Some(unused) = leftovers(number, &page) {
            page[unused].fill(0);
            update.execute((page, number))?;
        }
    }
    Ok(())
}

impl LogTail {
    /// The pages that were committed with leftovers since the last call. The caller holds the write lock.
    fn next_pages(&mut self, idle: &Connection) -> Step<BTreeSet<i64>> {
        let salt = sqlite_format::salt_of_log(&self.path)?;
        let start = if salt == self.salt { self.frames_read } else { 0 };
        let end = idle.query_row("PRAGMA wal_checkpoint(NOOP)", [], |row| row.get::<_, u32>("log"))?.into();
        self.salt = salt;
        self.frames_read = end;
        Ok(sqlite_format::logged_with_leftovers(&self.path, self.page_bytes, start..end)?)
    }
}

async fn blocking<T: Send + 'static>(file: &Path, step: impl FnOnce() -> Step<T> + Send + 'static) -> Result<T, Error> {
    let done = tokio::task::spawn_blocking(step).await.unwrap_or_else(|failure| Err(failure.into()));
    done.map_err(|cause| Error::File { path: file.into(), cause: std::io::Error::other(cause).into() })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Rows of many sizes in no order, which has SQLite rebalance.
    const FILL: &str = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)
        INSERT INTO notes SELECT (i * 7919 % 10007) || substr(hex(zeroblob(200)), 1, i * 31 % 300) FROM n";

    #[test]
    fn the_log_tells_of_every_page_that_gains_leftovers_and_stays_short() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("db");
        let other = Connection::open(&file).unwrap();
        other.execute_batch(SETTINGS).unwrap();
        other.execute_batch("CREATE TABLE notes (text TEXT PRIMARY KEY ON CONFLICT REPLACE)").unwrap();
        other.execute_batch("PRAGMA busy_timeout = 0; PRAGMA wal_autocheckpoint = 1").unwrap();
        let mut sweep = Sweep::begin(&file).unwrap();
        let mut salts = BTreeSet::new();
        for round in 0..4 {
            for commit in 0..3 {
                other.execute_batch(&FILL.replace("7919", &(7919 + 3 * round + commit).to_string())).unwrap();
                other.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
            }
            sweep.renew_snapshot().unwrap();
            salts.insert(sweep.tail.salt);
            let told = std::mem::take(&mut sweep.pending);
            sweep.scan(1..sweep.page_count().unwrap() + 1).unwrap();
            assert!(!sweep.pending.is_empty() && sweep.pending.is_subset(&told));
            while !sweep.pending.is_empty() {
                sweep.blank_some().unwrap();
            }
        }
        assert_eq!(salts.len(), 4, "the log started again in each round");
    }
}
