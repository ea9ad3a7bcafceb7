//! Goes on after a loss: each log that lost records is closed, and a successor takes its name.

mod protections;
mod reinstate;

use std::collections::BTreeMap;

use whosent_analysis::{Change, Record};
use whosent_evidence::{Declaration, Facts, Kind, PartName};
use whosent_identity::Viewer;
use whosent_log::{
    ADMIN_LOG, Case, Entry, Error, Ledger, LogTransaction, Loss, PolicyVersion, cases, creation,
    entry::OWN_SOURCE,
    limits::summarise,
    loss::{self, end_sessions},
    protection,
};
use whosent_store as store;
use whosent_store::{Head, Transaction, records};

use crate::{
    erasure::{queue::QueuedErasure, repeat},
    model::{hold::Hold, request::SubjectRequest},
    reports::schedule::Schedule,
};

pub struct Recovery {
    pub losses: Vec<Loss>,
    /// The new logs.
    pub successors: Vec<Head>,
    /// How many records lost parts again.
    pub erased: u64,
    /// What else was done again, each as the end of a sentence about the operator.
    pub repeated: Vec<String>,
}

/// Puts every loss on record, and repeats the journal's protections and erasures. It can be run again, also after
/// an interruption.
pub async fn recover(ledger: &Ledger, by: &Viewer) -> Result<Recovery, Error> {
    by.require_installation_admin()?;
    let lacks_protections = !protection::missing(ledger).await?.is_empty();
    let mut transaction = ledger.transaction().await?;
    store::logs::lock(&mut transaction, ADMIN_LOG).await?;
    let losses = loss::find_in(ledger, &mut transaction).await?;
    let mut by_system = BTreeMap::<&str, Vec<&Loss>>::new();
    let mut written = Vec::new();
    let mut successors = Vec::new();
    for loss in &losses {
        by_system.entry(loss.system()).or_default().push(loss);
    }
    for (system, losses) in by_system {
        let (handed_on, head, is_new) = record_losses(ledger, transaction, system, &losses).await?;
        successors.extend(is_new.then(|| head.clone()));
        written.push(head);
        transaction = handed_on;
    }
    if lacks_protections || !losses.is_empty() {
        end_sessions(ledger, &mut transaction).await?;
    }
    if losses.iter().any(|loss| loss.system() == ADMIN_LOG) {
        // The provider may have taken these away since. The next sign-in gives those that it has not.
        store::roles::delete_all_mapped(&mut transaction).await?;
    }
    let mut transaction = LogTransaction::within(ledger, transaction, ADMIN_LOG).await?;
    for Head { name, key, .. } in &successors {
        transaction.deed(
            Kind::System,
            Change::Created,
            by.actor(),
            &format!("started a successor log for {name}, with the key {key}"),
            None,
        )?;
    }
    transaction.commit().await?;
    written.iter().try_for_each(|head| ledger.journal().keep_checkpoint(head))?;
    // Holds and policies come first, since they decide which queued erasures must wait.
    let repeated = protections::repeat(ledger, by).await?;
    Ok(Recovery { erased: repeat::repeat_erasures(ledger).await?, losses, successors, repeated })
}

/// Also returns whether the log that now has them on record is a new one.
async fn record_losses(
    ledger: &Ledger,
    mut transaction: Transaction,
    system: &str,
    losses: &[&Loss],
) -> Result<(Transaction, Head, bool), Error> {
    let open = match store::logs::lock(&mut transaction, system).await {
        Err(store::Error::NoSuchLog(_)) => None,
        head => Some(head?),
    };
    let is_behind = |head: &Head| losses.iter().any(|loss| loss.origin == head.checkpoint.origin);
    let is_new = open.as_ref().is_none_or(is_behind);
    match &open {
        None => creation::add_empty_log(ledger, &mut transaction, system, system, 0).await.map(drop)?,
        Some(old) if is_new => creation::replace_log(ledger, &mut transaction, old).await?,
        Some(_) => {}
    }
    let mut transaction = LogTransaction::within(ledger, transaction, system).await?;
    for &loss in losses {
        let stated = Some(serde_json::to_value(loss).map_err(Error::internal)?);
        let facts = Facts {
            source: Some(OWN_SOURCE.into()),
            change: Some(Change::Loss.to_string()),
            loss: stated,
            ..Facts::default()
        };
        let mut entry = Entry::new(Kind::Succession, facts, None, ledger.keys())?;
        entry.add(PartName::Summary, Some(summarise(&loss.to_string())), ledger.keys())?;
        let index = transaction.push(entry);
        transaction.save(index, loss).await?;
    }
    if let Some(old) = open.filter(|_| is_new) {
        take_over(&mut transaction, &old).await?;
    }
    let (transaction, head) = transaction.append().await?;
    Ok((transaction, head, is_new))
}

/// Repeats what is in force at the end of the predecessor.
async fn take_over(transaction: &mut LogTransaction, old: &Head) -> Result<(), Error> {
    let ledger = &transaction.ledger.clone();
    let now = transaction.log.recorded();
    for (index, declared) in
        cases::all::<Declaration>(ledger, &mut transaction.database, old.id).await?.into_iter().take(1)
    {
        carry(transaction, old, index, &declared).await?;
    }
    for (index, version) in
        cases::all::<PolicyVersion>(ledger, &mut transaction.database, old.id).await?.into_iter().take(1)
    {
        carry(transaction, old, index, &version).await?;
    }
    for (index, schedule) in
        cases::all::<Schedule>(ledger, &mut transaction.database, old.id).await?.into_iter().take(1)
    {
        carry(transaction, old, index, &schedule).await?;
    }
    for (index, mut hold) in cases::all::<Hold>(ledger, &mut transaction.database, old.id).await?.into_iter().rev() {
        if hold.released.is_none() {
            carry(transaction, old, index, &hold).await?;
            hold.released = Some(now);
            cases::save(ledger, &mut transaction.database, old.id, index, &hold).await?;
        }
    }
    for (index, request) in
        cases::all::<SubjectRequest>(ledger, &mut transaction.database, old.id).await?.into_iter().rev()
    {
        carry(transaction, old, index, &request).await?;
        store::cases::delete(&mut transaction.database, old.id, SubjectRequest::KIND, index).await?;
    }
    for (index, queued) in
        cases::all::<QueuedErasure>(ledger, &mut transaction.database, old.id).await?.into_iter().rev()
    {
        carry(transaction, old, index, &queued).await?;
        store::cases::delete(&mut transaction.database, old.id, QueuedErasure::KIND, index).await?;
    }
    Ok(())
}

/// Writes the record that began a case again, and keeps the case under the copy.
async fn carry<T: Case>(transaction: &mut LogTransaction, old: &Head, index: u64, case: &T) -> Result<(), Error> {
    let keys = transaction.ledger.keys();
    let stored = records::signed_at(&mut transaction.database, old.id, [index]).await?.pop();
    let stored = stored.filter(|stored| keys.has_signed(stored));
    let record = stored.and_then(|stored| keys.record(&stored));
    let is_it = |record: &Record| record.header.index == index && record.header.log == old.checkpoint.origin;
    let Some(Record { facts: Some(facts), person, summary, .. }) = record.filter(is_it) else {
        return Err(Error::Damaged(format!("record {index} of {} cannot be carried over", old.name)));
    };
    let facts = Facts { resource: Some(old.checkpoint.origin.clone()), refs: Vec::new(), ..facts };
    let mut entry = Entry::new(T::KIND, facts, person, keys)?;
    entry.add(PartName::Summary, summary, keys)?;
    let copy = transaction.push(entry);
    transaction.save(copy, case).await
}
