//! The encrypted state of what a record began, such as a hold or a grant, under the kind and index of that record.

use std::collections::HashSet;

use whosent_evidence::Kind;

use crate::{Connection, Error, LogId, Transaction, statement::sql};

#[derive(Clone, Copy)]
pub enum Which {
    All,
    Newest,
    At(u64),
}

/// Newest first, each with the index of its record.
pub async fn select(
    connection: &mut Connection,
    log: LogId,
    kind: Kind,
    which: Which,
) -> Result<Vec<(u64, Vec<u8>)>, Error> {
    let select =
        sql!("SELECT idx, sealed FROM cases WHERE log = ? AND kind = ?", log, kind.as_str()).then(match which {
            Which::All => sql!(" ORDER BY idx DESC"),
            Which::Newest => sql!(" ORDER BY idx DESC LIMIT 1"),
            Which::At(index) => sql!(" AND idx = ?", index),
        });
    select.all(connection, |row| Ok((row.get(0)?, row.get(1)?))).await
}

/// Each log that has a case, with the kinds that it has.
pub async fn kinds_by_log(connection: &mut Connection) -> Result<HashSet<(LogId, String)>, Error> {
    let select = sql!("SELECT DISTINCT log, kind FROM cases");
    select.all(connection, |row| Ok((row.get(0)?, row.get(1)?))).await.map(HashSet::from_iter)
}

/// The log and the index of each case of that kind.
pub async fn places_of(connection: &mut Connection, kind: Kind) -> Result<HashSet<(LogId, u64)>, Error> {
    let select = sql!("SELECT log, idx FROM cases WHERE kind = ?", kind.as_str());
    select.all(connection, |row| Ok((row.get(0)?, row.get(1)?))).await.map(HashSet::from_iter)
}

pub async fn save(
    transaction: &mut Transaction,
    log: LogId,
    kind: Kind,
    index: u64,
    sealed: Vec<u8>,
) -> Result<(), Error> {
    let upsert = sql!(
        "INSERT INTO cases VALUES (?, ?, ?, ?) ON CONFLICT (log, kind, idx) DO UPDATE SET sealed = excluded.sealed",
        log,
        kind.as_str(),
        index,
        sealed
    );
    upsert.execute(transaction).await
}

/// Returns whether it was there.
pub async fn delete(transaction: &mut Transaction, log: LogId, kind: Kind, index: u64) -> Result<bool, Error> {
    let delete = sql!("DELETE FROM cases WHERE log = ? AND kind = ? AND idx = ?", log, kind.as_str(), index);
    Ok(delete.run(transaction).await? > 0)
}
