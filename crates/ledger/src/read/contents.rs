//! Chooses the records of a bundle, which are also those that a report is made from.

use roaring::RoaringTreemap;
use sqlx::{Row, any::AnyRow};
use whosent_analysis::fold::StreamingFold;
use whosent_evidence::{Kind, Period, SampleDraw, Timestamp, bundle::Run};

use super::{BundleOptions, Need, Reader, bundle::LINES_PER_QUERY};
use crate::{
    Error, Filter,
    pauses::PauseCase,
    privacy::{removed_parts, unfit_for_a_run},
    store::{
        Sql,
        records::{index_of, refs_of},
        sql,
    },
};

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
        let first = self.neighbour(period.from, " AND recorded < ? ORDER BY recorded DESC, idx DESC LIMIT 1").await?;
        let last = self.neighbour(period.to, " AND recorded >= ? ORDER BY recorded, idx LIMIT 1").await?;
        let run = Run {
            first: first.unwrap_or(0),
            last: last.unwrap_or(end).min(end),
            from: period.from,
            to: period.to,
            withholds_outside: period != Period::ALL,
        };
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
    pub(super) async fn causes_of(&self, asked: &RoaringTreemap) -> Result<RoaringTreemap, Error> {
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

    /// The corrections of those records.
    pub(super) async fn corrections_of(&self, asked: &RoaringTreemap) -> Result<RoaringTreemap, Error> {
        let select = sql!("SELECT idx, joins, cause FROM records WHERE log = ? AND kind = 'correction'", self.head.id);
        let mut corrections = RoaringTreemap::new();
        for row in select.rows(&mut *self.ledger.0.database.read().await?).await? {
            let corrected = [row.try_get::<Option<i64>, _>("joins")?, row.try_get("cause")?];
            if corrected.into_iter().flatten().any(|index| asked.contains(index.cast_unsigned())) {
                corrections.insert(index_of(&row, "idx")?);
            }
        }
        corrections.remove_range(self.head.checkpoint.size..);
        Ok(corrections)
    }

    /// Knows where each group among those records ends.
    pub(super) async fn folder_for(&self, records: &RoaringTreemap) -> Result<StreamingFold, Error> {
        let mut folder = StreamingFold::default();
        let expect = |row: AnyRow| {
            let index = index_of(&row, "idx")?;
            if records.contains(index) {
                folder.expect(index, index_of(&row, "joins")?);
            }
            Ok(())
        };
        let select = sql!("SELECT idx, joins FROM records WHERE log = ? AND joins IS NOT NULL", self.head.id);
        select.each(&mut *self.ledger.0.database.read().await?, expect).await?;
        Ok(folder)
    }

    /// The records outside a period that its figures turn on.
    async fn background_of(&self, period: Period) -> Result<RoaringTreemap, Error> {
        let (log, from, to) =
            (self.head.id, period.from.unwrap_or(Timestamp::MIN), period.to.map_or(i64::MAX, Timestamp::micros));
        let mut queries = vec![
            sql!("SELECT idx FROM cases WHERE log = ? AND kind IN ('declaration', 'policy')", log),
            sql!(
                "SELECT idx FROM records WHERE log = ? AND recorded + 0 < ? AND idx IN (SELECT idx FROM cases WHERE log = ? AND kind = 'hold')",
                log,
                to,
                log
            ),
            sql!(
                "SELECT idx FROM records WHERE log = ? AND recorded + 0 < ? AND kind = 'hold' AND cause IN
                 (SELECT idx FROM cases WHERE log = ? AND kind = 'hold')",
                log,
                to,
                log
            ),
        ];
        if period != Period::ALL {
            // The first report of each action or message in the period, and then those that joined it from outside.
            queries.push(sql!(
                "SELECT first.idx FROM records AS later JOIN records AS first ON first.log = later.log AND first.idx = later.joins
                 WHERE later.log = ? AND later.occurred >= ? AND later.occurred < ? AND NOT (first.occurred + 0 >= ? AND first.occurred + 0 < ?)",
                log, from, to, from, to
            ));
            queries.push(sql!(
                "SELECT later.idx FROM records AS one JOIN records AS later ON later.log = one.log AND later.joins = COALESCE(one.joins, one.idx)
                 WHERE one.log = ? AND one.occurred >= ? AND one.occurred < ? AND NOT (later.occurred + 0 >= ? AND later.occurred + 0 < ?)",
                log, from, to, from, to
            ));
            queries.push(sql!(
                "SELECT effect.idx FROM records AS cause JOIN records AS effect ON effect.log = cause.log AND effect.cause = cause.idx
                 WHERE cause.log = ? AND cause.occurred >= ? AND cause.occurred < ? AND NOT (effect.occurred + 0 >= ? AND effect.occurred + 0 < ?)
                 AND (effect.kind IN ('grant', 'finding_review') OR cause.kind = 'match')",
                log, from, to, from, to
            ));
            queries.push(sql!(
                "SELECT idx FROM records WHERE log = ? AND kind IN ('use_start', 'use_end', 'reference_database') AND session IN
                 (SELECT session FROM records WHERE log = ? AND occurred >= ? AND occurred < ? AND kind IN ('use_start', 'match'))",
                log, log, from, to
            ));
        }
        let mut indexes = RoaringTreemap::new();
        for query in queries {
            indexes.extend(self.indexes(query).await?);
        }
        Ok(indexes | self.pauses_and_samples_touching(period).await?)
    }

    async fn pauses_and_samples_touching(&self, period: Period) -> Result<RoaringTreemap, Error> {
        let (mut connection, touches) =
            (self.ledger.0.database.read().await?, |other: Period| !other.intersect(period).is_empty());
        let mut indexes = RoaringTreemap::new();
        for (index, pause) in self.ledger.cases::<PauseCase>(&mut connection, self.head.id).await? {
            indexes.extend([index].into_iter().chain(pause.withdrawal).filter(|_| touches(pause.period)));
        }
        for (index, draw) in self.ledger.cases::<SampleDraw>(&mut connection, self.head.id).await? {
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
