//! The hashes of ingest keys, each under the name of its source. A machine's key also names the account that connected it.

use std::collections::BTreeMap;

use whosent_analysis::figures::Identity;
use whosent_evidence::{Hash, Period, Person, Timestamp};

use crate::{
    AccountId, Connection, Error, LogId, Transaction,
    macs::{Claimed, Terms},
    row::Row,
    search::identities::{is_any_of, subjects_of},
    statement::{Sql, sql},
};

const WITH_HOLDERS: &str = "SELECT logs.name AS log_name, sources.name, subject, issuer, key_hash, mac,
    (SELECT full_name FROM accounts WHERE accounts.id = sources.account) AS full_name
    FROM sources JOIN logs ON logs.id = log";

#[derive(Debug)]
pub struct SourceInfo {
    pub name: String,
    /// Whose key it is.
    pub subject: Option<String>,
    pub created: Timestamp,
    pub revoked: bool,
    /// Whether a member connected it for themselves.
    pub is_machine: bool,
}

pub struct NewKey<'a> {
    pub log: LogId,
    pub name: &'a str,
    pub hash: Hash,
    pub mac: Hash,
    pub created: Timestamp,
}

pub struct KeyHolder {
    pub system: String,
    pub source: String,
    pub person: Option<Person>,
}

impl SourceInfo {
    fn from_row(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            name: row.get("name")?,
            subject: row.get("subject")?,
            created: row.get("created")?,
            revoked: row.get::<Option<Vec<u8>>>("key_hash")?.is_none(),
            is_machine: row.get::<Option<i64>>("account")?.is_some(),
        })
    }
}

/// Each with its system's name, the newest first.
pub async fn of_account(connection: &mut Connection, account: AccountId) -> Result<Vec<(String, SourceInfo)>, Error> {
    let select = sql!(
        "SELECT sources.*, logs.name AS system FROM sources JOIN logs ON logs.id = log
         WHERE account = ? AND successor IS NULL ORDER BY created DESC",
        account
    );
    select.all(connection, |row| Ok((row.get("system")?, SourceInfo::from_row(row)?))).await
}

pub async fn all(connection: &mut Connection, log: LogId) -> Result<Vec<SourceInfo>, Error> {
    sql!("SELECT * FROM sources WHERE log = ? ORDER BY name", log).all(connection, SourceInfo::from_row).await
}

pub async fn exists(connection: &mut Connection, log: LogId, name: &str) -> Result<bool, Error> {
    sql!("SELECT 1 FROM sources WHERE log = ? AND name = ?", log, name).exists(connection).await
}

/// A machine's key counts only while its account is a member or an admin there, and its provider confirms them.
pub async fn find(connection: &mut Connection, key_hash: Hash, now: Timestamp) -> Result<Option<Claimed>, Error> {
    let in_force = sql!(
        " WHERE key_hash = ?
         AND (account IS NULL OR EXISTS (SELECT 1 FROM roles WHERE roles.account = sources.account
             AND role IN ('member', 'admin') AND COALESCE(roles.log, sources.log) = sources.log
             AND (held_until IS NULL OR held_until > ?)))
         AND NOT EXISTS (SELECT 1 FROM accounts WHERE accounts.id = sources.account AND accounts.issuer IS NOT NULL
             AND NOT EXISTS (SELECT 1 FROM confirmations WHERE confirmations.issuer = accounts.issuer
             AND confirmations.subject = accounts.subject AND expires > ?))",
        key_hash,
        now,
        now,
    );
    sql!(WITH_HOLDERS).then(in_force).first(connection, claimed_in).await
}

pub(crate) async fn all_claimed(connection: &mut Connection) -> Result<Vec<Claimed>, Error> {
    sql!(WITH_HOLDERS).then(sql!(" WHERE key_hash IS NOT NULL")).all(connection, claimed_in).await
}

fn claimed_in(row: &Row) -> Result<Claimed, Error> {
    let issuer = row.get("issuer")?;
    let name = row.get("full_name")?;
    let person = row.get::<Option<String>>("subject")?.map(|subject| Person { subject, issuer, name });
    let holder = KeyHolder { system: row.get("log_name")?, source: row.get("name")?, person };
    let terms = Terms::Key { hash: row.hash("key_hash")?.unwrap_or(Hash::ZERO), holder };
    Ok(Claimed { terms, mac: row.hash("mac")? })
}

