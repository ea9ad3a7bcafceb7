//! Deletes parts. Every deletion is in one transaction with the `removal` record that accounts for it.

use whosent_evidence::{Facts, Kind, PartName, Person, RemovalReason};
use whosent_log::{Erasure, Error, Head, Ledger, LogTransaction, Pointer};
use whosent_store as store;
use whosent_store::records;

use crate::wording::in_records;

/// Bounds how long ingest waits for a removal, and the size of its record.
pub(crate) const RECORDS_PER_REMOVAL: usize = 500;

pub(crate) struct Removing<'a> {
    pub reason: RemovalReason,
    pub parts: &'a [PartName],
    pub by: Option<Person>,
    /// The record of the policy or the request that it follows.
    pub ground: Option<u64>,
    pub why: &'a str,
}

/// `indexes` are in order. Returns the index of the removal.
pub(crate) async fn remove(
    transaction: &mut LogTransaction,
    removing: &Removing<'_>,
    indexes: &[u64],
) -> Result<u64, Error> {
    let Removing { reason, parts, .. } = *removing;
    let pointer = Pointer::to(transaction.subject(), indexes);
    let names: Vec<String> = parts.iter().map(ToString::to_string).collect();
    let records = in_records(indexes.len() as u64);
    let closed =
        transaction.subject().is_closed().then(|| format!(" of the closed log {}", transaction.subject().name));
    let text = format!(
        "Removed {} of {records}{}, {}.",
        names.join(", "),
        closed.as_deref().unwrap_or_default(),
        removing.why
    );
    let facts = Facts {
        reason: Some(reason),
        parts: names.clone(),
        ranges: pointer.ranges.clone(),
        refs: removing.ground.into_iter().collect(),
        ..Facts::default()
    };
    if reason == RemovalReason::Erasure {
        transaction.ledger.journal().keep_erasure(&Erasure::Parts(names, pointer))?;
    }
    let removal = transaction.push(transaction.entry(Kind::Removal, facts, removing.by.clone(), &text)?);
    let log = transaction.log_id();
    // A closed log's rows cannot name a record of another log.
    let own_removal = closed.is_none().then_some(removal);
    records::removal::remove(&mut transaction.database, log, indexes, parts, reason, own_removal).await?;
    if reason == RemovalReason::Erasure {
        store::kept_reports::delete_citing(&mut transaction.database, log, indexes).await?;
    }
    Ok(removal)
}

/// Has every server load the system's names again, if the parts that were removed can have held any.
pub(crate) async fn note_names(ledger: &Ledger, head: &Head, removed: &[PartName]) -> Result<(), Error> {
    if removed.contains(&PartName::Person) || removed.contains(&PartName::About) {
        let mut transaction = ledger.transaction().await?;
        store::logs::note_forgotten_names(&mut transaction, head).await?;
        transaction.commit().await?;
    }
    Ok(())
}
