//! The `tallies` table, from which counts are read in the same time however long a log is.
//!
//! It counts the search columns of a log's first `counted` records. A reader adds the few others.

mod counter;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    hash::{BuildHasher, RandomState},
    ops::Range,
};

pub use counter::{Counter, Counts, Tallied, quarters_in};
use strum::IntoStaticStr;
use whosent_evidence::{Kind, Timestamp};

use crate::{
    Connection, Error, Head, LogId, Transaction, logs,
    row::Row,
    search::agents_of,
    statement::{Sql, sql},
};

/// Every zone's hours start on a quarter of an hour, so counts by quarter can be summed for any of them.
const QUARTER_MICROS: i64 = 15 * 60 * 1_000_000;
const QUARTERS_PER_DAY: i64 = 96;

const RECORDS_PER_QUERY: u64 = 20_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Facet {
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
struct Key {
    pub facet: Facet,
    pub value: String,
    pub is_action: bool,
    pub quarter: i64,
}

/// Counts, or changes to them.
#[derive(Default)]
struct Tallies(pub HashMap<Key, i64>);

/// The key of a row after its log: `quarters`, `facet`, `value`, `is_action` and `start`.
type Place<'a> = (i64, &'a str, &'a str, i64, i64);

fn quarter_of(time: Timestamp) -> i64 {
    (time.micros() - Timestamp::MIN.micros()) / QUARTER_MICROS
}

fn start_of(quarter: i64) -> Timestamp {
    Timestamp::from_micros(quarter.saturating_mul(QUARTER_MICROS).saturating_add(Timestamp::MIN.micros()))
}

/// Counts the records that a `WHERE` clause selects.
async fn count(connection: &mut Connection, clause: Sql, mut take: impl FnMut(Key, i64)) -> Result<(), Error> {
    let select = sql!(
        "SELECT (occurred - ?) / ?, kind, agents, subject, tool, attribution, authorisation, outcome, gap, COUNT(*)
         FROM records",
        Timestamp::MIN,
        QUARTER_MICROS
    );
    let read = |row: Row| {
        let quarter = row.get(0)?;
        let kind: String = row.get(1)?;
        let count = row.get(9)?;
        let is_action = kind.parse().is_ok_and(Kind::is_action);
        let mut add = |facet, value: &str| take(Key { facet, value: value.into(), is_action, quarter }, count);
        add(Facet::Kind, &kind);
        let chain = row.get::<Option<String>>(2)?.unwrap_or_default();
        BTreeSet::from_iter(agents_of(&chain)).into_iter().for_each(|agent| add(Facet::Agent, agent));
        let facets = [Facet::Person, Facet::Tool, Facet::Attribution, Facet::Authorisation, Facet::Outcome, Facet::Gap];
        for (facet, column) in facets.into_iter().zip(3_usize..) {
            row.get::<Option<String>>(column)?.iter().for_each(|value| add(facet, value));
        }
        Ok(())
    };
    select.then(clause).then(sql!(" GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9")).each(connection, read).await
}

async fn counted(connection: &mut Connection, log: LogId) -> Result<u64, Error> {
    sql!("SELECT counted FROM logs WHERE id = ?", log).value(connection).await
}

pub(crate) async fn has_kind(connection: &mut Connection, log: LogId, kind: Kind) -> Result<bool, Error> {
    let select = sql!("SELECT 1 FROM tallies WHERE log = ? AND quarters = ?", log, QUARTERS_PER_DAY);
    select
        .and(sql!("facet = ? AND value = ? LIMIT 1", <&str>::from(Facet::Kind), kind.as_str()))
        .exists(connection)
        .await
}

/// Under the log's lock. The caller saves the head.
pub async fn count_up_to(transaction: &mut Transaction, head: &mut Head, size: u64) -> Result<(), Error> {
    Tallies::change(transaction, head.id, head.counted, size).await?.store(transaction, head.id).await?;
    head.counted = size;
    Ok(())
}

/// Carries out `updates` of those records' search columns, and has the table follow them.
pub(crate) async fn follow(
    transaction: &mut Transaction,
    log: LogId,
    indexes: &[u64],
    updates: Vec<Sql>,
) -> Result<(), Error> {
    let counted = counted(transaction, log).await?;
    let touched: Vec<u64> = indexes.iter().copied().filter(|&index| index < counted).collect();
    let which = (!touched.is_empty()).then(|| sql!(" WHERE log = ? AND idx IN ", log).then(Sql::list(touched)));
    let mut change = Tallies::default();
    if let Some(which) = which.clone() {
        count(transaction, which, |key, count| change.add(key, -count)).await?;
    }
    for update in updates {
        update.run(transaction).await?;
    }
    if let Some(which) = which {
        count(transaction, which, |key, count| change.add(key, count)).await?;
    }
    change.store(transaction, log).await
}

/// Whether the table says what the records do. Both sides are folded into one number, so that memory stays flat.
pub async fn agree(snapshot: &mut Connection, name: &str) -> Result<bool, Error> {
    let Head { id, counted, checkpoint, .. } = logs::named(snapshot, name).await?;
    let hasher = RandomState::new();
    let mut balance = 0_u64;
    let mut add = |place: Place, count: i64| {
        balance = balance.wrapping_add(hasher.hash_one(place).wrapping_mul(count.cast_unsigned()));
    };
    for from in (0..counted.min(checkpoint.size)).step_by(RECORDS_PER_QUERY as usize) {
        let which = sql!(" WHERE log = ? AND idx >= ? AND idx < ?", id, from, counted.min(from + RECORDS_PER_QUERY));
        let mut found = 0;
        let take = |key: Key, count| {
            found += 1;
            key.places().into_iter().for_each(|place| add(place, count));
        };
        count(snapshot, which, take).await?;
        if found == 0 {
            return Ok(false);
        }
    }
    let select = sql!("SELECT quarters, facet, value, is_action, start, count FROM tallies WHERE log = ?", id);
    let subtract = |row: Row| {
        let facet: String = row.get(1)?;
        let value: String = row.get(2)?;
        add((row.get(0)?, &facet, &value, row.get(3)?, row.get(4)?), row.get::<i64>(5)?.wrapping_neg());
        Ok::<_, Error>(())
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
    pub async fn change(connection: &mut Connection, log: LogId, from: u64, to: u64) -> Result<Self, Error> {
        let (Range { start, end }, sign) = if from <= to { (from..to, 1) } else { (to..from, -1) };
        let mut change = Self::default();
        if start == end {
            return Ok(change);
        }
        let between = sql!(" WHERE log = ? AND idx >= ? AND idx < ?", log, start, end);
        count(connection, between, |key, count| change.add(key, sign * count)).await?;
        Ok(change)
    }

    async fn store(&self, transaction: &mut Transaction, log: LogId) -> Result<(), Error> {
        let mut changes = BTreeMap::<Place, i64>::new();
        for (key, count) in &self.0 {
            key.places().into_iter().for_each(|place| *changes.entry(place).or_default() += count);
        }
        let changes: Vec<(Place, i64)> = changes.into_iter().filter(|&(_, count)| count != 0).collect();
        let row = |&((quarters, facet, value, is_action, start), count): &(Place, i64)| {
            sql!("(?, ?, ?, ?, ?, ?, ?)", log, quarters, facet, value, is_action, start, count)
        };
        let or_add = " ON CONFLICT (log, quarters, facet, value, is_action, start)
                       DO UPDATE SET count = tallies.count + excluded.count";
        sql!("INSERT INTO tallies").insert(changes.iter().map(row).collect(), or_add, transaction).await?;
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
