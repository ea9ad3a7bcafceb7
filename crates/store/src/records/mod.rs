//! The `records` table.
//!
//! This file stores rows and fetches them by their place. The modules search them.

mod columns;
pub mod counts;
pub mod expiry;
pub mod groups;
pub mod lists;
pub mod persons;

pub mod references;
pub mod removal;
pub mod summaries;

mod facts;
mod header;
mod signed;
mod stored;

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

pub use columns::Columns;
pub use header::StoredHeader;
pub use signed::{OPEN_PARTS, PlainPart, RemovedPart, Signed, is_encrypted, split_part};
pub use stored::{EventKeys, Fetch, Stored};
use whosent_evidence::{Hash, Kind, Timestamp, merkle::Subtree};

use crate::{
    Connection, Error, Head, LogId, Transaction,
    search::searchable,
    statement::{Sql, Value, sql},
};

const ROWS_PER_QUERY: usize = 1024;
const KEYS_PER_QUERY: usize = 256;

/// Records as the values of their rows. Making these needs no connection, so another thread can do it.
#[derive(Default)]
pub struct NewRows(Vec<Vec<Value>>);

impl NewRows {
    /// The parts move out of the records, since a batch of them can be large.
    pub fn take_from(log: LogId, records: &mut [Stored]) -> Self {
        Self(records.iter_mut().map(|record| record.take_values(log)).collect())
    }
}

pub async fn insert(transaction: &mut Transaction, NewRows(rows): NewRows) -> Result<(), Error> {
    let table = sql!("records (log, ").then(sql!(Stored::COLUMNS)).then(sql!(columns::NAMES)).then(sql!(")"));
    table.load(rows, transaction).await
}

/// In the log's order. A row that is not there is left out.
pub async fn at(
    connection: &mut Connection,
    log: LogId,
    indexes: impl IntoIterator<Item = u64>,
    fetch: Fetch,
) -> Result<Vec<Stored>, Error> {
    let mut rows = Vec::new();
    for these in in_chunks(indexes) {
        rows.extend(Stored::select(connection, log, fetch, these).await?);
    }
    Ok(rows)
}

/// As [`at`], with only what a record is shown from.
pub async fn signed_at(
    connection: &mut Connection,
    log: LogId,
    indexes: impl IntoIterator<Item = u64>,
) -> Result<Vec<Signed>, Error> {
    let mut rows = Vec::new();
    for these in in_chunks(indexes) {
        rows.extend(Signed::select(connection, sql!(" WHERE log = ?", log).then(these)).await?);
    }
    Ok(rows)
}

/// In the log's order.
pub async fn between(
    connection: &mut Connection,
    log: LogId,
    indexes: Range<u64>,
    fetch: Fetch,
) -> Result<Vec<Stored>, Error> {
    let these = sql!(" AND idx >= ? AND idx < ? ORDER BY idx", indexes.start, indexes.end);
    Stored::select(connection, log, fetch, these).await
}

/// In the log's order, with their open parts.
pub async fn of_kind(connection: &mut Connection, log: LogId, kind: Kind) -> Result<Vec<Stored>, Error> {
    // Only a kind that stands in the text lets the planner take the index of that kind.
    let of_kind = sql!(" AND kind = '").then(sql!(kind.as_str())).then(sql!("' ORDER BY idx"));
    Stored::select(connection, log, Fetch::OpenParts, of_kind).await
}

/// The records after which another key is in force, up to that head.
pub async fn rotations(connection: &mut Connection, head: &Head) -> Result<Vec<Stored>, Error> {
    let mut rotations = of_kind(connection, head.id, Kind::KeyRotation).await?;
    rotations.retain(|rotation| rotation.index < head.checkpoint.size);
    Ok(rotations)
}

/// With their open parts.
pub async fn with_call_keys(connection: &mut Connection, log: LogId, keys: Vec<Hash>) -> Result<Vec<Stored>, Error> {
    with_values(connection, log, " AND call_key IN ", keys).await
}

/// With their open parts.
pub async fn occurred_at(connection: &mut Connection, log: LogId, times: Vec<Timestamp>) -> Result<Vec<Stored>, Error> {
    with_values(connection, log, " AND occurred IN ", times).await
}

/// One row is read for each subtree.
pub async fn subtree_hashes(connection: &mut Connection, log: LogId, subtrees: &[Subtree]) -> Result<Vec<Hash>, Error> {
    let select = sql!("SELECT idx, hashes FROM records WHERE log = ? AND idx IN ", log);
    let select = select.then(Sql::list(subtrees.iter().map(|subtree| subtree.last_leaf())));
    let stored = select.all(connection, |row| Ok((row.get(0)?, row.get(1)?))).await?;
    let stored: BTreeMap<u64, Vec<u8>> = stored.into_iter().collect();
    let hash = |subtree: &Subtree| {
        let bytes = stored.get(&subtree.last_leaf()).and_then(|all| all.chunks(32).nth(subtree.level as usize));
        bytes.and_then(Hash::from_slice).ok_or_else(|| Error::missing_record(subtree.last_leaf()))
    };
    subtrees.iter().map(hash).collect()
}

