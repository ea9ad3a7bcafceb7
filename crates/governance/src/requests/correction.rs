//! Corrects a record by adding another. The first is signed and stays, and the correction is shown wherever it is.

use whosent_analysis::Change;
use whosent_evidence::{Facts, Kind};
use whosent_identity::Viewer;
use whosent_log::{Entry, Error, Ledger, LogTransaction};

use crate::{
    model::request::{self, RequestKind},
    permissions,
    read::{access, texts::persons_of},
    wording::stated,
};

/// Returns the index of the correction.
pub async fn correct(ledger: &Ledger, by: &Viewer, system: &str, index: u64, text: &str) -> Result<u64, Error> {
    let head = permissions::governed(ledger, by, system).await?;
    let record = access::reader(ledger, by, system).await?.withholding_nothing().record(index).await?;
    if record.facts.is_none() || !record.header.known_kind().is_some_and(Kind::is_sourced) {
        return Err(Error::Invalid(format!("record {index} is no source's record, or has no content left")));
    }
    let mut transaction = LogTransaction::begin(ledger, system).await?;
    let text = format!("{}.", stated(&transaction.redactor, "what is wrong, and what is right", text)?);
    let facts = Facts { refs: vec![index], ..Facts::default() };
    // The correction takes the record's time, so that every period that has the one has the other.
    let correction = transaction.push(Entry {
        time: Some(record.header.occurred),
        joins: Some(record.group()),
        ..transaction.entry(Kind::Correction, facts, None, &text)?
    });
    // The correction expires with what it corrects, and who made it stays on record.
    transaction.deed(
        Kind::SubjectRequest,
        Change::Corrected,
        by.actor(),
        &format!("corrected record {index}, in record {correction}"),
        None,
    )?;
    transaction.commit().await?;
    let request = request::open_request_of(ledger, RequestKind::Correction, &head, &persons_of(&[record])).await?;
    let outcome = format!("In {}, this correction is now shown wherever record {index} is: {text}", head.title);
    request::add_outcome(ledger, by, request, outcome).await.map(|()| correction)
}
