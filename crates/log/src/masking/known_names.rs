//! The names on one system's records, kept in memory.

use std::sync::{
    Arc, Mutex, PoisonError, RwLock,
    atomic::{AtomicU64, Ordering},
};

use whosent_redact::Names;
use whosent_store::{self as store, Lane, affected::Which, logs::Versions, names::Named};

use crate::{Affected, Error, Ledger, affected, locked};

/// With more names, loading them all again takes too long for ingest to wait. Meanwhile it masks the forgotten ones too.
const RELOADED_IN_PLACE: u64 = 10_000;

#[derive(Default)]
pub(super) struct NameCache {
    loaded: Mutex<Option<Loaded>>,
    /// Without these two, every request in flight would load the same names.
    adding: tokio::sync::Mutex<()>,
    reloading: Arc<tokio::sync::Mutex<()>>,
}

#[derive(Clone)]
struct Loaded {
    /// It has all that the log had at these versions.
    versions: Versions,
    names: Arc<RwLock<Names>>,
    count: Arc<AtomicU64>,
}

impl NameCache {
    /// At least the names that the system had at those versions.
    pub async fn at(self: Arc<Self>, ledger: &Ledger, versions: Versions) -> Result<Arc<RwLock<Names>>, Error> {
        match self.loaded() {
            Some(loaded) if loaded.versions.forgettings >= versions.forgettings => {}
            Some(loaded) if loaded.count.load(Ordering::Relaxed) > RELOADED_IN_PLACE => {
                if let Ok(turn) = Arc::clone(&self.reloading).try_lock_owned() {
                    // If it fails, a later request starts it again.
                    tokio::spawn(Arc::clone(&self).reload(ledger.in_lane(Lane::Bulk), versions, turn));
                }
            }
            _ => {
                let turn = Arc::clone(&self.reloading).lock_owned().await;
                // In a task of its own, so that callers who give up do not have it start again and again.
                tokio::spawn(Arc::clone(&self).reload(ledger.in_lane(Lane::Pages), versions, turn))
                    .await
                    .map_err(Error::internal)??;
            }
        }
        self.with_new_names(ledger, versions).await
    }

    async fn with_new_names(&self, ledger: &Ledger, versions: Versions) -> Result<Arc<RwLock<Names>>, Error> {
        if let Some(loaded) = self.loaded().filter(|loaded| loaded.versions.names >= versions.names) {
            return Ok(loaded.names);
        }
        let _turn = self.adding.lock().await;
        let mut loaded = self.loaded().ok_or_else(|| Error::internal("the names were not loaded"))?;
        if loaded.versions.names < versions.names {
            loaded.add(ledger, Some(loaded.versions.names)).await?;
            loaded.versions.names = versions.names;
            *locked(&self.loaded) = Some(loaded.clone());
        }
        Ok(loaded.names)
    }

    async fn reload(
        self: Arc<Self>,
        ledger: Ledger,
        versions: Versions,
        _turn: tokio::sync::OwnedMutexGuard<()>,
    ) -> Result<(), Error> {
        if self.loaded().is_none_or(|loaded| loaded.versions.forgettings < versions.forgettings) {
            let fresh = Loaded { versions, names: Arc::default(), count: Arc::default() };
            fresh.add(&ledger, None).await?;
            let _turn = self.adding.lock().await;
            *locked(&self.loaded) = Some(fresh);
        }
        Ok(())
    }

    pub fn is_loaded(&self) -> bool {
        locked(&self.loaded).is_some()
    }

    fn loaded(&self) -> Option<Loaded> {
        locked(&self.loaded).clone()
    }
}

impl Loaded {
    /// With `since`, only the names that came once the log had that size.
    async fn add(&self, ledger: &Ledger, since: Option<u64>) -> Result<(), Error> {
        let log = self.versions.log;
        let add = |name: &str| {
            self.count.fetch_add(1, Ordering::Relaxed);
            self.names.write().unwrap_or_else(PoisonError::into_inner).insert_distinct(name);
        };
        let mut connection = ledger.connection().await?;
        let add_affected = |person: Affected| person.names().for_each(add);
        let Some(since) = since else {
            store::names::each(&mut connection, log, add).await?;
            return affected::each(&mut connection, ledger.keys(), Which::OfSystem(log), add_affected).await;
        };
        for named in store::names::since(&mut connection, log, since).await? {
            match named {
                Named::Sender { subject, name } => [subject, name].iter().for_each(|name| add(name)),
                Named::Affected { pseudonym, sealed } => {
                    add_affected(Affected::unseal(&pseudonym, &sealed, ledger.keys())?)
                }
            }
        }
        Ok(())
    }
}
