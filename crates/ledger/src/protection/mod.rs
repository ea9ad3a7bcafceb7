//! What a restore must not take back: withdrawals of access, holds, requests to erase, policies, anchors and the gateway's rules.
//!
//! Each is stored in the transaction that makes it, and is in the journal before its maker gets an answer. So the
//! journal has one that the database lacks only after a loss.

mod access;
mod recovery;

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use sqlx::{AnyConnection, Row, any::AnyRow};
use strum::IntoStaticStr;
use whosent_evidence::{Hash, Timestamp};

use crate::{
    AnchorService, Error, GatewayRules, Ledger,
    keys::random,
    privacy::{ErasureRequest, PlacedHold},
    store::{Sql, records::index_of, sql},
};

/// A line of the journal.
#[derive(Serialize, Deserialize)]
pub(crate) struct Protection {
    id: Hash,
    pub made: Timestamp,
    /// Orders those that were made at the same time.
    number: u64,
    pub measure: Measure,
}

/// None of these holds a name, a reason or a secret.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Measure {
    /// The keyed hash of a key, token, password, role, alias or setting that was removed or replaced.
    Withdrawal(Hash),
    Anchor(AnchorService),
    Rules(GatewayRules),
    Hold(PlacedHold),
    /// The id of a hold that was released.
    Release(Hash),
    Erasure(ErasureRequest),
    /// Only in a backup: an erasure that is queued in it was completed during the copy.
    ErasureCompleted,
    /// It is encrypted, since a rule of redaction can spell out what it masks.
    Policy {
        system: String,
        sealed: String,
    },
}

#[derive(Clone, Copy, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
enum State {
    Made,
    Journalled,
    /// Made while this backup was being copied, and not yet applied to it.
    Owed,
}

impl Ledger {
    /// Call it in the transaction that takes the measure. The commit of that transaction's log journals it.
    pub(crate) async fn protect(&self, transaction: &mut AnyConnection, measure: Measure) -> Result<(), Error> {
        self.new_protection(transaction, measure).await?.insert(transaction, State::Made).await
    }

    /// Call it just before a commit, and give the result to [`Self::journal_protections`] just after. It also returns
    /// those that a crash kept out of the journal.
    pub(crate) async fn unjournalled_protections(
        &self,
        transaction: &mut AnyConnection,
        changes_aliases: bool,
    ) -> Result<Vec<Protection>, Error> {
        for measure in self.take_access_changes(transaction, changes_aliases).await? {
            self.protect(transaction, measure).await?;
        }
        Protection::select(transaction, State::Made.condition()).await
    }

    pub(crate) async fn journal_protections(&self, protections: Vec<Protection>) -> Result<(), Error> {
        if protections.is_empty() {
            return Ok(());
        }
        self.0.journal.keep_protections(&protections)?;
        // If this fails, the next commit writes them to the journal once more, which does no harm.
        let _ = self.mark_journalled(&protections).await;
        Ok(())
    }

    /// Those that were made since the database was backed up, the oldest first.
    pub(crate) async fn missing_protections(&self) -> Result<Vec<Protection>, Error> {
        // In this order, since other processes write the database first.
        let mut missing = self.0.journal.protections()?;
        let mut connection = self.0.database.read().await?;
        let mut known = HashSet::new();
        for row in sql!("SELECT id FROM protections").rows(&mut connection).await? {
            known.extend(Hash::from_slice(row.try_get("id")?));
        }
        missing.retain(|protection| known.insert(protection.id));
        missing.extend(Protection::select(&mut connection, State::Owed.condition()).await?);
        missing.sort_by_key(|protection| (protection.made, protection.number));
        Ok(missing)
    }

    /// Each with its time.
    pub(crate) async fn erasure_requests(&self) -> Result<Vec<(Timestamp, ErasureRequest)>, Error> {
        let request = |protection: Protection| match protection.measure {
            Measure::Erasure(request) => Some((protection.made, request)),
            _ => None,
        };
        Ok(Protection::select(&mut *self.0.database.read().await?, sql!(""))
            .await?
            .into_iter()
            .filter_map(request)
            .collect())
    }

    /// Adds to a backup what was made since its snapshot, so that it holds even if the journal is lost too.
    pub(crate) async fn add_owed_protections(&self, backup: &mut AnyConnection) -> Result<(), Error> {
        let mut live = self.0.database.snapshot().await?;
        for protection in Protection::select(&mut live, sql!("")).await? {
            protection.insert(backup, State::Owed).await?;
        }
        let still_queued = queued_erasures(&mut live).await?;
        if !queued_erasures(backup).await?.is_subset(&still_queued) {
            self.new_protection(backup, Measure::ErasureCompleted).await?.insert(backup, State::Owed).await?;
        }
        Ok(())
    }

    async fn new_protection(&self, connection: &mut AnyConnection, measure: Measure) -> Result<Protection, Error> {
        let count = sql!("SELECT COUNT(*) AS count FROM protections").one(connection).await?;
        Ok(Protection { id: Hash(random()?), made: self.now(), number: index_of(&count, "count")?, measure })
    }

    async fn mark_journalled(&self, protections: &[Protection]) -> Result<(), Error> {
        let mut transaction = self.0.database.write().await?;
        for protection in protections {
            protection.set_state(&mut transaction, State::Journalled).await?;
        }
        Ok(transaction.commit().await?)
    }
}

impl Protection {
    async fn select(connection: &mut AnyConnection, condition: Sql) -> Result<Vec<Self>, Error> {
        let read = |row: &AnyRow| {
            serde_json::from_str(row.try_get("entry")?)
                .map_err(|error| Error::Damaged(format!("a row of the table protections cannot be read: {error}")))
        };
        let select = sql!("SELECT entry FROM protections").then(condition).then(sql!(" ORDER BY number, id"));
        select.rows(connection).await?.iter().map(read).collect()
    }

    /// One that is there already keeps its state.
    async fn insert(&self, transaction: &mut AnyConnection, state: State) -> Result<(), Error> {
        let insert = sql!(
            "INSERT INTO protections VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
            self.id,
            self.number,
            <&str>::from(state),
            serde_json::to_string(self).map_err(Error::internal)?
        );
        insert.run(transaction).await.map(drop)
    }

    async fn set_state(&self, transaction: &mut AnyConnection, state: State) -> Result<(), Error> {
        let update = sql!("UPDATE protections SET state = ? WHERE id = ?", <&str>::from(state), self.id);
        update.run(transaction).await.map(drop)
    }
}

impl State {
    fn condition(self) -> Sql {
        sql!(" WHERE state = ?", <&str>::from(self))
    }
}

/// The log and the index of each request.
async fn queued_erasures(connection: &mut AnyConnection) -> Result<HashSet<(i64, u64)>, Error> {
    let rows = sql!("SELECT log, idx FROM cases WHERE kind = 'erasure'").rows(connection).await?;
    rows.iter().map(|row| Ok((row.try_get("log")?, index_of(row, "idx")?))).collect()
}
