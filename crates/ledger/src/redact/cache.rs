//! Keeps each system's policy and names in memory, and loads only what has changed.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock},
};

use sqlx::{AnyConnection, Row};
use whosent_redact::Names;

use super::{Redactor, names};
use crate::{
    Error, Hold, Ledger,
    store::{records::index_of, sql},
};

#[derive(Default)]
pub(crate) struct Caches {
    /// Each is by the id of an open log.
    rules: Mutex<HashMap<i64, Arc<SystemRules>>>,
    names: Mutex<HashMap<i64, KnownNames>>,
    /// Without it, every request in flight would load the same names.
    loading: tokio::sync::Mutex<()>,
}

/// What governs a system's records.
pub(crate) struct SystemRules {
    version: u64,
    /// It knows no names.
    pub redactor: Redactor,
    pub restrictions: Vec<Hold>,
}

#[derive(Clone, Default)]
struct KnownNames {
    version: u64,
    /// The log's `names_changed` when they were last loaded.
    changed: u64,
    names: Arc<RwLock<Names>>,
}

/// A log's row, as far as it says whether the caches are current.
struct Versions {
    log: i64,
    rules: u64,
    names: u64,
}

impl Ledger {
    pub(crate) async fn redactor(&self, system: &str) -> Result<Redactor, Error> {
        let mut connection = self.0.database.read().await?;
        let versions = Versions::of(&mut connection, system).await?;
        let rules = self.rules_at(&mut connection, &versions).await?;
        Ok(Redactor { known: self.names_at(&mut connection, &versions).await?, ..rules.redactor.clone() })
    }

    pub(crate) async fn rules_of(
        &self,
        connection: &mut AnyConnection,
        system: &str,
    ) -> Result<Arc<SystemRules>, Error> {
        let versions = Versions::of(connection, system).await?;
        self.rules_at(connection, &versions).await
    }

    async fn rules_at(&self, connection: &mut AnyConnection, versions: &Versions) -> Result<Arc<SystemRules>, Error> {
        let cached = locked(&self.0.caches.rules).get(&versions.log).cloned();
        if let Some(rules) = cached.filter(|rules| rules.version >= versions.rules) {
            return Ok(rules);
        }
        let policy = self.policy_in(connection, versions.log).await?;
        let redactor = Redactor::default().with_rules(&policy.rules)?;
        let holds = self.cases::<Hold>(connection, versions.log).await?.into_iter().map(|(_, hold)| hold);
        let rules = Arc::new(SystemRules {
            version: versions.rules,
            redactor: Redactor { policy: policy.into(), ..redactor },
            restrictions: holds.filter(|hold| hold.is_restriction && hold.released.is_none()).collect(),
        });
        locked(&self.0.caches.rules).insert(versions.log, Arc::clone(&rules));
        Ok(rules)
    }

    async fn names_at(&self, connection: &mut AnyConnection, versions: &Versions) -> Result<Arc<RwLock<Names>>, Error> {
        let cached =
            || locked(&self.0.caches.names).get(&versions.log).cloned().filter(|known| known.version >= versions.rules);
        let is_current = |known: &KnownNames| known.changed >= versions.names;
        if let Some(known) = cached().filter(is_current) {
            return Ok(known.names);
        }
        let _turn = self.0.caches.loading.lock().await;
        let cached = cached();
        let since = cached.as_ref().map(|known| known.changed);
        let known = cached.unwrap_or_else(|| KnownNames { version: versions.rules, ..KnownNames::default() });
        if since.is_none() || !is_current(&known) {
            let add = |name: &str| known.names.write().unwrap_or_else(PoisonError::into_inner).insert_distinct(name);
            names::each_known(connection, &self.0.keys, versions.log, since, add).await?;
            locked(&self.0.caches.names).insert(versions.log, KnownNames { changed: versions.names, ..known.clone() });
        }
        Ok(known.names)
    }
}

impl Versions {
    async fn of(connection: &mut AnyConnection, system: &str) -> Result<Self, Error> {
        let select = sql!("SELECT id, redaction_version, names_changed FROM logs WHERE name = ?", system);
        let row = select.optional(connection).await?.ok_or_else(|| Error::no_system(system))?;
        Ok(Self {
            log: row.try_get("id")?,
            rules: index_of(&row, "redaction_version")?,
            names: index_of(&row, "names_changed")?,
        })
    }
}

/// Has every server load the system's rules and names anew.
pub(crate) async fn renew(transaction: &mut AnyConnection, log: i64) -> Result<(), Error> {
    let update = sql!("UPDATE logs SET redaction_version = redaction_version + 1 WHERE id = ");
    update.then(sql!("(SELECT COALESCE(successor, id) FROM logs WHERE id = ?)", log)).run(transaction).await.map(drop)
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
