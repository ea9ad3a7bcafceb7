use std::{
    fs::File,
    io::read_to_string,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result};
use encoding_rs_io::DecodeReaderBytes;
use whosent_governance::{Claim, read::access};
use whosent_identity::Viewer;
use whosent_log::Ledger;

use super::{PeriodArguments, printable, say};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("list").required(true))]
pub struct Reconcile {
    #[arg(long)]
    system: String,
    /// The name of its ingest key, or gateway
    #[arg(long)]
    source: String,
    #[command(flatten)]
    period: PeriodArguments,
    /// The source's event ids or call ids: one on each line, or a CSV with a column event_id, id or call_id
    #[arg(long, value_name = "FILE", group = "list")]
    ids: Option<PathBuf>,
    /// How many events it sent: a date and a count on each line
    #[arg(long, value_name = "FILE", group = "list")]
    counts: Option<PathBuf>,
}

impl Reconcile {
    pub async fn run(self, ledger: &Ledger) -> Result<ExitCode> {
        let claim = match (&self.ids, &self.counts) {
            (Some(path), _) => Claim::ids(&read(path)?)?,
            (None, path) => Claim::daily_counts(&read(path.as_ref().context("give --ids or --counts")?)?)?,
        };
        let reader = access::reader(ledger, &Viewer::operator(), &self.system).await?;
        let found = reader.reconcile(&self.source, self.period.period()?, self.period.zone, &claim).await?;
        for id in &found.not_recorded {
            say(format!("missing in the log\t{}", printable(id)))?;
        }
        for (index, id) in &found.not_at_source {
            say(format!("missing in the list\t{}\trecord {index}", printable(id)))?;
        }
        for day in &found.days {
            say(format!("{}\t{} in the list\t{} in the log", day.day, day.at_source, day.recorded))?;
        }
        eprintln!("{}", found.in_words().join(" "));
        Ok(if found.agrees() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn read(path: &Path) -> Result<String> {
    File::open(path)
        .and_then(|file| read_to_string(DecodeReaderBytes::new(file)))
        .with_context(|| format!("cannot read {}", path.display()))
}
