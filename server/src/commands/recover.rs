use anyhow::Result;
use whosent_ledger::{Ledger, Recovery, Viewer};

use super::{say, warn};

#[derive(clap::Args)]
pub struct Recover {
    /// Say what was lost, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Recover {
    pub async fn run(self, ledger: &Ledger) -> Result<()> {
        let Recovery { losses, successors, erased } = match self.dry_run {
            true => Recovery { losses: ledger.losses().await?, successors: Vec::new(), erased: 0 },
            false => ledger.recover(&Viewer::operator()).await?,
        };
        if losses.is_empty() {
            say("The database lacks nothing that this data folder's journal knows of.")?;
        }
        losses.iter().try_for_each(say)?;
        successors.iter().try_for_each(|head| say(format!("{} goes on under the key {}", head.name, head.key)))?;
        if erased > 0 {
            say(format!("Records erased again: {erased}."))?;
        }
        if self.dry_run {
            say("Nothing was changed.")?;
        } else if !successors.is_empty() {
            warn(
                "before you start a server, repeat the holds, queued erasures, and changes to accounts, ingest keys, \
                 policies and settings made since the backup. Give witnesses and auditors the new keys. People must \
                 sign in and give their directives again",
            );
        }
        Ok(())
    }
}
