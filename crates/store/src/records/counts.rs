//! Counts the records that match a query, by reading them. [`crate::tallies`] counts without.

use chrono::TimeDelta;
use whosent_evidence::{IMPORT_SOURCE, Kind, Timestamp};

use crate::{
    Connection, Error,
    row::Row,
    search::{Query, agents_of},
    statement::{Sql, sql},
};

/// The matches that one agent made for one person.
pub struct Party {
    pub subject: Option<String>,
    /// The last of the chain, which is the one that acted.
    pub agent: Option<String>,
    pub count: u64,
}

pub struct SessionCounts {
    pub id: String,
    pub last: Timestamp,
    /// The session's first prompt, or else its first record.
    pub opening: u64,
    pub actions: u64,
    pub delegations: u64,
    pub unauthorised: u64,
    pub holes: u64,
}

/// One source, among the log's newest [`Self::AMONG`] records.
pub struct Arrivals {
    pub source: String,
    pub last: Timestamp,
    /// The longest time from an event to its record.
    pub delay: TimeDelta,
}

/// How many of the matches still have the parts that need a grant.
pub struct GuardedParts {
    pub records: u64,
    pub details: u64,
    pub digests: u64,
    /// When the oldest of those details was recorded.
    pub oldest_detail: Option<Timestamp>,
}

impl Arrivals {
    pub const AMONG: u64 = 1000;
}

pub async fn total(connection: &mut Connection, query: &Query) -> Result<u64, Error> {
    sql!("SELECT COUNT(*) FROM records").then(query.where_clause()).value(connection).await
}

/// One person and agent can be listed several times, for different chains.
pub async fn parties(connection: &mut Connection, query: &Query) -> Result<Vec<Party>, Error> {
    let select = sql!("SELECT subject, agents, COUNT(*) FROM records").then(query.where_clause());
    let read = |row: &Row| {
        let chain = row.get::<Option<String>>(1)?.unwrap_or_default();
        Ok(Party { subject: row.get(0)?, agent: agents_of(&chain).last().map(Into::into), count: row.get(2)? })
    };
    select.then(sql!(" GROUP BY 1, 2")).all(connection, read).await
}

/// The matches in each of these sessions. The latest session comes first.
pub async fn sessions(connection: &mut Connection, query: &Query, ids: &[String]) -> Result<Vec<SessionCounts>, Error> {
    let select = sql!(
        "SELECT session, MAX(occurred) AS newest,
         COALESCE(MIN(CASE WHEN kind = 'prompt' THEN idx END), MIN(idx)) AS opening,
         COUNT(CASE WHEN kind = 'spawn_agent' THEN 1 END) AS delegations,
         COUNT(CASE WHEN authorisation = 'unauthorised' THEN 1 END) AS unauthorised,
         COUNT(gap) AS holes, COUNT(CASE WHEN kind IN "
    );
    let select =
        select.then(Sql::list(Kind::ACTIONS.map(Kind::as_str))).then(sql!(" THEN 1 END) AS actions FROM records"));
    let these = sql!("session IN ").then(Sql::list(ids.iter().map(String::as_str)));
    let read = |row: &Row| {
        Ok(SessionCounts {
            id: row.get("session")?,
            last: row.get("newest")?,
            opening: row.get("opening")?,
            actions: row.get("actions")?,
            delegations: row.get("delegations")?,
            unauthorised: row.get("unauthorised")?,
            holes: row.get("holes")?,
        })
    };
    select
        .then(query.where_clause())
        .and(these)
        .then(sql!(" GROUP BY 1 ORDER BY 2 DESC, 1"))
        .all(connection, read)
        .await
}

/// Of the live sources, the latest first. An import is left out, since it is late by its nature.
pub async fn arrivals(connection: &mut Connection, query: &Query) -> Result<Vec<Arrivals>, Error> {
    let select = sql!("SELECT source, MAX(recorded), MAX(recorded - occurred) FROM records").then(query.where_clause());
    let is_recent = sql!("idx >= ? AND idx < ?", query.size.saturating_sub(Arrivals::AMONG), query.size);
    let is_live = sql!(
        "attribution IS NOT NULL AND source <> ? AND source NOT LIKE ?",
        IMPORT_SOURCE,
        format!("{IMPORT_SOURCE}:%")
    );
    let read = |row: &Row| {
        Ok(Arrivals { source: row.get(0)?, last: row.get(1)?, delay: TimeDelta::microseconds(row.get(2)?) })
    };
    select.and(is_recent).and(is_live).then(sql!(" GROUP BY 1 ORDER BY 2 DESC, 1")).all(connection, read).await
}

pub async fn guarded_parts(connection: &mut Connection, query: &Query) -> Result<GuardedParts, Error> {
    let select = sql!(
        "SELECT COUNT(*), COUNT(detail), COUNT(digest), MIN(CASE WHEN detail IS NOT NULL THEN recorded END)
         FROM records"
    );
    let read = |row: &Row| {
        Ok(GuardedParts {
            records: row.get(0)?,
            details: row.get(1)?,
            digests: row.get(2)?,
            oldest_detail: row.get(3)?,
        })
    };
    select.then(query.where_clause()).one(connection, read).await
}
