//! The sessions whose free text a reader has opened, for as long as that lasts.

use whosent_evidence::{Hash, Timestamp};

use crate::{AccountId, Connection, Error, LogId, Transaction, row::Row, statement::sql};

pub struct OpenedText {
    /// A keyed hash of the session or the group.
    pub place: Hash,
    /// The request for the grant that it was opened under, if it needed one.
    pub grant: Option<u64>,
    /// That of the log when it was opened.
    pub size: u64,
}

pub async fn of_account(
    connection: &mut Connection,
    log: LogId,
    account: AccountId,
    now: Timestamp,
) -> Result<Vec<OpenedText>, Error> {
    let select = sql!(
        "SELECT place, request, size FROM opened_texts WHERE log = ? AND account = ? AND expires > ?",
        log,
        account,
        now
    );
    let read = |row: &Row| {
        let Some(place) = row.hash("place")? else { return Ok(None) };
        Ok(Some(OpenedText { place, grant: row.get("request")?, size: row.get("size")? }))
    };
    Ok(select.all(connection, read).await?.into_iter().flatten().collect())
}

pub async fn save(
    transaction: &mut Transaction,
    log: LogId,
    account: AccountId,
    text: OpenedText,
    expires: Timestamp,
) -> Result<(), Error> {
    let upsert = sql!(
        "INSERT INTO opened_texts VALUES (?, ?, ?, ?, ?, ?)
         ON CONFLICT (log, account, place) DO UPDATE SET expires = excluded.expires, request = excluded.request,
         size = excluded.size",
        log,
        account,
        text.place,
        expires,
        text.grant,
        text.size
    );
    upsert.execute(transaction).await
}

pub async fn delete_expired(transaction: &mut Transaction, log: LogId, now: Timestamp) -> Result<(), Error> {
    sql!("DELETE FROM opened_texts WHERE log = ? AND expires <= ?", log, now).execute(transaction).await
}
