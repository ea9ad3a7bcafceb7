//! Checkpoints SQLite's write-ahead log beside the writers. SQLite would have one of them do it, while all wait.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::sync::Mutex;

use super::{
    sqlite::{LOOK_AT_LOG, Writer},
    sweep::Sweep,
};
use crate::Error;

/// With 64 MiB of log, a page that every commit changes is seldom copied into the database.
const FRAMES_PER_CHECKPOINT: i64 = 16_384;
/// While a long read keeps the log from starting again, the next try comes after so many more.
const FRAMES_BETWEEN_TRIES: u64 = 4096;
const BETWEEN_LOOKS: Duration = Duration::from_millis(50);

pub(crate) struct Checkpoints {
    writer: Writer,
    /// Whoever checkpoints holds this.
    last: Arc<Mutex<Last>>,
}

struct Last {
    look: Instant,
    frames_at_try: i64,
}

impl Checkpoints {
    pub fn new(writer: Writer) -> Self {
        Self { writer, last: Arc::new(Mutex::new(Last { look: Instant::now(), frames_at_try: 0 })) }
    }

    /// Call it with each write. It starts a checkpoint in the background, if one is due.
    pub fn note_write(&self) {
        let last = Arc::clone(&self.last).try_lock_owned().ok();
        let Some(mut last) = last.filter(|last| last.look.elapsed() > BETWEEN_LOOKS) else { return };
        let writer = self.writer.clone();
        tokio::spawn(async move {
            if let Err(error) = run_if_due(&writer, &mut last.frames_at_try).await {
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

async fn run_if_due(writer: &Writer, frames_at_try: &mut i64) -> Result<(), Error> {
    let look = |connection: &rusqlite::Connection| connection.query_row(LOOK_AT_LOG, [], |row| row.get("log"));
    let frames: i64 = writer.pool.acquire().await?.call(look).await?;
    if frames < FRAMES_PER_CHECKPOINT {
        *frames_at_try = 0;
    } else if frames.abs_diff(*frames_at_try) >= FRAMES_BETWEEN_TRIES {
        *frames_at_try = frames;
        if let Some(sweep) = Sweep::try_begin(writer).await? {
            sweep.checkpoint().await?;
            sweep.end().await?;
        }
    }
    Ok(())
}
