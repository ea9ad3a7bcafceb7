//! How far the exports that this server is writing have got.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
};

use whosent_ledger::Viewer;

/// Each account's newest.
#[derive(Clone, Default)]
pub struct Exports(Arc<Mutex<HashMap<String, Weak<Running>>>>);

/// The export counts as under way for as long as this is held.
#[derive(Default)]
pub struct Running(Mutex<(u64, u64)>);

impl Exports {
    pub fn begin(&self, by: &Viewer) -> Arc<Running> {
        let (running, mut all) = (Arc::default(), locked(&self.0));
        all.retain(|_, other| other.strong_count() > 0);
        all.extend(by.name().map(|account| (account.into(), Arc::downgrade(&running))));
        running
    }

    /// How much is done, and how much there is.
    pub(crate) fn progress(&self, of: &Viewer) -> Option<(u64, u64)> {
        let running = locked(&self.0).get(of.name()?)?.upgrade()?;
        Some(*locked(&running.0))
    }
}

impl Running {
    pub fn report(&self, done: u64, all: u64) {
        *locked(&self.0) = (done, all);
    }
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
