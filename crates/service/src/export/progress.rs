//! How far the exports that this server is writing have got.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, Weak},
};

use whosent_identity::Viewer;
use whosent_log::locked;

/// The newest export of each account.
#[derive(Clone, Default)]
pub struct RunningExports(Arc<Mutex<HashMap<String, Weak<RunningExport>>>>);

/// The export counts as under way for as long as this is held.
#[derive(Default)]
pub struct RunningExport(Mutex<(u64, u64)>);

impl RunningExports {
    pub fn begin(&self, by: &Viewer) -> Arc<RunningExport> {
        let running = Arc::default();
        let mut all = locked(&self.0);
        all.retain(|_, other| other.strong_count() > 0);
        all.extend(by.name().map(|account| (account.into(), Arc::downgrade(&running))));
        running
    }

    /// How much is done, and how much there is.
    pub fn progress(&self, of: &Viewer) -> Option<(u64, u64)> {
        let running = locked(&self.0).get(of.name()?)?.upgrade()?;
        Some(*locked(&running.0))
    }
}

impl RunningExport {
    pub fn report(&self, done: u64, all: u64) {
        *locked(&self.0) = (done, all);
    }
}
