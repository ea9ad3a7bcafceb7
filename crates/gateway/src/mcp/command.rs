//! Starts an upstream's command, and ends it with all that it started.

use std::process::Stdio;

use anyhow::{Context, Result};
use tempfile::TempDir;
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use whosent_identity::{Credential, Target, Upstream};

use crate::sandbox::Sandbox;

/// All else is kept from the command, the database's URL above all.
const INHERITED: [&str; 5] = ["PATH", "HOME", "USER", "LANG", "SYSTEMROOT"];

/// The program is killed when this is dropped.
pub struct Running {
    child: Child,
    /// The sandbox may keep it from making files in the usual place.
    _scratch: TempDir,
}

impl Running {
    pub fn start(upstream: &Upstream, sandbox: &Sandbox) -> Result<(Self, ChildStdin, ChildStdout)> {
        let words = if let Target::Command(words) = &upstream.target { words.split_first() } else { None };
        let (program, arguments) = words.context("it is empty")?;
        let scratch = tempfile::Builder::new().prefix("whosent-upstream-").tempdir()?;
        let mut command = if upstream.is_unsandboxed { Command::new(program) } else { sandbox.command(program)? };
        command
            .args(arguments)
            .env_clear()
            .envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))))
            .env("TMPDIR", scratch.path());
        // A service's home is often its data folder.
        if !upstream.is_unsandboxed && std::env::home_dir().is_some_and(|home| sandbox.hides(&home)) {
            command.env("HOME", scratch.path());
        }
        if let Credential::Stored { name, value } = &upstream.credential {
            command.env(name, value);
        }
        #[cfg(unix)]
        command.process_group(0);
        // What it writes to standard error may hold content, which the server's log must not.
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true).spawn()?;
        let (stdin, stdout) = child.stdin.take().zip(child.stdout.take()).context("it has no standard streams")?;
        Ok((Self { child, _scratch: scratch }, stdin, stdout))
    }
}

/// `npx`, `uvx` and shells run the real server as a child of their own.
#[cfg(unix)]
impl Drop for Running {
    fn drop(&mut self) {
        use rustix::process::{Pid, Signal, kill_process_group};
        let group = self.child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
        let _ = group.map(|group| kill_process_group(group, Signal::KILL));
    }
}
