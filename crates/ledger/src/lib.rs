//! The store, the one way in and the one way out. All SQL is here, and no HTTP.
//!
//! Events enter through [`Ledger::record`]. Records leave only through a [`Reader`], which [`Ledger::reader`] makes
//! after checking a [`Viewer`]'s roles.

mod access;
mod admin;
mod append;
mod check;
mod credential;
mod entry;
mod error;
mod filter;
mod ingest;
mod keys;
mod read;
mod redact;
mod setup;
mod store;

use std::sync::Arc;

pub use access::{ADMIN_LOG, HeldRole, Role, Viewer};
pub use admin::{Account, AccountId, Password, SourceInfo, TokenInfo};
pub use check::{Fault, LogCheck};
pub use credential::{CredentialKind, Secret};
pub use error::Error;
pub use filter::{Cursor, Filter, parse_time, parse_zone};
pub use ingest::{EventError, MAX_BODY_BYTES, Receipt, SignedHeader, Source, parse_events};
pub use read::{
    Bucket, BundleOptions, Export, ExportFormat, Headers, Overview, Page, Readable, Reader, Step, Suggestions, Trail,
};
pub use setup::{Clock, Options};
pub use store::logs::Head;
use whosent_evidence::Timestamp;

/// A handle to one installation's data. Clones share it.
#[derive(Clone)]
pub struct Ledger(Arc<Shared>);

struct Shared {
    installation: String,
    database: store::Database,
    keys: keys::Keys,
    clock: Clock,
    queues: ingest::Queues,
}

impl Ledger {
    pub fn now(&self) -> Timestamp {
        (self.0.clock)()
    }

    /// The first piece of every log's origin.
    pub fn installation(&self) -> &str {
        &self.0.installation
    }

    /// Whether the database answers.
    pub async fn ping(&self) -> Result<(), Error> {
        store::sql!("SELECT 1").rows(&mut *self.0.database.read().await?).await.map(drop)
    }

    /// Waits for running queries, and leaves SQLite's data in its one file.
    pub async fn close(&self) {
        self.0.database.close().await;
    }
}
