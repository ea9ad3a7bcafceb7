//! This binary, run as a child.

use std::{
    fs,
    path::Path,
    process::Stdio,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};

const MEMORY_READ_EVERY: Duration = Duration::from_millis(10);

/// The server ends when this is dropped.
pub struct Server {
    process: Child,
    pub address: String,
}

/// No variable of the user's can lead it to a real installation.
pub fn command(data: &Path, database: Option<&str>) -> Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("WHOSENT_")) {
        command.env_remove(name);
    }
    command.env("WHOSENT_DATA", data).envs(database.map(|url| ("WHOSENT_DATABASE", url))).kill_on_drop(true);
    Ok(command)
}

/// How long it took, and its peak memory.
pub async fn measure(command: &mut Command) -> Result<(Duration, Option<u64>)> {
    let start = Instant::now();
    let mut process = command.stdout(Stdio::null()).spawn()?;
    let mut peak = None;
    loop {
        match tokio::time::timeout(MEMORY_READ_EVERY, process.wait()).await {
            Err(_still_running) => peak = peak_memory(&process).or(peak),
            Ok(status) => {
                ensure!(status?.success(), "{:?} failed", command.as_std().get_args().collect::<Vec<_>>());
                return Ok((start.elapsed(), peak));
            }
        }
    }
}

impl Server {
    pub async fn start(mut command: Command) -> Result<Self> {
        let mut process = command.args(["serve", "--listen", "127.0.0.1:0"]).stdout(Stdio::piped()).spawn()?;
        let line = BufReader::new(process.stdout.take().context("no output")?).lines().next_line().await?;
        let address =
            line.as_deref().and_then(|line| line.split_once(" is at ")).context("the server did not start")?.1;
        Ok(Self { address: address.into(), process })
    }

    pub fn peak_memory(&self) -> Option<u64> {
        peak_memory(&self.process)
    }
}

/// The process's largest resident size so far, on Linux.
fn peak_memory(process: &Child) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{}/status", process.id()?)).ok()?;
    let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim().strip_suffix(" kB")?;
    Some(kib.parse::<u64>().ok()? * 1024)
}
