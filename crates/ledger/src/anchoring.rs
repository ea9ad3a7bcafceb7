//! Which checkpoints are due at which witness or Rekor, and what came back. Nothing is kept that does not verify.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use serde_json::Value;
use sqlx::{AnyConnection, Row, any::AnyRow};
use whosent_evidence::{
    Hash, SignedCheckpoint, Timestamp, VerifierKey,
    bundle::{Anchor, MAX_ANCHORS},
    merkle::{self, Subtree},
    rekor::{self, Receipt},
};

use crate::{
    AnchorService, Error, Head, Ledger, Vouching,
    append::signed_tree,
    store::{
        records::{Stored, index_of},
        sql,
    },
};

/// After this long without a result, another server may try.
const LEASE: TimeDelta = TimeDelta::minutes(2);
/// A quiet log is cosigned again, or a verifier with a maximum age could not tell it from one that was cut off.
const RENEWAL: TimeDelta = TimeDelta::hours(1);
const FIRST_RETRY_SECONDS: i64 = 2;
const LONGEST_RETRY_SECONDS: i64 = 900;

/// One attempt to have one service sign for one log's newest checkpoint.
pub struct Anchoring {
    pub service: AnchorService,
    pub head: Head,
    /// The size that the service last signed for.
    pub last_size: u64,
    failures: u64,
    pub ledger: Ledger,
}

/// A row of `anchorings`.
#[derive(Clone, Default)]
pub(crate) struct Progress {
    due: i64,
    pub size: u64,
    pub time: Option<Timestamp>,
    pub longest_wait: Option<i64>,
    failures: u64,
    pub problem: Option<String>,
    pub is_conflict: bool,
    pub takes_retired_key: bool,
}

impl Progress {
    /// By service, those that were since removed included.
    pub async fn of(connection: &mut AnyConnection, log: i64) -> Result<BTreeMap<String, Self>, Error> {
        let read = |row: &AnyRow| {
            let progress = Self {
                due: row.try_get("due")?,
                size: index_of(row, "size")?,
                time: row.try_get::<Option<i64>, _>("time")?.map(Timestamp::from_micros),
                longest_wait: row.try_get("longest_wait")?,
                failures: index_of(row, "failures")?,
                problem: row.try_get("problem")?,
                is_conflict: index_of(row, "is_conflict")? == 1,
                takes_retired_key: index_of(row, "takes_retired_key")? == 1,
            };
            Ok((row.try_get("service")?, progress))
        };
        sql!("SELECT * FROM anchorings WHERE log = ?", log).rows(connection).await?.iter().map(read).collect()
    }
}

impl Ledger {
    /// Takes those that are due, or `at_once` all that have something to send. No other server takes them meanwhile.
    pub async fn take_anchorings(&self, at_once: bool) -> Result<Vec<Anchoring>, Error> {
        let (services, now, mut taken) = (self.settings::<AnchorService>().await?, self.now(), Vec::new());
        if services.is_empty() {
            return Ok(taken);
        }
        let heads = Head::open_ones(&mut *self.0.database.read().await?).await?;
        for head in heads.into_values().flatten() {
            let all = Progress::of(&mut *self.0.database.read().await?, head.id).await?;
            for service in &services {
                let progress = all.get(&service.identity()).cloned().unwrap_or_default();
                let is_stale = at_once || progress.time.is_none_or(|time| time.plus(RENEWAL) <= now);
                let needs_renewal = matches!(service.vouching, Vouching::Witness(_)) && is_stale;
                let has_news = progress.size != head.checkpoint.size || progress.problem.is_some() || needs_renewal;
                if has_news
                    && (at_once || progress.due <= now.micros())
                    && self.lease(&head, service, progress.due).await?
                {
                    let (service, head, ledger) = (service.clone(), head.clone(), self.clone());
                    taken.push(Anchoring {
                        service,
                        head,
                        last_size: progress.size,
                        failures: progress.failures,
                        ledger,
                    });
                }
            }
        }
        Ok(taken)
    }

