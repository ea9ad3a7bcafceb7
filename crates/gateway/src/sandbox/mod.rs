//! Keeps an upstream's command from Whosent's keys, database and configuration. It can do all else that its user can.
//!
//! The server starts its own program as `whosent sandbox`, which shuts itself in and then becomes the command.

#[cfg(target_os = "linux")]
mod linux;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use tokio::process::Command;
use url::Url;

/// Through these, a process is taken for the server's user without a password.
const SOCKET_FOLDERS: [&str; 2] = ["/run/postgresql", "/run/user"];
/// This names the running program even after an upgrade has replaced its file.
const RUNNING_PROGRAM: &str = "/proc/self/exe";
const REMEDY: &str = "add the upstream with --no-sandbox if you trust its command with every record";

pub struct Sandbox {
    data: PathBuf,
    config: Option<PathBuf>,
    database: Option<String>,
}

#[derive(clap::Args)]
pub struct Enter {
    #[arg(long)]
    hide: Vec<PathBuf>,
    /// Only find out whether the system lets the paths be covered by mounts
    #[arg(long)]
    probe: bool,
    #[arg(last = true, required_unless_present = "probe")]
    command: Vec<String>,
}

impl Sandbox {
    /// Hides the data folder, the configuration file and the database at that URL.
    pub fn new(data: PathBuf, config: Option<PathBuf>, database: Option<String>) -> Self {
        Self { data, config, database }
    }

    pub fn require_available() -> Result<()> {
        ensure!(is_available(), "this system has no sandbox, which needs Linux with Landlock; {REMEDY}");
        Ok(())
    }

    /// Fails with the reason why a command could reach the keys or the database all the same.
    fn require_sound(&self) -> Result<()> {
        Self::require_available()?;
        let Some(database) = self.database.as_ref().filter(|url| url.starts_with("postgres")) else { return Ok(()) };
        let has_password = |url: Url| url.password().is_some() || url.query_pairs().any(|(name, _)| name == "password");
        ensure!(
            Url::parse(database).is_ok_and(has_password),
            "the database's URL has no password, so a command could connect as the server does; give it one, or {REMEDY}"
        );
        ensure!(
            std::env::args_os().all(|word| !word.to_string_lossy().contains(database)),
            "any process can read the database's password on the server's command line; give it in WHOSENT_DATABASE \
             or the configuration file, or {REMEDY}"
        );
        Ok(())
    }

    /// What runs `program` inside it.
    pub fn command(&self, program: &str) -> Result<Command> {
        self.require_sound()?;
        let mut command = Command::new(RUNNING_PROGRAM);
        command.arg("sandbox");
        for path in self.hidden() {
            command.arg("--hide").arg(path);
        }
        command.args(["--", program]);
        Ok(command)
    }

    pub fn hides(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| self.hidden().iter().any(|hidden| path.starts_with(hidden)))
    }

    /// With links followed, since the keys may be mounted elsewhere and only linked from the data folder.
    fn hidden(&self) -> Vec<PathBuf> {
        let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let file =
            self.database.as_deref().and_then(whosent_log::sqlite_file_of).and_then(|file| file.canonicalize().ok());
        let files = file.iter().flat_map(|file| {
            ["", "-wal", "-shm", "-sweep", "-queue"].map(|ending| PathBuf::from(format!("{}{ending}", file.display())))
        });
        let all =
            [self.data.clone()].into_iter().chain(entries(self.data.clone())).chain(entries(self.data.join("keys")));
        let all = all.chain(files).chain(self.config.clone()).chain(SOCKET_FOLDERS.map(PathBuf::from));
        all.filter_map(|path| path.canonicalize().ok()).collect()
    }
}

impl Enter {
    /// Call this before any thread is started. Once the command runs, it does not return.
    pub fn run(self) -> Result<()> {
        #[cfg(target_os = "linux")]
        return linux::enter(self);
        #[cfg(not(target_os = "linux"))]
        anyhow::bail!("{} cannot be run with {} paths hidden", self.command.join(" "), self.hide.len())
    }
}

fn is_available() -> bool {
    #[cfg(target_os = "linux")]
    return linux::is_available();
    #[cfg(not(target_os = "linux"))]
    false
}
