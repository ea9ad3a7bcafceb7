//! Counts of what each source sent that was not understood.

use whosent_evidence::Timestamp;

use crate::{Connection, Error, LogId, Transaction, row::Row, statement::sql};

/// One kind of input from one source.
#[derive(Clone, Debug, PartialEq)]
pub struct Unread {
    pub source: String,
    pub what: String,
    pub count: u64,
    pub last: Timestamp,
}

/// By source, and the most frequent first.
pub async fn all(connection: &mut Connection, log: LogId) -> Result<Vec<Unread>, Error> {
    let read = |row: &Row| {
        Ok(Unread {
            source: row.get("source")?,
            what: row.get("what")?,
            count: row.get("count")?,
            last: row.get("last")?,
        })
    };
    sql!("SELECT * FROM unread WHERE log = ? ORDER BY source, count DESC, what", log).all(connection, read).await
}

pub async fn labels(connection: &mut Connection, log: LogId, source: &str) -> Result<Vec<String>, Error> {
    sql!("SELECT what FROM unread WHERE log = ? AND source = ?", log, source).column(connection).await
}

/// Adds to the count that is there.
pub async fn add(transaction: &mut Transaction, log: LogId, unread: Unread) -> Result<(), Error> {
    let upsert = sql!(
        "INSERT INTO unread VALUES (?, ?, ?, ?, ?) ON CONFLICT (log, source, what)
         DO UPDATE SET count = unread.count + excluded.count, last = excluded.last",
        log,
        unread.source,
        unread.what,
        unread.count,
        unread.last
    );
    upsert.execute(transaction).await
}

pub async fn delete(transaction: &mut Transaction, log: LogId, unread: Unread) -> Result<(), Error> {
    sql!("DELETE FROM unread WHERE log = ? AND source = ? AND what = ?", log, unread.source, unread.what)
        .execute(transaction)
        .await
}
