use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use whosent_log::{CheckedBackup, Ledger, backup};

use super::{check, say, warn};
use crate::{stop::unless_stopped, store::Store};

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
    /// Restore it although a log in it is damaged
    #[arg(long, conflicts_with = "dry_run")]
    despite_faults: bool,
}

impl Backup {
    pub async fn run(self, ledger: &Ledger) -> Result<()> {
        unless_stopped(async { Ok(backup::create(ledger, &self.output).await?) }).await?;
        say(format!("Wrote {}. It opens only with the key folder, which is not in it.", self.output.display()))
    }
}

impl Restore {
    pub async fn run(self, store: &Store) -> Result<()> {
        store.require_keys()?;
        unless_stopped(self.restore(store))
            .await
            .with_context(|| format!("nothing was restored from {}", self.file.display()))
    }

    async fn restore(&self, store: &Store) -> Result<()> {
        let backup = CheckedBackup::open(&self.file, store.options()?, check::progress()).await?;
        let is_sound = check::report(backup.logs())?;
        ensure!(
            is_sound || self.despite_faults,
            "a log in it is damaged; use another backup, or give --despite-faults"
        );
        let until = backup.last_recorded().await?.brief();
        if self.dry_run {
            return say(format!("The backup is sound. Its newest record is of {until}."));
        }
        backup.restore(&store.options()?).await?;
        warn("run `whosent recover` next, in the data folder of each server that used the lost database");
        // The restore is done, whether or not this can be printed.
        let _ = say(format!("Restored. The newest record is of {until}."));
        Ok(())
    }
}
