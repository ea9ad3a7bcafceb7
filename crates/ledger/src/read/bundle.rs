//! Writes bundles: chooses the records, and covers the rest of the log with stored subtree hashes.

use std::ops::Range;

use futures::{Stream, TryStreamExt};
use roaring::RoaringTreemap;
use serde::Serialize;
use sqlx::{Row, any::AnyRow};
use strum::EnumString;
use whosent_evidence::{
    Header, Kind, Period, Timestamp,
    bundle::{self, Line, Run},
    merkle::{self, Subtree},
};

use super::{Export, ExportFormat, Need, Reader, Reporting, Trail};
use crate::{
    Error, Filter,
    anchoring::anchors_for,
    privacy::{removed_parts, unfit_for_a_run},
    store::{
        Sql,
        records::{Stored, index_of, refs_of},
        signed::Signed,
        sql,
    },
};

pub(super) const LINES_PER_QUERY: usize = 500;

#[derive(Clone, Debug, Default)]
pub struct BundleOptions {
    /// The sizes of checkpoints that the reader kept. A line ends at each, so that a verifier can compare them.
    pub since: Vec<u64>,
    pub headers: Headers,
}

/// What stands for the records outside a bundle's period or filter.
#[derive(Clone, Copy, Debug, Default, PartialEq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Headers {
    /// Subtree hashes.
    #[default]
    Needed,
    /// Their signed headers, so that the whole chain and its times can be checked.
    All,
}

#[derive(Default)]
pub(super) struct Contents {
    run: Option<Run>,
    /// Shown as far as the viewer's scope allows.
    pub asked: RoaringTreemap,
    background: RoaringTreemap,
    relied_on: RoaringTreemap,
    rotations: RoaringTreemap,
    options: BundleOptions,
}

enum Planned {
    Record(u64),
    Skip(Subtree),
}

impl Export {
    /// A run if only a period was asked for, and otherwise a selection.
    pub async fn bundle(
        &self,
        options: BundleOptions,
    ) -> Result<impl Stream<Item = Result<Vec<u8>, Error>> + Send + use<>, Error> {
        let Reporting { reader, filter } = &self.reporting;
        let contents = match &self.chosen {
            Some(asked) => {
                Contents { relied_on: reader.causes_of(asked).await?, asked: asked.clone(), ..Contents::default() }
            }
            None => reader.contents(filter, self.format == ExportFormat::Pack).await?,
        };
        Ok(reader.clone().write_bundle(Contents { options, ..contents }))
    }
}

impl Reader {
    /// A selection that proves one record and its trail. It holds no more than the record's page shows.
    pub async fn proof(&self, trail: &Trail) -> Result<Vec<u8>, Error> {
        // A caller can put any records in a trail, and being named as a cause would open them.
        let trail = self.trail(trail.record.header.index).await?;
        let contents = Contents {
            asked: [trail.record.header.index].into(),
            relied_on: trail.all().skip(1).map(|earlier| earlier.header.index).collect(),
            ..Contents::default()
        };
        self.clone().write_bundle(contents).try_concat().await
    }

    /// Every header and no part. It needs no leave to export.
    pub fn headers(self) -> impl Stream<Item = Result<Vec<u8>, Error>> + Send {
        let options = BundleOptions { headers: Headers::All, ..BundleOptions::default() };
        self.write_bundle(Contents { options, ..Contents::default() })
    }

    /// No more than it takes to show that the log extends checkpoints of these sizes: a consistency proof, as a bundle.
    pub async fn outline(&self, since: Vec<u64>) -> Result<Vec<u8>, Error> {
        let options = BundleOptions { since, ..BundleOptions::default() };
        self.clone().write_bundle(Contents { options, ..Contents::default() }).try_concat().await
    }

    /// What a report is made from is the same as its pack's bundle holds, `with_background`.
    pub(super) async fn contents(&self, filter: &Filter, with_background: bool) -> Result<Contents, Error> {
        let mut contents = Contents::default();
        if filter.terms().is_empty()
            && let Some(run) = self.run_over(filter.period).await?
        {
            contents.asked.insert_range(run.first..=run.last);
            contents.run = Some(run);
        }
        // Of a run's records, those that were written late are still to be found.
        self.add_matching(filter, contents.run.map_or(0, |run| run.last + 1), &mut contents.asked).await?;
        if with_background {
            contents.background = self.background_of(filter.period).await?;
        }
        contents.relied_on = self.causes_of(&(&contents.asked | &contents.background)).await?;
        Ok(contents)
    }

