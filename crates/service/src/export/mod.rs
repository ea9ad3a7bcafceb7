//! An export as a stream of bytes, the same for the command and the API.

mod pack;
mod progress;
mod subject;
mod zip_buffer;

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use chrono::TimeDelta;
use chrono_tz::Tz;
use futures::{
    Stream, StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
pub use pack::incident_pack;
pub use progress::RunningExports;
pub use subject::{inventory_pdf, letter_pdf, letter_with_copy};
use whosent_evidence::{Hash, Period, Timestamp};
use whosent_governance::{BundleOptions, Export, ExportFormat, Extras, Filter, Headers, Readable, Reader};
use whosent_log::Error;
use whosent_report::{Form, Language, Occasion, Report};

use crate::{
    hand_in::{Edition, prepared_pdf},
    reports::{occasion, report},
    typesetting::typeset,
};

const BROKEN_OFF: &[u8] = b"INCOMPLETE: this export broke off, and records are missing\r\n";

pub type Bytes = BoxStream<'static, Result<Vec<u8>, Error>>;

/// Returns the offline verifier's HTML, which every pack carries. The binary embeds it.
pub type VerifierPage = fn() -> &'static str;

pub struct ExportRequest {
    pub format: ExportFormat,
    pub filter: Filter,
    /// For the times in a CSV or PDF.
    pub zone: Tz,
    pub bundle: BundleOptions,
    /// For OCSF: the last record that the reader already has.
    pub after: Option<u64>,
    pub extras: Extras,
    /// Of a report. With `None`, it is English.
    pub language: Option<Language>,
    /// The account; `None` at the command line.
    pub by: Option<String>,
    /// Called with how much is done, and how much there is.
    pub progress: Arc<dyn Fn(u64, u64) + Send + Sync>,
    pub verifier_page: VerifierPage,
}

pub struct Download {
    pub file_name: String,
    pub media_type: &'static str,
    pub bytes: Bytes,
}

/// An export that is under way.
struct ExportJob {
    request: ExportRequest,
    export: Export,
    records: u64,
    done: AtomicU64,
}

impl ExportRequest {
    pub async fn run(self, reader: &Reader) -> Result<Download, Error> {
        let format = self.format;
        let name = &reader.head().name;
        let (extension, media_type) = match format {
            ExportFormat::Csv => ("csv", "text/csv; charset=utf-8"),
            ExportFormat::Ocsf => ("ocsf.jsonl", "application/jsonl"),
            ExportFormat::Pdf => ("pdf", "application/pdf"),
            ExportFormat::Bundle => ("bundle.jsonl", "application/jsonl"),
            ExportFormat::Pack => ("pack.zip", "application/zip"),
        };
        let is_plain = self.bundle.since.is_empty() && self.bundle.headers == Headers::Needed;
        if !is_plain && !matches!(format, ExportFormat::Bundle | ExportFormat::Pack) {
            return Err(Error::Invalid("since and headers apply only to a bundle or a pack".into()));
        }
        if self.language.is_some() && !matches!(format, ExportFormat::Pdf | ExportFormat::Pack) {
            return Err(Error::Invalid("a language applies only to a pdf or a pack".into()));
        }
        match self.after {
            Some(_) if format != ExportFormat::Ocsf => {
                return Err(Error::Invalid("after: it applies only to the format ocsf".into()));
            }
            // Otherwise each poll would put an export on record, and the next would fetch that.
            Some(after) if !reader.has_news(self.filter.clone(), after).await? => {
                return Ok(Download {
                    file_name: format!("{name}-0-records.{extension}"),
                    media_type,
                    bytes: stream::empty().boxed(),
                });
            }
            _ => {}
        }
        let export = reader.export_with(format, self.filter.clone(), &self.extras).await?;
        let job =
            Arc::new(ExportJob { records: export.count(self.after).await?, request: self, export, done: 0.into() });
        let file_name = format!("{}.{extension}", job.file_stem());
        let bytes = match format {
            ExportFormat::Csv => marked_if_broken(job.csv()),
            ExportFormat::Ocsf => marked_if_broken(job.ocsf()),
            ExportFormat::Pdf => stream::once(job.pdf()).boxed(),
            ExportFormat::Bundle => job.bundle().await?,
            ExportFormat::Pack => pack::report_pack(job),
        };
        Ok(Download { file_name, media_type, bytes })
    }
}

impl ExportJob {
    /// A pack reads its records three times: for the bundle, the CSV and the figures.
    fn advance(&self, records: u64) {
        let all = self.records * if self.request.format == ExportFormat::Pack { 3 } else { 1 };
        (self.request.progress)((self.done.fetch_add(records, Ordering::Relaxed) + records).min(all), all);
    }

    async fn bundle(self: Arc<Self>) -> Result<Bytes, Error> {
        let lines = self.export.bundle(self.request.bundle.clone()).await?;
        Ok(lines
            .inspect_ok(move |bytes| self.advance(bytes.iter().filter(|&&byte| byte == b'\n').count() as u64))
            .boxed())
    }

    fn csv(self: Arc<Self>) -> Bytes {
        let zone = self.request.zone;
        let rows = self.export.records_as(move |batch| {
            let rows = whosent_report::csv_rows(batch.iter().map(|record| &**record), zone).map_err(Error::internal)?;
            Ok((batch.len() as u64, rows))
        });
        let rows = rows.map_ok(move |(count, rows)| {
            self.advance(count);
            rows
        });
        stream::iter([Ok(whosent_report::csv_heading())]).chain(rows).boxed()
    }

    fn ocsf(self: Arc<Self>) -> Bytes {
        let batches = self.export.records_after(self.request.after);
        as_ocsf(batches.inspect_ok(move |batch| self.advance(batch.len() as u64)))
    }

    async fn pdf(self: Arc<Self>) -> Result<Vec<u8>, Error> {
        let report = self.report(Form::Pdf).await?;
        let pdf = typeset(report.document(), report.occasion.issued, Some(report.occasion.note), Vec::new()).await?;
        self.export.issue(Hash::of(&[&pdf])).await.map(|()| pdf)
    }

    async fn report(&self, form: Form) -> Result<Report, Error> {
        let reporting = self.export.reporting();
        let ExportRequest { zone, by, language, extras, .. } = &self.request;
        let plain = occasion(reporting.reader(), form, *zone, self.export.time());
        let occasion = Occasion { language: language.unwrap_or_default(), issued_to: by.clone(), ..plain };
        report(reporting, occasion, extras, |records| self.advance(records)).await
    }

    /// Says what the file covers, since a role may have narrowed what was asked for, and how many rows make it whole.
    fn file_stem(&self) -> String {
        let filter = self.export.filter();
        let zone = self.request.zone;
        let Period { from, to } = filter.period;
        let day = |word: &str, time: Option<Timestamp>| {
            time.map(|time| format!("-{word}-{}", time.utc().with_timezone(&zone).date_naive()))
        };
        let pieces = [
            day("from", from),
            day("to", to.map(|to| to.plus(-TimeDelta::microseconds(1)))),
            (!filter.terms().is_empty()).then(|| "-selection".into()),
            matches!(self.request.format, ExportFormat::Csv | ExportFormat::Ocsf)
                .then(|| format!("-{}-records", self.records)),
        ];
        pieces.into_iter().flatten().fold(self.export.head().name.clone(), |stem, piece| stem + &piece)
    }
}

fn as_ocsf(batches: impl Stream<Item = Result<Vec<Readable>, Error>> + Send + 'static) -> Bytes {
    batches.map_ok(|batch| whosent_report::ocsf_lines(batch.iter().map(|record| &**record))).boxed()
}

/// Rows that simply stop look like a whole file, so an error is also written into it.
fn marked_if_broken(bytes: Bytes) -> Bytes {
    bytes
        .flat_map(|piece| stream::iter(piece.is_err().then(|| Ok(BROKEN_OFF.into())).into_iter().chain([piece])))
        .boxed()
}

pub async fn prepared_report(reader: &Reader, index: u64, edition: &Edition) -> Result<Download, Error> {
    let file_name = format!("{}-report-{index}.pdf", reader.head().name);
    let pdf = prepared_pdf(reader, index, edition).await?;
    Ok(Download { file_name, media_type: "application/pdf", bytes: whole(pdf) })
}

fn whole(bytes: Vec<u8>) -> Bytes {
    stream::iter([Ok(bytes)]).boxed()
}