/// The sources that never belonged to one person, and when each was added. With a period, only those whose key was in
/// force during it.
pub async fn shared(
    connection: &mut Connection,
    log: LogId,
    during: Option<Period>,
) -> Result<BTreeMap<String, Timestamp>, Error> {
    let in_force = during.map_or(sql!(""), |Period { from, to }| {
        sql!(
            " AND created < ? AND (key_hash IS NOT NULL OR revoked >= ?)",
            to.unwrap_or(Timestamp::MAX),
            from.unwrap_or(Timestamp::MIN)
        )
    });
    let select = sql!("SELECT name, created FROM sources WHERE log = ? AND subject IS NULL AND orphaned IS NULL", log);
    let added = select.then(in_force).all(connection, |row| Ok((row.get("name")?, row.get("created")?))).await?;
    Ok(BTreeMap::from_iter(added))
}

pub async fn count_machines(connection: &mut Connection, account: AccountId) -> Result<u64, Error> {
    sql!("SELECT COUNT(*) FROM sources WHERE account = ? AND key_hash IS NOT NULL", account).value(connection).await
}

/// Returns false if the source has a key that is not revoked. A source keeps the time at which it was first added, so
/// that a new key does not hide its earlier silence from a report.
pub async fn issue(transaction: &mut Transaction, key: NewKey<'_>, subject: Option<&str>) -> Result<bool, Error> {
    let upsert = sql!(
        "INSERT INTO sources (log, name, key_hash, mac, subject, created) VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (log, name) DO UPDATE
         SET key_hash = excluded.key_hash, mac = excluded.mac, subject = excluded.subject, issuer = NULL, account = NULL,
         revoked = NULL, orphaned = NULL
         WHERE sources.key_hash IS NULL",
        key.log,
        key.name,
        key.hash, key.mac,
        subject,
        key.created,
    );
    Ok(upsert.run(transaction).await? > 0)
}

/// Returns false if that key or name was used before.
pub async fn connect_machine(
    transaction: &mut Transaction,
    key: NewKey<'_>,
    account: AccountId,
    owner: &Person,
) -> Result<bool, Error> {
    let insert = sql!(
        "INSERT INTO sources (log, name, key_hash, mac, subject, issuer, account, created)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?)
         ON CONFLICT DO NOTHING",
        key.log,
        key.name,
        key.hash,
        key.mac,
        owner.subject.as_str(),
        owner.issuer.as_deref(),
        account,
        key.created,
    );
    Ok(insert.run(transaction).await? > 0)
}

/// Returns whether the source had a key.
pub async fn revoke(transaction: &mut Transaction, log: LogId, name: &str, now: Timestamp) -> Result<bool, Error> {
    let update = sql!(
        "UPDATE sources SET key_hash = NULL, revoked = ? WHERE log = ? AND name = ? AND key_hash IS NOT NULL",
        now,
        log,
        name
    );
    Ok(update.run(transaction).await? > 0)
}

pub async fn revoke_machines(transaction: &mut Transaction, account: AccountId) -> Result<(), Error> {
    sql!("UPDATE sources SET key_hash = NULL WHERE account = ?", account).execute(transaction).await
}

/// In the systems of which the account is neither a member nor an admin.
pub async fn revoke_machines_without_role(transaction: &mut Transaction, account: AccountId) -> Result<(), Error> {
    let update = sql!(
        "UPDATE sources SET key_hash = NULL WHERE account = ? AND NOT EXISTS (SELECT 1 FROM roles
         WHERE roles.account = sources.account AND role IN ('member', 'admin')
         AND COALESCE(roles.log, sources.log) = sources.log)",
        account
    );
    update.execute(transaction).await
}

/// Revokes an erased person's keys, and forgets whose they were. Returns their names. A key that an admin issued names
/// no issuer, and counts as theirs only with `by_subject_alone`.
pub async fn orphan(
    transaction: &mut Transaction,
    log: LogId,
    identities: &[Identity],
    by_subject_alone: bool,
    now: Timestamp,
) -> Result<Vec<String>, Error> {
    let by_subject = by_subject_alone.then(|| sql!("issuer IS NULL AND subject IN ").then(subjects_of(identities)));
    let theirs = Sql::any([is_any_of(identities)].into_iter().chain(by_subject));
    let update = sql!("UPDATE sources SET key_hash = NULL, subject = NULL, orphaned = ? WHERE log = ? AND ", now, log);
    update.then(theirs).then(sql!(" RETURNING name")).column(transaction).await
}

pub async fn delete(transaction: &mut Transaction, log: LogId, name: &str) -> Result<(), Error> {
    sql!("DELETE FROM sources WHERE log = ? AND name = ?", log, name).execute(transaction).await
}
