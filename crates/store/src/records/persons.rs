//! Finds persons on records, and the records of persons.

use std::collections::BTreeSet;

use whosent_analysis::figures::Identity;
use whosent_evidence::{Person, Timestamp};

use super::{groups, searchable};
use crate::{
    Connection, Error, Head, LogId,
    logs::with_predecessors,
    names::senders_where,
    search::{
        Selection, about_agents,
        identities::{identity_in, is_any_of},
    },
    statement::{Sql, sql},
};

/// Which records count.
#[derive(Clone, Copy, PartialEq)]
pub enum Among {
    AgentsRecords,
    /// Also those of what staff did to the log itself.
    AllRecords,
}

/// How many records about agents are someone's, and when the first and the last of them occurred.
pub struct Presence {
    pub records: u64,
    pub first: Option<Timestamp>,
    pub last: Option<Timestamp>,
}

/// The identities in that log's system that have one of these subjects.
pub async fn with_subjects(
    connection: &mut Connection,
    head: &Head,
    subjects: &BTreeSet<String>,
    among: Among,
) -> Result<Vec<Identity>, Error> {
    let select =
        sql!("SELECT DISTINCT subject, issuer FROM records WHERE log IN ").then(with_predecessors(head.open_log()));
    let select = select.and(sql!("subject IN ").then(Sql::list(subjects.iter().map(|subject| searchable(subject)))));
    let select = if among == Among::AgentsRecords { select.and(about_agents()) } else { select };
    select.all(connection, identity_in).await
}

/// Every identity on the records of that log's system, and those of all accounts, keys and aliases.
pub async fn all_identities(connection: &mut Connection, head: &Head) -> Result<Vec<Identity>, Error> {
    let on_record = sql!("SELECT DISTINCT subject, issuer FROM records WHERE subject IS NOT NULL AND log IN ");
    let elsewhere = sql!(
        " UNION SELECT subject, issuer FROM accounts WHERE subject IS NOT NULL
         UNION SELECT email, NULL FROM accounts WHERE email IS NOT NULL
         UNION SELECT subject, issuer FROM sources WHERE subject IS NOT NULL
         UNION SELECT subject, NULLIF(issuer, '') FROM aliases"
    );
    on_record.then(with_predecessors(head.open_log())).then(elsewhere).all(connection, identity_in).await
}

/// Those who sent an agent up to that time.
pub async fn senders_until(connection: &mut Connection, log: LogId, until: Timestamp) -> Result<Vec<Identity>, Error> {
    let select = sql!(
        "SELECT DISTINCT subject, issuer FROM records WHERE log = ? AND occurred <= ? AND person IS NOT NULL",
        log,
        until
    );
    select.and(about_agents()).all(connection, identity_in).await
}

/// Those identities as the `person` parts of their records about agents name them, each spelling once.
pub async fn senders<'a>(
    connection: &mut Connection,
    log: LogId,
    identities: impl IntoIterator<Item = &'a Identity>,
) -> Result<Vec<Person>, Error> {
    senders_where(connection, log, is_any_of(identities)).await
}

pub async fn has_sent(connection: &mut Connection, log: LogId, identities: &[Identity]) -> Result<bool, Error> {
    sql!("SELECT 1 FROM records WHERE log = ?", log)
        .and(is_any_of(identities))
        .then(sql!(" LIMIT 1"))
        .exists(connection)
        .await
}

pub async fn is_on_record_without_issuer(connection: &mut Connection, subject: &str) -> Result<bool, Error> {
    let select = sql!(
        "SELECT 1 FROM records WHERE log IN (SELECT id FROM logs) AND subject = ? AND issuer IS NULL LIMIT 1",
        searchable(subject)
    );
    select.exists(connection).await
}

pub async fn presence(connection: &mut Connection, log: LogId, persons: &Selection) -> Result<Presence, Error> {
    let select =
        sql!("SELECT COUNT(*), MIN(occurred), MAX(occurred)").then(from_theirs(log, persons)).and(about_agents());
    select.one(connection, |row| Ok(Presence { records: row.get(0)?, first: row.get(1)?, last: row.get(2)? })).await
}

