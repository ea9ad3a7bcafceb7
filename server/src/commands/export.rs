use std::{
    collections::BTreeSet,
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use futures::TryStreamExt;
use tempfile::NamedTempFile;
use whosent_ledger::{BundleOptions, ExportFormat, Filter, Headers, Ledger, Viewer};

use super::{PeriodArguments, progress_bar, read_checkpoint};
use crate::export::{Download, Order};

#[derive(clap::Args)]
pub struct Export {
    #[arg(long)]
    system: String,
    /// csv, pdf, bundle, pack (all three, signed, with the figures and a verifier) or ocsf
    #[arg(long, value_parser = format)]
    format: ExportFormat,
    #[command(flatten)]
    period: PeriodArguments,
    /// Only matching records, by person, about, issuer, agent, tool, session, kind, outcome, gap, attribution or authorisation
    #[arg(long = "where", value_name = "NAME=VALUE")]
    filters: Vec<String>,
    /// Also the free text, which a high-risk system or one with affected persons leaves out. The record says so
    #[arg(long)]
    with_text: bool,
    /// A file with a checkpoint that the reader kept. The bundle can then be compared with it
    #[arg(long, value_name = "CHECKPOINT")]
    since: Vec<PathBuf>,
    /// Put the headers of all other records into the bundle too
    #[arg(long)]
    all_headers: bool,
    /// For ocsf: only the records after this one, which is the last metadata.sequence that you have
    #[arg(long, value_name = "INDEX")]
    after: Option<u64>,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Export {
    pub async fn run(self, ledger: &Ledger) -> Result<()> {
        let reader = ledger.reader(&Viewer::operator(), &self.system).await?;
        let (order, path) = (self.order()?, &self.output);
        let cannot_write = || format!("cannot write {}", path.display());
        if path == Path::new("-") {
            return write(order.fill(&reader).await?, &mut io::stdout()).await;
        }
        if path.exists() && !path.is_file() {
            let mut device = File::create(path).with_context(cannot_write)?;
            return write(order.fill(&reader).await?, &mut device).await;
        }
        // The file gets its name only when it is whole, so a failed export leaves no partial one.
        let mut file = NamedTempFile::new_in(path.parent().unwrap_or(Path::new("."))).with_context(cannot_write)?;
        write(order.fill(&reader).await?, &mut file).await?;
        file.persist(path).with_context(cannot_write)?;
        Ok(())
    }

    fn order(&self) -> Result<Order> {
        let is_plain = self.since.is_empty() && !self.all_headers;
        ensure!(
            is_plain || matches!(self.format, ExportFormat::Bundle | ExportFormat::Pack),
            "--since and --all-headers apply only to a bundle or a pack"
        );
        let mut filter = Filter { period: self.period.period()?, ..Filter::default() };
        let mut named = BTreeSet::new();
        for term in &self.filters {
            // An unset shell variable must not widen the export to everything.
            let pair = term.split_once('=').filter(|(_, value)| !value.trim().is_empty());
            let (name, value) = pair.context("--where takes NAME=VALUE, such as tool=Bash")?;
            ensure!(named.insert(name.trim()), "--where {name}: a filter takes one value");
            filter.set(name.trim(), value, self.period.zone)?;
        }
        let since = self.since.iter().map(|file| Ok(read_checkpoint(file)?.claimed().size)).collect::<Result<_>>()?;
        let headers = if self.all_headers { Headers::All } else { Headers::Needed };
        let bar = progress_bar(0);
        let progress = Arc::new(move |done, all| {
            bar.set_length(all);
            bar.set_position(done);
        });
        Ok(Order {
            format: self.format,
            filter,
            zone: self.period.zone,
            bundle: BundleOptions { since, headers },
            after: self.after,
            wants_text: self.with_text,
            by: None,
            progress,
        })
    }
}

async fn write(mut download: Download, to: &mut impl Write) -> Result<()> {
    while let Some(bytes) = download.bytes.try_next().await? {
        to.write_all(&bytes)?;
    }
    Ok(to.flush()?)
}

fn format(word: &str) -> Result<ExportFormat, &'static str> {
    word.parse().map_err(|_| ExportFormat::KNOWN)
}
