//! Replaces the key that signs the logs, and destroys the old one once nothing needs it.

use std::path::PathBuf;

use whosent_store as store;
use whosent_store::{Head, records};

use crate::{
    Error, Ledger,
    append::{LockedLog, log_key, signed_tree},
    heads::{self, ADMIN_LOG},
    settings::{
        self,
        anchor::{AnchorKind, AnchorService},
    },
};

pub struct Rotation {
    /// Every server needs this file before it can write again.
    pub file: PathBuf,
    /// Each log's name, with its new verifier key or the reason why it keeps the old one.
    pub logs: Vec<(String, Result<String, Error>)>,
}

/// For the operator. Each log gets a record, signed by its old key, that names the new one.
pub async fn rotate_key(ledger: &Ledger) -> Result<Rotation, Error> {
    // While this lock is held no system is added, so none starts under the old key and is missed.
    let mut transaction = ledger.transaction().await?;
    let admin_log = LockedLog::lock(ledger, &mut transaction, ADMIN_LOG).await?;
    let (key, file) = ledger.keys().add_signing_key()?;
    let names = store::logs::all_open(&mut transaction).await?.into_keys().filter(|name| name != ADMIN_LOG);
    let mut logs = vec![(ADMIN_LOG.into(), Ok(admin_log.rotate(transaction, &key).await?))];
    for name in names {
        let rotate = async {
            let mut transaction = ledger.transaction().await?;
            let log = LockedLog::lock(ledger, &mut transaction, &name).await?;
            // A rotation that began later may have come by first, and have destroyed this key since.
            let newer = ledger.keys().public_keys()?.into_iter().skip_while(|one| *one != key.verifying_key());
            if newer.collect::<Vec<_>>().contains(&signed_tree(ledger, log.head())?.1) {
                return key_in_force(ledger, log.head());
            }
            log.rotate(transaction, &key).await
        };
        let rotated = rotate.await;
        logs.push((name, rotated));
    }
    Ok(Rotation { file, logs })
}

/// Deletes the secret of each retired key, unless an open log still has it or a witness may know no later one.
/// Returns the files that it deleted.
pub async fn destroy_retired_keys(ledger: &Ledger) -> Result<Vec<PathBuf>, Error> {
    // The keys are read before the logs, so that a log which is started meanwhile has none of them.
    let mut retired = ledger.keys().retired_on_disk()?;
    if retired.is_empty() {
        return Ok(Vec::new());
    }
    let heads = heads::all_open(ledger).await?;
    for head in heads.into_values() {
        let head = head?;
        if has_witness_behind(ledger, &head).await? {
            return Ok(Vec::new());
        }
        let (_, in_force) = signed_tree(ledger, &head)?;
        retired.retain(|key| *key != in_force);
    }
    retired.iter().filter_map(|key| ledger.keys().destroy(key).transpose()).collect()
}

/// The verifier key that signed that head.
pub fn key_in_force(ledger: &Ledger, head: &Head) -> Result<String, Error> {
    Ok(log_key(&head.checkpoint.origin, &signed_tree(ledger, head)?.1)?.into())
}

/// Whether a witness has yet to cosign that log under its newest key alone.
async fn has_witness_behind(ledger: &Ledger, head: &Head) -> Result<bool, Error> {
    let services = settings::all::<AnchorService>(ledger).await?;
    let mut connection = ledger.connection().await?;
    let rotations = records::rotations(&mut connection, head).await?;
    let Some(rotation) = rotations.last() else { return Ok(false) };
    let all = store::anchors::progress(&mut connection, head.id).await?;
    let mut witnesses = services.iter().filter(|service| matches!(service.vouching, AnchorKind::Witness(_)));
    Ok(witnesses.any(|witness| {
        let progress = all.get(&witness.identity()).cloned().unwrap_or_default();
        let has_newest_key = progress.size > rotation.index && !progress.takes_retired_key;
        // One that was asked and has never cosigned the log must not keep the old keys on disk for ever.
        let is_stranger = progress.time.is_none() && progress.problem.is_some();
        !has_newest_key && !is_stranger
    }))
}
