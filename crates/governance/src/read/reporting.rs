//! Feeds a period's records to the figures, and lists the reports that were issued.

use std::sync::Arc;

use chrono_tz::Tz;
use futures::{StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize};
use whosent_analysis::{
    Record,
    figures::{Figures, Tally},
    fold::StreamingFold,
};
use whosent_evidence::{Checkpoint, Issued, Kind, Period, SignedCheckpoint, Timestamp};
use whosent_identity::Scope;
use whosent_log::{Case, Error, cases};
use whosent_store::{self as store, records::Signed};

use super::{Need, Reader, contents::Contents, prefetch::in_parallel, withheld::Text};
use crate::{filter::Filter, time::offsets_of};

/// So few stay in the processor's cache.
const RECORDS_PER_BATCH: usize = 256;

/// A reader, narrowed to one period that the viewer's roles cover.
#[derive(Clone)]
pub struct Reporting {
    pub(super) reader: Reader,
    pub(super) filter: Filter,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct IssuedReport {
    pub issued: Issued,
    pub by: String,
    pub time: Timestamp,
}

/// A period of a log as it stood at one checkpoint. Only a reader makes one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Basis {
    period: Period,
    time: Timestamp,
    note: String,
}

impl Basis {
    pub fn period(&self) -> Period {
        self.period
    }

    pub fn time(&self) -> Timestamp {
        self.time
    }

    pub fn checkpoint(&self) -> Result<Checkpoint, Error> {
        Ok(SignedCheckpoint::from_saved(&self.note).map_err(Error::internal)?.claimed().clone())
    }
}

impl Case for IssuedReport {
    const KIND: Kind = Kind::IssuedReport;
}

impl Reader {
    /// For a page, which is reading and no export.
    pub fn reporting(&self, filter: Filter) -> Result<Reporting, Error> {
        self.within(&self.scope, filter, "read")
    }

    /// For a report to be handed in. A period that is still running ends now.
    pub fn basis(&self, period: Period) -> Result<Basis, Error> {
        if self.head.is_closed() {
            return Err(Error::closed(&self.head));
        }
        let filter = Filter { period, ..Filter::default() };
        let time = self.ledger.now().max(self.head.last_recorded);
        let allowed = if self.viewer.is_automatic() { self.reporting(filter)? } else { self.exportable(filter)? };
        let period = allowed.filter.period.intersect(Period { from: None, to: Some(time) });
        Ok(Basis { period, time, note: self.head.note.clone() })
    }

    /// The report shows no agent's free text to anyone, so that every reader sees the same report.
    pub fn reporting_at(&self, basis: &Basis) -> Result<Reporting, Error> {
        let checkpoint = basis.checkpoint()?;
        if !self.covers_whole(basis.period) || checkpoint.origin != self.head.checkpoint.origin {
            return Err(Error::Forbidden("your roles do not cover that report's period".into()));
        }
        let mut reader = self.in_bulk().narrowed_to(self.scope.within(basis.period));
        reader.head.note = basis.note.clone();
        reader.head.checkpoint = checkpoint;
        reader.head.last_recorded = basis.time;
        reader.is_historic = true;
        reader.withheld.text = Text::Opened(Default::default());
        Ok(Reporting { reader, filter: Filter { period: basis.period, ..Filter::default() } })
    }

    pub(crate) fn covers_whole(&self, period: Period) -> bool {
        self.scope.covers(period)
    }

    pub(super) fn within(&self, allowed: &Scope, mut filter: Filter, verb: &str) -> Result<Reporting, Error> {
        let held = allowed.periods().iter().map(ToString::to_string).collect::<Vec<_>>().join(" and ");
        filter.period = match allowed.within(filter.period).periods() {
            [period] => *period,
            [] => return Err(Error::Forbidden(format!("you may {verb} only records {held}"))),
            _ => return Err(Error::Invalid(format!("this covers one period; choose among your roles' {held}"))),
        };
        if filter.period.starts_after(self.ledger.now().max(self.head.last_recorded)) {
            return Err(Error::Invalid("the period has not begun yet".into()));
        }
        Ok(Reporting { reader: self.in_bulk().narrowed_to(allowed.within(filter.period)), filter })
    }

    /// Newest first: those of periods that the viewer may read.
    pub async fn issued_reports(&self) -> Result<Vec<(u64, IssuedReport)>, Error> {
        let mut all = cases::load::<IssuedReport>(&self.ledger, self.head.id).await?;
        all.retain(|(_, report)| self.covers_whole(report.issued.period));
        Ok(all)
    }
}

impl Reporting {
    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    pub fn filter(&self) -> &Filter {
        &self.filter
    }

    /// `now` is the time of the report. `progress` is told of each batch of records.
    pub async fn figures(&self, now: Timestamp, zone: Tz, progress: impl Fn(u64)) -> Result<Figures, Error> {
        let Self { reader, filter } = self;
        let contents = reader.contents(filter, true).await?;
        let is_selection = !filter.terms().is_empty();
        let mut records = contents.records();
        records.remove_range(reader.head.checkpoint.size..);
        let fold = if is_selection { StreamingFold::default() } else { reader.fold_for(&records).await? };
        let mut tally = Tally::new(filter.period, fold, offsets_of(zone, filter.period, now));
        let mut indexes = records.into_iter();
        let chunks = std::iter::repeat_with(|| Vec::from_iter(indexes.by_ref().take(RECORDS_PER_BATCH)));
        let source = Arc::new(FigureSource { reader: reader.clone(), contents, is_selection });
        let batches = stream::iter(chunks.take_while(|chunk| !chunk.is_empty()));
        let jobs = batches.map(|indexes| Arc::clone(&source).read(indexes));
        let mut batches = in_parallel(jobs).boxed();
        while let Some(batch) = batches.try_next().await? {
            let count = batch.len() as u64;
            for (record, counts) in batch {
                if counts { tally.add(record) } else { tally.see(record) }
            }
            progress(count);
        }
        // What came after a log was closed is no silence of its sources.
        let now = if reader.head.is_closed() { reader.head.last_recorded } else { now };
        let aliases = store::aliases::all(&mut reader.ledger.connection().await?).await?;
        Ok(tally.finish(now, aliases))
    }
}

/// What the tasks that read a report's records share.
struct FigureSource {
    reader: Reader,
    contents: Contents,
    is_selection: bool,
}

impl FigureSource {
    /// Each record with whether it is counted, or only bears on those that are.
    async fn read(self: Arc<Self>, indexes: Vec<u64>) -> Result<Vec<(Record, bool)>, Error> {
        let Self { reader, contents, is_selection } = &*self;
        let rows = reader.unchanged_rows(indexes).await?;
        // A selection does not hold whole groups, so its records are folded as in a list.
        let mut listed = if *is_selection { reader.listed(&rows).await? } else { Vec::new() }.into_iter();
        let disclosed =
            |row: &Signed| reader.disclose(row, contents.need(row.index).unwrap_or(Need::Asked)).into_record();
        let read = |row: &Signed| match listed.next() {
            None => (disclosed(row), true),
            Some(record) if contents.asked.contains(row.index) => (record.into_record(), true),
            Some(_) => (disclosed(row), false),
        };
        Ok(rows.iter().map(read).collect())
    }
}
