//! An auditor's note that they have looked into a finding. It changes no figure.

use whosent_analysis::Change;
use whosent_evidence::{Kind, PartName};
use whosent_identity::Viewer;
use whosent_log::{Entry, Error, Ledger, LogTransaction, cases, limits::summarise};

use crate::{
    grants,
    model::grant::{Grant, GrantStep},
    read::access,
    wording::stated,
};

pub async fn add(ledger: &Ledger, by: &Viewer, system: &str, index: u64, note: &str) -> Result<(), Error> {
    let reader = access::reader(ledger, by, system).await?;
    if !reader.may_review(&*reader.record(index).await?) {
        return Err(Error::Forbidden("reviewing needs the auditor or compliance role for that record's time".into()));
    }
    let grant = cases::at::<Grant>(ledger, &mut ledger.connection().await?, reader.head().id, index).await?;
    if grant.as_ref().is_some_and(|grant| by.name() == Some(&grant.holder)) {
        return Err(Error::Forbidden("nobody reviews their own access".into()));
    }
    // Otherwise the flag on break-glass access would stay beside its review.
    if grant.is_some_and(|grant| grant.next_steps(by, system, ledger.now()).contains(&GrantStep::Reviewed)) {
        grants::take_step(ledger, by, system, index, GrantStep::Reviewed, Some(note)).await?;
    }
    let mut transaction = LogTransaction::begin(ledger, system).await?;
    let mut entry = Entry::own(Kind::FindingReview, Change::Reviewed, by.actor(), "reviewed a finding", ledger.keys())?;
    entry.facts.refs.push(index);
    entry.add(
        PartName::Summary,
        Some(summarise(&format!("{}.", stated(&transaction.redactor, "a note", note)?))),
        ledger.keys(),
    )?;
    transaction.push(entry);
    transaction.commit().await
}