/// When that record was written.
pub async fn recorded(connection: &mut Connection, log: LogId, index: u64) -> Result<Option<Timestamp>, Error> {
    sql!("SELECT recorded FROM records WHERE log = ? AND idx = ?", log, index).optional(connection).await
}

pub async fn last_recorded_before(
    connection: &mut Connection,
    log: LogId,
    time: Timestamp,
) -> Result<Option<u64>, Error> {
    let select = sql!(
        "SELECT idx FROM records WHERE log = ? AND recorded < ? ORDER BY recorded DESC, idx DESC LIMIT 1",
        log,
        time
    );
    select.optional(connection).await
}

/// The first record that was written at that time or later.
pub async fn first_recorded_from(
    connection: &mut Connection,
    log: LogId,
    time: Timestamp,
) -> Result<Option<u64>, Error> {
    let select =
        sql!("SELECT idx FROM records WHERE log = ? AND recorded >= ? ORDER BY recorded, idx LIMIT 1", log, time);
    select.optional(connection).await
}

/// The highest index that a row has, whether or not a checkpoint covers it.
pub async fn last_index(connection: &mut Connection, log: LogId) -> Result<Option<u64>, Error> {
    sql!("SELECT idx FROM records WHERE log = ? ORDER BY idx DESC LIMIT 1", log).optional(connection).await
}

pub async fn has_negative_index(connection: &mut Connection, log: LogId) -> Result<bool, Error> {
    sql!("SELECT idx FROM records WHERE log = ? AND idx < 0 LIMIT 1", log).exists(connection).await
}

/// As [`has_kind`], for the whole log. Only the records that the tallies lack are read.
pub async fn has_any_of_kind(connection: &mut Connection, head: &Head, kind: Kind) -> Result<bool, Error> {
    Ok(has_kind(connection, head.id, &[kind], head.counted).await?
        || crate::tallies::has_kind(connection, head.id, kind).await?)
}

/// Whether the log has a record of one of these kinds, at the index `from` or later.
pub async fn has_kind(connection: &mut Connection, log: LogId, kinds: &[Kind], from: u64) -> Result<bool, Error> {
    let select = sql!("SELECT 1 FROM records WHERE log = ? AND idx >= ? AND kind IN ", log, from);
    select.then(Sql::list(kinds.iter().map(|kind| kind.as_str()))).then(sql!(" LIMIT 1")).exists(connection).await
}

pub async fn has_session(connection: &mut Connection, log: LogId, id: &str) -> Result<bool, Error> {
    sql!("SELECT 1 FROM records WHERE log = ? AND session = ? LIMIT 1", log, searchable(id)).exists(connection).await
}

pub async fn has_source(connection: &mut Connection, log: LogId, source: &str) -> Result<bool, Error> {
    sql!("SELECT 1 FROM records WHERE log = ? AND source = ? LIMIT 1", log, source).exists(connection).await
}

/// The first record that names that session itself, and has not been given it by another report.
pub async fn first_of_session(connection: &mut Connection, log: LogId, id: &str) -> Result<Option<u64>, Error> {
    let select = sql!(
        "SELECT idx FROM records WHERE log = ? AND session = ? AND own_session IS NULL ORDER BY idx + 0 LIMIT 1",
        log,
        id
    );
    select.optional(connection).await
}

fn in_chunks(indexes: impl IntoIterator<Item = u64>) -> Vec<Sql> {
    let ordered = Vec::from_iter(BTreeSet::from_iter(indexes));
    let among = |chunk: &[u64]| sql!(" AND idx IN ").then(Sql::set(chunk.iter().copied())).then(sql!(" ORDER BY idx"));
    ordered.chunks(ROWS_PER_QUERY).map(among).collect()
}

async fn with_values<T: Copy + Into<Value>>(
    connection: &mut Connection,
    log: LogId,
    column_in: &'static str,
    values: Vec<T>,
) -> Result<Vec<Stored>, Error> {
    let mut found = Vec::new();
    for chunk in values.chunks(KEYS_PER_QUERY) {
        let these = sql!(column_in).then(Sql::set(chunk.iter().copied()));
        found.extend(Stored::select(connection, log, Fetch::OpenParts, these).await?);
    }
    Ok(found)
}
