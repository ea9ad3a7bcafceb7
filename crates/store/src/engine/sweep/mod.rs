//! Checkpoints SQLite's write-ahead log, and blanks the unused middle of its pages, in short steps between other writes.
//!
//! Every changed page passes through the log. So once the whole file has been swept, sweeping the log before each
//! checkpoint keeps it so. A sweep always holds a snapshot, which keeps any checkpoint from passing what it has read.

mod mark;
mod steps;

use std::{
    error::Error as AnyError,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
    time::Instant,
};

use mark::Turn;
pub(super) use mark::discard as discard_mark;
use steps::Steps;

use super::sqlite::Writer;
use crate::{Error, make_way};

/// The write-ahead log is checkpointed after so many.
const PAGES_PER_ROUND: i64 = 2048;
/// So few frames are copied while the other writers wait.
const FEW_FRAMES: u64 = 2048;
/// So few pages are blanked at once while they wait.
const FEW_PAGES: usize = 1024;
/// After this many tries to catch up with the other writers, they wait for the rest.
const MOST_ROUNDS_TO_CATCH_UP: usize = 3;

type Step<T> = Result<T, Box<dyn AnyError + Send + Sync>>;

/// Runs the steps on threads that may block. Only one process at a time has one.
pub(super) struct Sweep<'a> {
    writer: &'a Writer,
    file: PathBuf,
    steps: Arc<Mutex<Steps>>,
}

impl<'a> Sweep<'a> {
    /// Waits for any other sweep to end.
    pub async fn begin(writer: &'a Writer) -> Result<Self, Error> {
        let file = writer.pool.file().to_owned();
        let path = file.clone();
        let turn = blocking(&file, move || Ok(Turn::wait(&path)?)).await?;
        Self::in_turn(writer, turn).await
    }

    /// `None` while there is another sweep.
    pub async fn try_begin(writer: &'a Writer) -> Result<Option<Self>, Error> {
        let file = writer.pool.file().to_owned();
        let path = file.clone();
        match blocking(&file, move || Ok(Turn::if_free(&path)?)).await? {
            Some(turn) => Self::in_turn(writer, turn).await.map(Some),
            None => Ok(None),
        }
    }

    /// Reads every page, unless the file is known to be swept. Returns how many it read.
    pub async fn whole_file(&self) -> Result<i64, Error> {
        let count = self.read(Steps::pages_to_scan).await?;
        for first in (1..=count).step_by(PAGES_PER_ROUND as usize) {
            self.read(move |steps| steps.scan(first..first + PAGES_PER_ROUND)).await?;
            self.checkpoint().await?;
        }
        Ok(count)
    }

    /// A rebalancing can copy leftovers to a page that has been swept. So for one moment, no page must have any.
    pub async fn blank_all(&self) -> Result<(), Error> {
        for _ in 0..MOST_ROUNDS_TO_CATCH_UP {
            self.blank_pending().await?;
            if self.read(Steps::read_ahead).await? <= FEW_PAGES {
                break;
            }
        }
        self.write(Steps::blank_all).await
    }

    /// Lets the log start again, unless a long read needs it.
    pub async fn checkpoint(&self) -> Result<(), Error> {
        if self.copy_most().await? {
            self.write(Steps::copy_rest).await?;
        }
        self.blank_pending().await?;
        while self.read(|steps| steps.has_oversized_log()).await? && self.write(Steps::shorten_log).await? {}
        Ok(())
    }

    /// Makes one short attempt, and returns whether it worked.
    pub async fn empty_log(&self) -> Result<bool, Error> {
        Ok(self.copy_most().await? && self.write(Steps::empty_log).await?)
    }

    /// Without this, the next purge reads the whole file.
    pub async fn end(self) -> Result<(), Error> {
        self.blank_pending().await?;
        self.read(Steps::leave_mark).await
    }

    async fn in_turn(writer: &'a Writer, turn: Turn) -> Result<Self, Error> {
        let file = writer.pool.file().to_owned();
        let path = file.clone();
        let steps = blocking(&file, move || Steps::begin(&path, turn)).await?;
        Ok(Self { writer, file, steps: Arc::new(Mutex::new(steps)) })
    }

    /// Holds up no writer. Returns false if a long read is in the way.
    async fn copy_most(&self) -> Result<bool, Error> {
        for _ in 0..MOST_ROUNDS_TO_CATCH_UP {
            self.read(Steps::read_ahead).await?;
            let end = self.write(Steps::renew_snapshot).await?;
            match self.read(move |steps| steps.copy_up_to(end)).await? {
                None => return Ok(false),
                Some(left) if left <= FEW_FRAMES => break,
                Some(_) => {}
            }
        }
        Ok(true)
    }

    async fn blank_pending(&self) -> Result<(), Error> {
        while self.read(|steps| Ok(steps.has_pending())).await? {
            self.write(Steps::blank_some).await?;
        }
        Ok(())
    }

    async fn read<T: Send + 'static>(
        &self,
        step: impl FnOnce(&mut Steps) -> Step<T> + Send + 'static,
    ) -> Result<T, Error> {
        let steps = Arc::clone(&self.steps);
        blocking(&self.file, move || step(&mut steps.lock().unwrap_or_else(PoisonError::into_inner))).await
    }

    async fn write<T: Send + 'static>(&self, step: fn(&mut Steps) -> Step<T>) -> Result<T, Error> {
        // It queues with this process's other writers, or a busy server would never leave it a turn.
        let turn = self.writer.turn().await?.hold_up_others();
        let began = Instant::now();
        let done = self.read(step).await?;
        drop(turn);
        make_way(began).await;
        Ok(done)
    }
}

async fn blocking<T: Send + 'static>(file: &Path, step: impl FnOnce() -> Step<T> + Send + 'static) -> Result<T, Error> {
    let done = tokio::task::spawn_blocking(step).await.unwrap_or_else(|failure| Err(failure.into()));
    done.map_err(|cause| Error::File { path: file.into(), cause: std::io::Error::other(cause).into() })
}
