//! The one row that names the installation, and by which the database recognises its keys.

use whosent_evidence::Hash;

use crate::{Connection, Error, Transaction, row::Row, statement::sql};

pub struct Installation {
    pub name: String,
    pub keys_fingerprint: Option<Hash>,
}

/// `None` in a database that has not been set up.
pub async fn find(connection: &mut Connection) -> Result<Option<Installation>, Error> {
    let read = |row: &Row| Ok(Installation { name: row.get("name")?, keys_fingerprint: row.hash("keys_fingerprint")? });
    sql!("SELECT name, keys_fingerprint FROM installation").first(connection, read).await
}

/// Changes nothing if another process came first.
pub async fn insert(transaction: &mut Transaction, name: &str, keys_fingerprint: Hash) -> Result<(), Error> {
    sql!("INSERT INTO installation VALUES (1, ?, ?) ON CONFLICT DO NOTHING", name, keys_fingerprint)
        .execute(transaction)
        .await
}

/// Returns false if another process came first.
pub async fn replace_fingerprint(transaction: &mut Transaction, old: Hash, new: Hash) -> Result<bool, Error> {
    let update = sql!("UPDATE installation SET keys_fingerprint = ? WHERE keys_fingerprint = ?", new, old);
    Ok(update.run(transaction).await? == 1)
}
