use anyhow::Result;
use whosent_governance::{Recovery, recovery};
use whosent_identity::Viewer;
use whosent_log::{Ledger, Loss, loss};

use super::{say, warn};

#[derive(clap::Args)]
pub struct Recover {
    /// Say what was lost, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Recover {
    pub async fn run(self, ledger: &Ledger) -> Result<()> {
        if self.dry_run {
            report(&loss::find(ledger).await?)?;
            if let Err(refusal) = loss::require_none(ledger).await {
                say(format!("Servers refuse to start: {refusal}."))?;
            }
            return say("Nothing was changed.");
        }
        let Recovery { losses, successors, erased, repeated } = recovery::recover(ledger, &Viewer::operator()).await?;
        report(&losses)?;
        successors.iter().try_for_each(|head| say(format!("{} goes on under the key {}", head.name, head.key)))?;
        repeated.iter().try_for_each(|deed| say(format!("From the journal: {deed}.")))?;
        if erased > 0 {
            say(format!("Records erased again: {erased}."))?;
        }
        if !successors.is_empty() {
            warn(
                "give witnesses and auditors the new keys, and add again the accounts, roles, ingest keys, aliases and \
                 settings that were added or replaced since the backup. People must sign in and give their directives again",
            );
        }
        Ok(())
    }
}

fn report(losses: &[Loss]) -> Result<()> {
    if losses.is_empty() {
        say("The database lacks no record that this data folder's journal knows of.")?;
    }
    losses.iter().try_for_each(say)
}
