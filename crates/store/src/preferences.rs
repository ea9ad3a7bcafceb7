//! What each account has chosen for itself, encrypted, by its kind.

use crate::{AccountId, Connection, Error, Transaction, statement::sql};

pub async fn find(connection: &mut Connection, account: AccountId, kind: &str) -> Result<Option<Vec<u8>>, Error> {
    sql!("SELECT sealed FROM preferences WHERE account = ? AND kind = ?", account, kind).optional(connection).await
}

pub async fn accounts_with(connection: &mut Connection, kind: &str) -> Result<Vec<AccountId>, Error> {
    sql!("SELECT account FROM preferences WHERE kind = ?", kind).column(connection).await
}

/// Nobody else can change that account's preferences until the transaction ends.
pub async fn lock(transaction: &mut Transaction, account: AccountId) -> Result<(), Error> {
    let select = sql!("SELECT 1 FROM accounts WHERE id = ?", account);
    select.then(sql!(transaction.engine().dialect().lock_rows)).exists(transaction).await.map(drop)
}

pub async fn save(transaction: &mut Transaction, account: AccountId, kind: &str, sealed: Vec<u8>) -> Result<(), Error> {
    let insert = sql!("INSERT INTO preferences VALUES (?, ?, ?)", account, kind, sealed);
    insert.then(sql!(" ON CONFLICT (account, kind) DO UPDATE SET sealed = excluded.sealed")).execute(transaction).await
}

pub async fn delete(transaction: &mut Transaction, account: AccountId, kind: &str) -> Result<(), Error> {
    sql!("DELETE FROM preferences WHERE account = ? AND kind = ?", account, kind).execute(transaction).await
}
