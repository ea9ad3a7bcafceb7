//! Corrects a record by adding another. The first is signed and stays, and the correction is shown wherever it is.

use whosent_evidence::{Facts, Kind};

use super::RequestKind;
use crate::{Error, Ledger, Viewer, entry::Entry, privacy::stated, read::persons_of, writing::Writing};

impl Ledger {
    /// Returns the index of the correction.
    pub async fn correct(&self, by: &Viewer, system: &str, index: u64, text: &str) -> Result<u64, Error> {
        let head = self.governed(by, system).await?;
        let record = self.reader(by, system).await?.withholding_nothing().record(index).await?;
        if record.facts.is_none() || !record.header.known_kind().is_some_and(Kind::is_sourced) {
            return Err(Error::Invalid(format!("record {index} is no source's record, or has no content left")));
        }
        let mut writing = Writing::begin(self, system).await?;
        let text = format!("{}.", stated(&writing.redactor, "what is wrong, and what is right", text)?);
        let facts = Facts { refs: vec![index], ..Facts::default() };
        // It takes the record's time, so that every period that has the one has the other.
        let correction = writing.push(Entry {
            time: Some(record.header.occurred),
            joins: Some(record.group()),
            ..writing.entry(Kind::Correction, facts, None, &text)?
        });
        // The correction expires with what it corrects, and who made it stays on record.
        writing.deed(
            (Kind::SubjectRequest, "corrected"),
            by,
            &format!("corrected record {index}, in record {correction}"),
            None,
        )?;
        writing.commit().await?;
        let request = self.open_request_of(RequestKind::Correction, &head, &persons_of(&[record])).await?;
        let outcome = format!("In {}, this correction is now shown wherever record {index} is: {text}", head.title);
        self.add_outcome(by, request, outcome).await.map(|()| correction)
    }
}
