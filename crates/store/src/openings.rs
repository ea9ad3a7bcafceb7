//! Each read of guarded parts under a grant.

use whosent_evidence::Timestamp;

use crate::{
    Connection, Error, LogId, Transaction,
    row::Row,
    search::{Selection, identities::is_any_of},
    statement::sql,
};

pub struct NewOpening {
    /// The record of the read, the record that was read, and that of the request for access.
    pub index: u64,
    pub opened: u64,
    pub request: u64,
    pub time: Timestamp,
}

/// All that was read of someone's records under one grant.
pub struct OpenedUnderGrant {
    pub log: LogId,
    pub system: String,
    pub request: u64,
    pub last: Timestamp,
    pub records: u64,
}

/// Newest first. With no log, it looks in all of them, and only for what the persons sent.
pub async fn of_persons(
    connection: &mut Connection,
    log: Option<LogId>,
    persons: &Selection,
    limit: u64,
) -> Result<Vec<OpenedUnderGrant>, Error> {
    let whose = match log {
        Some(log) => sql!("records.log = ? AND ", log).then(persons.condition(log)),
        None => is_any_of(&persons.identities),
    };
    let select = sql!(
        "SELECT logs.id, logs.name, request, MAX(time), COUNT(DISTINCT opened) FROM openings
         JOIN logs ON logs.id = openings.log
         WHERE EXISTS (SELECT 1 FROM records WHERE records.log = openings.log AND records.idx = opened AND "
    );
    let read = |row: &Row| {
        Ok(OpenedUnderGrant {
            log: row.get(0)?,
            system: row.get(1)?,
            request: row.get(2)?,
            last: row.get(3)?,
            records: row.get(4)?,
        })
    };
    select.then(whose).then(sql!(") GROUP BY 1, 2, 3 ORDER BY 4 DESC LIMIT ?", limit)).all(connection, read).await
}

pub async fn insert(transaction: &mut Transaction, log: LogId, new: NewOpening) -> Result<(), Error> {
    sql!("INSERT INTO openings VALUES (?, ?, ?, ?, ?)", log, new.index, new.opened, new.request, new.time)
        .execute(transaction)
        .await
}