    async fn lease(&self, head: &Head, service: &AnchorService, due: i64) -> Result<bool, Error> {
        let mut transaction = self.0.database.write().await?;
        let claim = sql!(
            "INSERT INTO anchorings (log, service, due) VALUES (?, ?, ?)
             ON CONFLICT (log, service) DO UPDATE SET due = excluded.due WHERE anchorings.due = ?",
            head.id,
            service.identity(),
            self.now().plus(LEASE),
            due
        );
        let is_ours = claim.run(&mut transaction).await? == 1;
        transaction.commit().await?;
        Ok(is_ours)
    }
}

impl Anchoring {
    pub fn checkpoint(&self) -> Result<SignedCheckpoint, Error> {
        signed_tree(&self.ledger, &self.head)?;
        self.head.note.parse().map_err(Error::internal)
    }

    /// For a witness that has not been told of a rotation. `None` if no other key is left.
    pub fn checkpoint_under_every_key(&self) -> Result<Option<SignedCheckpoint>, Error> {
        let (_, in_force) = signed_tree(&self.ledger, &self.head)?;
        let mut others = self.ledger.0.keys.signing_keys()?;
        others.retain(|key| key.verifying_key() != in_force);
        let note = others.iter().try_fold(self.checkpoint()?, SignedCheckpoint::signed_too).map_err(Error::internal)?;
        Ok((!others.is_empty()).then_some(note))
    }

    pub async fn consistency_proof(&self, old_size: u64) -> Result<Vec<Hash>, Error> {
        let (mut connection, mut proof) = (self.ledger.0.database.read().await?, Vec::new());
        for node in merkle::consistency_nodes(old_size, self.head.checkpoint.size) {
            let subtrees: Vec<Subtree> = merkle::cover(node).collect();
            proof.push(merkle::root_of(&Stored::subtree_hashes(&mut connection, self.head.id, &subtrees).await?));
        }
        Ok(proof)
    }

    /// It may have grown since this attempt was taken.
    pub async fn present_size(&self) -> Result<u64, Error> {
        Ok(Head::named(&mut *self.ledger.0.database.read().await?, &self.head.name).await?.checkpoint.size)
    }

    pub fn rekor_entry(&self) -> Result<Value, Error> {
        rekor::entry(&self.checkpoint()?, &self.ledger.0.keys.anchor)
            .ok_or_else(|| Error::internal("the anchor key cannot sign"))
    }

    pub async fn cosigned(&self, answer: &str, witness: &VerifierKey, takes_retired_key: bool) -> Result<(), Error> {
        let cosigned = self.checkpoint()?.with_cosignature(answer, witness);
        let (note, seconds) =
            cosigned.map_err(|error| Error::Invalid(format!("its answer is no cosignature by its key: {error}")))?;
        self.keep(
            Anchor { checkpoint: note.to_string(), rekor: None },
            Timestamp::from_seconds(seconds),
            takes_retired_key,
        )
        .await
    }

    pub async fn timestamped(&self, receipt: Receipt) -> Result<(), Error> {
        let root = self.service.vouching.trusted_root()?;
        let verified = receipt.timestamp_of(&self.checkpoint()?, &root);
        let (time, _) = verified.map_err(|error| Error::Invalid(format!("its receipt is refused: {error}")))?;
        self.keep(Anchor { checkpoint: self.head.note.clone(), rekor: Some(receipt) }, time, false).await
    }

