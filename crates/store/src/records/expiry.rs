//! Which parts are due to go, and which records a hold or a duty keeps.

use std::ops::Range;

use strum::VariantArray;
use whosent_evidence::{PartName, Period, Timestamp};

use super::removal::is_stored;
use crate::{
    Connection, Error, LogId, Transaction,
    row::Row,
    search::{Selection, about_agents, occurred_in},
    statement::{Sql, sql},
};

/// The records that a hold covers. The other reports and the results of their actions are covered with them.
pub enum Coverage {
    Person(Selection),
    Period(Period),
    /// An id is masked from the moment that a name in it becomes known, and then ends in `tag`.
    Session {
        id: String,
        tag: String,
    },
}

/// What can keep a record from being erased.
#[derive(Clone, Copy)]
pub enum Keeper<'a> {
    Hold(&'a Coverage),
    /// A duty to keep the records about agents that were written after this time.
    Duty(Timestamp),
}

/// A record that must stay, for its own sake or for that of a record which relies on it.
pub struct KeptRecord {
    pub index: u64,
    /// When the record that the hold or the duty covers was written.
    pub recorded: Timestamp,
}

/// One part of one log's records, under one policy.
#[derive(Clone, Copy)]
pub struct Expiry<'a> {
    pub log: LogId,
    pub part: PartName,
    /// The last time of recording whose term has ended.
    pub cutoff: Timestamp,
    pub now: Timestamp,
    pub holds: &'a [Coverage],
}

/// How many records have the part, by what becomes of it.
#[derive(Default)]
pub struct Outlook {
    pub held: u64,
    pub due: u64,
    pub later: u64,
    /// When the oldest and the newest of the later ones were written.
    pub span: Option<(Timestamp, Timestamp)>,
}

/// The records that were written on one day of UTC, and that a hold covers or not.
pub struct Stock {
    pub first: Timestamp,
    pub is_held: bool,
    /// How many of them still have each part.
    pub parts: Vec<(PartName, u64)>,
}

/// Those among the records that must stay. A directive or a token stays with all that relies on it, whose proof would
/// go with it.
pub async fn kept(
    connection: &mut Connection,
    log: LogId,
    indexes: &[u64],
    keeper: Keeper<'_>,
) -> Result<Vec<KeptRecord>, Error> {
    let roots = sql!(
        "WITH RECURSIVE dependants (root, dependant, relied_on) AS (
         SELECT idx, idx, kind FROM records WHERE log = ? AND idx IN ",
        log
    );
    let select = roots.then(Sql::list(indexes.iter().copied())).then(sql!(
        " UNION SELECT root, idx, kind FROM dependants JOIN records ON log = ?
         AND relied_on IN ('directive', 'delegation') AND (cause = dependant OR second_ref = CAST(dependant AS TEXT)))
         SELECT root, recorded FROM dependants JOIN records ON idx = dependant WHERE log = ?",
        log,
        log
    ));
    let keeps = match keeper {
        Keeper::Hold(coverage) => coverage.condition(log, "records"),
        Keeper::Duty(cutoff) => sql!("recorded > ?", cutoff).and(about_agents()),
    };
    select.and(keeps).all(connection, |row| Ok(KeptRecord { index: row.get(0)?, recorded: row.get(1)? })).await
}

pub async fn outlook(connection: &mut Connection, expiry: Expiry<'_>) -> Result<Outlook, Error> {
    let state = sql!("SELECT CASE WHEN ")
        .then(expiry.is_held("records"))
        .then(sql!(" THEN 'held' WHEN "))
        .then(expiry.has_run_out());
    let select = state.then(sql!(" THEN 'due' ELSE 'later' END, COUNT(*), MIN(recorded), MAX(recorded)"));
    let mut outlook = Outlook::default();
    for row in select.then(expiry.having_the_part()).then(sql!(" GROUP BY 1")).rows(connection).await? {
        match row.get::<String>(0)?.as_str() {
            "held" => outlook.held = row.get(1)?,
            "due" => outlook.due = row.get(1)?,
            _ => {
                outlook.later = row.get(1)?;
                outlook.span = Some((row.get(2)?, row.get(3)?));
            }
        }
    }
    Ok(outlook)
}

/// Reads all of the log's records about agents, in one pass.
pub async fn stock(connection: &mut Connection, log: LogId, holds: &[Coverage]) -> Result<Vec<Stock>, Error> {
    let is_held = Sql::any(holds.iter().map(|hold| hold.condition(log, "records")));
    let select = sql!("SELECT recorded / 86400000000, CASE WHEN ").then(is_held);
    let select = select.then(sql!(" THEN CAST(1 AS BIGINT) ELSE 0 END, MIN(recorded)"));
    let count = |&part: &PartName| sql!(", COUNT(CASE WHEN ").then(is_stored(part)).then(sql!(" THEN 1 END)"));
    let select = PartName::VARIANTS.iter().map(count).fold(select, Sql::then);
    let read = |row: &Row| {
        let counts = PartName::VARIANTS.iter().zip(3..).map(|(&part, column)| Ok((part, row.get(column)?)));
        Ok(Stock { is_held: row.get(1)?, first: row.get(2)?, parts: counts.collect::<Result<_, Error>>()? })
    };
    select
        .then(sql!(" FROM records WHERE log = ?", log))
        .and(about_agents())
        .then(sql!(" GROUP BY 1, 2"))
        .all(connection, read)
        .await
}

