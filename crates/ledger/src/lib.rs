//! The store, the one way in and the one way out. All SQL is here, and no HTTP.
//!
//! Events enter through [`Ledger::record`]. Records leave only through a [`Reader`], which [`Ledger::reader`] makes
//! after checking a [`Viewer`]'s roles.

mod access;
mod admin;
mod anchoring;
mod append;
mod backup;
mod check;
mod credential;
mod entry;
mod error;
mod filter;
mod health;
mod incidents;
mod ingest;
mod jobs;
mod journal;
mod keys;
mod loss;
mod mandate;
mod notices;
mod pauses;
mod persons;
mod privacy;
mod protection;
mod read;
mod redact;
mod register;
mod reports;
mod requests;
mod reviews;
mod rotation;
mod settings;
mod setup;
mod store;
mod succession;
mod tickets;
mod time;
mod writing;

use std::sync::Arc;

pub use access::{ADMIN_LOG, HeldRole, Role, Viewer, is_admin_log};
pub use admin::{
    Account, AccountId, AwaitedApproval, Password, Proposed, ProvidedSession, Recheck, SourceInfo, TokenInfo,
};
pub use anchoring::Anchoring;
pub use backup::CheckedBackup;
pub use check::{Fault, LogCheck};
pub use credential::{CredentialKind, Secret};
pub use error::Error;
pub use filter::{Cursor, Filter};
pub use health::{Health, LogHealth};
pub use incidents::{Incident, IncidentStep, Pin, Timeline};
pub use ingest::{
    Capture, EventError, HeldTrace, MAX_BODY_BYTES, Receipt, SignedHeader, Source, TracePiece, Unread, parse_events,
};
pub use keys::key_in_file;
pub use loss::{Kept, Loss};
pub use mandate::{Attempt, CheckedToken, Descent, Endings, GivenDirective, Mandate, SignedDirective, Standing};
pub use notices::Notice;
pub use pauses::PlannedPause;
pub use persons::{KnownPerson, Lookup, NO_ISSUER, PersonQuery, Purpose};
pub use privacy::{
    AboutRules, AccessRequest, Candidate, DataField, Decisions, Destination, Erased, Erasing, ErasurePreview, Extent,
    Forecast, FoundPerson, Grant, GrantState, GrantStep, Hold, Inventory, Opened, Opening, OtherDuty, Policy,
    PolicyVersion, Postponed, QueuedErasure, Remaining, RetentionRun, Term, TextAccess, Tried, WaitingCandidates,
};
pub use read::{
    AnchorHealth, Arrivals, Basis, Bucket, BundleOptions, Claim, DayDifference, Delivery, Export, ExportFormat, Extras,
    Headers, Integrity, IssuedReport, ListedSession, Overview, OwnActions, Page, Readable, Reader, Recipient,
    Reconciled, Reporting, Sample, Step, Suggestions, TextOf, Trail,
};
pub use redact::early::{Original, remove_secrets_from_event, remove_secrets_from_step};
pub use reports::{Cadence, DueReport, IssuedFile, Preparation, PreparedReport, ReportStep, Schedule, Statement};
pub use requests::{
    CopiedRecord, NewRequest, PersonCopy, Reply, RequestEvent, RequestKind, RequestStep, SubjectRequest,
};
pub use rotation::Rotation;
pub use settings::{
    Agent, Allowance, Allowed, AnchorService, Catalogue, Credential, GatewayRules, Issuer, Listing, Offering,
    OidcClient, Reach, RoleRule, Setting, Target, Upstream, Vouching, Webhook, checked_provider_url,
    checked_redirect_uri, checked_tool,
};
pub use setup::{Clock, Options};
pub use store::{
    logs::{Head, system_of},
    sqlite_file_of,
};
pub use succession::Recovery;
pub use tickets::Ticket;
pub use time::{parse_end, parse_time, parse_zone};
use whosent_evidence::Timestamp;
pub use whosent_redact::Rules;

const PING_PATIENCE: std::time::Duration = std::time::Duration::from_secs(5);

/// A handle to one installation's data. Clones share it.
#[derive(Clone)]
pub struct Ledger(Arc<Shared>);

struct Shared {
    installation: String,
    database: store::Database,
    keys: keys::Keys,
    journal: journal::Journal,
    clock: Clock,
    queues: ingest::Queues,
    caches: redact::Caches,
}

impl Ledger {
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

    /// When the newest record of any log was written.
    pub async fn last_recorded(&self) -> Result<Timestamp, Error> {
        store::logs::last_recorded(&mut *self.0.database.read().await?).await
    }

    /// Whether the database answers.
    pub async fn ping(&self) -> Result<(), Error> {
        let ping = async { store::sql!("SELECT 1").rows(&mut *self.0.database.read().await?).await.map(drop) };
        tokio::time::timeout(PING_PATIENCE, ping).await.map_err(|_| sqlx::Error::PoolTimedOut)?
    }

    /// Waits for running queries, and leaves SQLite's data in its one file.
    pub async fn close(&self) {
        self.0.database.close().await;
    }
}
