use std::{
    io::{self, Read},
    path::Path,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use whosent_transcripts::hook::Payload;

use super::{say, warn};
use crate::{
    machine::{Spool, with_memory},
    store::Store,
};

const MAX_PAYLOAD_BYTES: u64 = 128 << 20;
/// The agent waits no longer for the server than this. Sending then goes on without it.
const TIMEOUT: Duration = Duration::from_millis(400);

#[derive(clap::Args)]
#[command(after_help = "As a hook it prints nothing to standard output and exits 0, whatever happens.")]
pub struct Hook {
    /// Send what waits in the spool now, and say how that went
    #[arg(long)]
    flush: bool,
    /// What a hook starts in the background
    #[arg(long, hide = true)]
    keep_trying: bool,
}

impl Hook {
    pub async fn run(self, store: &Store) -> Result<()> {
        if !self.flush && !self.keep_trying {
            store
                .folder()
                .and_then(|folder| take_event(&folder))
                .unwrap_or_else(|error| warn(format!("Whosent's hook: {error:#}")));
            return Ok(());
        }
        let spool = Spool::in_folder(&store.folder()?)?;
        if self.keep_trying {
            return spool.keep_trying().await;
        }
        let sent = spool.flush().await?;
        say(format!("Sent {sent} events."))?;
        let (refused, folder) = spool.refused()?;
        ensure!(refused == 0, "the server has refused {refused}, which are kept in {}", folder.display());
        Ok(())
    }
}

fn take_event(folder: &Path) -> Result<()> {
    let mut bytes = Vec::new();
    io::stdin().take(MAX_PAYLOAD_BYTES).read_to_end(&mut bytes)?;
    let spool = Spool::in_folder(folder)?;
    let payload = Payload::read(&bytes);
    let added = payload.context("the input is not a hook's JSON, of up to 128 MiB").and_then(|payload| {
        with_memory(folder, &payload, |memory| spool.add(payload.events(chrono::Utc::now().into(), memory)))
    });
    start_sending(folder).and(added)
}

/// The agent waits for whatever holds its pipes, and ends the hook's process group.
fn start_sending(folder: &Path) -> Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    command
        .args(["hook", "--keep-trying", "--data"])
        .arg(folder)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut sender = command.spawn()?;
    let start = Instant::now();
    while sender.try_wait()?.is_none() && start.elapsed() < TIMEOUT {
        std::thread::sleep(Duration::from_millis(5));
    }
    Ok(())
}
