//! Runs a future on a thread of its own, where SQLite's statements need not be handed to another.

use tokio::runtime::Handle;

use crate::Error;

tokio::task_local! {
    static OWN_THREAD: ();
}

/// The work goes on to its end even if the caller is dropped.
pub(crate) async fn run<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> Result<T, Error> {
    let runtime = Handle::current();
    Ok(tokio::task::spawn_blocking(move || runtime.block_on(OWN_THREAD.scope((), work))).await?)
}

pub(crate) fn is_current() -> bool {
    OWN_THREAD.try_with(|()| ()).is_ok()
}
