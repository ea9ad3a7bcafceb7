//! Hands out SQLite's connections, and decides on which thread their statements run.
//!
//! SQLite works in its caller's thread, and waking another one takes longer than most statements do. So a statement
//! goes to a blocking thread only if it could otherwise hold up an asynchronous one.

use std::{
    cell::Cell,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use rusqlite::{Connection, ErrorCode, config::DbConfig};
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    task::{JoinHandle, coop, spawn_blocking},
};

use crate::{Error, engine::ACQUIRE_TIMEOUT, own_thread};

/// A read that takes longer is given up, and run again on a blocking thread.
const LONGEST_READ_IN_PLACE: Duration = Duration::from_micros(200);
const STEPS_BETWEEN_LOOKS: i32 = 100;
/// A list of values gives a statement one text for each length.
const CACHED_STATEMENTS: usize = 128;

thread_local! {
    /// Set while this thread tries a read in place.
    static DEADLINE: Cell<Option<Instant>> = const { Cell::new(None) };
}

#[derive(Clone)]
pub(crate) struct Pool(Arc<Shared>);

struct Shared {
    file: PathBuf,
    settings: &'static [&'static str],
    size: u32,
    /// Whether its reads are mostly of a few rows, and so worth trying in place.
    is_quick: bool,
    permits: Arc<Semaphore>,
    idle: Mutex<Vec<Connection>>,
}

/// One connection. It goes back once this is dropped and its last statement has ended.
pub(crate) struct Lease {
    slot: Arc<Mutex<Slot>>,
    is_quick: bool,
}

struct Slot {
    /// Only `drop` takes it.
    connection: Option<Connection>,
    pool: Pool,
    _permit: OwnedSemaphorePermit,
}

impl Pool {
    /// Each connection is opened when it is first needed.
    pub fn new(file: &Path, settings: &'static [&'static str], size: u32, is_quick: bool) -> Self {
        let permits = Arc::new(Semaphore::new(size as usize));
        Self(Arc::new(Shared { file: file.into(), settings, size, is_quick, permits, idle: Mutex::default() }))
    }

    pub fn file(&self) -> &Path {
        &self.0.file
    }

    pub async fn acquire(&self) -> Result<Lease, Error> {
        let permit = tokio::time::timeout(ACQUIRE_TIMEOUT, Arc::clone(&self.0.permits).acquire_owned()).await;
        let permit = permit.map_err(|_| sqlx::Error::PoolTimedOut)?.map_err(|_| sqlx::Error::PoolClosed)?;
        let idle = locked(&self.0.idle).pop();
        let pool = self.clone();
        let slot = match idle {
            Some(connection) => Slot { connection: Some(connection), pool, _permit: permit },
            None => {
                let open = move || pool.open().map(|opened| Slot { connection: Some(opened), pool, _permit: permit });
                spawn_blocking(open).await??
            }
        };
        Ok(Lease { slot: Arc::new(Mutex::new(slot)), is_quick: self.0.is_quick })
    }

    /// Waits for every connection to come back.
    pub async fn close(&self) {
        let _all = self.0.permits.acquire_many(self.0.size).await;
        self.0.permits.close();
        let idle = std::mem::take(&mut *locked(&self.0.idle));
        // The last connection to close checkpoints the write-ahead log.
        let _ = spawn_blocking(move || drop(idle)).await;
    }

    fn open(&self) -> rusqlite::Result<Connection> {
        let mut connection = Connection::open(&self.0.file)?;
        self.0.settings.iter().try_for_each(|settings| connection.execute_batch(settings))?;
        connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        if self.0.is_quick {
            // Otherwise SQLite plans many statements anew for each set of values, which takes longer than running them.
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
            let is_late = || DEADLINE.get().is_some_and(|deadline| deadline < Instant::now());
            connection.progress_handler(STEPS_BETWEEN_LOOKS, Some(is_late))?;
        }
        Ok(connection)
    }
}

