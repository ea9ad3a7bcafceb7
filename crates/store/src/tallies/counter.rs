//! Counts the matches of a query: whole quarters of an hour from the tallies, and the rest from the records.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use chrono::TimeDelta;
use whosent_evidence::{Period, Timestamp};

use super::{Facet, Key, QUARTERS_PER_DAY, Tallies, count, counted, quarter_of, start_of};
use crate::{
    Connection, Database, Error, LogId,
    search::{Query, occurred_in},
    statement::{Sql, sql},
};

const SPANS_PER_QUERY: usize = 1000;

/// A counter holds a connection, so nothing else may be read while it lasts.
pub struct Counter {
    snapshot: Connection,
    log: LogId,
    /// The quarters that the table answers for, in order.
    whole: Vec<Range<i64>>,
    loose: Tallies,
}

/// A condition that the tallies can count.
pub struct Tallied {
    pub facet: Facet,
    /// Empty for any.
    pub values: Vec<String>,
    pub only_actions: bool,
}

/// By the value of a facet.
pub type Counts = BTreeMap<String, u64>;

/// The quarters that start in a period.
pub fn quarters_in(period: Period) -> Range<i64> {
    let first_from = |time: Timestamp| quarter_of(time) + i64::from(start_of(quarter_of(time)) < time);
    period.from.map_or(0, first_from)..first_from(period.to.unwrap_or(Timestamp::MAX))
}

impl Tallied {
    fn covers(&self, key: &Key) -> bool {
        key.facet == self.facet
            && (key.is_action || !self.only_actions)
            && (self.values.is_empty() || self.values.contains(&key.value))
    }
}

impl Counter {
    pub async fn open(database: &Database, query: &Query) -> Result<Self, Error> {
        let Query { log, size, .. } = *query;
        let mut snapshot = database.snapshot().await?;
        let mut whole = Vec::new();
        if !query.is_by_time_alone() {
            let mut loose = Tallies::default();
            // Only the chart goes by time, and keeping it for the rest would take memory without bound.
            let take = |key: Key, count| {
                loose.add(Key { quarter: if key.facet == Facet::Attribution { key.quarter } else { 0 }, ..key }, count)
            };
            count(&mut snapshot, query.where_clause(), take).await?;
            return Ok(Self { snapshot, log, whole, loose });
        }
        let mut edges = Vec::new();
        for &period in &query.periods {
            let Range { start, end } = quarters_in(period);
            let end = period.to.map_or(end, quarter_of).max(start);
            edges.push(
                period.intersect(Period { from: period.from.or(Some(Timestamp::MIN)), to: Some(start_of(start)) }),
            );
            edges.extend(period.to.map(|to| Period { from: Some(start_of(end)), to: Some(to) }));
            whole.push(start..end);
        }
        let counted = counted(&mut snapshot, log).await?;
        let mut loose = Tallies::change(&mut snapshot, log, counted, size).await?;
        loose.0.retain(|key, _| whole.iter().any(|quarters| quarters.contains(&key.quarter)));
        for edge in edges.into_iter().filter(|edge| !edge.is_empty()) {
            let which = sql!(" WHERE log = ? AND idx + 0 < ?", log, size).and(occurred_in(edge));
            count(&mut snapshot, which, |key, count| loose.add(key, count)).await?;
        }
        Ok(Self { snapshot, log, whole, loose })
    }
    pub async fn counts(&mut self, what: &Tallied) -> Result<Counts, Error> {
        Ok(self.counts_in(what, &[quarters_in(Period::ALL)]).await?.pop().unwrap_or_default())
    }

    /// By value, for each of these runs of quarters. They are in order.
    pub async fn counts_in(&mut self, what: &Tallied, runs: &[Range<i64>]) -> Result<Vec<Counts>, Error> {
        let mut sums = vec![BTreeMap::<String, i64>::new(); runs.len()];
        let mut add = |number: usize, value: &str, count: i64| {
            if let Some(sums) = sums.get_mut(number) {
                *sums.entry(value.into()).or_default() += count;
            }
        };
        for (key, &count) in self.loose.0.iter().filter(|(key, _)| what.covers(key)) {
            let number = runs.partition_point(|run| run.end <= key.quarter);
            if runs.get(number).is_some_and(|run| run.contains(&key.quarter)) {
                add(number, &key.value, count);
            }
        }
        let mut spans = Vec::new();
        for (number, run) in (0_u64..).zip(runs) {
            let stored = self
                .whole
                .iter()
                .flat_map(|whole| days_and_quarters(run.start.max(whole.start)..run.end.min(whole.end)));
            spans.extend(
                stored.map(|(quarters, starts)| sql!("(?, ?, ?, ?)", number, quarters, starts.start, starts.end)),
            );
        }
        for chunk in spans.chunks(SPANS_PER_QUERY) {
            let Some(spans) = Sql::join(chunk.iter().cloned(), ", ") else { continue };
            let select = sql!("WITH spans (number, length, low, high) AS (VALUES ").then(spans).then(sql!(
                ") SELECT number, value, CAST(SUM(count) AS BIGINT) FROM spans CROSS JOIN tallies
                 WHERE quarters = length AND start >= low AND start < high AND "
            ));
            for row in select.then(self.condition(what)).then(sql!(" GROUP BY 1, 2")).rows(&mut self.snapshot).await? {
                add(row.get::<u64>(0)? as usize, &row.get::<String>(1)?, row.get(2)?);
            }
        }
        let positive = |(value, count): (String, i64)| (count > 0).then_some((value, count.cast_unsigned()));
        Ok(sums.into_iter().map(|sums| sums.into_iter().filter_map(positive).collect()).collect())
    }