pub async fn records(connection: &mut Connection, log: LogId, persons: &Selection) -> Result<BTreeSet<u64>, Error> {
    sql!("SELECT idx").then(from_theirs(log, persons)).column(connection).await.map(BTreeSet::from_iter)
}

/// The persons' records about agents, in order. Corrections are left out, since each is shown with what it corrects.
pub async fn records_to_copy(connection: &mut Connection, log: LogId, persons: &Selection) -> Result<Vec<u64>, Error> {
    let select = sql!("SELECT idx").then(from_theirs(log, persons)).and(about_agents());
    select.and(sql!("kind <> 'correction' ORDER BY idx")).column(connection).await
}

/// The persons' records, with the whole group of each.
pub async fn whole_groups(
    connection: &mut Connection,
    log: LogId,
    persons: &Selection,
) -> Result<BTreeSet<u64>, Error> {
    // Senders and affected persons are sought apart, so that each search uses its index.
    let as_sender = Selection { pseudonyms: BTreeSet::new(), ..persons.clone() };
    let as_affected = Selection::of_affected(persons.pseudonyms.clone());
    let mut firsts = BTreeSet::new();
    for half in [as_sender, as_affected].into_iter().filter(|half| *half != Selection::default()) {
        let select = sql!("SELECT COALESCE(joins, idx)").then(from_theirs(log, &half));
        select.each(connection, |row| row.get(0).map(|first| _ = firsts.insert(first))).await?;
    }
    groups::members(connection, log, &firsts).await
}

/// Whether one of their records is in a group with one of these.
pub async fn shares_a_group(
    connection: &mut Connection,
    log: LogId,
    persons: &Selection,
    indexes: &[u64],
) -> Result<bool, Error> {
    let in_groups =
        sql!("COALESCE(joins, idx) IN (SELECT COALESCE(joins, idx) FROM records WHERE log = ? AND idx IN ", log);
    let in_groups = in_groups.then(Sql::list(indexes.iter().copied())).then(sql!(")"));
    sql!("SELECT 1").then(from_theirs(log, persons)).and(in_groups).then(sql!(" LIMIT 1")).exists(connection).await
}

/// The results, further reports and corrections of their actions that name nobody themselves.
pub async fn nameless_reports(
    connection: &mut Connection,
    log: LogId,
    identities: &[Identity],
) -> Result<BTreeSet<u64>, Error> {
    let select = sql!("SELECT COALESCE(joins, idx) FROM records WHERE log = ?", log)
        .and(is_any_of(identities))
        .and(about_agents());
    let firsts = BTreeSet::from_iter(select.column(connection).await?);
    let mut nameless = BTreeSet::new();
    for members in super::in_chunks(groups::members(connection, log, &firsts).await?) {
        // The empty text keeps a planner from going through all records that have no subject.
        let select = sql!("SELECT idx FROM records WHERE log = ? AND person IS NULL", log)
            .and(Sql::any([sql!("subject || '' IS NULL"), is_any_of(identities)]));
        nameless.extend(select.then(members).column::<u64>(connection).await?);
    }
    Ok(nameless)
}

pub async fn sessions(connection: &mut Connection, log: LogId, persons: &Selection) -> Result<Vec<String>, Error> {
    sql!("SELECT DISTINCT session")
        .then(from_theirs(log, persons))
        .and(sql!("session IS NOT NULL"))
        .column(connection)
        .await
}

/// The records of those sessions that name no sender.
pub async fn nameless_in(
    connection: &mut Connection,
    log: LogId,
    sessions: &BTreeSet<String>,
) -> Result<Vec<u64>, Error> {
    let mut indexes = Vec::new();
    for chunk in Vec::from_iter(sessions).chunks(super::KEYS_PER_QUERY) {
        let select = sql!("SELECT idx FROM records WHERE log = ? AND subject || '' IS NULL AND session IN ", log);
        indexes.extend(select.then(Sql::list(chunk.iter().map(|id| id.as_str()))).column::<u64>(connection).await?);
    }
    Ok(indexes)
}

fn from_theirs(log: LogId, persons: &Selection) -> Sql {
    sql!(" FROM records WHERE log = ?", log).and(persons.condition(log))
}
