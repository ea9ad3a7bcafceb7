//! Which words stand in each block of a log's records, as an encrypted filter.

use std::{collections::BTreeSet, ops::Range};

use crate::{
    Connection, Error, LogId, Transaction,
    row::Row,
    statement::{Sql, sql},
};

pub const RECORDS_PER_BLOCK: u64 = 128;

/// A full block whose filter is yet to be built.
pub struct Unbuilt {
    pub log: LogId,
    pub block: u64,
    /// How many removals it had seen when it was listed.
    removals: u64,
}

#[derive(Clone, Copy)]
pub enum Filter {
    /// Of all that its records say.
    Words,
    /// Of the names of its senders and affected persons.
    Names,
}

pub fn records_of(block: u64) -> Range<u64> {
    block * RECORDS_PER_BLOCK..(block + 1) * RECORDS_PER_BLOCK
}

/// Call it when a log has grown from one of these sizes to the other.
pub async fn note_growth(transaction: &mut Transaction, log: LogId, sizes: Range<u64>) -> Result<(), Error> {
    let filled = sizes.start / RECORDS_PER_BLOCK..sizes.end / RECORDS_PER_BLOCK;
    let rows = filled.map(|block| sql!("(?, ?)", log, block)).collect();
    sql!("INSERT INTO word_filters (log, block)").insert(rows, " ON CONFLICT DO NOTHING", transaction).await.map(drop)
}

pub async fn unbuilt(connection: &mut Connection, limit: u64) -> Result<Vec<Unbuilt>, Error> {
    let select =
        sql!("SELECT log, block, removals FROM word_filters WHERE sealed IS NULL ORDER BY log, block LIMIT ?", limit);
    select.all(connection, |row| Ok(Unbuilt { log: row.get(0)?, block: row.get(1)?, removals: row.get(2)? })).await
}

/// Saves nothing if the block has lost parts since it was listed, since the filter would still tell of them.
pub async fn save(transaction: &mut Transaction, block: &Unbuilt, words: Vec<u8>, names: Vec<u8>) -> Result<(), Error> {
    let unchanged = sql!(" WHERE log = ? AND block = ? AND removals = ?", block.log, block.block, block.removals);
    sql!("UPDATE word_filters SET sealed = ?, sealed_names = ?", words, names)
        .then(unchanged)
        .execute(transaction)
        .await
}

/// Gives `take` each block that has a filter, with that filter.
pub async fn each(
    connection: &mut Connection,
    log: LogId,
    filter: Filter,
    mut take: impl FnMut(u64, &[u8]),
) -> Result<(), Error> {
    let read = |row: Row| {
        take(row.get(0)?, &row.get::<Vec<u8>>(1)?);
        Ok(())
    };
    let select = sql!(match filter {
        Filter::Words => "SELECT block, sealed",
        Filter::Names => "SELECT block, sealed_names",
    });
    select.then(sql!(" FROM word_filters WHERE log = ? AND sealed IS NOT NULL", log)).each(connection, read).await
}

/// For records that have lost a part.
pub(crate) async fn discard(transaction: &mut Transaction, log: LogId, indexes: &[u64]) -> Result<(), Error> {
    let blocks: BTreeSet<u64> = indexes.iter().map(|index| index / RECORDS_PER_BLOCK).collect();
    let update = sql!(
        "UPDATE word_filters SET sealed = NULL, sealed_names = NULL, removals = removals + 1 WHERE log = ? AND block IN ",
        log
    );
    update.then(Sql::list(blocks)).execute(transaction).await
}
