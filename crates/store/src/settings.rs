//! What an admin has configured, encrypted, by its kind and name.

use crate::{Connection, Error, Transaction, statement::sql};

/// In the order of their names, each with its name.
pub async fn all(connection: &mut Connection, kind: &str) -> Result<Vec<(String, Vec<u8>)>, Error> {
    let select = sql!("SELECT name, sealed FROM settings WHERE kind = ? ORDER BY name", kind);
    select.all(connection, |row| Ok((row.get(0)?, row.get(1)?))).await
}

pub async fn find(connection: &mut Connection, kind: &str, name: &str) -> Result<Option<Vec<u8>>, Error> {
    sql!("SELECT sealed FROM settings WHERE kind = ? AND name = ?", kind, name).optional(connection).await
}

pub async fn save(transaction: &mut Transaction, kind: &str, name: &str, sealed: Vec<u8>) -> Result<(), Error> {
    let upsert = sql!(
        "INSERT INTO settings VALUES (?, ?, ?) ON CONFLICT (kind, name) DO UPDATE SET sealed = excluded.sealed",
        kind,
        name,
        sealed
    );
    upsert.execute(transaction).await
}

pub async fn delete(transaction: &mut Transaction, kind: &str, name: &str) -> Result<(), Error> {
    sql!("DELETE FROM settings WHERE kind = ? AND name = ?", kind, name).execute(transaction).await
}
