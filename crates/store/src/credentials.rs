//! The hashes of accounts' invitations, sessions and API tokens.

use whosent_evidence::{Hash, Timestamp};

use crate::{
    AccountId, Connection, Error, Transaction,
    macs::{Claimed, Terms},
    row::Row,
    statement::sql,
};

/// The kind of credential that a restore ends, and that a provider's logout names.
pub const SESSION: &str = "session";
const TOKEN: &str = "token";
const WRITER: &str = "writer";
const WITH_ACCOUNTS: &str = "SELECT * FROM credentials JOIN accounts ON id = account";

pub struct CredentialRow {
    pub hash: Hash,
    pub created: Timestamp,
    pub expires: Timestamp,
}

/// A credential that has not expired, with its account.
pub async fn find(
    connection: &mut Connection,
    kind: &str,
    hash: Hash,
    now: Timestamp,
) -> Result<Option<Claimed>, Error> {
    let this = sql!(" WHERE secret_hash = ? AND kind = ? AND expires > ?", hash, kind, now);
    sql!(WITH_ACCOUNTS).then(this).first(connection, claimed_in).await
}

pub(crate) async fn all_claimed(connection: &mut Connection) -> Result<Vec<Claimed>, Error> {
    sql!(WITH_ACCOUNTS).all(connection, claimed_in).await
}

fn claimed_in(row: &Row) -> Result<Claimed, Error> {
    let terms = Terms::Credential {
        account: crate::accounts::from_row(row)?,
        kind: row.get("kind")?,
        hash: row.hash("secret_hash")?.unwrap_or(Hash::ZERO),
        expires: row.get("expires")?,
    };
    Ok(Claimed { terms, mac: row.hash("mac")? })
}

pub async fn exists(connection: &mut Connection, hash: Hash) -> Result<bool, Error> {
    sql!("SELECT account FROM credentials WHERE secret_hash = ?", hash).exists(connection).await
}

/// The account's API tokens that have not expired, oldest first, each with its kind.
pub async fn tokens(
    connection: &mut Connection,
    account: AccountId,
    now: Timestamp,
) -> Result<Vec<(String, CredentialRow)>, Error> {
    let select = sql!(
        "SELECT * FROM credentials WHERE account = ? AND kind IN (?, ?) AND expires > ? ORDER BY created",
        account,
        TOKEN,
        WRITER,
        now
    );
    let read = |row: &Row| {
        let hash = row.hash("secret_hash")?.ok_or_else(|| Error::Damaged("a token's hash was altered".into()))?;
        Ok((row.get("kind")?, CredentialRow { hash, created: row.get("created")?, expires: row.get("expires")? }))
    };
    select.all(connection, read).await
}

/// Also deletes the account's credentials that have expired.
pub async fn insert(
    transaction: &mut Transaction,
    account: AccountId,
    kind: &str,
    new: CredentialRow,
    mac: Hash,
) -> Result<(), Error> {
    sql!("DELETE FROM credentials WHERE account = ? AND expires <= ?", account, new.created).run(transaction).await?;
    let insert = sql!(
        "INSERT INTO credentials (secret_hash, kind, account, created, expires, mac) VALUES (?, ?, ?, ?, ?, ?)",
        new.hash,
        kind,
        account,
        new.created,
        new.expires,
        mac
    );
    insert.execute(transaction).await
}

pub async fn set_provider_session(
    transaction: &mut Transaction,
    hash: Hash,
    session: Option<Hash>,
) -> Result<(), Error> {
    sql!("UPDATE credentials SET provider_session = ? WHERE secret_hash = ?", session, hash).execute(transaction).await
}

pub async fn delete(transaction: &mut Transaction, kind: &str, hash: Hash) -> Result<(), Error> {
    sql!("DELETE FROM credentials WHERE secret_hash = ? AND kind = ?", hash, kind).execute(transaction).await
}

pub async fn delete_of_account(transaction: &mut Transaction, account: AccountId) -> Result<(), Error> {
    sql!("DELETE FROM credentials WHERE account = ?", account).execute(transaction).await
}

pub async fn delete_all_but_tokens(transaction: &mut Transaction, account: AccountId) -> Result<(), Error> {
    sql!("DELETE FROM credentials WHERE account = ? AND kind NOT IN (?, ?)", account, TOKEN, WRITER)
        .execute(transaction)
        .await
}

/// With `provider_session`, it spares the sessions that are known to come from another. Returns how many it ended.
pub async fn delete_sessions(
    transaction: &mut Transaction,
    account: AccountId,
    provider_session: Option<Hash>,
) -> Result<u64, Error> {
    let named =
        provider_session.map_or(sql!(""), |one| sql!(" AND (provider_session IS NULL OR provider_session = ?)", one));
    sql!("DELETE FROM credentials WHERE account = ? AND kind = ?", account, SESSION).then(named).run(transaction).await
}

pub async fn delete_all_sessions(transaction: &mut Transaction) -> Result<(), Error> {
    sql!("DELETE FROM credentials WHERE kind = ?", SESSION).execute(transaction).await
}

/// The accounts that have one of that kind which has not expired.
pub async fn holders(connection: &mut Connection, kind: &str, now: Timestamp) -> Result<Vec<AccountId>, Error> {
    sql!("SELECT account FROM credentials WHERE kind = ? AND expires > ?", kind, now).column(connection).await
}
