//! The subjects and names of those who sent a system's agents, which are masked in other people's records.

use std::collections::BTreeSet;

use whosent_analysis::figures::Identity;
use whosent_evidence::{Person, SALT_BYTES};

use crate::{
    Connection, Error, Head, LogId, Transaction,
    logs::with_predecessors,
    row::Row,
    search::{about_agents, identities::subjects_of, searchable},
    statement::{Sql, sql},
};

/// PostgreSQL cannot index much more. Only control characters, which grow when stored, take a pair past it.
const MAX_PAIR_BYTES: usize = 2 << 10;
const ROWS_PER_STEP: u64 = 500;

pub enum Named {
    Sender { subject: String, name: String },
    Affected { pseudonym: String, sealed: Vec<u8> },
}

/// Those of the open log and its predecessors.
pub async fn each(connection: &mut Connection, log: LogId, take: impl Fn(&str)) -> Result<(), Error> {
    let read = |row: Row| {
        take(&row.get::<String>("subject")?);
        take(&row.get::<String>("name")?);
        Ok(())
    };
    each_in_steps(connection, ["subject, name", "names"], log, read).await
}

/// The senders and affected persons who came or changed once the open log had that size. Ingest waits for this after
/// each new person, so it is one statement.
pub async fn since(connection: &mut Connection, log: LogId, size: u64) -> Result<Vec<Named>, Error> {
    let senders = sql!("SELECT subject, name, NULL FROM names WHERE log = ? AND since >= ?", log, size);
    let affected =
        sql!(" UNION ALL SELECT pseudonym, NULL, sealed FROM affected_persons WHERE log = ? AND since >= ?", log, size);
    let read = |row: &Row| {
        Ok(match row.get(2)? {
            Some(sealed) => Named::Affected { pseudonym: row.get(0)?, sealed },
            None => Named::Sender { subject: row.get(0)?, name: row.get(1)? },
        })
    };
    senders.then(affected).all(connection, read).await
}

/// `size` is that of the log before the records that name these persons. Returns whether any name was new.
pub async fn insert(
    transaction: &mut Transaction,
    log: LogId,
    size: u64,
    persons: Vec<&Person>,
) -> Result<bool, Error> {
    let mut pairs: BTreeSet<_> = persons.iter().map(|person| (person.subject.as_str(), person.label())).collect();
    pairs.retain(|&(subject, name)| searchable(subject).len() + searchable(name).len() <= MAX_PAIR_BYTES);
    let rows =
        pairs.into_iter().map(|(subject, name)| sql!("(?, ?, ?, ?)", log, searchable(subject), name, size)).collect();
    Ok(sql!("INSERT INTO names").insert(rows, " ON CONFLICT DO NOTHING", transaction).await? > 0)
}

/// Keeps under their subjects only the names that records still have. Two people can share a subject.
pub async fn rebuild(transaction: &mut Transaction, log: LogId, identities: &[Identity]) -> Result<(), Error> {
    let theirs = sql!("subject IN ").then(subjects_of(identities));
    let persons = senders_where(transaction, log, theirs.clone()).await?;
    let select = sql!("SELECT subject, name FROM names WHERE log = ?", log).and(theirs);
    // Those that stay keep their place in the order of arrival, by which a server loads what it lacks.
    for (subject, name) in select.all(transaction, |row| Ok((row.get::<String>(0)?, row.get::<String>(1)?))).await? {
        if !persons.iter().any(|person| searchable(&person.subject) == subject && person.label() == name) {
            let delete = sql!("DELETE FROM names WHERE log = ? AND subject = ? AND name = ?", log, subject, name);
            delete.execute(transaction).await?;
        }
    }
    Ok(())
}

/// Forgets those of these persons whom no agent's record names any more.
pub(crate) async fn delete_absent(transaction: &mut Transaction, log: LogId, persons: &[Person]) -> Result<(), Error> {
    let subjects = Sql::list(persons.iter().map(|person| searchable(&person.subject)));
    let is_named = sql!("SELECT 1 FROM records WHERE records.log = names.log AND records.subject = names.subject")
        .and(about_agents());
    let delete = sql!("DELETE FROM names WHERE log = ? AND subject IN ", log).then(subjects);
    delete.and(sql!("NOT EXISTS (").then(is_named).then(sql!(")"))).execute(transaction).await
}

/// The subjects in that log's system that differ from this one by letter case at most.
pub async fn spellings(connection: &mut Connection, head: &Head, subject: &str) -> Result<BTreeSet<String>, Error> {
    let select = sql!("SELECT subject FROM names WHERE lower(subject) = lower(?) AND log IN ", subject);
    select.then(with_predecessors(head.open_log())).column(connection).await.map(BTreeSet::from_iter)
}

/// Whether a sender in any system, an alias or an account goes by that address, which is in lower case.
pub async fn has_address(connection: &mut Connection, address: &str) -> Result<bool, Error> {
    let select = sql!(
        "SELECT 1 FROM (SELECT CAST(? AS TEXT) AS address) AS given
         WHERE EXISTS (SELECT 1 FROM names WHERE log IN (SELECT id FROM logs) AND lower(subject) = address)
         OR EXISTS (SELECT 1 FROM aliases WHERE lower(subject) = address)
         OR EXISTS (SELECT 1 FROM accounts WHERE lower(name) = address OR email = address)",
        address
    );
    select.exists(connection).await
}

/// Reads in short steps, since one long read would keep an erasure's bytes in SQLite's write-ahead log. A row that
/// changes meanwhile moves to the end, so none is missed.
pub(crate) async fn each_in_steps<E: From<Error>>(
    connection: &mut Connection,
    [columns, table]: [&'static str; 2],
    open_log: LogId,
    mut take: impl FnMut(Row) -> Result<(), E>,
) -> Result<(), E> {
    let select = |columns: &'static str, log: LogId, since: u64| {
        let from = sql!("SELECT ").then(sql!(columns)).then(sql!(" FROM ")).then(sql!(table));
        from.then(sql!(" WHERE log = ? AND since >= ?", log, since))
    };

    let logs = sql!("SELECT id FROM logs WHERE id IN ").then(with_predecessors(open_log)).then(sql!(" ORDER BY id"));
    for log in logs.column(connection).await? {
        let last_of_step =
            |start: u64| select("since", log, start).then(sql!(" ORDER BY since LIMIT 1 OFFSET ?", ROWS_PER_STEP));
        let mut start = 0;
        while let Some(last) = last_of_step(start).optional::<u64>(connection).await? {
            select(columns, log, start).and(sql!("since <= ?", last)).each(connection, &mut take).await?;
            start = last + 1;
        }
        select(columns, log, start).each(connection, &mut take).await?;
    }
    Ok(())
}

pub(crate) async fn senders_where(
    connection: &mut Connection,
    log: LogId,
    condition: Sql,
) -> Result<Vec<Person>, Error> {
    let mut distinct = BTreeSet::<Vec<u8>>::new();
    let add = |row: Row| {
        distinct.insert(row.get::<Vec<u8>>(0)?.get(SALT_BYTES..).unwrap_or_default().into());
        Ok::<_, Error>(())
    };
    let select = sql!("SELECT person FROM records WHERE log = ? AND person IS NOT NULL", log);
    select.and(condition).and(about_agents()).each(connection, add).await?;
    Ok(distinct.iter().filter_map(|data| serde_json::from_slice(data).ok()).collect())
}
