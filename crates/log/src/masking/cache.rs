//! Keeps each system's policy and names in memory, and loads only what has changed.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock},
};

use whosent_redact::Names;
use whosent_store as store;
use whosent_store::{Connection, LogId, logs::Versions};

use super::Redactor;
use crate::{
    Error, Ledger, affected,
    policy::{self, Policy},
};

#[derive(Default)]
pub(crate) struct Caches {
    /// Each is by the id of an open log.
    rules: Mutex<HashMap<LogId, Arc<SystemRules>>>,
    names: Mutex<HashMap<LogId, KnownNames>>,
    /// Without it, every request in flight would load the same names.
    loading: tokio::sync::Mutex<()>,
}

/// What governs a system's records.
struct SystemRules {
    version: u64,
    /// This redactor knows no names.
    redactor: Redactor,
}

#[derive(Clone, Default)]
struct KnownNames {
    version: u64,
    /// The log's `names_changed` when they were last loaded.
    changed: u64,
    names: Arc<RwLock<Names>>,
}

pub async fn redactor(ledger: &Ledger, system: &str) -> Result<Redactor, Error> {
    let mut connection = ledger.connection().await?;
    let versions = store::logs::versions(&mut connection, system).await?;
    let rules = rules_at(ledger, &mut connection, &versions).await?;
    Ok(Redactor { known: names_at(ledger, &mut connection, &versions).await?, ..rules.redactor.clone() })
}

/// The system's policy in force.
pub async fn cached_policy(ledger: &Ledger, connection: &mut Connection, system: &str) -> Result<Arc<Policy>, Error> {
    let versions = store::logs::versions(connection, system).await?;
    Ok(Arc::clone(&rules_at(ledger, connection, &versions).await?.redactor.policy))
}

async fn rules_at(
    ledger: &Ledger,
    connection: &mut Connection,
    versions: &Versions,
) -> Result<Arc<SystemRules>, Error> {
    let cached = locked(&ledger.0.caches.rules).get(&versions.log).cloned();
    if let Some(rules) = cached.filter(|rules| rules.version >= versions.rules) {
        return Ok(rules);
    }
    let policy = policy::in_force(ledger, connection, versions.log).await?;
    let redactor = Redactor::default().with_rules(&policy.rules)?;

    let rules =
        Arc::new(SystemRules { version: versions.rules, redactor: Redactor { policy: policy.into(), ..redactor } });
    locked(&ledger.0.caches.rules).insert(versions.log, Arc::clone(&rules));
    Ok(rules)
}

async fn names_at(
    ledger: &Ledger,
    connection: &mut Connection,
    versions: &Versions,
) -> Result<Arc<RwLock<Names>>, Error> {
    let cached =
        || locked(&ledger.0.caches.names).get(&versions.log).cloned().filter(|known| known.version >= versions.rules);
    let is_current = |known: &KnownNames| known.changed >= versions.names;
    if let Some(known) = cached().filter(is_current) {
        return Ok(known.names);
    }
    let _turn = ledger.0.caches.loading.lock().await;
    let cached = cached();
    let since = cached.as_ref().map(|known| known.changed);
    let known = cached.unwrap_or_else(|| KnownNames { version: versions.rules, ..KnownNames::default() });
    if since.is_none() || !is_current(&known) {
        let add = |name: &str| known.names.write().unwrap_or_else(PoisonError::into_inner).insert_distinct(name);
        store::names::each(connection, versions.log, since, add).await?;
        let which = store::affected::Which::OfSystem(versions.log, since);
        affected::each(connection, ledger.keys(), which, |person| person.names().for_each(add)).await?;
        locked(&ledger.0.caches.names).insert(versions.log, KnownNames { changed: versions.names, ..known.clone() });
    }
    Ok(known.names)
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
