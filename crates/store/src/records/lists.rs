//! Finds the records that match a query.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use whosent_evidence::{Hash, Period, Person, Timestamp};

use super::{Signed, searchable};
use crate::{
    Connection, Error, LogId,
    row::Row,
    search::{Query, agents_of},
    statement::{Sql, sql},
};

/// A run of records, by the time at which they occurred.
#[derive(Clone, Copy)]
pub struct Slice {
    pub order: Order,
    /// Where the run before it ended.
    pub after: Option<Position>,
    pub limit: u64,
}

#[derive(Clone, Copy)]
pub enum Order {
    NewestFirst,
    OldestFirst,
}

/// A record's place in a list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position {
    pub occurred: Timestamp,
    pub index: u64,
}

/// One combination of person, agents and tool, with the newest record that has it.
pub struct Combination {
    pub index: u64,
    pub subject: Option<String>,
    pub agents: Vec<String>,
    pub tool: Option<String>,
}

/// A record as a reconciliation compares it.
pub struct SentEvent {
    pub index: u64,
    pub key: Option<Hash>,
    pub occurred: Timestamp,
}

/// Whose messages an agent fetches.
pub struct Inbox<'a> {
    pub agent: &'a str,
    pub session: Option<&'a str>,
    /// If set, only what was sent in this person's name.
    pub person: Option<&'a Person>,
    /// Only the records after this one.
    pub after: u64,
}

pub async fn slice(connection: &mut Connection, query: &Query, slice: Slice) -> Result<Vec<Signed>, Error> {
    Signed::select(connection, slice.where_clause(query).then(slice.order_clause())).await
}

/// As [`slice`], with only their places.
pub async fn positions(connection: &mut Connection, query: &Query, slice: Slice) -> Result<Vec<Position>, Error> {
    let select = sql!("SELECT occurred, idx FROM records").then(slice.where_clause(query)).then(slice.order_clause());
    select.all(connection, |row| Ok(Position { occurred: row.get(0)?, index: row.get(1)? })).await
}

/// Gives `take` the index of each match from the index `start` on, in no order.
pub async fn each_index(
    connection: &mut Connection,
    query: &Query,
    start: u64,
    mut take: impl FnMut(u64),
) -> Result<(), Error> {
    let mut select = sql!("SELECT idx FROM records").then(query.where_clause());
    if start > 0 {
        select = select.and(sql!("idx >= ? AND idx < ?", start, query.size));
    }
    select.each(connection, |row| row.get(0).map(&mut take)).await
}

pub async fn exists(connection: &mut Connection, query: &Query) -> Result<bool, Error> {
    sql!("SELECT idx FROM records").then(query.where_clause()).then(sql!(" LIMIT 1")).exists(connection).await
}

/// Whether anything but the record of an export matches after that index.
pub async fn has_news(connection: &mut Connection, query: &Query, after: u64) -> Result<bool, Error> {
    let select = sql!("SELECT idx FROM records").then(query.where_clause());
    select.and(sql!("idx > ? AND kind <> 'export' LIMIT 1", after)).exists(connection).await
}

/// The first matches whose cause is one of an action's reports, in the log's order.
pub async fn effects(
    connection: &mut Connection,
    query: &Query,
    action: u64,
    reports: Vec<u64>,
    limit: u64,
) -> Result<Vec<Signed>, Error> {
    let is_effect =
        sql!("idx <> ? AND kind NOT IN ('sighting', 'correction') AND cause IN ", action).then(Sql::list(reports));
    Signed::select(connection, query.where_clause().and(is_effect).then(sql!(" ORDER BY idx + 0 LIMIT ?", limit))).await
}

