//! What is to be sent to a system's webhook. A notice is queued in the transaction of its record, so none is lost.

use chrono::TimeDelta;
use whosent_analysis::Change;
use whosent_evidence::{Authorisation, Kind};
use whosent_store as store;
use whosent_store::{Head, LogId, Transaction};

use crate::{Error, Ledger, entry::Entry};

/// The waits between attempts, in seconds: about a day in all.
const RETRIES: [i64; 8] = [15, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, 12 * 3600];
const NOTICES_PER_TURN: u64 = 32;

const UNAUTHORISED: &str = "unauthorised";

/// A notice names a record, and holds nothing of it.
#[derive(Debug)]
pub struct Notice {
    pub system: String,
    pub index: u64,
    /// `unauthorised`, or the `change` of a `grant` record.
    pub event: String,
    /// How many unauthorised actions came together with the first.
    pub count: u64,
    pub is_last_attempt: bool,
    log: LogId,
}

/// Takes those that are due. Each comes up again later, for any server, unless it is settled first.
pub async fn take_due(ledger: &Ledger) -> Result<Vec<Notice>, Error> {
    let due = store::notices::due(&mut ledger.connection().await?, ledger.now(), NOTICES_PER_TURN).await?;
    let mut taken = Vec::new();
    for queued in due {
        let wait = RETRIES.get(queued.attempts as usize);
        let next = ledger.now().plus(TimeDelta::seconds(wait.copied().unwrap_or(RETRIES[0])));
        let mut transaction = ledger.transaction().await?;
        if store::notices::attempt(&mut transaction, &queued, next).await? {
            let store::notices::QueuedNotice { log, system, index, event, count, .. } = queued;
            taken.push(Notice { system, index, event, count, is_last_attempt: wait.is_none(), log });
        }
        transaction.commit().await?;
    }
    Ok(taken)
}

pub async fn settle(ledger: &Ledger, notice: &Notice) -> Result<(), Error> {
    let mut transaction = ledger.transaction().await?;
    store::notices::delete(&mut transaction, notice.log, notice.index).await?;
    Ok(transaction.commit().await?)
}

/// `entries` are about to be appended to that log. Nothing is queued for a system without a webhook.
pub(crate) async fn queue(transaction: &mut Transaction, head: &Head, entries: &[Entry]) -> Result<(), Error> {
    let numbered = || entries.iter().zip(head.checkpoint.size..);
    let mut unauthorised =
        numbered().filter(|(entry, _)| entry.facts.authorisation == Some(Authorisation::Unauthorised));
    let unauthorised = unauthorised.next().map(|(_, index)| (index, UNAUTHORISED, 1 + unauthorised.count() as u64));
    let is_scheduled_report =
        |entry: &Entry| Change::of(&entry.facts) == Some(Change::Prepared) && entry.person.is_none();
    let steps = numbered().filter(|(entry, _)| entry.kind == Kind::Grant || is_scheduled_report(entry));
    let all: Vec<_> = steps
        .filter_map(|(entry, index)| Some((index, entry.facts.change.as_deref()?, 1)))
        .chain(unauthorised)
        .collect();
    for (index, event, count) in all {
        store::notices::queue(transaction, head, index, event, count).await?;
    }
    Ok(())
}
