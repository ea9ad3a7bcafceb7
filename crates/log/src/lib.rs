//! The signed logs of one installation, and the one way into them.
//!
//! Events enter through [`ingest::record`], and Whosent's own records through a [`LogTransaction`]. Nothing here knows
//! of roles: the crates above check who may do what, and name them as an [`Actor`].

mod actor;
mod admin_transaction;
pub mod affected;
pub mod anchoring;
pub mod append;
pub mod backup;
pub mod cases;
pub mod check;
pub mod creation;
pub mod delegation;
pub mod entry;
pub mod error;
pub mod heads;
pub mod ingest;
pub mod jobs;
pub mod journal;
pub mod keys;
pub mod limits;
pub mod loss;
pub mod macs;
pub mod masking;
pub mod names;
pub mod notices;
pub mod outbox;
pub mod policy;
pub mod preferences;
pub mod protection;
pub mod rotation;
pub mod search;
pub mod secret;
pub mod settings;
mod setup;
mod shared_reads;
pub mod summaries;
pub mod tickets;
mod transaction;
mod work_folder;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use actor::Actor;
pub use admin_transaction::AdminTransaction;
pub use affected::Affected;
pub use anchoring::Anchoring;
pub use backup::CheckedBackup;
pub use cases::Case;
pub use check::{Fault, LogCheck};
pub use delegation::{
    Delegation,
    directives::{GivenDirective, SignedDirective},
    lineage::{Dependency, Endings},
    tokens::{Attempt, CheckedToken, TokenOrigin, TokenStatus},
};
pub use entry::Entry;
pub use error::Error;
pub use heads::{ADMIN_LOG, is_admin_log};
pub use ingest::{
    Receipt, SignedHeader,
    budget::{Budget, Share},
    parse::{EventError, MAX_BODY_BYTES, parse_events},
    pending_spans::{HeldTrace, PendingTrace, TracePiece},
    source::{Capture, Source},
};
pub use journal::{
    Erasure, Pointer,
    protection::{ErasureRequest, Measure, PlacedHold, PointedExtent, PointedTarget, Protection},
};
pub use keys::{KeyFolder, Keys, WrappingKey};
pub use loss::{Kept, Loss};
pub use masking::{OwnNames, Redactor};
pub use policy::{AboutRules, OtherDuty, Policy, PolicyVersion, TextAccess, term::Term};
pub use rotation::Rotation;
pub use secret::Secret;
pub use settings::{
    Setting,
    anchor::{AnchorKind, AnchorService, TimestampAuthority},
    gateway_rules::GatewayRules,
    sign_in_rules::{SecondFactorFor, SignInRules},
};
pub use setup::{Clock, Options};
pub use tickets::Ticket;
pub use transaction::LogTransaction;
use whosent_evidence::{Hash, Timestamp};
use whosent_store as store;
use whosent_store::{Connection, Database, Transaction};
pub use whosent_store::{Head, Lane, sqlite_file_of, system_of, unread::Unread};
pub use work_folder::WorkFolder;

pub use crate::entry::Deed;
use crate::{ingest::sequencer::Queues, journal::Journal, masking::cache::Caches, shared_reads::SharedReads};

/// A handle to one installation's data. Clones share it.
#[derive(Clone)]
pub struct Ledger(Arc<Shared>, Database, OwnSentences);

/// What the sentences of Whosent's own records are masked by.
#[derive(Clone, Copy, PartialEq)]
enum OwnSentences {
    RulesAndNames,
    Rules,
}

struct Shared {
    installation: String,
    keys: Keys,
    journal: Journal,
    clock: Clock,
    queues: Queues,
    caches: Caches,
    key_holders: SharedReads<Hash, Source>,
}

impl Ledger {
    /// The same ledger, whose reads go by that lane.
    pub fn in_lane(&self, lane: Lane) -> Self {
        Self(Arc::clone(&self.0), self.1.in_lane(lane), self.2)
    }

    /// The same ledger, for work whose own records hold no text that could name a person. It need not load the names.
    pub fn writing_no_names(&self) -> Self {
        Self(Arc::clone(&self.0), self.1.clone(), OwnSentences::Rules)
    }

    pub fn now(&self) -> Timestamp {
        (self.0.clock)()
    }

    /// The first piece of every log's origin.
    pub fn installation(&self) -> &str {
        &self.0.installation
    }

    /// Signs the tokens that agents and tools are given, and nothing else.
    pub fn token_signer(&self) -> &ed25519_dalek::SigningKey {
        &self.0.keys.tokens
    }

    pub fn keys(&self) -> &Keys {
        &self.0.keys
    }

    pub fn journal(&self) -> &Journal {
        &self.0.journal
    }

    pub fn database(&self) -> &Database {
        &self.1
    }

    /// For reading. Only a crate that depends on the store can send anything over it.
    pub async fn connection(&self) -> Result<Connection, Error> {
        Ok(self.1.read().await?)
    }

    /// For writing what needs no record.
    pub async fn transaction(&self) -> Result<Transaction, Error> {
        Ok(self.1.write().await?)
    }

    /// When the newest record of any log was written.
    pub async fn last_recorded(&self) -> Result<Timestamp, Error> {
        Ok(store::logs::last_recorded(&mut self.connection().await?).await?)
    }

    /// Has removed parts leave the search index, and then deleted bytes the database's files. Returns false if a long
    /// read keeps some there for now.
    pub async fn purge(&self) -> Result<bool, Error> {
        search::index::forget_removed(self).await?;
        Ok(self.database().purge().await?)
    }

    /// Whether the database answers.
    pub async fn ping(&self) -> Result<(), Error> {
        Ok(self.1.ping().await?)
    }

    /// Waits for running queries, and leaves SQLite's data in its one file.
    pub async fn close(&self) {
        self.1.close().await;
    }
}

/// Locks a mutex even if a thread has panicked while holding it.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
