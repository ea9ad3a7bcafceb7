//! What witnesses and timestamp services have signed (`anchors`), and how far each has come with each log (`anchorings`).

use std::collections::BTreeMap;

use whosent_evidence::Timestamp;

use crate::{Connection, Error, Head, LogId, Transaction, row::Row, statement::sql};

/// One service's work on one log.
#[derive(Clone, Default)]
pub struct Progress {
    /// When it is next asked. `None` if it never was.
    pub due: Option<Timestamp>,
    /// How many records it has signed for, and when.
    pub size: u64,
    pub time: Option<Timestamp>,
    /// Between a record and the first anchor that covered it, in microseconds.
    pub longest_wait: Option<i64>,
    pub failures: u64,
    pub problem: Option<String>,
    pub is_conflict: bool,
    pub takes_retired_key: bool,
}

/// By service, those that were since removed included.
pub async fn progress(connection: &mut Connection, log: LogId) -> Result<BTreeMap<String, Progress>, Error> {
    let read = |row: &Row| {
        let progress = Progress {
            due: row.get("due")?,
            size: row.get("size")?,
            time: row.get("time")?,
            longest_wait: row.get("longest_wait")?,
            failures: row.get("failures")?,
            problem: row.get("problem")?,
            is_conflict: row.get("is_conflict")?,
            takes_retired_key: row.get("takes_retired_key")?,
        };
        Ok((row.get("service")?, progress))
    };
    sql!("SELECT * FROM anchorings WHERE log = ?", log).all(connection, read).await.map(BTreeMap::from_iter)
}

/// Puts the next attempt off. Returns false if another server has changed `due` since it was read.
pub async fn lease(
    transaction: &mut Transaction,
    log: LogId,
    service: &str,
    due: Option<Timestamp>,
    until: Timestamp,
) -> Result<bool, Error> {
    let claim = sql!(
        "INSERT INTO anchorings (log, service, due) VALUES (?, ?, ?)
         ON CONFLICT (log, service) DO UPDATE SET due = excluded.due WHERE anchorings.due = ?",
        log,
        service,
        until,
        due
    );
    Ok(claim.run(transaction).await? == 1)
}

/// A conflict stays until the next success, whatever fails in between.
pub async fn note_failure(
    transaction: &mut Transaction,
    log: LogId,
    service: &str,
    problem: &str,
    is_conflict: bool,
    retry: Timestamp,
) -> Result<(), Error> {
    let update = sql!(
        "UPDATE anchorings SET due = ?, failures = failures + 1,
         problem = CASE WHEN is_conflict > ? THEN problem ELSE ? END,
         is_conflict = CASE WHEN is_conflict = 1 THEN 1 ELSE ? END WHERE log = ? AND service = ?",
        retry,
        is_conflict,
        problem,
        is_conflict,
        log,
        service
    );
    update.execute(transaction).await
}

/// Keeps the anchor that brought the service to `progress`.
pub async fn note_success(
    transaction: &mut Transaction,
    log: LogId,
    service: &str,
    anchor: String,
    progress: Progress,
) -> Result<(), Error> {
    let insert = sql!(
        "INSERT INTO anchors VALUES (?, ?, ?, ?) ON CONFLICT (log, service, size) DO UPDATE SET anchor = excluded.anchor",
        log,
        service,
        progress.size,
        anchor
    );
    insert.run(transaction).await?;
    let update = sql!(
        "UPDATE anchorings SET due = ?, size = ?, time = ?, longest_wait = ?, failures = 0, problem = NULL, is_conflict = 0,
         takes_retired_key = ? WHERE log = ? AND service = ?",
        progress.due,
        progress.size,
        progress.time,
        progress.longest_wait,
        progress.takes_retired_key,
        log,
        service
    );
    update.execute(transaction).await
}

/// The service's first anchor that covers that record, and its newest up to that head. Each comes with its size.
pub async fn covering(
    connection: &mut Connection,
    head: &Head,
    service: &str,
    index: u64,
) -> Result<Vec<(u64, String)>, Error> {
    let select = sql!(
        "SELECT size, anchor FROM anchors WHERE log = ? AND service = ? AND size <= ?",
        head.id,
        service,
        head.checkpoint.size
    );
    let mut anchors = Vec::new();
    for which in [sql!(" AND size > ? ORDER BY size LIMIT 1", index), sql!(" ORDER BY size DESC LIMIT 1")] {
        anchors.extend(select.clone().then(which).first(connection, |row| Ok((row.get(0)?, row.get(1)?))).await?);
    }
    Ok(anchors)
}
