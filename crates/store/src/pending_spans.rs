//! Encrypted spans that wait for the rest of their trace, in the table `held_spans`. A trace goes by a keyed hash.

use whosent_evidence::{Hash, Timestamp};

use crate::{Connection, Error, Transaction, row::Row, statement::sql};

pub async fn insert(
    transaction: &mut Transaction,
    trace: Hash,
    has_root: bool,
    received: Timestamp,
    sealed: Vec<u8>,
) -> Result<(), Error> {
    sql!("INSERT INTO held_spans VALUES (?, ?, ?, ?)", trace, has_root, received, sealed).execute(transaction).await
}

pub async fn has_root(connection: &mut Connection, trace: Hash) -> Result<bool, Error> {
    sql!("SELECT 1 FROM held_spans WHERE trace = ? AND has_root = 1 LIMIT 1", trace).exists(connection).await
}

/// In the order of their arrival, each with its time.
pub async fn pieces(connection: &mut Connection, trace: Hash) -> Result<Vec<(Timestamp, Vec<u8>)>, Error> {
    let select = sql!("SELECT received, sealed FROM held_spans WHERE trace = ? ORDER BY received", trace);
    select.all(connection, |row| Ok((row.get(0)?, row.get(1)?))).await
}

/// Gives `take` each piece of any trace that had come by then.
pub async fn each_until(
    connection: &mut Connection,
    until: Timestamp,
    mut take: impl FnMut(Hash, &[u8]),
) -> Result<(), Error> {
    let read = |row: Row| {
        take(row.hash("trace")?.unwrap_or(Hash::ZERO), &row.get::<Vec<u8>>("sealed")?);
        Ok(())
    };
    sql!("SELECT trace, sealed FROM held_spans WHERE received <= ?", until).each(connection, read).await
}

/// The traces that have been silent since then, or are larger than that. The longest silent come first.
pub async fn ended(
    connection: &mut Connection,
    since: Timestamp,
    max_bytes: u64,
    limit: u64,
) -> Result<Vec<Hash>, Error> {
    let select = sql!(
        "SELECT trace FROM held_spans GROUP BY trace HAVING MAX(received) <= ? OR SUM(length(sealed)) > ?
         ORDER BY MAX(received) LIMIT ?",
        since,
        max_bytes,
        limit
    );
    Ok(select.all(connection, |row| row.hash("trace")).await?.into_iter().flatten().collect())
}

/// How many traces have been silent since then.
pub async fn count_silent(connection: &mut Connection, since: Timestamp) -> Result<u64, Error> {
    let silent = sql!("(SELECT trace FROM held_spans GROUP BY trace HAVING MAX(received) <= ?) AS silent", since);
    sql!("SELECT COUNT(*) FROM ").then(silent).value(connection).await
}

/// Ends the trace's silence with an empty piece, so that the others keep their order.
pub async fn touch(transaction: &mut Transaction, trace: Hash, now: Timestamp) -> Result<(), Error> {
    sql!("DELETE FROM held_spans WHERE trace = ? AND length(sealed) = 0", trace).run(transaction).await?;
    insert(transaction, trace, false, now, Vec::new()).await
}

pub async fn delete_until(transaction: &mut Transaction, trace: Hash, received: Timestamp) -> Result<(), Error> {
    sql!("DELETE FROM held_spans WHERE trace = ? AND received <= ?", trace, received).execute(transaction).await
}
