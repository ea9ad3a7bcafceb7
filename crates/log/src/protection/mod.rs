//! What a restore must not take back: withdrawals of access, holds, requests to erase, policies, anchors and the gateway's rules.
//!
//! Each is stored in the transaction that makes it, and is in the journal before its maker gets an answer. So the
//! journal has one that the database lacks only after a loss.

pub mod withdrawals;

use whosent_evidence::{Hash, Kind, Timestamp};
use whosent_store as store;
use whosent_store::{Connection, Transaction, protections::State};

use crate::{
    Error, Ledger,
    journal::protection::{ErasureRequest, Measure, Protection},
    keys::random,
};

/// Call it in the transaction that takes the measure. The commit of that transaction's log journals it.
pub async fn protect(ledger: &Ledger, transaction: &mut Transaction, measure: Measure) -> Result<(), Error> {
    let protection = new_protection(ledger, transaction, measure).await?;
    insert(transaction, &protection, State::Made).await
}

/// Call it just before a commit, and give the result to [`Self::journal_protections`] just after. It also returns
/// those that a crash kept out of the journal.
pub(crate) async fn unjournalled(
    ledger: &Ledger,
    transaction: &mut Transaction,
    changes_aliases: bool,
) -> Result<Vec<Protection>, Error> {
    for measure in withdrawals::take_access_changes(ledger, transaction, changes_aliases).await? {
        protect(ledger, transaction, measure).await?;
    }
    select(transaction, Some(State::Made)).await
}

pub(crate) async fn write_to_journal(ledger: &Ledger, protections: Vec<Protection>) -> Result<(), Error> {
    if protections.is_empty() {
        return Ok(());
    }
    ledger.journal().keep_protections(&protections)?;
    // If this fails, the next commit writes them to the journal once more, which does no harm.
    let _ = mark_journalled(ledger, &protections).await;
    Ok(())
}

/// Those that were made since the database was backed up, the oldest first.
pub async fn missing(ledger: &Ledger) -> Result<Vec<Protection>, Error> {
    // In this order, since other processes write the database first.
    let mut missing = ledger.journal().protections()?;
    let mut connection = ledger.connection().await?;
    let mut known = store::protections::ids(&mut connection).await?;
    missing.retain(|protection| known.insert(protection.id));
    missing.extend(select(&mut connection, Some(State::Owed)).await?);
    missing.sort_by_key(|protection| (protection.made, protection.number));
    Ok(missing)
}

/// Each with its time.
pub async fn erasure_requests(ledger: &Ledger) -> Result<Vec<(Timestamp, ErasureRequest)>, Error> {
    let request = |protection: Protection| match protection.measure {
        Measure::Erasure(request) => Some((protection.made, request)),
        _ => None,
    };
    Ok(stored(ledger).await?.into_iter().filter_map(request).collect())
}

/// Adds to a backup what was made since its snapshot, so that it holds even if the journal is lost too.
pub(crate) async fn add_owed(ledger: &Ledger, backup: &mut Transaction) -> Result<(), Error> {
    let mut live = ledger.database().snapshot().await?;
    for protection in select(&mut live, None).await? {
        insert(backup, &protection, State::Owed).await?;
    }
    let still_queued = store::cases::places_of(&mut live, Kind::Erasure).await?;
    if !store::cases::places_of(backup, Kind::Erasure).await?.is_subset(&still_queued) {
        let completed = new_protection(ledger, backup, Measure::ErasureCompleted).await?;
        insert(backup, &completed, State::Owed).await?;
    }
    Ok(())
}

async fn new_protection(ledger: &Ledger, connection: &mut Connection, measure: Measure) -> Result<Protection, Error> {
    let number = store::protections::count(connection).await?;
    Ok(Protection { id: Hash(random()?), made: ledger.now(), number, measure })
}

async fn mark_journalled(ledger: &Ledger, protections: &[Protection]) -> Result<(), Error> {
    let mut transaction = ledger.transaction().await?;
    for protection in protections {
        store::protections::set_state(&mut transaction, protection.id, State::Journalled).await?;
    }
    Ok(transaction.commit().await?)
}

/// All that the database has, the oldest first.
pub async fn stored(ledger: &Ledger) -> Result<Vec<Protection>, Error> {
    select(&mut ledger.connection().await?, None).await
}

/// For protections that were missing, once they have been taken again.
pub async fn mark_repeated(ledger: &Ledger, protections: &[Protection]) -> Result<(), Error> {
    // Those that came in a backup are not in this journal yet.
    ledger.journal().keep_protections(protections)?;
    let mut transaction = ledger.transaction().await?;
    for protection in protections {
        insert(&mut transaction, protection, State::Journalled).await?;
        store::protections::set_state(&mut transaction, protection.id, State::Journalled).await?;
    }
    Ok(transaction.commit().await?)
}

async fn select(connection: &mut Connection, state: Option<State>) -> Result<Vec<Protection>, Error> {
    let read = |line: &String| {
        serde_json::from_str(line)
            .map_err(|error| Error::Damaged(format!("a row of the table protections cannot be read: {error}")))
    };
    store::protections::lines(connection, state).await?.iter().map(read).collect()
}

async fn insert(transaction: &mut Transaction, protection: &Protection, state: State) -> Result<(), Error> {
    let line = serde_json::to_string(protection).map_err(Error::internal)?;
    Ok(store::protections::insert(transaction, protection.id, protection.number, state, line).await?)
}