    /// A conflict means that the service has seen another history. Only a later success clears it.
    pub async fn failed(&self, problem: &str, is_conflict: bool) -> Result<(), Error> {
        let wait = (FIRST_RETRY_SECONDS << self.failures.min(16)).min(LONGEST_RETRY_SECONDS);
        let mut transaction = self.ledger.0.database.write().await?;
        let update = sql!(
            "UPDATE anchorings SET due = ?, failures = failures + 1,
             problem = CASE WHEN is_conflict > ? THEN problem ELSE ? END,
             is_conflict = CASE WHEN is_conflict = 1 THEN 1 ELSE ? END WHERE log = ? AND service = ?",
            self.ledger.now().plus(TimeDelta::seconds(wait)),
            i64::from(is_conflict),
            format!("{problem:.500}"),
            i64::from(is_conflict),
            self.head.id,
            self.service.identity()
        );
        update.run(&mut transaction).await?;
        Ok(transaction.commit().await?)
    }

    async fn keep(&self, anchor: Anchor, time: Timestamp, takes_retired_key: bool) -> Result<(), Error> {
        let (log, service, size) = (self.head.id, self.service.identity(), self.head.checkpoint.size);
        let mut transaction = self.ledger.0.database.write().await?;
        let all = Progress::of(&mut transaction, log).await?;
        let waiting = waiting_since(&mut transaction, &self.head, &all).await?;
        let wait = waiting.map(|since| (time.micros() - since.micros()).max(0));
        let insert = sql!(
            "INSERT INTO anchors VALUES (?, ?, ?, ?) ON CONFLICT (log, service, size) DO UPDATE SET anchor = excluded.anchor",
            log,
            service.as_str(),
            size,
            serde_json::to_string(&anchor).map_err(Error::internal)?
        );
        insert.run(&mut transaction).await?;
        let update = sql!(
            "UPDATE anchorings SET due = ?, size = ?, time = ?, longest_wait = ?, failures = 0, problem = NULL, is_conflict = 0,
             takes_retired_key = ? WHERE log = ? AND service = ?",
            self.ledger.now().plus(TimeDelta::seconds(self.service.every_seconds.into())),
            size,
            time,
            all.get(&service).and_then(|progress| progress.longest_wait).max(wait),
            i64::from(takes_retired_key),
            log,
            service.as_str()
        );
        update.run(&mut transaction).await?;
        Ok(transaction.commit().await?)
    }
}

/// When the oldest record that no anchor covers was written.
pub(crate) async fn waiting_since(
    connection: &mut AnyConnection,
    head: &Head,
    progress: &BTreeMap<String, Progress>,
) -> Result<Option<Timestamp>, Error> {
    let covered = progress.values().map(|progress| progress.size).max().unwrap_or(0);
    let select = sql!("SELECT recorded FROM records WHERE log = ? AND idx = ?", head.id, covered);
    let row = select.optional(connection).await?.filter(|_| covered < head.checkpoint.size);
    Ok(row.map(|row| row.try_get("recorded")).transpose()?.map(Timestamp::from_micros))
}

/// Of each service, the newest anchor and the first that covers that record. Each comes with its size.
pub(crate) async fn anchors_for(
    connection: &mut AnyConnection,
    head: &Head,
    index: u64,
) -> Result<Vec<(u64, Anchor)>, Error> {
    let mut anchors: Vec<(u64, Anchor)> = Vec::new();
    for service in Progress::of(connection, head.id).await?.into_keys() {
        let select = sql!(
            "SELECT size, anchor FROM anchors WHERE log = ? AND service = ? AND size <= ?",
            head.id,
            service,
            head.checkpoint.size
        );
        for rest in [sql!(" AND size > ? ORDER BY size LIMIT 1", index), sql!(" ORDER BY size DESC LIMIT 1")] {
            let Some(row) = select.clone().then(rest).optional(connection).await? else { continue };
            // One that cannot be read is left out, which only weakens the verdict.
            let size = index_of(&row, "size")?;
            anchors.extend(serde_json::from_str(row.try_get("anchor")?).map(|anchor| (size, anchor)));
        }
    }
    anchors.dedup();
    anchors.sort_by_key(|&(size, _)| std::cmp::Reverse(size));
    anchors.truncate(MAX_ANCHORS);
    Ok(anchors)
}
