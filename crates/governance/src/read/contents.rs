//! Chooses the records of a bundle, which are also those that a report is made from.

use roaring::RoaringTreemap;
use whosent_analysis::fold::StreamingFold;
use whosent_evidence::{Kind, Period, SampleDraw, bundle::Run};
use whosent_log::{Error, cases};
use whosent_store::records::{self, references::References};

use super::{
    Need, Reader,
    bundle::{BundleOptions, LINES_PER_QUERY},
};
use crate::{filter::Filter, model::pause::PauseCase};

#[derive(Default)]
pub(super) struct Contents {
    pub run: Option<Run>,
    /// Shown as far as the viewer's scope allows.
    pub asked: RoaringTreemap,
    pub background: RoaringTreemap,
    pub relied_on: RoaringTreemap,
    pub rotations: RoaringTreemap,
    pub options: BundleOptions,
}

impl Reader {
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

    /// From the last record written before the period to the first written after it. There is none if a closed
    /// log could not account for its parts.
    pub(super) async fn run_over(&self, period: Period) -> Result<Option<Run>, Error> {
        let end = self.head.checkpoint.size.saturating_sub(1);
        let mut connection = self.ledger.connection().await?;
        let first = match period.from {
            Some(from) => records::last_recorded_before(&mut connection, self.head.id, from).await?,
            None => None,
        };
        let last = match period.to {
            Some(to) => records::first_recorded_from(&mut connection, self.head.id, to).await?,
            None => None,
        };
        let run = Run {
            first: first.unwrap_or(0),
            last: last.unwrap_or(end).min(end),
            from: period.from,
            to: period.to,
            withholds_outside: period != Period::ALL,
        };
        let is_unfit = self.head.is_closed()
            && records::references::has_unaccounted_parts(&mut connection, self.head.id, run.first..=run.last).await?;
        Ok((!is_unfit).then_some(run))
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
        let query = self.query(filter).await?;
        Ok(records::lists::each_index(&mut self.ledger.connection().await?, &query, start, |index| {
            _ = indexes.insert(index)
        })
        .await?)
    }

    /// All that the records in scope among these refer to, directly or through others, and the removals of them all.
    pub(super) async fn causes_of(&self, asked: &RoaringTreemap) -> Result<RoaringTreemap, Error> {
        let mut causes = RoaringTreemap::new();
        if asked.len() == self.head.checkpoint.size && self.scope.periods() == [Period::ALL] {
            return Ok(causes);
        }
        let mut unvisited = asked.clone();
        while !unvisited.is_empty() {
            let batch: RoaringTreemap = unvisited.iter().rev().take(LINES_PER_QUERY).collect();
            unvisited -= &batch;
            let found = records::references::of(
                &mut self.ledger.connection().await?,
                self.head.id,
                batch.into_iter().collect(),
            )
            .await?;
            for References { index, kind, occurred, refs, removals } in found {
                unvisited.extend(removals.into_iter().filter(|&removal| causes.insert(removal)));
                // Anyone's record can be reviewed in any period, and that must not open it to that period's readers.
                let is_review = kind == Kind::FindingReview.as_str();
                // A record that a run holds only to be complete makes nothing else visible.
                if !is_review && (self.scope.contains(occurred) || causes.contains(index)) {
                    unvisited.extend(refs.into_iter().filter(|&cause| causes.insert(cause)));
                }
            }
        }
        Ok(causes)
    }

    /// The corrections of those records.
    pub(super) async fn corrections_of(&self, asked: &RoaringTreemap) -> Result<RoaringTreemap, Error> {
        let mut all = records::references::corrections(&mut self.ledger.connection().await?, self.head.id).await?;
        all.retain(|correction| correction.corrected.iter().any(|&index| asked.contains(index)));
        let mut corrections: RoaringTreemap = all.iter().map(|correction| correction.index).collect();
        corrections.remove_range(self.head.checkpoint.size..);
        Ok(corrections)
    }

    /// Knows where each group among those records ends.
    pub(super) async fn fold_for(&self, records: &RoaringTreemap) -> Result<StreamingFold, Error> {
        let mut fold = StreamingFold::default();
        let expect = |index, group| {
            if records.contains(index) {
                fold.expect(index, group);
            }
        };
        let is_small_share = records.len() < self.head.checkpoint.size / 16;
        let among = is_small_share.then(|| records.iter().collect());
        records::references::each_joined(&mut self.ledger.connection().await?, self.head.id, among, expect).await?;
        Ok(fold)
    }

    /// The records outside a period that its figures turn on.
    async fn background_of(&self, period: Period) -> Result<RoaringTreemap, Error> {
        let indexes =
            records::references::background(&mut self.ledger.connection().await?, self.head.id, period).await?;
        Ok(RoaringTreemap::from_iter(indexes) | self.pauses_and_samples_touching(period).await?)
    }

    async fn pauses_and_samples_touching(&self, period: Period) -> Result<RoaringTreemap, Error> {
        let mut connection = self.ledger.connection().await?;
        let touches = |other: Period| !other.intersect(period).is_empty();
        let mut indexes = RoaringTreemap::new();
        for (index, pause) in cases::all::<PauseCase>(&self.ledger, &mut connection, self.head.id).await? {
            indexes.extend([index].into_iter().chain(pause.withdrawal).filter(|_| touches(pause.period)));
        }
        for (index, draw) in cases::all::<SampleDraw>(&self.ledger, &mut connection, self.head.id).await? {
            indexes.extend(touches(draw.period).then_some(index));
        }
        indexes.remove_range(self.head.checkpoint.size..);
        Ok(indexes)
    }
}

impl Contents {
    /// `None` for a record that is there for its header alone.
    pub fn need(&self, index: u64) -> Option<Need> {
        if self.background.contains(index) {
            Some(Need::Background)
        } else if self.relied_on.contains(index) {
            Some(Need::ReliedOn)
        } else {
            self.asked.contains(index).then_some(Need::Asked)
        }
    }

    pub fn records(&self) -> RoaringTreemap {
        &self.asked | &self.relied_on | &self.background | &self.rotations
    }
}
