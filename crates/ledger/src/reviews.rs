//! An auditor's note that they have looked into a finding. It changes no figure.

use whosent_evidence::{Kind, PartName};

use crate::{Error, Ledger, Viewer, entry::Entry, ingest::summarise, privacy::stated, writing::Writing};

impl Ledger {
    pub async fn review(&self, by: &Viewer, system: &str, index: u64, note: &str) -> Result<(), Error> {
        let reader = self.reader(by, system).await?;
        if !reader.may_review(&*reader.record(index).await?) {
            return Err(Error::Forbidden(
                "reviewing needs the auditor or compliance role for that record's time".into(),
            ));
        }
        let mut writing = Writing::begin(self, system).await?;
        let mut entry = Entry::own(Kind::FindingReview, "reviewed", by, "reviewed a finding", &self.0.keys)?;
        entry.facts.refs.push(index);
        entry.add(
            PartName::Summary,
            Some(summarise(&format!("{}.", stated(&writing.redactor, "a note", note)?))),
            &self.0.keys,
        )?;
        writing.push(entry);
        writing.commit().await
    }
}
