//! The `tallies` table, from which counts are read in the same time however long a log is.
//!
//! It counts the search columns of a log's first `counted` records. A reader adds the few others.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    hash::{BuildHasher, RandomState},
    ops::Range,
};

use sqlx::{AnyConnection, Row, any::AnyRow};
use strum::IntoStaticStr;
use whosent_evidence::{Kind, Timestamp};

use super::{Sql, columns::agents_of, records::index_of, sql};
use crate::{Error, Head};

/// Every zone's hours start on a quarter of an hour, so counts by quarter can be summed for any of them.
const QUARTER_MICROS: i64 = 15 * 60 * 1_000_000;
pub(crate) const QUARTERS_PER_DAY: i64 = 96;
const ROWS_PER_INSERT: usize = 100;
const RECORDS_PER_QUERY: u64 = 20_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Facet {
    Kind,
    Person,
    Agent,
    Tool,
    Attribution,
    Authorisation,
    Outcome,
    Gap,
}

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Key {
    pub facet: Facet,
    pub value: String,
    pub is_action: bool,
    pub quarter: i64,
}

/// Counts, or changes to them.
#[derive(Default)]
pub(crate) struct Tallies(pub HashMap<Key, i64>);

/// The key of a row after its log: `quarters`, `facet`, `value`, `is_action` and `start`.
type Place<'a> = (i64, &'a str, &'a str, i64, i64);

pub(crate) fn quarter_of(time: Timestamp) -> i64 {
    (time.micros() - Timestamp::MIN.micros()) / QUARTER_MICROS
}

pub(crate) fn start_of(quarter: i64) -> Timestamp {
    Timestamp::from_micros(quarter.saturating_mul(QUARTER_MICROS).saturating_add(Timestamp::MIN.micros()))
}

/// Counts the records that `which` selects. It continues a `WHERE` clause.
pub(crate) async fn count(
    connection: &mut AnyConnection,
    log: i64,
    which: Sql,
    mut take: impl FnMut(Key, i64),
) -> Result<(), Error> {
    let select = sql!(
        "SELECT (occurred - ?) / ?, kind, agents, subject, tool, attribution, authorisation, outcome, gap, COUNT(*)
         FROM records WHERE log = ? ",
        Timestamp::MIN,
        QUARTER_MICROS,
        log
    )
    .then(which)
    .then(sql!(" GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9"));
    let read = |row: AnyRow| {
        let (quarter, kind, count): (i64, &str, i64) = (row.try_get(0)?, row.try_get(1)?, row.try_get(9)?);
        let is_action = kind.parse().is_ok_and(Kind::is_action);
        let mut add = |facet, value: &str| take(Key { facet, value: value.into(), is_action, quarter }, count);
        add(Facet::Kind, kind);
        let agents: BTreeSet<&str> = agents_of(row.try_get::<Option<&str>, _>(2)?.unwrap_or_default()).collect();
        agents.into_iter().for_each(|agent| add(Facet::Agent, agent));
        let facets = [Facet::Person, Facet::Tool, Facet::Attribution, Facet::Authorisation, Facet::Outcome, Facet::Gap];
        for (facet, column) in facets.into_iter().zip(3..) {
            row.try_get::<Option<&str>, usize>(column)?.into_iter().for_each(|value| add(facet, value));
        }
        Ok(())
    };
    select.each(connection, read).await
}

pub(crate) async fn counted(connection: &mut AnyConnection, log: i64) -> Result<u64, Error> {
    index_of(&sql!("SELECT counted FROM logs WHERE id = ?", log).one(connection).await?, "counted")
}

/// Under the log's lock. The caller saves the head.
pub(crate) async fn count_up_to(transaction: &mut AnyConnection, head: &mut Head, size: u64) -> Result<(), Error> {
    Tallies::change(transaction, head.id, head.counted, size).await?.store(transaction, head.id).await?;
    head.counted = size;
    Ok(())
}

/// Carries out `updates` of those records' search columns, and has the table follow them.
pub(crate) async fn follow(
    transaction: &mut AnyConnection,
    log: i64,
    indexes: &[u64],
    updates: Vec<Sql>,
) -> Result<(), Error> {
    let counted = counted(transaction, log).await?;
    let touched: Vec<u64> = indexes.iter().copied().filter(|&index| index < counted).collect();
    let which = (!touched.is_empty()).then(|| sql!("AND idx IN ").then(Sql::list(touched)));
    let mut change = Tallies::default();
    if let Some(which) = which.clone() {
        count(transaction, log, which, |key, count| change.add(key, -count)).await?;
    }
    for update in updates {
        update.run(transaction).await?;
    }
    if let Some(which) = which {
        count(transaction, log, which, |key, count| change.add(key, count)).await?;
    }
    change.store(transaction, log).await
}

