//! Replaces the key that signs the logs, and destroys the old one once nothing needs it.

use std::path::PathBuf;

use crate::{
    ADMIN_LOG, AnchorService, Error, Head, Ledger, Viewer, Vouching,
    anchoring::Progress,
    append::{LockedLog, log_key, signed_tree},
    store::records::Stored,
};

pub struct Rotation {
    /// Every server needs this file before it can write again.
    pub file: PathBuf,
    /// Each log's name, with its new verifier key or the reason why it keeps the old one.
    pub logs: Vec<(String, Result<String, Error>)>,
}

impl Ledger {
    /// Each log gets a record, signed by its old key, that names the new one.
    pub async fn rotate_key(&self, by: &Viewer) -> Result<Rotation, Error> {
        by.require_installation_admin()?;
        // While this lock is held no system is added, so none starts under the old key and is missed.
        let mut transaction = self.0.database.write().await?;
        let admin_log = LockedLog::lock(self, &mut transaction, ADMIN_LOG).await?;
        let (key, file) = self.0.keys.add_signing_key()?;
        let names = Head::open_ones(&mut transaction).await?.into_keys().filter(|name| name != ADMIN_LOG);
        let mut logs = vec![(ADMIN_LOG.into(), Ok(admin_log.rotate(transaction, &key, by).await?))];
        for name in names {
            let rotate = async {
                let mut transaction = self.0.database.write().await?;
                let log = LockedLog::lock(self, &mut transaction, &name).await?;
                // A rotation that began later may have come by first, and have destroyed this key since.
                let newer = self.0.keys.public_keys()?.into_iter().skip_while(|one| *one != key.verifying_key());
                if newer.collect::<Vec<_>>().contains(&signed_tree(self, log.head())?.1) {
                    return self.key_in_force(log.head());
                }
                log.rotate(transaction, &key, by).await
            };
            let rotated = rotate.await;
            logs.push((name, rotated));
        }
        Ok(Rotation { file, logs })
    }

    /// Deletes the secret of each retired key, unless an open log still has it or a witness may know no later one.
    /// Returns the files that it deleted.
    pub async fn destroy_retired_keys(&self) -> Result<Vec<PathBuf>, Error> {
        // The keys are read before the logs, so that a log which is started meanwhile has none of them.
        let mut retired = self.0.keys.retired_on_disk()?;
        if retired.is_empty() {
            return Ok(Vec::new());
        }
        let heads = Head::open_ones(&mut *self.0.database.read().await?).await?;
        for head in heads.into_values() {
            let head = head?;
            if self.has_witness_behind(&head).await? {
                return Ok(Vec::new());
            }
            let (_, in_force) = signed_tree(self, &head)?;
            retired.retain(|key| *key != in_force);
        }
        retired.iter().filter_map(|key| self.0.keys.destroy(key).transpose()).collect()
    }

    /// Of every open log.
    pub async fn keys_in_force(&self, by: &Viewer) -> Result<Vec<String>, Error> {
        by.require_installation_admin()?;
        Head::open_ones(&mut *self.0.database.read().await?)
            .await?
            .into_values()
            .map(|head| self.key_in_force(&head?))
            .collect()
    }

    /// The verifier key that signed that head.
    pub fn key_in_force(&self, head: &Head) -> Result<String, Error> {
        Ok(log_key(&head.checkpoint.origin, &signed_tree(self, head)?.1)?.into())
    }

    /// Whether a witness has yet to cosign that log under its newest key alone.
    async fn has_witness_behind(&self, head: &Head) -> Result<bool, Error> {
        let services = self.settings::<AnchorService>().await?;
        let mut connection = self.0.database.read().await?;
        let rotations = Stored::rotations(&mut connection, head.id, head.checkpoint.size).await?;
        let Some(rotation) = rotations.last() else { return Ok(false) };
        let all = Progress::of(&mut connection, head.id).await?;
        let mut witnesses = services.iter().filter(|service| matches!(service.vouching, Vouching::Witness(_)));
        Ok(witnesses.any(|witness| {
            let progress = all.get(&witness.identity()).cloned().unwrap_or_default();
            let has_newest_key = progress.size > rotation.index && !progress.takes_retired_key;
            // One that was asked and has never cosigned the log must not keep the old keys on disk for ever.
            let is_stranger = progress.time.is_none() && progress.problem.is_some();
            !has_newest_key && !is_stranger
        }))
    }
}
