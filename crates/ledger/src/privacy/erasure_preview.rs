//! Counts what an erasure would reach. It names no record, since the search reads guarded parts too.

use whosent_evidence::PartName;

use super::{
    Erasing, Postponed,
    erasure::{batches, grounds_in_words},
    removal::in_records,
};
use crate::{Error, Head, Ledger, Viewer, system_of};

#[derive(Debug, Default, PartialEq)]
pub struct ErasurePreview {
    /// The person's own records, or the chosen ones.
    pub targeted: u64,
    /// Others' records that mention the person.
    pub mentioning: u64,
    /// Whosent's own records that name the person.
    pub of_staff: u64,
    /// How many of all those must stay for now.
    pub kept: u64,
    pub postponed: Vec<Postponed>,
}

impl ErasurePreview {
    /// A sentence on each line.
    pub fn in_words(&self) -> Vec<String> {
        let reached = [
            ("Records that it is about", self.targeted),
            ("Others' records that mention them", self.mentioning),
            ("Records of exports, holds and the like that name them", self.of_staff),
        ];
        let total = in_records(reached.iter().map(|(_, count)| count).sum());
        let mut lines = vec![format!("Nothing has been erased. An erasure would take parts of {total}.")];
        lines.extend(reached.iter().filter(|(_, count)| *count > 0).map(|(what, count)| format!("{what}: {count}.")));
        if !self.postponed.is_empty() {
            lines.push(format!("Of these, {} would wait, kept by {}.", self.kept, grounds_in_words(&self.postponed)));
        }
        lines
    }
}

impl Ledger {
    /// It is refused wherever [`Self::erase`] would be, and writes nothing.
    pub async fn preview_erasure(&self, by: &Viewer, system: &str, erasing: Erasing) -> Result<ErasurePreview, Error> {
        let (named, head) = (self.governed(by, system).await?, self.governed(by, system_of(system)).await?);
        match erasing {
            Erasing::Person { subject, issuer } => self.preview_of_person(by, &head, &subject, issuer).await,
            Erasing::Records(indexes) => {
                let chosen = self.records_to_erase(&named, indexes).await?;
                let mut preview = ErasurePreview { targeted: chosen.len() as u64, ..ErasurePreview::default() };
                self.count_kept(&named, &chosen, &mut preview).await?;
                Ok(preview)
            }
        }
    }

    async fn preview_of_person(
        &self,
        by: &Viewer,
        head: &Head,
        subject: &str,
        issuer: Option<String>,
    ) -> Result<ErasurePreview, Error> {
        let (traces, mut preview) = (self.person_to_erase(by, head, subject, issuer).await?, ErasurePreview::default());
        let lineage = head.lineage(&mut *self.0.database.read().await?).await?;
        for log in &lineage {
            for (parts, batch) in batches(&self.agents_records_with(log, &traces, log.checkpoint.size).await?) {
                let is_theirs = parts.contains(&PartName::Person);
                *(if is_theirs { &mut preview.targeted } else { &mut preview.mentioning }) += batch.len() as u64;
                self.count_kept(log, batch, &mut preview).await?;
            }
        }
        // Staff's records go last, so they wait for whatever keeps an agent's.
        let is_postponed = preview.kept > 0;
        for log in &lineage {
            for (_, batch) in batches(&self.staff_records_with(log, &traces).await?) {
                preview.of_staff += batch.len() as u64;
                match is_postponed {
                    true => preview.kept += batch.len() as u64,
                    false => self.count_kept(log, batch, &mut preview).await?,
                }
            }
        }
        Ok(preview)
    }

    async fn count_kept(&self, log: &Head, batch: &[u64], preview: &mut ErasurePreview) -> Result<(), Error> {
        let mut connection = self.0.database.read().await?;
        let free = self.unprotected(&mut connection, log.id, batch, &mut preview.postponed).await?;
        preview.kept += (batch.len() - free.len()) as u64;
        Ok(())
    }
}
