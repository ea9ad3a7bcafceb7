use std::path::PathBuf;

use anyhow::{Context, Result};
use whosent_ledger::{CheckedBackup, Ledger, Viewer};

use super::{progress_bar, say, warn};
use crate::store::Store;

#[derive(clap::Args)]
pub struct Backup {
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

#[derive(clap::Args)]
pub struct Restore {
    /// What `backup` wrote
    file: PathBuf,
    /// Check the backup, and restore nothing
    #[arg(long)]
    dry_run: bool,
}

impl Backup {
    pub async fn run(self, ledger: &Ledger) -> Result<()> {
        ledger.back_up(&Viewer::operator(), &self.output).await?;
        say(format!("Wrote {}. It opens only with the key folder, which is not in it.", self.output.display()))
    }
}

impl Restore {
    pub async fn run(self, store: &Store) -> Result<()> {
        store.require_keys()?;
        let bar = progress_bar(0);
        let progress = |done, all| {
            bar.set_length(all);
            bar.set_position(done);
        };
        let backup = CheckedBackup::open(&self.file, store.options()?, progress).await;
        bar.finish_and_clear();
        let backup = backup.with_context(|| format!("nothing was restored from {}", self.file.display()))?;
        let until = backup.last_recorded().await?.brief();
        if self.dry_run {
            return say(format!("The backup is sound. Its newest record is of {until}."));
        }
        backup.restore(&store.options()?).await?;
        warn(
            "if anything was written after this backup, going on forks those logs: witnesses and auditors will see a \
             rewrite. Repeat the erasures and revocations made since",
        );
        say(format!("Checked and restored. The newest record is of {until}."))
    }
}
