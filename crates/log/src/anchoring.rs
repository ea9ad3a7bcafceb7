//! Which checkpoints are due at which anchor, and what came back. Nothing is kept that does not verify.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use chrono::TimeDelta;
use serde_json::Value;
use whosent_evidence::{
    Hash, SignedCheckpoint, Timestamp, VerifierKey,
    bundle::{Anchor, MAX_ANCHORS},
    merkle::{self, Subtree},
    rekor::{self, Receipt},
    rfc3161,
};
use whosent_store as store;
use whosent_store::{Connection, Head, anchors::Progress, records};

use crate::{
    Error, Ledger,
    append::signed_tree,
    heads,
    settings::{
        self,
        anchor::{AnchorKind, AnchorService, TimestampAuthority},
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

/// Takes those that are due, or `at_once` all that have something to send. No other server takes them meanwhile.
pub async fn take_due(ledger: &Ledger, at_once: bool) -> Result<Vec<Anchoring>, Error> {
    let services = settings::all::<AnchorService>(ledger).await?;
    let now = ledger.now();
    let mut taken = Vec::new();
    if services.is_empty() {
        return Ok(taken);
    }
    let heads = heads::all_open(ledger).await?;
    for head in heads.into_values().flatten() {
        let all = store::anchors::progress(&mut ledger.connection().await?, head.id).await?;
        for service in &services {
            let progress = all.get(&service.identity()).cloned().unwrap_or_default();
            let is_stale = at_once || progress.time.is_none_or(|time| time.plus(RENEWAL) <= now);
            let needs_renewal = matches!(service.vouching, AnchorKind::Witness(_)) && is_stale;
            let has_news = progress.size != head.checkpoint.size || progress.problem.is_some() || needs_renewal;
            if has_news
                && (at_once || progress.due.is_none_or(|due| due <= now))
                && lease(ledger, &head, service, progress.due).await?
            {
                let service = service.clone();
                let head = head.clone();
                let ledger = ledger.clone();
                taken.push(Anchoring { service, head, last_size: progress.size, failures: progress.failures, ledger });
            }
        }
    }
    Ok(taken)
}

async fn lease(ledger: &Ledger, head: &Head, service: &AnchorService, due: Option<Timestamp>) -> Result<bool, Error> {
    let mut transaction = ledger.transaction().await?;
    let until = ledger.now().plus(LEASE);
    let is_ours = store::anchors::lease(&mut transaction, head.id, &service.identity(), due, until).await?;
    transaction.commit().await?;
    Ok(is_ours)
}

impl Anchoring {
    pub fn checkpoint(&self) -> Result<SignedCheckpoint, Error> {
        signed_tree(&self.ledger, &self.head)?;
        self.head.note.parse().map_err(Error::internal)
    }

    /// For a witness that has not been told of a rotation. `None` if no other key is left.
    pub fn checkpoint_under_every_key(&self) -> Result<Option<SignedCheckpoint>, Error> {
        let (_, in_force) = signed_tree(&self.ledger, &self.head)?;
        let mut others = self.ledger.keys().signing_keys()?;
        others.retain(|key| key.verifying_key() != in_force);
        let note = others.iter().try_fold(self.checkpoint()?, SignedCheckpoint::signed_too).map_err(Error::internal)?;
        Ok((!others.is_empty()).then_some(note))
    }

    pub async fn consistency_proof(&self, old_size: u64) -> Result<Vec<Hash>, Error> {
        let mut connection = self.ledger.connection().await?;
        let mut proof = Vec::new();
        for node in merkle::consistency_nodes(old_size, self.head.checkpoint.size) {
            let subtrees: Vec<Subtree> = merkle::cover(node).collect();
            proof.push(merkle::root_of(&records::subtree_hashes(&mut connection, self.head.id, &subtrees).await?));
        }
        Ok(proof)
    }

    /// The log may have grown since this attempt was taken.
    pub async fn present_size(&self) -> Result<u64, Error> {
        Ok(heads::named(&self.ledger, &self.head.name).await?.checkpoint.size)
    }

    pub fn rekor_entry(&self) -> Result<Value, Error> {
        rekor::entry(&self.checkpoint()?, &self.ledger.keys().anchor)
            .ok_or_else(|| Error::internal("the anchor key cannot sign"))
    }

    pub async fn cosigned(&self, answer: &str, witness: &VerifierKey, takes_retired_key: bool) -> Result<(), Error> {
        let cosigned = self.checkpoint()?.with_cosignature(answer, witness);
        let (note, seconds) =
            cosigned.map_err(|error| Error::Invalid(format!("its answer is no cosignature by its key: {error}")))?;
        self.keep(Anchor::of(note.to_string()), Timestamp::from_seconds(seconds), takes_retired_key).await
    }

    pub async fn logged(&self, receipt: Receipt) -> Result<(), Error> {
        let root = self.service.vouching.trusted_root()?;
        let verified = receipt.timestamp_of(&self.checkpoint()?, &root);
        let (time, _) = verified.map_err(|error| Error::Invalid(format!("its receipt is refused: {error}")))?;
        self.keep(Anchor { rekor: Some(receipt), ..Anchor::of(self.head.note.clone()) }, time, false).await
    }

    pub async fn timestamped(&self, token: &[u8], by: &TimestampAuthority) -> Result<(), Error> {
        let verified = rfc3161::verify(token, self.checkpoint()?.text().as_bytes(), &by.roots()?);
        let verified = verified.map_err(|error| Error::Invalid(format!("its timestamp is refused: {error}")))?;
        let anchor = Anchor { rfc3161: Some(BASE64_STANDARD.encode(token)), ..Anchor::of(self.head.note.clone()) };
        self.keep(anchor, verified.time, false).await
    }

    /// A conflict means that the service has seen another history. Only a later success clears it.
    pub async fn failed(&self, problem: &str, is_conflict: bool) -> Result<(), Error> {
        let wait = (FIRST_RETRY_SECONDS << self.failures.min(16)).min(LONGEST_RETRY_SECONDS);
        let mut transaction = self.ledger.transaction().await?;
        let retry = self.ledger.now().plus(TimeDelta::seconds(wait));
        let problem = format!("{problem:.500}");
        store::anchors::note_failure(
            &mut transaction,
            self.head.id,
            &self.service.identity(),
            &problem,
            is_conflict,
            retry,
        )
        .await?;
        Ok(transaction.commit().await?)
    }

    async fn keep(&self, anchor: Anchor, time: Timestamp, takes_retired_key: bool) -> Result<(), Error> {
        let log = self.head.id;
        let service = self.service.identity();
        let size = self.head.checkpoint.size;
        let mut transaction = self.ledger.transaction().await?;
        let all = store::anchors::progress(&mut transaction, log).await?;
        let waiting = waiting_since(&mut transaction, &self.head, &all).await?;
        let wait = waiting.map(|since| (time.micros() - since.micros()).max(0));
        let progress = Progress {
            due: Some(self.ledger.now().plus(TimeDelta::seconds(self.service.every_seconds.into()))),
            size,
            time: Some(time),
            longest_wait: all.get(&service).and_then(|progress| progress.longest_wait).max(wait),
            takes_retired_key,
            ..Progress::default()
        };
        let anchor = serde_json::to_string(&anchor).map_err(Error::internal)?;
        store::anchors::note_success(&mut transaction, log, &service, anchor, progress).await?;
        Ok(transaction.commit().await?)
    }
}

/// When the oldest record that no anchor covers was written.
pub async fn waiting_since(
    connection: &mut Connection,
    head: &Head,
    progress: &BTreeMap<String, Progress>,
) -> Result<Option<Timestamp>, Error> {
    let covered = progress.values().map(|progress| progress.size).max().unwrap_or(0);
    Ok(records::recorded(connection, head.id, covered).await?.filter(|_| covered < head.checkpoint.size))
}

/// Of each service, the newest anchor and the first that covers that record. Each comes with its size.
pub async fn anchors_for(connection: &mut Connection, head: &Head, index: u64) -> Result<Vec<(u64, Anchor)>, Error> {
    let mut anchors: Vec<(u64, Anchor)> = Vec::new();
    for service in store::anchors::progress(connection, head.id).await?.into_keys() {
        for (size, text) in store::anchors::covering(connection, head, &service, index).await? {
            // One that cannot be read is left out, which only weakens the verdict.
            anchors.extend(serde_json::from_str(&text).map(|anchor| (size, anchor)));
        }
    }
    anchors.dedup();
    anchors.sort_by_key(|&(size, _)| std::cmp::Reverse(size));
    anchors.truncate(MAX_ANCHORS);
    Ok(anchors)
}
