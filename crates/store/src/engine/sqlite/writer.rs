//! The one connection that writes, and the turns that processes take at SQLite's write lock.
//!
//! A waiter only polls for that lock, so a process whose writers follow each other without a gap would keep it for good.
//! Here a waiter holds a lock on another file until it has SQLite's, and nobody gets past it meanwhile.

use std::{fs::File, io, path::Path, sync::Arc, time::Duration};

use super::{Lease, Pool, SETTINGS, beside, open_beside, try_lock};
use crate::{Error, engine::ACQUIRE_TIMEOUT};

const QUEUE_SUFFIX: &str = "-queue";
const BETWEEN_TRIES: Duration = Duration::from_millis(1);
/// With 32 MiB of cache a large commit writes each page once. The writer checkpoints only if the
/// [checkpoints beside it](crate::engine::checkpoints) have let the log grow to 1 GiB.
const WRITER_SETTINGS: &str = "PRAGMA cache_size = -32768; PRAGMA wal_autocheckpoint = 262144";

#[derive(Clone)]
pub(crate) struct Writer {
    pub pool: Pool,
    queue: Arc<File>,
}

/// The connection, at the head of the queue of processes.
pub(crate) struct Turn {
    // First, so that it is given up before the connection goes to this process's next writer.
    place: Place,
    lease: Lease,
}

/// Dropping it lets the next process in.
struct Place(Arc<File>);

impl Writer {
    pub fn new(database: &Path) -> io::Result<Self> {
        let pool = Pool::new(database, &[SETTINGS, WRITER_SETTINGS], 1, false);
        Ok(Self { pool, queue: open_beside(database, QUEUE_SUFFIX)?.into() })
    }

    /// Waits for this process's other writers, and for any other process that was waiting already.
    pub async fn turn(&self) -> Result<Turn, Error> {
        let lease = self.pool.acquire().await?;
        let enter = async {
            while !try_lock(&self.queue)? {
                tokio::time::sleep(BETWEEN_TRIES).await;
            }
            Ok(Place(Arc::clone(&self.queue)))
        };
        let entered = tokio::time::timeout(ACQUIRE_TIMEOUT, enter).await.map_err(|_| sqlx::Error::PoolTimedOut)?;
        let failed =
            |cause: io::Error| Error::File { path: beside(self.pool.file(), QUEUE_SUFFIX), cause: cause.into() };
        Ok(Turn { place: entered.map_err(failed)?, lease })
    }
}

impl Turn {
    /// Takes SQLite's write lock.
    pub async fn begin(self) -> Result<Lease, Error> {
        let Self { place, lease } = self;
        lease.call(move |connection| connection.execute_batch("BEGIN IMMEDIATE").map(|()| drop(place))).await?;
        Ok(lease)
    }

    /// For whoever writes over another connection, and needs only this process's writers to wait.
    pub fn hold_up_others(self) -> Lease {
        self.lease
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        // Should this fail, the lock ends with the process.
        let _ = self.0.unlock();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

    use super::*;
    use crate::Database;

    #[tokio::test]
    async fn a_process_whose_writers_leave_no_gap_lets_another_in_after_one_commit() {
        let folder = tempfile::tempdir().unwrap();
        let busy = Database::open(None, folder.path()).await.unwrap();
        // It has connections and locks of its own, as another process would.
        let other = Database::open(None, folder.path()).await.unwrap();
        other.write().await.unwrap().commit().await.unwrap();
        let begun = AtomicU32::new(0);
        let keep_writing = async || {
            loop {
                let transaction = busy.write().await.unwrap();
                begun.fetch_add(1, SeqCst);
                tokio::time::sleep(Duration::from_millis(100)).await;
                transaction.commit().await.unwrap();
            }
        };
        let cut_in = async {
            for _ in 0..5 {
                let earlier = begun.load(SeqCst);
                while begun.load(SeqCst) == earlier {
                    tokio::time::sleep(BETWEEN_TRIES).await;
                }
                let before = begun.load(SeqCst);
                let transaction = other.write().await.unwrap();
                // On a slow machine, the next can begin before this one has reached the queue.
                assert!(begun.load(SeqCst) - before <= 2);
                transaction.commit().await.unwrap();
            }
        };
        tokio::select! {
            () = keep_writing() => {}
            () = keep_writing() => {}
            () = cut_in => {}
        }
    }

    #[cfg(unix)]
    #[tokio::test]
    async fn files_that_root_makes_beside_a_database_belong_to_its_owner() {
        use std::os::unix::fs::{MetadataExt, chown};

        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join(crate::SQLITE_FILE);
        File::create(&file).unwrap();
        if chown(&file, Some(12345), Some(12345)).is_err() {
            return eprintln!("skipped: only root can give a file away");
        }
        Database::open(None, folder.path()).await.unwrap().purge().await.unwrap();
        for suffix in [QUEUE_SUFFIX, "-sweep"] {
            assert_eq!(beside(&file, suffix).metadata().unwrap().uid(), 12345, "{suffix}");
        }
    }
}
