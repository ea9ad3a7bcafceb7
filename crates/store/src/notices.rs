//! The records of which webhooks and people are yet to be told.

use crate::{Connection, Error, Head, LogId, Transaction, row::Row, statement::sql};

/// The kinds of the settings without which no notice is queued.
pub const WEBHOOK: &str = "webhook";
pub const MAIL_SERVER: &str = "mail server";

/// It names a record, and holds nothing of it.
#[derive(Debug)]
pub struct Notice {
    pub log: LogId,
    pub system: String,
    pub index: u64,
    /// `unauthorised`, `finding`, or the `change` of a `grant` or a `prepared_report`.
    pub event: String,
    /// How many came together with the first.
    pub count: u64,
}

/// Queues nothing if the system has no webhook, and the installation no mail server.
pub async fn queue(
    transaction: &mut Transaction,
    head: &Head,
    index: u64,
    event: &str,
    count: u64,
) -> Result<(), Error> {
    let own = format!("{}/", head.name);
    let is_wanted = sql!(
        " WHERE EXISTS (SELECT 1 FROM settings WHERE kind = ? OR (kind = ? AND substr(name || '/', 1, length(?)) = ?))",
        MAIL_SERVER,
        WEBHOOK,
        own.as_str(),
        own.as_str()
    );
    sql!("INSERT INTO notices SELECT ?, ?, ?, ?", head.id, index, event, count)
        .then(is_wanted)
        .execute(transaction)
        .await
}

/// In the order of each log.
pub async fn first(connection: &mut Connection, limit: u64) -> Result<Vec<Notice>, Error> {
    let select = sql!("SELECT notices.*, name FROM notices JOIN logs ON id = log ORDER BY log, idx LIMIT ?", limit);
    let read = |row: &Row| {
        Ok(Notice {
            log: row.get("log")?,
            system: row.get("name")?,
            index: row.get("idx")?,
            event: row.get("event")?,
            count: row.get("count")?,
        })
    };
    select.all(connection, read).await
}

/// Returns false if another server has taken it.
pub async fn take(transaction: &mut Transaction, notice: &Notice) -> Result<bool, Error> {
    Ok(sql!("DELETE FROM notices WHERE log = ? AND idx = ?", notice.log, notice.index).run(transaction).await? == 1)
}
