use anyhow::{Result, ensure};
use whosent_ledger::{Erasing, Ledger, Viewer};

use super::say;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("target").required(true))]
#[command(
    after_help = "Exit status: 0 once it is all erased, or after a dry run; 1 if it fails, or if some must stay for now and is queued."
)]
pub struct Erase {
    /// The person, with their aliases, and whatever mentions them
    #[arg(long, value_name = "SUBJECT", group = "target")]
    person: Option<String>,
    /// Which person, if several issuers have that subject
    #[arg(long, requires = "person")]
    issuer: Option<String>,
    /// A record whose content is to go, for someone who is only mentioned
    #[arg(long = "record", value_name = "INDEX", group = "target")]
    records: Vec<u64>,
    #[arg(long)]
    system: String,
    /// It goes on record
    #[arg(long, value_name = "TEXT", required_unless_present = "dry_run")]
    reason: Option<String>,
    /// Count what it would reach and what must stay, and erase nothing
    #[arg(long)]
    dry_run: bool,
}

impl Erase {
    pub async fn run(self, ledger: &Ledger) -> Result<()> {
        let erasing = self
            .person
            .map_or(Erasing::Records(self.records), |subject| Erasing::Person { subject, issuer: self.issuer });
        if self.dry_run {
            let preview = ledger.preview_erasure(&Viewer::operator(), &self.system, erasing).await?;
            return preview.in_words().iter().try_for_each(say);
        }
        let erased = ledger.erase(&Viewer::operator(), &self.system, erasing, &self.reason.unwrap_or_default()).await?;
        erased.in_words().iter().try_for_each(say)?;
        ensure!(erased.postponed.is_empty(), "not everything could be erased yet");
        Ok(())
    }
}
