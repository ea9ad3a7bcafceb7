//! Being asked to stop.

use anyhow::{Result, bail};
#[cfg(unix)]
use tokio::signal::unix::{SignalKind, signal};

pub async fn stop_signal() {
    #[cfg(unix)]
    if let Ok(mut terminate) = signal(SignalKind::terminate()) {
        return tokio::select! {
            _ = terminate.recv() => {}
            _ = tokio::signal::ctrl_c() => {}
        };
    }
    let _ = tokio::signal::ctrl_c().await;
}

/// Dropping `work` deletes its temporary files, such as a copy of the database that no erasure would reach.
pub async fn unless_stopped(work: impl Future<Output = Result<()>>) -> Result<()> {
    tokio::select! {
        biased;
        () = stop_signal() => bail!("it was interrupted"),
        result = work => result,
    }
}
