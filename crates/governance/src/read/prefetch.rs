//! Lets the database find the next batch while this one is being worked on.

use futures::{Stream, StreamExt};
use tokio::sync::mpsc;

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
        if let Err(Ok(panic)) = task.await.map_err(tokio::task::JoinError::try_into_panic) {
            std::panic::resume_unwind(panic);
        }
    }
}