impl Lease {
    pub async fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Error> {
        if own_thread::is_current() { locked(&self.slot).run(work) } else { self.spawn(work).await? }
    }

    /// As [`Self::call`]. On a quick connection, which only reads, `work` may be interrupted and run again.
    pub async fn query<T: Send + 'static>(
        &self,
        work: impl Fn(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Error> {
        // A loop of reads that never wait would otherwise keep other tasks off this thread.
        coop::consume_budget().await;
        match self.try_in_place(&work) {
            Some(done) => Ok(done?),
            None => self.call(work).await,
        }
    }

    /// Always on a blocking thread, beside the caller.
    pub fn spawn<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> JoinHandle<Result<T, Error>> {
        let slot = Arc::clone(&self.slot);
        spawn_blocking(move || locked(&slot).run(work))
    }

    pub async fn execute(&self, statements: &'static str) -> Result<(), Error> {
        self.call(move |connection| connection.execute_batch(statements)).await
    }

    fn try_in_place<T>(&self, work: &impl Fn(&Connection) -> rusqlite::Result<T>) -> Option<rusqlite::Result<T>> {
        let slot = self.slot.try_lock().ok().filter(|_| self.is_quick)?;
        let connection = slot.connection.as_ref()?;
        DEADLINE.set(Some(Instant::now() + LONGEST_READ_IN_PLACE));
        let done = work(connection);
        DEADLINE.set(None);
        let code = done.as_ref().err().and_then(rusqlite::Error::sqlite_error_code);
        (code != Some(ErrorCode::OperationInterrupted)).then_some(done)
    }
}

impl Slot {
    fn run<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, Error> {
        Ok(work(self.connection.as_ref().ok_or(sqlx::Error::PoolClosed)?)?)
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        // One that cannot be rolled back is closed, which ends its transaction too.
        let is_clean = |open: &Connection| open.is_autocommit() || open.execute_batch("ROLLBACK").is_ok();
        let clean = self.connection.take().filter(is_clean);
        locked(&self.pool.0.idle).extend(clean);
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::thread;

    use futures::FutureExt;

    use super::*;

    fn pool(folder: &tempfile::TempDir) -> Pool {
        Pool::new(&folder.path().join("db"), &["CREATE TABLE IF NOT EXISTS notes (text)"], 1, true)
    }

    #[tokio::test]
    async fn a_short_read_stays_on_its_thread_and_a_long_one_moves_to_another() {
        let folder = tempfile::tempdir().unwrap();
        let lease = pool(&folder).acquire().await.unwrap();
        let count = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?) SELECT MAX(i) FROM n";
        for (last, stays) in [(1, true), (200_000, false)] {
            let read = move |open: &Connection| open.query_row(count, [last], |row| row.get::<_, i64>(0));
            let (counted, ran_on) = lease.query(move |open| Ok((read(open)?, thread::current().id()))).await.unwrap();
            assert_eq!((counted, ran_on == thread::current().id()), (last, stays));
        }
    }

    #[tokio::test]
    async fn a_transaction_whose_caller_has_gone_is_rolled_back_before_its_connection_is_used_again() {
        let folder = tempfile::tempdir().unwrap();
        let pool = pool(&folder);
        let lease = pool.acquire().await.unwrap();
        let (go_on, held_up) = std::sync::mpsc::channel::<()>();
        let write = lease.call(move |open| {
            open.execute_batch("BEGIN; INSERT INTO notes VALUES ('lost')").map(|()| held_up.recv().is_ok())
        });
        assert!(write.now_or_never().is_none());
        drop(lease);
        assert!(pool.acquire().now_or_never().is_none(), "its statement is still running");
        drop(go_on);
        let state = |open: &Connection| {
            Ok((open.is_autocommit(), open.query_row("SELECT COUNT(*) FROM notes", [], |row| row.get::<_, i64>(0))?))
        };
        assert_eq!(pool.acquire().await.unwrap().call(state).await.unwrap(), (true, 0));
    }
}
