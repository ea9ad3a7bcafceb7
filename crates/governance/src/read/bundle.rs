//! Writes bundles: the chosen records, and for the rest of the log its stored subtree hashes.

use std::ops::Range;

use futures::{Stream, TryStreamExt};
use serde::Serialize;
use strum::EnumString;
use whosent_evidence::{
    bundle::{self, Line},
    merkle::{self, Subtree},
};
use whosent_log::{Error, anchoring::anchors_for};
use whosent_store::records::{self, RemovedPart, Signed};

use super::{
    Reader,
    contents::Contents,
    export::{Export, ExportFormat},
    reporting::Reporting,
    trail::Trail,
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
    /// The records' signed headers, so that the whole chain and its times can be checked.
    All,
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
        let mut contents = match &self.chosen {
            Some(asked) => {
                Contents { relied_on: reader.causes_of(asked).await?, asked: asked.clone(), ..Contents::default() }
            }
            None => reader.contents(filter, self.format == ExportFormat::Pack).await?,
        };
        if contents.run.is_none() {
            contents.asked |= reader.corrections_of(&contents.asked).await?;
        }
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
            background: trail.reports.iter().map(|report| report.header.index).collect(),
            relied_on: trail.all().skip(1).map(|earlier| earlier.header.index).collect(),
            ..Contents::default()
        };
        self.clone().write_bundle(contents).try_concat().await
    }

    /// Every header and no part. It needs no leave to export.
    pub fn headers(self) -> impl Stream<Item = Result<Vec<u8>, Error>> + Send {
        let options = BundleOptions { headers: Headers::All, ..BundleOptions::default() };
        self.in_bulk().write_bundle(Contents { options, ..Contents::default() })
    }

    /// No more than it takes to show that the log extends checkpoints of these sizes: a consistency proof, as a bundle.
    pub async fn outline(&self, since: Vec<u64>) -> Result<Vec<u8>, Error> {
        let options = BundleOptions { since, ..BundleOptions::default() };
        self.clone().write_bundle(Contents { options, ..Contents::default() }).try_concat().await
    }

    /// A bundle could not account for parts that were removed after its checkpoint, and would fail as if tampered with.
    pub(super) async fn unchanged_rows(&self, indexes: Vec<u64>) -> Result<Vec<Signed>, Error> {
        let rows = self.rows_at(indexes).await?;
        let is_later = |removed: &RemovedPart| removed.removal >= Some(self.head.checkpoint.size);
        if !self.is_historic && rows.iter().flat_map(|row| &row.removed).any(is_later) {
            return Err(Error::Conflict("parts were removed while this was being read; try again".into()));
        }
        Ok(rows)
    }

    fn write_bundle(self, mut contents: Contents) -> impl Stream<Item = Result<Vec<u8>, Error>> + Send {
        async_stream::try_stream! {
            let key = self.head.key.clone();
            let checkpoint = self.head.note.clone();
            let last = contents.run.map(|run| run.last).or(contents.asked.max()).unwrap_or(u64::MAX);
            let (sizes, anchors): (Vec<u64>, _) = anchors_for(&mut self.ledger.connection().await?, &self.head, last).await?.into_iter().unzip();
            let rotations = records::rotations(&mut self.ledger.connection().await?, &self.head).await?;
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
        let mut indexes = Vec::new();
        let mut subtrees = Vec::new();
        for planned in &batch {
            match *planned {
                Planned::Record(index) => indexes.push(index),
                Planned::Skip(subtree) => subtrees.push(subtree),
            }
        }
        let rows = self.unchanged_rows(indexes).await?;
        let hashes = records::subtree_hashes(&mut self.ledger.connection().await?, self.head.id, &subtrees).await?;
        let mut rows = rows.into_iter().peekable();
        let mut hashes = hashes.into_iter();
        let mut text = Vec::new();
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
        let shown = |need| Some(self.parts(stored, &stored.header.parse().ok()?, need).0);
        Line::Record(stored.line(&contents.need(stored.index).and_then(shown).unwrap_or_default()))
    }
}

impl Contents {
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
    let mut start = gap.start;
    let mut subtrees = Vec::new();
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