    /// A bundle could not account for parts that were removed after its checkpoint, and would fail as if tampered with.
    pub(super) async fn unchanged_rows(&self, indexes: Vec<u64>) -> Result<Vec<Signed>, Error> {
        let rows = self.select(sql!("AND idx IN ").then(Sql::list(indexes)).then(sql!(" ORDER BY idx"))).await?;
        if rows.iter().flat_map(Signed::removed_parts).any(|removed| removed.removal >= Some(self.head.checkpoint.size))
        {
            return Err(Error::Conflict("parts were removed while this was being read; try again".into()));
        }
        Ok(rows)
    }

    /// From the last record written before the period to the first written after it. There is none if a closed
    /// log could not account for its parts.
    pub(super) async fn run_over(&self, period: Period) -> Result<Option<Run>, Error> {
        let end = self.head.checkpoint.size.saturating_sub(1);
        let first = self.neighbour(period.from, " AND recorded < ? ORDER BY recorded DESC, idx DESC LIMIT 1").await?;
        let last = self.neighbour(period.to, " AND recorded >= ? ORDER BY recorded, idx LIMIT 1").await?;
        let run =
            Run { first: first.unwrap_or(0), last: last.unwrap_or(end).min(end), from: period.from, to: period.to };
        let within =
            sql!("SELECT idx FROM records WHERE log = ? AND idx >= ? AND idx <= ?", self.head.id, run.first, run.last);
        let unfit = within.then(unfit_for_a_run()).then(sql!(" LIMIT 1"));
        Ok((!self.head.is_closed() || self.indexes(unfit).await?.is_empty()).then_some(run))
    }

    async fn neighbour(&self, bound: Option<Timestamp>, rest: &'static str) -> Result<Option<u64>, Error> {
        let Some(bound) = bound else { return Ok(None) };
        let select = sql!("SELECT idx FROM records WHERE log = ?", self.head.id).then(sql!(rest, bound));
        select.optional(&mut *self.ledger.0.database.read().await?).await?.map(|row| index_of(&row, "idx")).transpose()
    }

    pub(crate) async fn add_matching(
        &self,
        filter: &Filter,
        start: u64,
        indexes: &mut RoaringTreemap,
    ) -> Result<(), Error> {
        if start >= self.head.checkpoint.size {
            return Ok(());
        }
        let select =
            sql!("SELECT idx FROM records WHERE log = ? ", self.head.id).then(self.matching(filter).await?).then(
                if start == 0 { sql!("") } else { sql!(" AND idx >= ? AND idx < ?", start, self.head.checkpoint.size) },
            );
        let add = |row| index_of(&row, "idx").map(|index| _ = indexes.insert(index));
        select.each(&mut *self.ledger.0.database.read().await?, add).await
    }

    /// All that the records in scope among these refer to, directly or through others, and the removals of them all.
    async fn causes_of(&self, asked: &RoaringTreemap) -> Result<RoaringTreemap, Error> {
        let mut causes = RoaringTreemap::new();
        if asked.len() == self.head.checkpoint.size && self.scope.periods() == [Period::ALL] {
            return Ok(causes);
        }
        // A record that a run holds only to be complete makes nothing else visible.
        let in_scope = |row: &AnyRow| {
            row.try_get("occurred").is_ok_and(|micros| self.scope.contains(Timestamp::from_micros(micros)))
        };
        let mut unvisited = asked.clone();
        while !unvisited.is_empty() {
            let batch: RoaringTreemap = unvisited.iter().rev().take(LINES_PER_QUERY).collect();
            unvisited -= &batch;
            let select = sql!(
                "SELECT idx, kind, cause, further_refs, removed, occurred FROM records WHERE log = ? ",
                self.head.id
            )
            .then(sql!("AND idx IN "))
            .then(Sql::list(&batch));
            for row in select.rows(&mut *self.ledger.0.database.read().await?).await? {
                let removals = removed_parts(row.try_get("removed")?).filter_map(|removed| removed.removal);
                unvisited.extend(removals.filter(|&removal| causes.insert(removal)));
                // Anyone's record can be reviewed in any period, and that must not open it to that period's readers.
                let is_review = row.try_get::<&str, _>("kind")? == Kind::FindingReview.as_str();
                if !is_review && (in_scope(&row) || causes.contains(index_of(&row, "idx")?)) {
                    unvisited.extend(refs_of(&row)?.into_iter().filter(|&cause| causes.insert(cause)));
                }
            }
        }
        Ok(causes)
    }