/// Whether the table says what the records do. Both sides are folded into one number, so that memory stays flat.
pub(crate) async fn agree(snapshot: &mut AnyConnection, name: &str) -> Result<bool, Error> {
    let (Head { id, counted, checkpoint, .. }, hasher) = (Head::named(snapshot, name).await?, RandomState::new());
    let mut balance = 0_u64;
    let mut add = |place: Place, count: i64| {
        balance = balance.wrapping_add(hasher.hash_one(place).wrapping_mul(count.cast_unsigned()));
    };
    for from in (0..counted.min(checkpoint.size)).step_by(RECORDS_PER_QUERY as usize) {
        let (which, mut found) = (sql!("AND idx >= ? AND idx < ?", from, counted.min(from + RECORDS_PER_QUERY)), 0);
        let take = |key: Key, count| {
            found += 1;
            key.places().into_iter().for_each(|place| add(place, count));
        };
        count(snapshot, id, which, take).await?;
        if found == 0 {
            return Ok(false);
        }
    }
    let select = sql!("SELECT quarters, facet, value, is_action, start, count FROM tallies WHERE log = ?", id);
    let subtract = |row: AnyRow| {
        let place = (row.try_get(0)?, row.try_get(1)?, row.try_get(2)?, row.try_get(3)?, row.try_get(4)?);
        add(place, row.try_get::<i64, _>(5)?.wrapping_neg());
        Ok(())
    };
    select.each(snapshot, subtract).await?;
    Ok(balance == 0 && counted <= checkpoint.size)
}

impl Key {
    fn places(&self) -> [Place<'_>; 2] {
        [1, QUARTERS_PER_DAY].map(|quarters| {
            (quarters, self.facet.into(), &*self.value, self.is_action.into(), self.quarter - self.quarter % quarters)
        })
    }
}

impl Tallies {
    pub fn add(&mut self, key: Key, count: i64) {
        *self.0.entry(key).or_default() += count;
    }

    /// From a log of one size to the same log at another, which may be the smaller.
    pub async fn change(connection: &mut AnyConnection, log: i64, from: u64, to: u64) -> Result<Self, Error> {
        let (Range { start, end }, sign) = if from <= to { (from..to, 1) } else { (to..from, -1) };
        let mut change = Self::default();
        if start == end {
            return Ok(change);
        }
        let between = sql!("AND idx >= ? AND idx < ?", start, end);
        count(connection, log, between, |key, count| change.add(key, sign * count)).await?;
        Ok(change)
    }

    async fn store(&self, transaction: &mut AnyConnection, log: i64) -> Result<(), Error> {
        let mut changes = BTreeMap::<Place, i64>::new();
        for (key, count) in &self.0 {
            key.places().into_iter().for_each(|place| *changes.entry(place).or_default() += count);
        }
        let changes: Vec<(Place, i64)> = changes.into_iter().filter(|&(_, count)| count != 0).collect();
        for chunk in changes.chunks(ROWS_PER_INSERT) {
            let row = |&((quarters, facet, value, is_action, start), count): &(Place, i64)| {
                sql!("(?, ?, ?, ?, ?, ?, ?)", log, quarters, facet, value, is_action, start, count)
            };
            let Some(rows) = Sql::join(chunk.iter().map(row), ", ") else { continue };
            let or_add = sql!(
                " ON CONFLICT (log, quarters, facet, value, is_action, start) DO UPDATE SET count = tallies.count + excluded.count"
            );
            sql!("INSERT INTO tallies VALUES ").then(rows).then(or_add).run(transaction).await?;
        }
        // A name that was erased from the records must not stay here.
        for ((quarters, facet, value, is_action, start), _) in changes.into_iter().filter(|&(_, count)| count < 0) {
            let delete = sql!(
                "DELETE FROM tallies WHERE log = ? AND quarters = ? AND facet = ? AND value = ? AND is_action = ? AND start = ? AND count = 0",
                log,
                quarters,
                facet,
                value,
                is_action,
                start
            );
            delete.run(transaction).await?;
        }
        Ok(())
    }
}
