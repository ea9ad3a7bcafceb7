//! The `event_index` table, which finds a record by its event key.
//!
//! Keys come in no order, so one large index would have each event write a page of its own. New keys therefore go into
//! a small half of the table, and move to the large half in key order, where many share a page.

use std::{collections::HashSet, ops::Range};

use whosent_evidence::Hash;

use crate::{
    Connection, Error, LogId, Transaction,
    records::{self, Stored},
    statement::{Sql, sql},
};

/// The most that SQLite stores in six bytes. The record's own column has the whole key.
const PREFIX_BITS: u32 = 47;
/// Every key has been settled once the log has grown by this much.
const RECORDS_PER_SWEEP: u64 = 1 << 19;
const KEYS_PER_STATEMENT: usize = 256;

pub async fn add(transaction: &mut Transaction, log: LogId, records: &[Stored]) -> Result<(), Error> {
    let mut rows = rows_of(records);
    rows.sort_unstable();
    let rows = rows.into_iter().map(|(prefix, index)| vec![log.into(), false.into(), prefix.into(), index.into()]);
    sql!("event_index (log, is_settled, prefix, idx)").load(rows.collect(), transaction).await
}

/// Settles the keys whose turn came as the log grew through these sizes.
pub async fn sweep(transaction: &mut Transaction, log: LogId, sizes: Range<u64>) -> Result<(), Error> {
    for Range { start, end } in prefixes_due(sizes) {
        let update = sql!(
            "UPDATE event_index SET is_settled = 1 WHERE log = ? AND is_settled = 0 AND prefix >= ? AND prefix < ?",
            log,
            start,
            end
        );
        update.run(transaction).await?;
    }
    Ok(())
}

/// With their open parts.
pub async fn find(connection: &mut Connection, log: LogId, keys: &[Hash]) -> Result<Vec<Stored>, Error> {
    let mut found = Vec::new();
    for chunk in keys.chunks(KEYS_PER_STATEMENT) {
        let select = sql!("SELECT idx FROM event_index WHERE log = ? AND is_settled IN (0, 1) AND prefix IN ", log);
        let indexes = select.then(Sql::set(chunk.iter().copied().map(prefix))).column(connection).await?;
        let candidates = records::at(connection, log, indexes, records::Fetch::OpenParts).await?.into_iter();
        found.extend(candidates.filter(|stored| stored.keys.event.is_some_and(|key| chunk.contains(&key))));
    }
    Ok(found)
}

/// The first of these records that its key would not find.
pub async fn first_missing(connection: &mut Connection, log: LogId, records: &[Stored]) -> Result<Option<u64>, Error> {
    let keyed = rows_of(records);
    let select = sql!("SELECT prefix, idx FROM event_index WHERE log = ? AND is_settled IN (0, 1) AND prefix IN ", log);
    let mut listed = HashSet::<(i64, i64)>::new();
    for row in select.then(Sql::list(keyed.iter().map(|&(prefix, _)| prefix))).rows(connection).await? {
        listed.insert((row.get(0)?, row.get(1)?));
    }
    let is_missing = |&(prefix, index): &(u64, u64)| !listed.contains(&(prefix.cast_signed(), index.cast_signed()));
    Ok(keyed.into_iter().find(is_missing).map(|(_, index)| index))
}

/// Each is a prefix and an index.
fn rows_of(records: &[Stored]) -> Vec<(u64, u64)> {
    records.iter().filter_map(|record| Some((prefix(record.keys.event?), record.index))).collect()
}

fn prefix(key: Hash) -> u64 {
    let [a, b, c, d, e, f, g, h, ..] = key.0;
    u64::from_be_bytes([a, b, c, d, e, f, g, h]) >> (u64::BITS - PREFIX_BITS)
}

fn prefixes_due(sizes: Range<u64>) -> impl Iterator<Item = Range<u64>> {
    const PER_RECORD: u64 = (1 << PREFIX_BITS) / RECORDS_PER_SWEEP;
    let start = sizes.start % RECORDS_PER_SWEEP;
    let end = start + sizes.end.saturating_sub(sizes.start).min(RECORDS_PER_SWEEP);
    [start..end.min(RECORDS_PER_SWEEP), 0..end.saturating_sub(RECORDS_PER_SWEEP)]
        .into_iter()
        .filter(|turns| !turns.is_empty())
        .map(|turns| turns.start * PER_RECORD..turns.end * PER_RECORD)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_sweep_reaches_every_prefix_once_wherever_it_starts() {
        for first in [0, 700, 3 * RECORDS_PER_SWEEP - 1] {
            let end = first + RECORDS_PER_SWEEP;
            let steps = (first..end).step_by(4099).map(|size| size..end.min(size + 4099));
            let mut due: Vec<Range<u64>> = steps.flat_map(prefixes_due).collect();
            due.sort_by_key(|prefixes| prefixes.start);
            let reached = due.iter().try_fold(0, |next, prefixes| (prefixes.start == next).then_some(prefixes.end));
            assert_eq!(reached, Some(prefix(Hash([0xff; 32])) + 1));
        }
    }
}
