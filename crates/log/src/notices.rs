//! Which records webhooks and people are told of. A notice is queued in the transaction of its record, so none is lost.

use whosent_analysis::Change;
use whosent_evidence::{Authorisation, Kind};
use whosent_store as store;
pub use whosent_store::notices::Notice;
use whosent_store::{Head, Transaction};

use crate::{Error, Ledger, entry::Entry};

pub const UNAUTHORISED: &str = "unauthorised";
/// Findings were opened, or opened again.
pub const FINDING: &str = "finding";
const NOTICES_PER_TURN: u64 = 32;

/// Each stays until it is taken, in the transaction that puts its messages into the outbox.
pub async fn waiting(ledger: &Ledger) -> Result<Vec<Notice>, Error> {
    Ok(store::notices::first(&mut ledger.connection().await?, NOTICES_PER_TURN).await?)
}

/// Returns false if another server has taken it.
pub async fn take(transaction: &mut Transaction, notice: &Notice) -> Result<bool, Error> {
    Ok(store::notices::take(transaction, notice).await?)
}

/// `entries` are about to be appended to that log.
pub(crate) async fn queue(transaction: &mut Transaction, head: &Head, entries: &[Entry]) -> Result<(), Error> {
    let numbered = || entries.iter().zip(head.checkpoint.size..);
    let together = |event: &'static str, is_one: fn(&Entry) -> bool| {
        let mut all = numbered().filter(|(entry, _)| is_one(entry));
        all.next().map(|(_, index)| (index, event, 1 + all.count() as u64))
    };
    let unauthorised = together(UNAUTHORISED, |entry| entry.facts.authorisation == Some(Authorisation::Unauthorised));
    let findings = together(FINDING, |entry| {
        entry.kind == Kind::Finding && matches!(Change::of(&entry.facts), Some(Change::Opened | Change::Reopened))
    });
    let is_scheduled_report =
        |entry: &Entry| Change::of(&entry.facts) == Some(Change::Prepared) && entry.person.is_none();
    let steps = numbered().filter(|(entry, _)| entry.kind == Kind::Grant || is_scheduled_report(entry));
    let steps = steps.filter_map(|(entry, index)| Some((index, entry.facts.change.as_deref()?, 1)));
    for (index, event, count) in Vec::from_iter(steps.chain(unauthorised).chain(findings)) {
        store::notices::queue(transaction, head, index, event, count).await?;
    }
    Ok(())
}
