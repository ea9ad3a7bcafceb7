//! Encrypted messages that wait to be sent, and the ids of those that were.

use whosent_evidence::{Hash, Timestamp};

use crate::{Connection, Error, Transaction, row::Row, statement::sql};

pub struct Waiting {
    pub id: Hash,
    pub sealed: Vec<u8>,
    pub attempts: u64,
}

/// A message whose last attempt failed.
pub struct Failed {
    pub id: Hash,
    pub sealed: Vec<u8>,
    pub problem: String,
    pub is_given_up: bool,
}

pub async fn has(connection: &mut Connection, id: Hash) -> Result<bool, Error> {
    sql!("SELECT 1 FROM outbox WHERE id = ?", id).exists(connection).await
}

/// With no message, it only keeps the id. Returns false if it had that id already.
pub async fn insert(
    transaction: &mut Transaction,
    id: Hash,
    message: Option<(Vec<u8>, Timestamp)>,
    expires: Timestamp,
) -> Result<bool, Error> {
    let (sealed, due) = message.unzip();
    let insert = sql!("INSERT INTO outbox VALUES (?, ?, 0, ?, ?, NULL)", id, sealed.unwrap_or_default(), due, expires);
    Ok(insert.then(sql!(" ON CONFLICT DO NOTHING")).run(transaction).await? == 1)
}

/// Makes room for another message of that id, if the last one was given up.
pub async fn delete_given_up(transaction: &mut Transaction, id: Hash) -> Result<(), Error> {
    sql!("DELETE FROM outbox WHERE id = ? AND due IS NULL AND problem IS NOT NULL", id).execute(transaction).await
}

/// Those that were tried least come first.
pub async fn due(connection: &mut Connection, now: Timestamp, limit: u64) -> Result<Vec<Waiting>, Error> {
    let select =
        sql!("SELECT id, sealed, attempts FROM outbox WHERE due <= ? ORDER BY attempts, due LIMIT ?", now, limit);
    select.all(connection, |row| Ok(Waiting { id: id_in(row)?, sealed: row.get(1)?, attempts: row.get(2)? })).await
}

/// Counts an attempt. Returns false if another server has counted it.
pub async fn attempt(transaction: &mut Transaction, message: &Waiting, next: Timestamp) -> Result<bool, Error> {
    let update = sql!(
        "UPDATE outbox SET attempts = attempts + 1, due = ? WHERE id = ? AND attempts = ? AND due IS NOT NULL",
        next,
        message.id,
        message.attempts
    );
    Ok(update.run(transaction).await? == 1)
}

pub async fn note_sent(transaction: &mut Transaction, id: Hash) -> Result<(), Error> {
    sql!("UPDATE outbox SET due = NULL, problem = NULL, sealed = ? WHERE id = ?", Vec::new(), id)
        .execute(transaction)
        .await
}

pub async fn note_problem(transaction: &mut Transaction, id: Hash, problem: &str) -> Result<(), Error> {
    sql!("UPDATE outbox SET problem = ? WHERE id = ?", problem, id).execute(transaction).await
}

/// It stays among the [`failed`] ones until then.
pub async fn give_up(transaction: &mut Transaction, id: Hash, expires: Timestamp) -> Result<(), Error> {
    sql!("UPDATE outbox SET due = NULL, expires = ? WHERE id = ?", expires, id).execute(transaction).await
}

pub async fn failed(connection: &mut Connection, limit: u64) -> Result<Vec<Failed>, Error> {
    let select = sql!(
        "SELECT id, sealed, problem, due FROM outbox WHERE problem IS NOT NULL ORDER BY expires DESC LIMIT ?",
        limit
    );
    let read = |row: &Row| {
        let is_given_up = row.get::<Option<Timestamp>>(3)?.is_none();
        Ok(Failed { id: id_in(row)?, sealed: row.get(1)?, problem: row.get(2)?, is_given_up })
    };
    select.all(connection, read).await
}

pub async fn delete_expired(transaction: &mut Transaction, now: Timestamp) -> Result<(), Error> {
    sql!("DELETE FROM outbox WHERE due IS NULL AND expires <= ?", now).execute(transaction).await
}

fn id_in(row: &Row) -> Result<Hash, Error> {
    row.hash("id")?.ok_or_else(|| Error::Damaged("a message in the outbox has no id".into()))
}
