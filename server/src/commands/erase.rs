use anyhow::{Result, ensure};
use whosent_governance::{
    Decisions, Erased, Erasing,
    erasure::{self, candidates},
};
use whosent_identity::Viewer;
use whosent_log::Ledger;

use super::say;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("target").required(true))]
#[command(
    after_help = "Exit status: 0 once it is all erased, or after a dry run; 1 if it fails, or if some must stay for now and is queued."
)]
pub struct Erase {
    /// The person, by their subject, a verified e-mail address or a pseudonym. It takes their aliases too
    #[arg(long, value_name = "SUBJECT", group = "target")]
    person: Option<String>,
    /// Which person, if several issuers have that subject
    #[arg(long, requires = "person")]
    issuer: Option<String>,
    /// A record whose content is to go, for someone who is only mentioned
    #[arg(long = "record", value_name = "INDEX", group = "target")]
    records: Vec<u64>,
    /// Read, on record, the records that only may be the person's of that earlier request
    #[arg(long, value_name = "REQUEST", group = "target", conflicts_with = "dry_run")]
    candidates: Option<u64>,
    /// Erase these candidates, which you have read
    #[arg(long, value_name = "INDEX", value_delimiter = ',', requires = "candidates")]
    confirm: Vec<u64>,
    /// Keep these candidates, which are not the person's
    #[arg(long, value_name = "INDEX", value_delimiter = ',', requires = "candidates")]
    keep: Vec<u64>,
    #[arg(long)]
    system: String,
    /// The reason goes on record
    #[arg(long, value_name = "TEXT", required_unless_present_any = ["dry_run", "candidates"])]
    reason: Option<String>,
    /// Count what it would reach and what must stay, and erase nothing
    #[arg(long)]
    dry_run: bool,
}

impl Erase {
    pub async fn run(self, ledger: &Ledger) -> Result<()> {
        if let Some(request) = self.candidates {
            return self.review(ledger, request).await;
        }
        let erasing = self
            .person
            .map_or(Erasing::Records(self.records), |subject| Erasing::Person { subject, issuer: self.issuer });
        if self.dry_run {
            let preview = erasure::preview(ledger, &Viewer::operator(), &self.system, erasing).await?;
            return preview.in_words().iter().try_for_each(say);
        }
        let erased =
            erasure::erase(ledger, &Viewer::operator(), &self.system, erasing, &self.reason.unwrap_or_default())
                .await?;
        report(&erased, &self.system)
    }

    async fn review(self, ledger: &Ledger, request: u64) -> Result<()> {
        let operator = Viewer::operator();
        let system = &self.system;
        if !self.confirm.is_empty() || !self.keep.is_empty() {
            let decisions = Decisions { erase: self.confirm, keep: self.keep };
            let erased = candidates::decide(ledger, &operator, system, request, decisions).await?;
            return erased.map_or_else(|| say("They are kept."), |erased| report(&erased, system));
        }
        for candidate in candidates::read(ledger, &operator, system, request).await? {
            let header = &candidate.record.header;
            let why = if candidate.is_by_name { "a name matches" } else { "it is in a session of theirs" };
            say(format!("Record {}, a {} of {}: {why}", header.index, header.kind, header.occurred.brief()))?;
            for (part, text) in candidate.excerpts {
                // Quoting keeps a source's control characters from reaching the terminal.
                say(text.map_or(format!("  {part} is restricted"), |text| format!("  {part}: {text:?}")))?;
            }
        }
        say("Decide with --confirm INDEX,... and --keep INDEX,... Up to 100 are listed at a time.")
    }
}

fn report(erased: &Erased, system: &str) -> Result<()> {
    erased.in_words().iter().try_for_each(say)?;
    if erased.candidates > 0 {
        say(format!("To read the candidates: whosent erase --candidates {} --system {system}", erased.request))?;
    }
    ensure!(erased.is_complete, "not everything could be erased yet");
    Ok(())
}
