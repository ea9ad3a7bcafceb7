//! The table of the subjects and names of those who sent a system's agents.

use std::collections::BTreeSet;

use sqlx::{AnyConnection, Row, any::AnyRow};
use whosent_evidence::Person;

use crate::{
    Error,
    keys::Keys,
    persons::{affected, senders_where},
    privacy::about_agents,
    store::{Sql, columns::searchable, logs::lineage_of, sql},
};

const ROWS_PER_INSERT: usize = 200;
/// PostgreSQL cannot index much more. Only control characters, which grow when stored, take a pair past it.
const MAX_PAIR_BYTES: usize = 2 << 10;

/// The names of senders and of affected persons. With `since`, only those that came once the log had that size.
pub(super) async fn each_known(
    connection: &mut AnyConnection,
    keys: &Keys,
    log: i64,
    since: Option<u64>,
    take: impl Fn(&str),
) -> Result<(), Error> {
    let which = match since {
        Some(size) => sql!(" WHERE log = ? AND since >= ?", log, size),
        None => sql!(" WHERE log IN ").then(lineage_of(log)),
    };
    let of_sender = |row: AnyRow| {
        take(row.try_get("subject")?);
        take(row.try_get("name")?);
        Ok(())
    };
    sql!("SELECT subject, name FROM names").then(which.clone()).each(connection, of_sender).await?;
    affected::each(connection, keys, which, |person| person.names().for_each(&take)).await
}

/// `size` is that of the log before the records that name these persons.
pub(crate) async fn remember(
    transaction: &mut AnyConnection,
    (log, size): (i64, u64),
    persons: Vec<&Person>,
) -> Result<(), Error> {
    if insert(transaction, (log, size), persons).await? > 0 {
        note_change(transaction, (log, size)).await
    } else {
        Ok(())
    }
}

/// Tells every server that there are names to load.
pub(crate) async fn note_change(transaction: &mut AnyConnection, (log, size): (i64, u64)) -> Result<(), Error> {
    sql!("UPDATE logs SET names_changed = ? WHERE id = ?", size + 1, log).run(transaction).await.map(drop)
}

/// Forgets those whom no agent's record names any more.
pub(crate) async fn forget_absent(transaction: &mut AnyConnection, log: i64) -> Result<(), Error> {
    let delete = sql!(
        "DELETE FROM names WHERE log = ? AND NOT EXISTS (SELECT 1 FROM records
         WHERE records.log = names.log AND records.subject = names.subject",
        log
    );
    delete.then(about_agents()).then(sql!(")")).run(transaction).await.map(drop)
}

/// Keeps under these subjects only the names that records still have. Two people can share a subject.
pub(crate) async fn remember_anew(transaction: &mut AnyConnection, log: i64, subjects: Sql) -> Result<(), Error> {
    let condition = sql!("subject IN ").then(subjects);
    sql!("DELETE FROM names WHERE log = ? AND ", log).then(condition.clone()).run(transaction).await?;
    let persons = senders_where(transaction, log, condition).await?;
    insert(transaction, (log, 0), persons.iter().collect()).await.map(drop)
}

/// Returns how many names were new.
async fn insert(transaction: &mut AnyConnection, (log, size): (i64, u64), persons: Vec<&Person>) -> Result<u64, Error> {
    let mut pairs: BTreeSet<_> = persons.iter().map(|person| (person.subject.as_str(), person.label())).collect();
    pairs.retain(|&(subject, name)| searchable(subject).len() + searchable(name).len() <= MAX_PAIR_BYTES);
    let mut added = 0;
    for chunk in Vec::from_iter(pairs).chunks(ROWS_PER_INSERT) {
        let rows = chunk.iter().map(|&(subject, name)| sql!("(?, ?, ?, ?)", log, searchable(subject), name, size));
        let Some(rows) = Sql::join(rows, ", ") else { continue };
        added +=
            sql!("INSERT INTO names VALUES ").then(rows).then(sql!(" ON CONFLICT DO NOTHING")).run(transaction).await?;
    }
    Ok(added)
}