/// The last of those records whose part is due, in the log's order.
pub async fn last_due(
    connection: &mut Connection,
    expiry: Expiry<'_>,
    among: Range<u64>,
    limit: u64,
) -> Result<Vec<u64>, Error> {
    let mut indexes = expiry
        .select_due()
        .and(sql!("idx >= ? AND idx < ? ORDER BY idx DESC LIMIT ?", among.start, among.end, limit))
        .column(connection)
        .await?;
    indexes.reverse();
    Ok(indexes)
}

/// Those among the records whose part is due, in the log's order.
pub async fn due_among(connection: &mut Connection, expiry: Expiry<'_>, indexes: &[u64]) -> Result<Vec<u64>, Error> {
    let mut due =
        expiry.select_due().and(sql!("idx IN ").then(Sql::list(indexes.iter().copied()))).column(connection).await?;
    due.sort_unstable();
    Ok(due)
}

/// No agent's record before this index has that part.
pub async fn mark(connection: &mut Connection, log: LogId, part: PartName) -> Result<u64, Error> {
    let select = sql!("SELECT below FROM expiry_marks WHERE log = ? AND part = ?", log, part.as_str());
    Ok(select.optional(connection).await?.unwrap_or(0))
}

/// The first of those records that still has the part.
pub async fn first_having(
    connection: &mut Connection,
    log: LogId,
    part: PartName,
    among: Range<u64>,
) -> Result<Option<u64>, Error> {
    let select = sql!("SELECT idx FROM records WHERE log = ? AND idx >= ? AND idx < ?", log, among.start, among.end);
    select.and(about_agents()).and(is_stored(part)).then(sql!(" ORDER BY idx LIMIT 1")).optional(connection).await
}

pub async fn set_mark(transaction: &mut Transaction, log: LogId, part: PartName, below: u64) -> Result<(), Error> {
    let insert = sql!("INSERT INTO expiry_marks VALUES (?, ?, ?)", log, part.as_str(), below);
    insert.then(sql!(" ON CONFLICT (log, part) DO UPDATE SET below = excluded.below")).execute(transaction).await
}

impl Coverage {
    /// The condition is true or false, and never NULL, so that it can be negated.
    /// `row` is the name of the table that it is about.
    fn condition(&self, log: LogId, row: &'static str) -> Sql {
        let named = match self {
            Self::Person(person) => person.condition(log),
            Self::Period(period) => occurred_in(*period),
            Self::Session { id, tag } => {
                let masked = format!("%{tag}");
                sql!(
                    "(session = ? OR session LIKE ? OR own_session = ? OR own_session LIKE ?)",
                    id.as_str(),
                    masked.as_str(),
                    id.as_str(),
                    masked.as_str()
                )
            }
        };
        // The other reports of an action, and its results, need not name its person or its session.
        let own = |column: &'static str| sql!(row).then(sql!(column));
        let group = sql!("COALESCE(").then(own(".joins, ")).then(own(".idx)"));
        let is_named = |link: &'static str, index: Sql| {
            let other =
                sql!("EXISTS (SELECT 1 FROM records AS other WHERE other.log = ?", log).and(sql!(link).then(index));
            other.and(named.clone()).then(sql!(")"))
        };
        let covers = Sql::any([
            named.clone(),
            is_named("other.joins IS NULL AND other.idx = ", group.clone()),
            is_named("other.joins = ", group),
            sql!("kind IN ('tool_result', 'sighting')").and(is_named("other.idx = ", own(".cause"))),
        ]);
        sql!("(CASE WHEN ").then(covers).then(sql!(" THEN 1 ELSE 0 END = 1)"))
    }
}

impl Expiry<'_> {
    fn select_due(self) -> Sql {
        sql!("SELECT idx")
            .then(self.having_the_part())
            .and(sql!("NOT ").then(self.is_held("records")))
            .and(self.has_run_out())
    }

    fn having_the_part(self) -> Sql {
        sql!(" FROM records WHERE log = ?", self.log).and(about_agents()).and(is_stored(self.part))
    }

    fn is_held(self, row: &'static str) -> Sql {
        Sql::any(self.holds.iter().map(|hold| hold.condition(self.log, row)))
    }

    /// A directive or a token stays while it is in force, and while a record that relies on it is younger, held or
    /// itself a token that stays.
    fn has_run_out(self) -> Sql {
        let is_in_force = sql!(
            "EXISTS (SELECT 1 FROM directives WHERE directives.log = records.log AND directives.idx = records.idx
             AND revoked IS NULL AND ends > ?)",
            self.now
        );
        let is_kept_token = sql!("kind = 'delegation'").and(is_stored(self.part));
        let stays = Sql::any([sql!("recorded > ?", self.cutoff), is_kept_token, self.is_held("later")]);
        let is_relied_on = |link: &'static str| {
            let later = sql!("EXISTS (SELECT 1 FROM records AS later WHERE later.log = records.log").and(sql!(link));
            later.and(stays.clone()).then(sql!(")"))
        };
        let is_needed = Sql::any([
            is_in_force,
            is_relied_on("later.cause = records.idx"),
            is_relied_on("later.second_ref = CAST(records.idx AS TEXT)"),
        ]);
        sql!("recorded <= ? AND (kind NOT IN ('directive', 'delegation') OR NOT ", self.cutoff)
            .then(is_needed)
            .then(sql!(")"))
    }
}