/// Those that occur in a slice, the one with the newest record last.
pub async fn combinations(connection: &mut Connection, query: &Query, slice: Slice) -> Result<Vec<Combination>, Error> {
    let sample = sql!("SELECT idx, subject, agents, tool FROM records")
        .then(slice.where_clause(query))
        .then(slice.order_clause());
    let select = sql!("SELECT MAX(idx), subject, agents, tool FROM (").then(sample);
    let read = |row: &Row| {
        let chain = row.get::<Option<String>>(2)?.unwrap_or_default();
        Ok(Combination {
            index: row.get(0)?,
            subject: row.get(1)?,
            agents: agents_of(&chain).map(Into::into).collect(),
            tool: row.get(3)?,
        })
    };
    select.then(sql!(") AS sample GROUP BY subject, agents, tool ORDER BY 1")).all(connection, read).await
}

/// The session of each record in a slice. Records with no session, or with one of `skipped`, are passed over.
pub async fn sessions(
    connection: &mut Connection,
    query: &Query,
    slice: Slice,
    skipped: &BTreeSet<String>,
) -> Result<Vec<(String, Position)>, Error> {
    let is_new = sql!("session || '' NOT IN ").then(Sql::list(skipped.iter().map(String::as_str).chain([""])));
    let select = sql!("SELECT session, occurred, idx FROM records").then(slice.where_clause(query)).and(is_new);
    let read = |row: &Row| Ok((row.get(0)?, Position { occurred: row.get(1)?, index: row.get(2)? }));
    select.then(slice.order_clause()).all(connection, read).await
}

/// Gives `take` each match that this source sent, in no order.
pub async fn each_from_source(
    connection: &mut Connection,
    query: &Query,
    source: &str,
    mut take: impl FnMut(SentEvent),
) -> Result<(), Error> {
    let select =
        sql!("SELECT idx, event_key, occurred FROM records").then(query.where_clause()).and(sql!("source = ?", source));
    let read = |row: Row| {
        take(SentEvent { index: row.get("idx")?, key: row.hash("event_key")?, occurred: row.get("occurred")? });
        Ok(())
    };
    select.each(connection, read).await
}

/// The oldest messages that still have their ciphertext.
pub async fn messages(
    connection: &mut Connection,
    log: LogId,
    inbox: Inbox<'_>,
    limit: u64,
) -> Result<Vec<u64>, Error> {
    let mut select = sql!(
        "SELECT idx FROM records WHERE log = ? AND recipient = ? AND idx > ? AND transport IS NOT NULL
         AND kind IN ('spawn_agent', 'send_message', 'followup_task')",
        log,
        searchable(inbox.agent),
        inbox.after
    );
    if let Some(session) = inbox.session {
        select = select.and(sql!("session = ?", searchable(session)));
    }
    if let Some(person) = inbox.person {
        let issuer = person.issuer.as_deref().unwrap_or_default();
        select = select.and(sql!(
            "person IS NOT NULL AND subject = ? AND COALESCE(issuer, ?) = ?",
            searchable(&person.subject),
            issuer,
            issuer
        ));
    }
    select.then(sql!(" ORDER BY idx LIMIT ?", limit)).column(connection).await
}

impl Slice {
    fn where_clause(self, query: &Query) -> Sql {
        let Some(Position { occurred, index }) = self.after else { return query.where_clause() };
        let (is_beyond, rest) = match self.order {
            Order::NewestFirst => {
                ("(occurred, idx) < (?, ?)", Period { from: None, to: Some(occurred.plus(TimeDelta::microseconds(1))) })
            }
            Order::OldestFirst => ("(occurred, idx) > (?, ?)", Period { from: Some(occurred), to: None }),
        };
        // The periods are narrowed too, since SQLite starts its scan from a period's bound and not from the position.
        let periods = query.periods.iter().map(|period| period.intersect(rest)).filter(|period| !period.is_empty());
        Query { periods: periods.collect(), ..query.clone() }.where_clause().and(sql!(is_beyond, occurred, index))
    }

    fn order_clause(self) -> Sql {
        match self.order {
            Order::NewestFirst => sql!(" ORDER BY occurred DESC, idx DESC LIMIT ?", self.limit),
            Order::OldestFirst => sql!(" ORDER BY occurred, idx LIMIT ?", self.limit),
        }
    }
}
