//! The `logs` table.

use std::collections::BTreeMap;

use sqlx::{AnyConnection, Row, any::AnyRow};
use whosent_evidence::{Checkpoint, Hash, SignedCheckpoint, Timestamp};

use super::{Engine, sql};
use crate::Error;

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
}

impl Head {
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
    ) -> Result<bool, Error> {
        let insert = sql!(
            "INSERT INTO logs (name, title, first_key, checkpoint, frontier, last_leaf, last_recorded)
             VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            name,
            title,
            key,
            empty_note,
            Vec::new(),
            Hash::ZERO,
            Timestamp::MIN,
        );
        Ok(insert.run(transaction).await? == 1)
    }

    pub(crate) async fn save(&self, transaction: &mut AnyConnection) -> Result<(), Error> {
        let update = sql!(
            "UPDATE logs SET checkpoint = ?, frontier = ?, last_leaf = ?, last_recorded = ? WHERE id = ?",
            self.note.as_str(),
            self.frontier.clone(),
            self.last_leaf,
            self.last_recorded,
            self.id,
        );
        update.run(transaction).await.map(drop)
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
            name,
            note,
        })
    }
}
