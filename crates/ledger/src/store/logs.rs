//! The `logs` table.

use std::collections::BTreeMap;

use sqlx::{AnyConnection, Row, any::AnyRow};
use whosent_evidence::{Checkpoint, Hash, SignedCheckpoint, Timestamp};

use super::{Engine, Sql, records::index_of, sql};
use crate::Error;

/// A closed log's name is its system's, this, and its number.
const CLOSED: char = '~';

/// A log as it stood when it was read.
#[derive(Clone, Debug)]
pub struct Head {
    pub name: String,
    pub title: String,
    /// The log's first verifier key.
    pub key: String,
    /// The newest checkpoint, as a signed note.
    pub note: String,
    /// What that note says.
    pub checkpoint: Checkpoint,
    pub last_recorded: Timestamp,
    pub(crate) id: i64,
    pub(crate) frontier: Vec<u8>,
    pub(crate) last_leaf: Hash,
    /// How many of its records are in the tallies.
    pub(crate) counted: u64,
    /// Of a closed log: its system's open one.
    pub(crate) successor: Option<i64>,
    pub(crate) predecessors: u64,
}

/// The name of the system whose open or closed log has that name. It is also the open log's name.
pub fn system_of(log: &str) -> &str {
    log.split_once(CLOSED).map_or(log, |(system, _)| system)
}

/// A list of the ids of an open log and its predecessors.
pub(crate) fn lineage_of(log: i64) -> Sql {
    sql!("(SELECT id FROM logs WHERE id = ? OR successor = ?)", log, log)
}

/// The id of the open log, whose policy and holds also govern its predecessors.
pub(crate) async fn open_log_of(connection: &mut AnyConnection, log: i64) -> Result<i64, Error> {
    Ok(sql!("SELECT COALESCE(successor, id) FROM logs WHERE id = ?", log).one(connection).await?.try_get(0)?)
}

impl Head {
    /// A log that lost records is never written again, since that would fork it.
    pub fn is_closed(&self) -> bool {
        self.successor.is_some()
    }

    /// The name that it gets when it is closed.
    pub(crate) fn closed_name(&self) -> String {
        format!("{}{CLOSED}{}", system_of(&self.name), self.predecessors + 1)
    }

    /// Every log of its system, the open one first.
    pub(crate) async fn lineage(&self, connection: &mut AnyConnection) -> Result<Vec<Self>, Error> {
        let select = sql!("SELECT * FROM logs WHERE id IN ").then(lineage_of(self.successor.unwrap_or(self.id)));
        select.then(sql!(" ORDER BY id DESC")).rows(connection).await?.iter().map(Self::from_row).collect()
    }

    /// As [`Self::all`], without the closed ones.
    pub(crate) async fn open_ones(
        connection: &mut AnyConnection,
    ) -> Result<BTreeMap<String, Result<Self, Error>>, Error> {
        let mut heads = Self::all(connection).await?;
        heads.retain(|name, _| system_of(name) == name);
        Ok(heads)
    }

    /// By name. A damaged head is an error of its own, so that it concerns only those who may know of that log.
    pub(crate) async fn all(connection: &mut AnyConnection) -> Result<BTreeMap<String, Result<Self, Error>>, Error> {
        let rows = sql!("SELECT * FROM logs").rows(connection).await?;
        rows.iter().map(|row| Ok((row.try_get("name")?, Self::from_row(row)))).collect()
    }

    pub(crate) async fn named(connection: &mut AnyConnection, name: &str) -> Result<Self, Error> {
        let row = sql!("SELECT * FROM logs WHERE name = ?", name).optional(connection).await?;
        Self::from_row(&row.ok_or_else(|| Error::no_system(name))?)
    }

    /// Nobody else can append to the log until the transaction ends.
    pub(crate) async fn lock(transaction: &mut AnyConnection, name: &str) -> Result<Self, Error> {
        let select = sql!("SELECT * FROM logs WHERE name = ?", name).then(sql!(Engine::of(transaction).row_lock()));
        Self::from_row(&select.optional(transaction).await?.ok_or_else(|| Error::no_system(name))?)
    }

    /// Returns false if the name is taken.
    pub(crate) async fn insert(
        transaction: &mut AnyConnection,
        (name, title): (&str, &str),
        key: String,
        empty_note: String,
        predecessors: u64,
    ) -> Result<bool, Error> {
        let insert = sql!(
            "INSERT INTO logs (name, title, first_key, checkpoint, frontier, last_leaf, last_recorded, predecessors)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            name,
            title,
            key,
            empty_note,
            Vec::new(),
            Hash::ZERO,
            Timestamp::MIN,
            predecessors,
        );
        Ok(insert.run(transaction).await? == 1)
    }

    pub(crate) async fn save(&self, transaction: &mut AnyConnection) -> Result<(), Error> {
        let update = sql!(
            "UPDATE logs SET checkpoint = ?, frontier = ?, last_leaf = ?, last_recorded = ?, counted = ? WHERE id = ?",
            self.note.as_str(),
            self.frontier.clone(),
            self.last_leaf,
            self.last_recorded,
            self.counted,
            self.id,
        );
        update.run(transaction).await.map(drop)
    }

    pub(crate) fn closed(&self) -> Error {
        let system = system_of(&self.name);
        Error::Conflict(format!("the log {} was closed after a loss, and takes nothing new; use {system}", self.name))
    }

    pub(crate) fn damaged(name: &str, problem: impl std::fmt::Display) -> Error {
        Error::Damaged(format!("the head of the log \"{name}\" is unsound: {problem}"))
    }

    fn from_row(row: &AnyRow) -> Result<Self, Error> {
        let (name, note): (String, String) = (row.try_get("name")?, row.try_get("checkpoint")?);
        let signed: SignedCheckpoint = note.parse().map_err(|error| Self::damaged(&name, error))?;
        Ok(Self {
            id: row.try_get("id")?,
            title: row.try_get("title")?,
            key: row.try_get("first_key")?,
            checkpoint: signed.claimed().clone(),
            frontier: row.try_get("frontier")?,
            last_leaf: Hash::from_slice(row.try_get("last_leaf")?)
                .ok_or_else(|| Self::damaged(&name, "no last leaf"))?,
            last_recorded: Timestamp::from_micros(row.try_get("last_recorded")?),
            counted: index_of(row, "counted")?,
            successor: row.try_get("successor")?,
            predecessors: index_of(row, "predecessors")?,
            name,
            note,
        })
    }
}

/// When the newest record of any log was written.
pub(crate) async fn last_recorded(connection: &mut AnyConnection) -> Result<Timestamp, Error> {
    let row = sql!("SELECT MAX(last_recorded) FROM logs").one(connection).await?;
    Ok(Timestamp::from_micros(row.try_get(0)?))
}
