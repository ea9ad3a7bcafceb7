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
use whosent_governance::{BundleOptions, ExportFormat, Extras, Filter, Headers, Recipient, read::access};
use whosent_identity::Viewer;
use whosent_log::{Error, Ledger};
use whosent_report::Language;
use whosent_service::export::{Download, ExportRequest};

use super::{PeriodArguments, progress_bar, read_checkpoint};

#[derive(clap::Args)]
pub struct Export {
    #[arg(long)]
    system: String,
    /// csv, pdf, bundle, pack (all three, signed, with the figures and a verifier) or ocsf
    #[arg(long, value_parser = format)]
    format: ExportFormat,
    #[command(flatten)]
    period: PeriodArguments,
    /// Only matching records, by q (words), person, about, issuer, agent, tool, resource, session, trace, token, kind, outcome, gap, attribution or authorisation
    #[arg(long = "where", value_name = "NAME=VALUE")]
    filters: Vec<String>,
    /// Also the free text, which a high-risk system or one with affected persons leaves out. The record says so
    #[arg(long)]
    with_text: bool,
    #[command(flatten)]
    report: ReportArguments,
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

#[derive(clap::Args)]
pub struct ReportArguments {
    /// The report's language: en, de or fr. The translations were not reviewed by a lawyer
    #[arg(long, value_name = "CODE")]
    pub lang: Option<Language>,
    /// Add the report's annex that lists persons by name. The record says so
    #[arg(long)]
    names: bool,
    /// The authority that asked for it. The record names it
    #[arg(long, value_name = "NAME", requires_all = ["case", "article"])]
    authority: Option<String>,
    /// That authority's case number
    #[arg(long, value_name = "NUMBER", requires = "authority")]
    case: Option<String>,
    /// The article of the AI Act that it asked under
    #[arg(long, requires = "authority", value_parser = ["21", "74"])]
    article: Option<String>,
}

impl ReportArguments {
    pub fn extras(&self) -> Result<Extras> {
        let recipient = Recipient::typed(self.authority.as_deref(), self.case.as_deref(), self.article.as_deref())?;
        Ok(Extras { text: false, names: self.names, recipient })
    }
}

impl Export {
    pub async fn run(self, ledger: &Ledger) -> Result<()> {
        let reader = access::reader(ledger, &Viewer::operator(), &self.system).await?;
        save(self.request()?.run(&reader), &self.output).await
    }

    fn request(&self) -> Result<ExportRequest> {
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
        Ok(ExportRequest {
            format: self.format,
            filter,
            zone: self.period.zone,
            bundle: BundleOptions { since, headers },
            after: self.after,
            extras: Extras { text: self.with_text, ..self.report.extras()? },
            language: self.report.lang,
            by: None,
            progress,
            verifier_page: crate::offline::page,
        })
    }
}

/// The export begins only once the file can be written, so that none is on record in vain.
pub(super) async fn save(download: impl Future<Output = Result<Download, Error>>, path: &Path) -> Result<()> {
    let cannot_write = || format!("cannot write {}", path.display());
    if path == Path::new("-") {
        return write(download.await?, &mut io::stdout()).await;
    }
    if path.exists() && !path.is_file() {
        let mut device = File::create(path).with_context(cannot_write)?;
        return write(download.await?, &mut device).await;
    }
    // The file gets its name only when it is whole, so a failed export leaves no partial one.
    let mut file = NamedTempFile::new_in(path.parent().unwrap_or(Path::new("."))).with_context(cannot_write)?;
    write(download.await?, &mut file).await?;
    file.persist(path).with_context(cannot_write)?;
    Ok(())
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
