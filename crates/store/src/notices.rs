//! What is waiting to be sent to a system's webhook.

use whosent_evidence::Timestamp;

use crate::{Connection, Error, Head, LogId, Transaction, row::Row, statement::sql};

/// The kind of the setting without which no notice is queued.
pub const WEBHOOK: &str = "webhook";

pub struct QueuedNotice {
    pub log: LogId,
    pub system: String,
    pub index: u64,
    pub event: String,
    pub count: u64,
    pub attempts: u64,
}

/// Queues nothing for a system without a webhook.
pub async fn queue(
    transaction: &mut Transaction,
    head: &Head,
    index: u64,
    event: &str,
    count: u64,
) -> Result<(), Error> {
    let insert = sql!(
        "INSERT INTO notices SELECT ?, ?, ?, ?, 0, 0 FROM settings WHERE kind = ? AND name = ?",
        head.id,
        index,
        event,
        count,
        WEBHOOK,
        head.name.as_str()
    );
    insert.execute(transaction).await
}

/// Those that were tried least come first.
pub async fn due(connection: &mut Connection, now: Timestamp, limit: u64) -> Result<Vec<QueuedNotice>, Error> {
    let select = sql!(
        "SELECT notices.*, name FROM notices JOIN logs ON id = log WHERE due <= ? ORDER BY attempts, due, idx LIMIT ?",
        now,
        limit
    );
    let read = |row: &Row| {
        Ok(QueuedNotice {
            log: row.get("log")?,
            system: row.get("name")?,
            index: row.get("idx")?,
            event: row.get("event")?,
            count: row.get("count")?,
            attempts: row.get("attempts")?,
        })
    };
    select.all(connection, read).await
}

/// Counts an attempt. Returns false if another server has counted it.
pub async fn attempt(transaction: &mut Transaction, notice: &QueuedNotice, next: Timestamp) -> Result<bool, Error> {
    let update = sql!(
        "UPDATE notices SET attempts = attempts + 1, due = ? WHERE log = ? AND idx = ? AND attempts = ?",
        next,
        notice.log,
        notice.index,
        notice.attempts
    );
    Ok(update.run(transaction).await? == 1)
}

pub async fn delete(transaction: &mut Transaction, log: LogId, index: u64) -> Result<(), Error> {
    sql!("DELETE FROM notices WHERE log = ? AND idx = ?", log, index).execute(transaction).await
}
