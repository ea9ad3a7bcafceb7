//! Checkpoints SQLite's write-ahead log beside the writers. SQLite would have one of them do it, while all wait.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use sqlx::{Executor, Row, SqlitePool};
use tokio::sync::Mutex;

use super::{sqlite::LOOK_AT_LOG, sweep::Sweep};
use crate::Error;

/// With 64 MiB of log, a page that every commit changes is seldom copied into the database.
const FRAMES_PER_CHECKPOINT: i64 = 16_384;
/// While a long read keeps the log from starting again, the next try comes after so many more.
const FRAMES_BETWEEN_TRIES: u64 = 4096;
const BETWEEN_LOOKS: Duration = Duration::from_millis(50);

pub(crate) struct Checkpoints {
    writers: SqlitePool,
    /// Whoever checkpoints holds this.
    last: Arc<Mutex<Last>>,
}

struct Last {
    look: Instant,
    frames_at_try: i64,
}

impl Checkpoints {
    pub fn new(writers: SqlitePool) -> Self {
        Self { writers, last: Arc::new(Mutex::new(Last { look: Instant::now(), frames_at_try: 0 })) }
    }

    /// Call it with each write. It starts a checkpoint in the background, if one is due.
    pub fn note_write(&self) {
        let last = Arc::clone(&self.last).try_lock_owned().ok();
        let Some(mut last) = last.filter(|last| last.look.elapsed() > BETWEEN_LOOKS) else { return };
        let writers = self.writers.clone();
        tokio::spawn(async move {
            if let Err(error) = run_if_due(&writers, &mut last.frames_at_try).await {
                tracing::warn!("the write-ahead log could not be checkpointed: {error}");
            }
            last.look = Instant::now();
        });
    }

    /// Waits for one that is under way.
    pub async fn finish(&self) {
        drop(self.last.lock().await);
    }
}

async fn run_if_due(writers: &SqlitePool, frames_at_try: &mut i64) -> Result<(), Error> {
    let frames: i64 = writers.fetch_one(LOOK_AT_LOG).await?.try_get("log")?;
    if frames < FRAMES_PER_CHECKPOINT {
        *frames_at_try = 0;
    } else if frames.abs_diff(*frames_at_try) >= FRAMES_BETWEEN_TRIES {
        *frames_at_try = frames;
        if let Some(sweep) = Sweep::try_begin(writers).await? {
            sweep.checkpoint().await?;
            sweep.end().await?;
        }
    }
    Ok(())
}
