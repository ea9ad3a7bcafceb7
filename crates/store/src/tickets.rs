//! Encrypted values that expire, each under a keyed hash: its place.

use std::collections::HashMap;

use whosent_evidence::{Hash, Timestamp};

use crate::{
    Connection, Error, Transaction,
    statement::{Sql, sql},
};

/// In the order of `places`.
pub async fn find(connection: &mut Connection, places: &[Hash], now: Timestamp) -> Result<Vec<Option<Vec<u8>>>, Error> {
    let select = sql!("SELECT place, sealed FROM tickets WHERE expires > ? AND place IN ", now);
    let select = select.then(Sql::list(places.iter().copied()));
    let found = select.all(connection, |row| Ok((row.hash("place")?, row.get("sealed")?))).await?;
    let found: HashMap<Option<Hash>, Vec<u8>> = found.into_iter().collect();
    Ok(places.iter().map(|&place| found.get(&Some(place)).cloned()).collect())
}

pub async fn save(transaction: &mut Transaction, place: Hash, sealed: Vec<u8>, until: Timestamp) -> Result<(), Error> {
    let upsert = sql!(
        "INSERT INTO tickets VALUES (?, ?, ?) ON CONFLICT (place)
         DO UPDATE SET sealed = excluded.sealed, expires = excluded.expires",
        place,
        sealed,
        until,
    );
    upsert.execute(transaction).await
}

/// Compare and swap, where `None` is no ticket. Returns false if the place no longer holds `before`.
pub async fn swap(
    transaction: &mut Transaction,
    place: Hash,
    before: Option<Vec<u8>>,
    after: Option<Vec<u8>>,
    until: Timestamp,
) -> Result<bool, Error> {
    let unchanged = |sealed: Vec<u8>| sql!(" WHERE place = ? AND sealed = ?", place, sealed);
    let write = match (before, after) {
        (None, None) => return Ok(true),
        (None, Some(after)) => sql!("INSERT INTO tickets VALUES (?, ?, ?) ON CONFLICT DO NOTHING", place, after, until),
        (Some(before), None) => sql!("DELETE FROM tickets").then(unchanged(before)),
        (Some(before), Some(after)) => {
            sql!("UPDATE tickets SET sealed = ?, expires = ?", after, until).then(unchanged(before))
        }
    };
    Ok(write.run(transaction).await? == 1)
}

/// Deletes it, and returns whether it was there and had not expired.
pub async fn take(transaction: &mut Transaction, place: Hash, now: Timestamp) -> Result<bool, Error> {
    Ok(sql!("DELETE FROM tickets WHERE place = ? AND expires > ?", place, now).run(transaction).await? == 1)
}

pub async fn delete_expired(transaction: &mut Transaction, now: Timestamp) -> Result<(), Error> {
    sql!("DELETE FROM tickets WHERE expires <= ?", now).execute(transaction).await
}

pub async fn delete_all(transaction: &mut Transaction) -> Result<(), Error> {
    sql!("DELETE FROM tickets").execute(transaction).await
}
