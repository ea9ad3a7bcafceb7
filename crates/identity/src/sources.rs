//! A system's ingest keys, and the source that each stands for.

use whosent_analysis::Change;
use whosent_evidence::{GATEWAY_SOURCE, Hash, IMPORT_SOURCE, Kind, Person};
use whosent_log::{
    AdminTransaction, Error, Head, Ledger, LogTransaction, Secret, Source,
    entry::OWN_SOURCE,
    macs,
    names::{checked_name, checked_subject},
    secret::secret_hash,
};
use whosent_store as store;
use whosent_store::{
    macs::Terms,
    sources::{KeyHolder, NewKey, SourceInfo},
};

use crate::{systems, viewer::Viewer};

/// Returns the new ingest key. A source whose key was revoked gets a new one, and its old event ids still count.
pub async fn add(
    ledger: &Ledger,
    by: &Viewer,
    system: &str,
    name: &str,
    subject: Option<&str>,
) -> Result<Secret, Error> {
    let head = systems::require_admin(ledger, by, system).await?;
    let name = checked_source_name(name)?;
    let subject = subject.map(checked_subject).transpose()?;
    let key = Secret::ingest_key()?;
    let mut change = AdminTransaction::begin(ledger).await?;
    let owner = subject.map(|subject| Person { subject: subject.into(), issuer: None, name: None });
    let new = new_key(ledger, &head, name, key.hash(), owner);
    if !store::sources::issue(&mut change, new, subject).await? {
        return Err(Error::Conflict(format!("the source \"{name}\" has a key; revoke that first to replace it")));
    }
    let owner = subject.map(|subject| format!(", belonging to {subject}")).unwrap_or_default();
    let deed = format!("issued an ingest key for the source {name} of {system}{owner}");
    change.commit(by.actor(), vec![(Kind::Source, Change::Issued, deed)]).await?;
    Ok(key)
}

pub fn checked_source_name(name: &str) -> Result<&str, Error> {
    if [IMPORT_SOURCE, OWN_SOURCE, GATEWAY_SOURCE].iter().any(|own| own.eq_ignore_ascii_case(name)) {
        return Err(Error::Invalid(format!("Whosent itself writes as the source \"{name}\"; choose another name")));
    }
    checked_name("source", name)
}

pub async fn revoke(ledger: &Ledger, by: &Viewer, system: &str, name: &str) -> Result<(), Error> {
    let head = systems::require_admin(ledger, by, system).await?;
    let mut change = AdminTransaction::begin(ledger).await?;
    if !store::sources::revoke(&mut change, head.id, name, ledger.now()).await? {
        return Err(Error::NotFound(format!("{system} has no source named \"{name:.80}\" with a key")));
    }
    let deed = format!("revoked the ingest key of the source {name} of {system}");
    change.commit(by.actor(), vec![(Kind::Source, Change::Revoked, deed)]).await
}

/// The keys of the viewer's machines, each with its system. The newest comes first.
pub async fn own_machines(ledger: &Ledger, by: &Viewer) -> Result<Vec<(String, SourceInfo)>, Error> {
    Ok(store::sources::of_account(&mut ledger.connection().await?, by.account_id()).await?)
}

pub async fn list(ledger: &Ledger, by: &Viewer, system: &str) -> Result<Vec<SourceInfo>, Error> {
    let head = systems::require_admin(ledger, by, system).await?;
    Ok(store::sources::all(&mut ledger.connection().await?, head.id).await?)
}

pub async fn for_key(ledger: &Ledger, key: &str) -> Result<Source, Error> {
    Source::with_key(ledger, secret_hash(key)).await
}

pub(crate) fn new_key<'a>(
    ledger: &Ledger,
    head: &Head,
    name: &'a str,
    hash: Hash,
    person: Option<Person>,
) -> NewKey<'a> {
    let holder = KeyHolder { system: head.name.clone(), source: name.into(), person };
    let mac = macs::of(ledger.keys(), &Terms::Key { hash, holder });
    NewKey { log: head.id, name, hash, mac, created: ledger.now() }
}

/// The source for transcripts. `subject` is only checked: the events name it. An account's import is recorded.
pub async fn for_import(ledger: &Ledger, by: &Viewer, system: &str, subject: Option<&str>) -> Result<Source, Error> {
    by.require_importer(system)?;
    subject.map(checked_subject).transpose()?;
    let mut transaction = LogTransaction::begin(ledger, system).await?;
    if !by.is_operator() {
        transaction.deed(Kind::Source, Change::Imported, by.actor(), "uploaded transcripts to be imported", None)?;
    }
    transaction.commit().await?;
    Ok(Source::import(system))
}