    fn write_bundle(self, mut contents: Contents) -> impl Stream<Item = Result<Vec<u8>, Error>> + Send {
        async_stream::try_stream! {
            let (key, checkpoint) = (self.head.key.clone(), self.head.note.clone());
            let last = contents.run.map(|run| run.last).or(contents.asked.max()).unwrap_or(u64::MAX);
            let (sizes, anchors): (Vec<u64>, _) = anchors_for(&mut *self.ledger.0.database.read().await?, &self.head, last).await?.into_iter().unzip();
            let rotations = Stored::rotations(&mut *self.ledger.0.database.read().await?, self.head.id, self.head.checkpoint.size).await?;
            contents.options.since.extend(sizes);
            contents.rotations.extend(rotations.iter().map(|rotation| rotation.index));
            let mut text = Vec::new();
            push_line(&mut text, &bundle::Head { bundle: bundle::VERSION.into(), key, checkpoint, anchors, run: contents.run })?;
            yield text;
            let mut plan = contents.plan(self.head.checkpoint.size);
            loop {
                let batch: Vec<Planned> = plan.by_ref().take(LINES_PER_QUERY).collect();
                if batch.is_empty() {
                    break;
                }
                yield self.write_lines(batch, &contents).await?;
            }
        }
    }

    async fn write_lines(&self, batch: Vec<Planned>, contents: &Contents) -> Result<Vec<u8>, Error> {
        let (mut indexes, mut subtrees) = (Vec::new(), Vec::new());
        for planned in &batch {
            match *planned {
                Planned::Record(index) => indexes.push(index),
                Planned::Skip(subtree) => subtrees.push(subtree),
            }
        }
        let rows = self.unchanged_rows(indexes).await?;
        let hashes =
            Stored::subtree_hashes(&mut *self.ledger.0.database.read().await?, self.head.id, &subtrees).await?;
        let (mut rows, mut hashes, mut text) = (rows.into_iter().peekable(), hashes.into_iter(), Vec::new());
        for planned in batch {
            let line = match planned {
                Planned::Skip(subtree) => hashes.next().map(|hash| Line::Skip { skip: subtree.width(), hash }),
                // A row that was deleted leaves a gap, which every verifier then reports at that record.
                Planned::Record(index) => {
                    rows.next_if(|row| row.index == index).map(|row| self.record_line(&row, contents))
                }
            };
            line.iter().try_for_each(|line| push_line(&mut text, line))?;
        }
        Ok(text)
    }

    fn record_line(&self, stored: &Signed, contents: &Contents) -> Line {
        let shown = contents
            .need(stored.index)
            .and_then(|need| Some(self.line(stored, &Header::parse(&stored.header).ok()?, need).0));
        Line::Record(shown.unwrap_or_else(|| stored.line(&[])))
    }
}

impl Contents {
    /// `None` for a record that is there for its header alone.
    pub fn need(&self, index: u64) -> Option<Need> {
        if self.background.contains(index) {
            Some(Need::Background)
        } else if self.relied_on.contains(index) {
            Some(Need::ReliedOn)
        } else if self.run.is_some_and(|run| (run.first..=run.last).contains(&index)) {
            Some(Need::InRun)
        } else {
            self.asked.contains(index).then_some(Need::Asked)
        }
    }

    pub fn records(&self) -> RoaringTreemap {
        &self.asked | &self.relied_on | &self.background | &self.rotations
    }

    /// Covers every leaf once, in order.
    fn plan(&self, size: u64) -> impl Iterator<Item = Planned> + Send + use<> {
        let mut records = self.records();
        if self.options.headers == Headers::All {
            records.insert_range(0..size);
        }
        let mut cuts = self.options.since.clone();
        cuts.sort_unstable();
        let mut next = 0;
        records.into_iter().take_while(move |&index| index < size).chain([size]).flat_map(move |index| {
            let skips = skips(next..index, &cuts);
            next = index + 1;
            skips.into_iter().map(Planned::Skip).chain((index < size).then_some(Planned::Record(index)))
        })
    }
}

fn skips(gap: Range<u64>, cuts: &[u64]) -> Vec<Subtree> {
    let (mut start, mut subtrees) = (gap.start, Vec::new());
    for end in cuts.iter().copied().filter(|cut| gap.contains(cut)).chain([gap.end]) {
        subtrees.extend(merkle::cover(start..end));
        start = end;
    }
    subtrees
}

fn push_line(text: &mut Vec<u8>, line: &impl Serialize) -> Result<(), Error> {
    serde_json::to_writer(&mut *text, line).map_err(Error::internal)?;
    text.push(b'\n');
    Ok(())
}
