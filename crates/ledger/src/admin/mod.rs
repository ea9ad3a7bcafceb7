//! Systems, ingest keys, accounts and credentials. Each change commits together with its record in `_admin`.

mod accounts;
mod aliases;
mod approvals;
mod approvers;
mod confirmations;
mod credentials;
mod first;
mod leavers;
mod machines;
mod provided;
mod sources;
mod systems;
mod throttle;

use std::ops::{Deref, DerefMut};

pub use accounts::{Account, AccountId};
pub(crate) use aliases::{alias_groups, aliases_of};
pub use approvals::{AwaitedApproval, Proposed};
pub use credentials::{Password, TokenInfo};
pub use leavers::Recheck;
pub use provided::ProvidedSession;
pub(crate) use provided::person_of;
pub use sources::SourceInfo;
use sqlx::{Any, AnyConnection, Transaction};
pub(crate) use systems::CREATED;
use whosent_evidence::Kind;

use crate::{ADMIN_LOG, Error, Ledger, Viewer, append::LockedLog, entry::Entry};

const MAX_NAME_BYTES: usize = 64;
const MAX_SUBJECT_BYTES: usize = 254;

/// A transaction that commits with the records of what it did. It holds the lock of `_admin`, so changes take turns.
pub(crate) struct Change {
    ledger: Ledger,
    transaction: Transaction<'static, Any>,
    log: LockedLog,
}

/// A record's kind, its `change` and the end of its sentence.
pub(crate) type Deed = (Kind, &'static str, String);

impl Change {
    pub async fn begin(ledger: &Ledger) -> Result<Self, Error> {
        let mut transaction = ledger.0.database.write().await?;
        let log = LockedLog::lock(ledger, &mut transaction, ADMIN_LOG).await?;
        Ok(Self { ledger: ledger.clone(), transaction, log })
    }

    /// Of its first record.
    fn next_index(&self) -> u64 {
        self.log.head().checkpoint.size
    }

    pub async fn commit(self, by: &Viewer, deeds: Vec<Deed>) -> Result<(), Error> {
        let entry = |(kind, change, deed): Deed| Entry::own(kind, change, by, &deed, &self.ledger.0.keys);
        let entries = deeds.into_iter().map(entry).collect::<Result<_, _>>()?;
        self.log.commit(self.transaction, entries).await.map(drop)
    }
}

impl Deref for Change {
    type Target = AnyConnection;

    fn deref(&self) -> &AnyConnection {
        &self.transaction
    }
}

impl DerefMut for Change {
    fn deref_mut(&mut self) -> &mut AnyConnection {
        &mut self.transaction
    }
}

/// The name of a system, a source or a setting. It stands in URLs, file names and a log's origin.
pub(crate) fn checked_name<'a>(what: &str, name: &'a str) -> Result<&'a str, Error> {
    let fits = name.len() <= MAX_NAME_BYTES
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    fits.then_some(name).ok_or_else(|| {
        Error::Invalid(format!(
            "the {what}'s name has up to {MAX_NAME_BYTES} letters from a to z, digits, hyphens, underscores and dots, \
             and starts with a letter or digit"
        ))
    })
}

/// A person's subject, an account's name or a title.
pub(crate) fn checked_subject(text: &str) -> Result<&str, Error> {
    let text = text.trim();
    let fits = (1..=MAX_SUBJECT_BYTES).contains(&text.len()) && !text.contains(char::is_control);
    fits.then_some(text).ok_or_else(|| Error::Invalid(format!("a name is one line of 1 to {MAX_SUBJECT_BYTES} bytes")))
}
