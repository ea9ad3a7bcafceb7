use std::{
    io::{self, Read},
    path::{Path, PathBuf},
    process::{Command, ExitCode, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use whosent_transcripts::hook::Payload;

use crate::{
    Connection,
    memory::with_memory,
    spool::Spool,
    terminal::{origin, say, warn},
};

/// With this status, the agent does not take the prompt, and shows what the hook wrote to standard error.
const EXIT_BLOCKING: u8 = 2;
const MAX_PAYLOAD_BYTES: u64 = 128 << 20;
/// The agent waits no longer for the server than this. Sending then goes on without it.
const TIMEOUT: Duration = Duration::from_millis(400);

#[derive(clap::Args)]
#[command(
    after_help = "As a hook it prints nothing to standard output and exits 0 whatever happens, unless --required stops a prompt."
)]
pub struct Hook {
    /// Send what waits in the spool now, and say how that went
    #[arg(long)]
    flush: bool,
    /// Stop each prompt until this machine is connected to that server
    #[arg(long, value_name = "URL", value_parser = origin)]
    required: Option<String>,
    /// What a hook starts in the background
    #[arg(long, hide = true)]
    keep_trying: bool,
}

impl Hook {
    pub async fn run(self, folder: Result<PathBuf>) -> Result<ExitCode> {
        if self.flush || self.keep_trying {
            return self.send(&folder?).await.map(|()| ExitCode::SUCCESS);
        }
        let payload = read_payload();
        let is_connected = |url: &String| {
            folder.as_ref().is_ok_and(|folder| Connection::load(folder).ok().flatten().is_some_and(|to| to.url == *url))
        };
        if let Some(url) = self.required.filter(|url| !is_connected(url)) {
            warn(format!(
                "your organisation records this agent with Whosent. Run `{} connect {url}` first",
                own_name()
            ));
            return Ok(if payload.is_ok_and(|payload| payload.is_prompt()) {
                EXIT_BLOCKING.into()
            } else {
                ExitCode::SUCCESS
            });
        }
        folder
            .and_then(|folder| take_event(&folder, payload))
            .unwrap_or_else(|error| warn(format!("Whosent's hook: {error:#}")));
        Ok(ExitCode::SUCCESS)
    }

    async fn send(self, folder: &Path) -> Result<()> {
        let spool = Spool::in_folder(folder)?;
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

fn own_name() -> String {
    std::env::args().next().unwrap_or_default()
}

fn read_payload() -> Result<Payload> {
    let mut bytes = Vec::new();
    io::stdin().take(MAX_PAYLOAD_BYTES).read_to_end(&mut bytes)?;
    Payload::read(&bytes).context("the input is not a hook's JSON, of up to 128 MiB")
}

fn take_event(folder: &Path, payload: Result<Payload>) -> Result<()> {
    let spool = Spool::in_folder(folder)?;
    let added = payload.and_then(|payload| {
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
