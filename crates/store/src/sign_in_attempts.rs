//! Counters of attempts to sign in, each under a keyed hash.

use whosent_evidence::{Hash, Timestamp};

use crate::{Connection, Error, Transaction, statement::sql};

pub async fn value(connection: &mut Connection, counter: Hash, now: Timestamp) -> Result<i64, Error> {
    let select = sql!("SELECT attempts FROM sign_in_attempts WHERE counter = ? AND expires > ?", counter, now);
    Ok(select.optional(connection).await?.unwrap_or(0))
}

/// Returns the counter's new value. A counter that this starts lasts until `expires`.
pub async fn add(transaction: &mut Transaction, counter: Hash, change: i64, expires: Timestamp) -> Result<i64, Error> {
    let upsert = sql!(
        "INSERT INTO sign_in_attempts VALUES (?, ?, ?) ON CONFLICT (counter)
         DO UPDATE SET attempts = sign_in_attempts.attempts + ? RETURNING attempts",
        counter,
        change.max(0),
        expires,
        change,
    );
    upsert.value(transaction).await
}

pub async fn delete_expired(transaction: &mut Transaction, now: Timestamp) -> Result<(), Error> {
    sql!("DELETE FROM sign_in_attempts WHERE expires <= ?", now).execute(transaction).await
}
