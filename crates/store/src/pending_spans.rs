//! Encrypted spans that wait for the rest of their trace (`held_spans`), and what is known of each such trace
//! (`held_traces`). A trace goes by a keyed hash.

use whosent_evidence::{Hash, Timestamp};

use crate::{Connection, Error, Transaction, row::Row, statement::sql};

#[derive(Clone, Copy)]
pub struct HeldTrace {
    pub key: Hash,
    pub has_root: bool,
    /// When its last piece came.
    pub received: Timestamp,
    pub size: u64,
    /// Its size when it was last recorded. It is noted only for a large trace.
    pub size_read: u64,
}

/// What one request had of one trace.
pub struct NewPiece {
    pub trace: Hash,
    pub has_root: bool,
    pub size: u64,
    pub sealed: Vec<u8>,
}

/// Returns the trace as it is with that piece. No two of its pieces have the same time.
pub async fn insert(transaction: &mut Transaction, piece: NewPiece, now: Timestamp) -> Result<HeldTrace, Error> {
    let upsert = sql!(
        "INSERT INTO held_traces (trace, has_root, received, size) VALUES (?, ?, ?, ?) ON CONFLICT (trace) DO UPDATE
        SET has_root = held_traces.has_root | excluded.has_root, size = held_traces.size + excluded.size,
        received = CASE WHEN excluded.received > held_traces.received THEN excluded.received ELSE held_traces.received + 1 END
        RETURNING *",
        piece.trace,
        piece.has_root,
        now,
        piece.size,
    );
    let trace = upsert.one(transaction, from_row).await?;
    let insert =
        sql!("INSERT INTO held_spans VALUES (?, ?, ?, ?)", piece.trace, trace.received, piece.sealed, piece.size);
    insert.execute(transaction).await.map(|()| trace)
}

/// The trace's first pieces, up to the one that reaches that size, each with its time.
pub async fn pieces(
    connection: &mut Connection,
    trace: Hash,
    max_size: u64,
) -> Result<Vec<(Timestamp, Vec<u8>)>, Error> {
    let select = sql!(
        "SELECT received, sealed FROM held_spans WHERE trace = ? AND received <= (SELECT MAX(received) FROM
        (SELECT received, SUM(size) OVER (ORDER BY received ROWS UNBOUNDED PRECEDING) - size AS earlier
        FROM held_spans WHERE trace = ?) AS sums WHERE earlier < ?) ORDER BY received",
        trace,
        trace,
        max_size,
    );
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

/// The traces that have been silent since then, are larger than that, or were last recorded then and have grown since.
/// The longest silent come first.
pub async fn due(
    connection: &mut Connection,
    since: Timestamp,
    max_size: u64,
    limit: u64,
) -> Result<Vec<HeldTrace>, Error> {
    let select = sql!(
        "SELECT * FROM held_traces WHERE received <= ? OR size > ? OR (size_read > 0 AND size > size_read AND last_read <= ?)
        ORDER BY received LIMIT ?",
        since,
        max_size,
        since,
        limit,
    );
    select.all(connection, from_row).await
}

/// How many traces have been silent since then.
pub async fn count_silent(connection: &mut Connection, since: Timestamp) -> Result<u64, Error> {
    sql!("SELECT COUNT(*) FROM held_traces WHERE received <= ?", since).value(connection).await
}

pub async fn note_reading(transaction: &mut Transaction, trace: &HeldTrace, now: Timestamp) -> Result<(), Error> {
    sql!("UPDATE held_traces SET size_read = ?, last_read = ? WHERE trace = ?", trace.size, now, trace.key)
        .execute(transaction)
        .await
}

/// Ends the trace's silence.
pub async fn touch(transaction: &mut Transaction, trace: Hash, now: Timestamp) -> Result<(), Error> {
    let later = sql!("received = CASE WHEN received < ? THEN ? ELSE received END", now, now);
    sql!("UPDATE held_traces SET last_read = ?, ", now)
        .then(later)
        .then(sql!(" WHERE trace = ?", trace))
        .execute(transaction)
        .await
}

/// Deletes the pieces up to that time, and the trace with its last.
pub async fn delete_until(transaction: &mut Transaction, trace: Hash, received: Timestamp) -> Result<(), Error> {
    // This comes first, since it waits for a piece that is being added.
    sql!("UPDATE held_traces SET size_read = 0 WHERE trace = ?", trace).run(transaction).await?;
    let delete = sql!("DELETE FROM held_spans WHERE trace = ? AND received <= ? RETURNING size", trace, received);
    let freed: u64 = delete.column::<u64>(transaction).await?.into_iter().sum();
    sql!("UPDATE held_traces SET size = size - ? WHERE trace = ?", freed, trace).run(transaction).await?;
    let is_empty = sql!("NOT EXISTS (SELECT 1 FROM held_spans WHERE trace = ?)", trace);
    sql!("DELETE FROM held_traces WHERE trace = ?", trace).and(is_empty).execute(transaction).await
}

fn from_row(row: &Row) -> Result<HeldTrace, Error> {
    Ok(HeldTrace {
        key: row.hash("trace")?.unwrap_or(Hash::ZERO),
        has_root: row.get("has_root")?,
        received: row.get("received")?,
        size: row.get("size")?,
        size_read: row.get("size_read")?,
    })
}
