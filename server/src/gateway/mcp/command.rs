//! Starts an upstream's command, and ends it with all that it started.

use std::{io, process::Stdio};

use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use whosent_ledger::{Credential, Target, Upstream};

/// All else is kept from the command, the database's URL above all.
const INHERITED: [&str; 6] = ["PATH", "HOME", "USER", "LANG", "TMPDIR", "SYSTEMROOT"];

/// The program is killed when this is dropped.
pub struct Running(Child);

impl Running {
    pub fn start(upstream: &Upstream) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        let words = if let Target::Command(words) = &upstream.target { words.split_first() } else { None };
        let (program, arguments) = words.ok_or(io::ErrorKind::InvalidInput)?;
        let mut command = Command::new(program);
        command
            .args(arguments)
            .env_clear()
            .envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        if let Credential::Stored { name, value } = &upstream.credential {
            command.env(name, value);
        }
        #[cfg(unix)]
        command.process_group(0);
        // What it writes to standard error may hold content, which the server's log must not.
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true).spawn()?;
        let (stdin, stdout) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok((Self(child), stdin, stdout))
    }
}

/// `npx`, `uvx` and shells run the real server as a child of their own.
#[cfg(unix)]
impl Drop for Running {
    fn drop(&mut self) {
        use rustix::process::{Pid, Signal, kill_process_group};
        let group = self.0.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
        let _ = group.map(|group| kill_process_group(group, Signal::KILL));
    }
}
