//! Being asked to stop.

use anyhow::{Result, bail};
#[cfg(unix)]
use tokio::signal::unix::{SignalKind, signal};

/// Listens from the call, not from the first poll, by when a server may have accepted a request already.
#[cfg(unix)]
pub fn stop_signal() -> Result<impl Future<Output = ()>> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(windows)]
pub fn stop_signal() -> Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}

/// Dropping `work` deletes its temporary files, such as a copy of the database that no erasure would reach.
pub async fn unless_stopped(work: impl Future<Output = Result<()>>) -> Result<()> {
    tokio::select! {
        biased;
        () = stop_signal()? => bail!("it was interrupted"),
        result = work => result,
    }
}
