//! Replaces the key that signs the logs.

use std::path::PathBuf;

use crate::{
    ADMIN_LOG, Error, Head, Ledger, Viewer,
    append::{LockedLog, log_key, signed_tree},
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
                LockedLog::lock(self, &mut transaction, &name).await?.rotate(transaction, &key, by).await
            };
            let rotated = rotate.await;
            logs.push((name, rotated));
        }
        Ok(Rotation { file, logs })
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
}
