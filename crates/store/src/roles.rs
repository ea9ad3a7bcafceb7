//! The roles of accounts. A role is mapped if a provider's claims gave it, and then lasts only as long as the provider's word.

use whosent_evidence::{Hash, Period, Timestamp};

use crate::{
    AccountId, Connection, Error, LogId, Transaction,
    accounts::AccountRow,
    macs::{Claimed, Terms},
    row::Row,
    statement::sql,
};

#[derive(Clone)]
pub struct RoleRow {
    pub role: String,
    /// `None` for every system.
    pub system: Option<String>,
    pub period: Period,
    pub until: Option<Timestamp>,
    pub is_mapped: bool,
}

/// The account's roles, those that have ended too, by role and system.
pub async fn claimed(connection: &mut Connection, account: &AccountRow) -> Result<Vec<Claimed>, Error> {
    let select = sql!(
        "SELECT roles.*, logs.name FROM roles LEFT JOIN logs ON logs.id = log
        WHERE account = ? AND (log IS NULL OR logs.name IS NOT NULL) ORDER BY role, COALESCE(logs.name, '')",
        account.id,
    );
    let read = |row: &Row| {
        let role = RoleRow {
            role: row.get("role")?,
            system: row.get("name")?,
            period: Period { from: row.get("records_from")?, to: row.get("records_to")? },
            until: row.get("held_until")?,
            is_mapped: row.get("mapped")?,
        };
        Ok(Claimed { terms: Terms::Role { account: account.clone(), role }, mac: row.hash("mac")? })
    };
    select.rows(connection).await?.iter().map(read).collect()
}

/// Whether an account of another name can sign in, and holds `compliance` for all of that log.
pub async fn has_other_approver(
    connection: &mut Connection,
    log: LogId,
    name: &str,
    now: Timestamp,
) -> Result<bool, Error> {
    let select = sql!(
        "SELECT account FROM roles JOIN accounts ON accounts.id = account WHERE role = 'compliance' AND name <> ?
         AND (log IS NULL OR log = ?) AND records_from IS NULL AND records_to IS NULL
         AND (password_hash IS NOT NULL OR issuer IS NOT NULL) AND (held_until IS NULL OR held_until > ?) LIMIT 1",
        name,
        log,
        now
    );
    select.exists(connection).await
}

/// Each `compliance` role that no period limits, as its account's name and its system. They are in the order of the names.
pub async fn unlimited_compliance(
    connection: &mut Connection,
    now: Timestamp,
) -> Result<Vec<(String, Option<String>)>, Error> {
    let select = sql!(
        "SELECT accounts.name, logs.name AS system FROM roles JOIN accounts ON accounts.id = account
         LEFT JOIN logs ON logs.id = log WHERE role = 'compliance' AND records_from IS NULL AND records_to IS NULL
         AND (held_until IS NULL OR held_until > ?) ORDER BY 1",
        now
    );
    select.all(connection, |row| Ok((row.get(0)?, row.get(1)?))).await
}

pub async fn insert(transaction: &mut Transaction, account: AccountId, new: RoleRow, mac: Hash) -> Result<(), Error> {
    let RoleRow { role, system, period: Period { from, to }, until, is_mapped } = new;
    let log = match system {
        Some(system) => Some(crate::logs::id_of(transaction, &system).await?.ok_or(Error::NoSuchLog(system))?),
        None => None,
    };
    sql!("INSERT INTO roles VALUES (?, ?, ?, ?, ?, ?, ?, ?)", account, role, log, from, to, until, is_mapped, mac)
        .execute(transaction)
        .await
}

/// Deletes that role in that log: `only` the one with that period and end, or else all. Returns whether the account had it.
pub async fn delete(
    transaction: &mut Transaction,
    account: AccountId,
    role: &str,
    log: Option<LogId>,
    only: Option<(Period, Option<Timestamp>)>,
) -> Result<bool, Error> {
    let mut place = log.map_or(sql!(" AND log IS NULL"), |log| sql!(" AND log = ?", log));
    let terms =
        only.map(|(period, until)| [("records_from", period.from), ("records_to", period.to), ("held_until", until)]);
    for (column, time) in terms.into_iter().flatten() {
        place = place.and(sql!(column).then(time.map_or(sql!(" IS NULL"), |time| sql!(" = ?", time))));
    }
    Ok(sql!("DELETE FROM roles WHERE account = ? AND role = ?", account, role).then(place).run(transaction).await? > 0)
}

/// Returns each role that it deleted, with its log.
pub async fn delete_mapped(
    transaction: &mut Transaction,
    account: AccountId,
) -> Result<Vec<(String, Option<LogId>)>, Error> {
    let delete = sql!("DELETE FROM roles WHERE account = ? AND mapped = 1 RETURNING role, log", account);
    delete.all(transaction, |row| Ok((row.get(0)?, row.get(1)?))).await
}

pub async fn delete_all_mapped(transaction: &mut Transaction) -> Result<(), Error> {
    sql!("DELETE FROM roles WHERE mapped = 1").execute(transaction).await
}
