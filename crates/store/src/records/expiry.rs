//! Which parts are due to go, and which records a hold or a duty keeps.

use whosent_evidence::{PartName, Period, Timestamp};

use super::removal::is_stored;
use crate::{
    Connection, Error, LogId,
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
        Keeper::Hold(coverage) => coverage.condition(log),
        Keeper::Duty(cutoff) => sql!("recorded > ?", cutoff).and(about_agents()),
    };
    select.and(keeps).all(connection, |row| Ok(KeptRecord { index: row.get(0)?, recorded: row.get(1)? })).await
}

pub async fn outlook(connection: &mut Connection, expiry: Expiry<'_>) -> Result<Outlook, Error> {
    let state =
        sql!("SELECT CASE WHEN ").then(expiry.is_held()).then(sql!(" THEN 'held' WHEN ")).then(expiry.has_run_out());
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

/// The last records before the index `below` whose part is due, in the log's order.
pub async fn last_due(
    connection: &mut Connection,
    expiry: Expiry<'_>,
    below: u64,
    limit: u64,
) -> Result<Vec<u64>, Error> {
    let mut indexes =
        expiry.select_due().and(sql!("idx < ? ORDER BY idx DESC LIMIT ?", below, limit)).column(connection).await?;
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

impl Coverage {
    /// The condition is true or false, and never NULL, so that it can be negated.
    fn condition(&self, log: LogId) -> Sql {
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
        let of_named = |start: &'static str| sql!(start, log).and(named.clone()).then(sql!(")"));
        let covers = Sql::any([
            named.clone(),
            of_named("COALESCE(joins, idx) IN (SELECT COALESCE(joins, idx) FROM records WHERE log = ?"),
            of_named("kind IN ('tool_result', 'sighting') AND cause IN (SELECT idx FROM records WHERE log = ?"),
        ]);
        sql!("(CASE WHEN ").then(covers).then(sql!(" THEN 1 ELSE 0 END = 1)"))
    }
}

impl Expiry<'_> {
    fn select_due(self) -> Sql {
        sql!("SELECT idx").then(self.having_the_part()).and(sql!("NOT ").then(self.is_held())).and(self.has_run_out())
    }

    fn having_the_part(self) -> Sql {
        sql!(" FROM records WHERE log = ?", self.log).and(about_agents()).and(is_stored(self.part))
    }

    fn is_held(self) -> Sql {
        Sql::any(self.holds.iter().map(|hold| hold.condition(self.log)))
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
        let stays = Sql::any([sql!("recorded > ?", self.cutoff), is_kept_token, self.is_held()]);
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
