//! Keeps each system's policy and names in memory, and loads only what has changed.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use whosent_store as store;
use whosent_store::{Connection, Head, LogId, logs::Versions};

use super::{Redactor, known_names::NameCache};
use crate::{Error, Ledger, locked, policy, policy::Policy, shared_reads::SharedReads};

#[derive(Default)]
pub(crate) struct Caches {
    /// Each is by the id of an open log.
    rules: Mutex<HashMap<LogId, Arc<SystemRules>>>,
    names: Mutex<HashMap<LogId, Arc<NameCache>>>,
    /// By the system's name.
    for_ingest: SharedReads<String, Redactor>,
}

/// What governs a system's records.
struct SystemRules {
    version: u64,
    /// This redactor knows no names.
    redactor: Redactor,
}

pub async fn redactor(ledger: &Ledger, system: &str) -> Result<Redactor, Error> {
    let mut connection = ledger.connection().await?;
    let versions = store::logs::versions(&mut connection, system).await?;
    let rules = rules_at(ledger, &mut connection, &versions).await?;
    // Loading names can take a while, and other systems need the connection meanwhile.
    drop(connection);
    let names = Arc::clone(locked(&ledger.0.caches.names).entry(versions.log).or_default());
    Ok(Redactor { known: names.at(ledger, versions).await?, ..rules.redactor.clone() })
}

/// As [`redactor`], for requests that come many at once.
pub(crate) async fn shared_redactor(ledger: &Ledger, system: &str) -> Result<Redactor, Error> {
    let asked = (ledger.clone(), system.to_owned());
    let read = move || {
        let (ledger, system) = asked.clone();
        async move { redactor(&ledger, &system).await }
    };
    ledger.0.caches.for_ingest.ask(system.into(), read).await
}

pub async fn redactor_without_names(ledger: &Ledger, system: &str) -> Result<Redactor, Error> {
    let mut connection = ledger.connection().await?;
    let versions = store::logs::versions(&mut connection, system).await?;
    Ok(rules_at(ledger, &mut connection, &versions).await?.redactor.clone())
}

/// Whether [`redactor`] would answer without loading all names of that log's system.
pub fn has_names_loaded(ledger: &Ledger, head: &Head) -> bool {
    locked(&ledger.0.caches.names).get(&head.open_log()).is_some_and(|names| names.is_loaded())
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