    /// The starts of the first and the last quarter that have any. `what` names its values.
    pub async fn span(&mut self, what: &Tallied) -> Result<Option<(Timestamp, Timestamp)>, Error> {
        let mut quarters = self.loose_quarters(what);
        for whole in self.whole.clone() {
            for order in [" ORDER BY start LIMIT 1", " ORDER BY start DESC LIMIT 1"] {
                quarters.extend(self.stored_quarters(what, whole.clone(), sql!(order)).await?);
            }
        }
        Ok(quarters.first().zip(quarters.last()).map(|(&first, &last)| (start_of(first), start_of(last))))
    }

    /// Where to look for the newest `limit` of them up to a time, newest first. No other period has any.
    pub async fn whereabouts(mut self, what: &Tallied, until: Timestamp, limit: u64) -> Result<Vec<Period>, Error> {
        let end = quarter_of(until) + 1;
        let all =
            self.whole.first().zip(self.whole.last()).map_or(0..0, |(first, last)| first.start..last.end.min(end));
        let stored = self.stored_quarters(what, all, sql!(" ORDER BY start DESC LIMIT ?", limit)).await?;
        let rest_ends = stored.last().copied().filter(|_| stored.len() as u64 == limit);
        let mut quarters = self.loose_quarters(what);
        quarters.extend(stored);
        let during = |&quarter: &i64| Period {
            from: Some(start_of(quarter)),
            to: Some(start_of(quarter).plus(TimeDelta::minutes(15))),
        };
        let rest = rest_ends.map(|quarter| Period { from: None, to: Some(start_of(quarter)) });
        Ok(quarters.range(rest_ends.unwrap_or(0)..end).rev().map(during).chain(rest).collect())
    }

    fn loose_quarters(&self, what: &Tallied) -> BTreeSet<i64> {
        self.loose.0.iter().filter(|&(key, &count)| count > 0 && what.covers(key)).map(|(key, _)| key.quarter).collect()
    }

    async fn stored_quarters(&mut self, what: &Tallied, among: Range<i64>, rest: Sql) -> Result<Vec<i64>, Error> {
        let select = sql!(
            "SELECT start FROM tallies WHERE quarters = 1 AND start >= ? AND start < ? AND ",
            among.start,
            among.end
        );
        select.then(self.condition(what)).then(rest).column(&mut self.snapshot).await
    }

    /// The condition names the values of every column before `start`, so that the key leads straight to a period.
    fn condition(&self, what: &Tallied) -> Sql {
        let facet: &str = what.facet.into();
        let values = match what.values.as_slice() {
            [] => sql!(
                "(SELECT value FROM tallies WHERE log = ? AND quarters = ? AND facet = ?)",
                self.log,
                QUARTERS_PER_DAY,
                facet
            ),
            values => Sql::list(values.iter().map(String::as_str)),
        };
        let actions = if what.only_actions { " AND is_action = 1" } else { " AND is_action IN (0, 1)" };
        sql!("log = ? AND facet = ? AND value IN ", self.log, facet).then(values).then(sql!(actions))
    }
}

/// The length of the rows to read, and their starts.
fn days_and_quarters(run: Range<i64>) -> impl Iterator<Item = (i64, Range<i64>)> {
    let first = ((run.start + QUARTERS_PER_DAY - 1) / QUARTERS_PER_DAY * QUARTERS_PER_DAY).min(run.end);
    let end = (run.end / QUARTERS_PER_DAY * QUARTERS_PER_DAY).max(first);
    [(1, run.start..first), (QUARTERS_PER_DAY, first..end), (1, end..run.end)]
        .into_iter()
        .filter(|(_, starts)| !starts.is_empty())
}
