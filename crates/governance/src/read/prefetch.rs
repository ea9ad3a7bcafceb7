//! Lets the database find the next batch while this one is being worked on, and spreads that work over the cores.

use futures::{Stream, StreamExt};
use tokio::{sync::mpsc, task::JoinError};
use whosent_log::Error;

/// Each holds a batch in memory, and may take a connection of the bulk lane.
const TASKS_AHEAD: usize = 3;

/// Runs `batches` in a task of its own, which ends when the result is dropped.
pub(super) fn prefetch<T: Send + 'static>(
    batches: impl Stream<Item = T> + Send + 'static,
) -> impl Stream<Item = T> + Send {
    async_stream::stream! {
        let (sender, mut receiver) = mpsc::channel(1);
        let task = tokio::spawn(async move {
            let mut batches = std::pin::pin!(batches);
            while let Some(batch) = batches.next().await && sender.send(batch).await.is_ok() {}
        });
        while let Some(batch) = receiver.recv().await {
            yield batch;
        }
        // An export that merely ended here would pass for a whole one.
        if let Err(Ok(panic)) = task.await.map_err(JoinError::try_into_panic) {
            std::panic::resume_unwind(panic);
        }
    }
}

/// Runs each job in a task of its own, a few at a time, and gives their results in order.
pub(super) fn in_parallel<T: Send + 'static>(
    jobs: impl Stream<Item = impl Future<Output = Result<T, Error>> + Send + 'static> + Send,
) -> impl Stream<Item = Result<T, Error>> + Send {
    jobs.map(tokio::spawn).buffered(TASKS_AHEAD).map(|ended| ended.map_err(Error::internal).flatten())
}
