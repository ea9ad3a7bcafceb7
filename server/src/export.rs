//! An export as a stream of bytes, the same for the command and the API.

use chrono_tz::Tz;
use futures::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use tokio::sync::Semaphore;
use whosent_evidence::{Period, Timestamp, figures::Figures};
use whosent_ledger::{BundleOptions, Error, Export, ExportFormat, Filter, Reader};
use whosent_report::Report;

/// Setting a long report takes some hundred megabytes, so reports wait their turn.
static TYPESETTER: Semaphore = Semaphore::const_new(1);

pub struct Order {
    pub format: ExportFormat,
    pub filter: Filter,
    /// For the times in a CSV or PDF.
    pub zone: Tz,
    pub bundle: BundleOptions,
    /// The account; `None` at the command line.
    pub by: Option<String>,
}

pub struct Download {
    pub file_name: String,
    pub media_type: &'static str,
    pub bytes: BoxStream<'static, Result<Vec<u8>, Error>>,
}

impl Order {
    pub async fn fill(self, reader: &Reader) -> Result<Download, Error> {
        let export = reader.export(self.format, self.filter.clone()).await?;
        let stem = file_stem(&export, self.zone);
        let (extension, media_type, bytes) = match self.format {
            ExportFormat::Csv => ("csv", "text/csv; charset=utf-8", csv(export, self.zone)),
            ExportFormat::Pdf => ("pdf", "application/pdf", stream::iter([Ok(self.pdf(export).await?)]).boxed()),
            ExportFormat::Bundle => ("bundle.jsonl", "application/jsonl", export.bundle(self.bundle).await?.boxed()),
        };
        Ok(Download { file_name: format!("{stem}.{extension}"), media_type, bytes })
    }

    async fn pdf(self, export: Export) -> Result<Vec<u8>, Error> {
        let (head, filter) = (export.head().clone(), export.filter().clone());
        let aliases = export.aliases().await?;
        let add = async |mut figures: Figures, batch: Vec<whosent_ledger::Readable>| {
            batch.iter().for_each(|record| figures.add(record));
            Ok(figures)
        };
        let report = Report {
            figures: export.records().try_fold(Figures { aliases, ..Figures::default() }, add).await?,
            system: head.name,
            title: head.title,
            period: filter.period,
            filters: filter.terms(),
            zone: self.zone,
            issued: head.last_recorded,
            issued_to: self.by,
            key: head.key,
            checkpoint: head.checkpoint,
            note: head.note,
        };
        let turn = TYPESETTER.acquire().await.map_err(internal)?;
        // The turn ends with the work, which goes on even if the reader hangs up.
        let typeset = move || {
            let _turn = turn;
            whosent_report::pdf(&report)
        };
        tokio::task::spawn_blocking(typeset).await.map_err(internal)?.map_err(internal)
    }
}

fn csv(export: Export, zone: Tz) -> BoxStream<'static, Result<Vec<u8>, Error>> {
    let rows = export
        .records()
        .map(move |batch| whosent_report::csv_rows(batch?.iter().map(|record| &**record), zone).map_err(internal));
    stream::iter([Ok(whosent_report::csv_heading())]).chain(rows).boxed()
}

/// Says what the file covers, since a role may have narrowed what was asked for.
fn file_stem(export: &Export, zone: Tz) -> String {
    let Period { from, to } = export.filter().period;
    let day = |word: &str, time: Option<Timestamp>| {
        time.map(|time| format!("-{word}-{}", time.utc().with_timezone(&zone).date_naive())).unwrap_or_default()
    };
    let selection = if export.filter().terms().is_empty() { "" } else { "-selection" };
    format!("{}{}{}{selection}", export.head().name, day("from", from), day("before", to))
}

fn internal(cause: impl ToString) -> Error {
    Error::Internal(cause.to_string())
}
