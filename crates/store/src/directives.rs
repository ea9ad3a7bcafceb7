//! Finds a directive, and knows of its revocation. Its text is only in its record.

use std::collections::HashSet;

use whosent_analysis::figures::Identity;
use whosent_evidence::Timestamp;

use crate::{
    Connection, Error, LogId, Transaction,
    row::Row,
    search::identities::is_any_of,
    statement::{Sql, sql},
};

/// Each member that is set narrows the search.
#[derive(Clone, Copy, Default)]
pub struct DirectiveFilter<'a> {
    pub system: Option<&'a str>,
    pub index: Option<u64>,
    /// Only those whose records come before this one.
    pub before: Option<u64>,
    pub given_by: Option<&'a [Identity]>,
    pub issuer: Option<&'a str>,
    pub agent: Option<&'a str>,
    pub ends_after: Option<Timestamp>,
    pub only_unrevoked: bool,
}

pub struct ListedDirective {
    pub system: String,
    pub index: u64,
    pub revoked: Option<Timestamp>,
}

pub struct NewDirective<'a> {
    pub index: u64,
    pub issuer: &'a str,
    pub subject: &'a str,
    pub agent: &'a str,
    pub given: Timestamp,
    pub ends: Timestamp,
}

/// Newest first.
pub async fn find(
    connection: &mut Connection,
    filter: DirectiveFilter<'_>,
    limit: u64,
) -> Result<Vec<ListedDirective>, Error> {
    let conditions = [
        filter.system.map(|system| sql!(" AND logs.name = ?", system)),
        filter.index.map(|index| sql!(" AND idx = ?", index)),
        filter.before.map(|index| sql!(" AND idx < ?", index)),
        filter.given_by.map(|identities| sql!(" AND ").then(is_any_of(identities))),
        filter.issuer.map(|issuer| sql!(" AND issuer = ?", issuer)),
        filter.agent.map(|agent| sql!(" AND agent = ?", agent)),
        filter.ends_after.map(|time| sql!(" AND ends > ?", time)),
        filter.only_unrevoked.then(|| sql!(" AND revoked IS NULL")),
    ];
    let select = sql!("SELECT logs.name, idx, revoked FROM directives, logs WHERE logs.id = log");
    let select = conditions.into_iter().flatten().fold(select, Sql::then);
    let read = |row: &Row| Ok(ListedDirective { system: row.get(0)?, index: row.get(1)?, revoked: row.get(2)? });
    select.then(sql!(" ORDER BY given DESC, idx DESC LIMIT ?", limit)).all(connection, read).await
}

/// Those among these directives that have not been revoked.
pub async fn unrevoked(connection: &mut Connection, log: LogId, indexes: HashSet<u64>) -> Result<HashSet<u64>, Error> {
    if indexes.is_empty() {
        return Ok(indexes);
    }
    let select = sql!("SELECT idx FROM directives WHERE log = ? AND revoked IS NULL AND idx IN ", log);
    select.then(Sql::list(indexes)).column(connection).await.map(HashSet::from_iter)
}

pub async fn insert(transaction: &mut Transaction, log: LogId, new: NewDirective<'_>) -> Result<(), Error> {
    let NewDirective { index, issuer, subject, agent, given, ends } = new;
    let insert = sql!(
        "INSERT INTO directives VALUES (?, ?, ?, ?, ?, ?, ?, NULL)",
        log,
        index,
        issuer,
        subject,
        agent,
        given,
        ends
    );
    insert.execute(transaction).await
}

/// Returns false if it was revoked before.
pub async fn revoke(transaction: &mut Transaction, log: LogId, index: u64, now: Timestamp) -> Result<bool, Error> {
    let update =
        sql!("UPDATE directives SET revoked = ? WHERE log = ? AND idx = ? AND revoked IS NULL", now, log, index);
    Ok(update.run(transaction).await? == 1)
}

pub async fn revoke_all(transaction: &mut Transaction, log: LogId, now: Timestamp) -> Result<(), Error> {
    sql!("UPDATE directives SET revoked = ? WHERE log = ? AND revoked IS NULL", now, log).execute(transaction).await
}

pub async fn delete(transaction: &mut Transaction, log: LogId, indexes: &[u64]) -> Result<(), Error> {
    sql!("DELETE FROM directives WHERE log = ? AND idx IN ", log)
        .then(Sql::list(indexes.iter().copied()))
        .execute(transaction)
        .await
}
