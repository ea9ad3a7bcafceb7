//! Has processes take turns at SQLite's write lock.
//!
//! A waiter only polls for that lock, so a process whose writers follow each other without a gap would keep it for good.
//! Here a waiter holds the turnstile until it has the lock, and nobody gets past it meanwhile.

use std::{
    fs::{File, TryLockError},
    time::Duration,
};

use sqlx::SqlitePool;

use super::{
    ACQUIRE_TIMEOUT,
    sqlite::{beside, file_of, private_file},
};
use crate::Error;

const BETWEEN_TRIES: Duration = Duration::from_millis(1);

/// Dropping it lets the next process in.
pub(super) struct Turnstile {
    _lock: File,
}

impl Turnstile {
    pub async fn enter(writers: &SqlitePool) -> Result<Self, Error> {
        let path = beside(&file_of(writers), "-queue");
        let enter = async {
            let file = private_file().append(true).open(&path)?;
            loop {
                match file.try_lock() {
                    Ok(()) => return Ok(Self { _lock: file }),
                    Err(TryLockError::WouldBlock) => tokio::time::sleep(BETWEEN_TRIES).await,
                    Err(TryLockError::Error(cause)) => return Err(cause),
                }
            }
        };
        let entered = tokio::time::timeout(ACQUIRE_TIMEOUT, enter).await.map_err(|_| sqlx::Error::PoolTimedOut)?;
        entered.map_err(|cause| Error::File { path, cause: cause.into() })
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
                // On a slow machine, the next can begin before this one has reached the turnstile.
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
}
