//! Counts what an erasure would reach. It names no record, since the search reads guarded parts too.

use std::collections::BTreeSet;

use super::{Erasing, Postponed, erasure::batches, postponing::grounds_in_words, removal::in_records};
use crate::{Error, Head, Ledger, PersonQuery, Purpose, Viewer, system_of};

#[derive(Debug, Default, PartialEq)]
pub struct ErasurePreview {
    /// The person's own records, or the chosen ones.
    pub targeted: u64,
    /// Others' records that hold the person's address.
    pub mentioning: u64,
    /// Whosent's own records that name the person.
    pub of_staff: u64,
    /// How many of all those must stay for now.
    pub kept: u64,
    pub postponed: Vec<Postponed>,
    /// Further records that only may be theirs. None of these is erased unless someone confirms it.
    pub candidates: u64,
}

impl ErasurePreview {
    /// A sentence on each line.
    pub fn in_words(&self) -> Vec<String> {
        let reached = [
            ("Records that it is about", self.targeted),
            ("Others' records that hold their e-mail address", self.mentioning),
            ("Records of exports, holds and the like that name them", self.of_staff),
        ];
        let total = in_records(reached.iter().map(|(_, count)| count).sum());
        let mut lines = vec![format!("Nothing has been erased. An erasure would take parts of {total}.")];
        lines.extend(reached.iter().filter(|(_, count)| *count > 0).map(|(what, count)| format!("{what}: {count}.")));
        if !self.postponed.is_empty() {
            lines.push(format!("Of these, {} would wait, kept by {}.", self.kept, grounds_in_words(&self.postponed)));
        }
        if self.candidates > 0 {
            lines.push(format!(
                "It would list {} for review, which only match by a name or a session.",
                in_records(self.candidates)
            ));
        }
        lines
    }
}

impl Ledger {
    /// It is refused wherever [`Self::erase`] would be, and changes no record. A look at a person is on record.
    pub async fn preview_erasure(&self, by: &Viewer, system: &str, erasing: Erasing) -> Result<ErasurePreview, Error> {
        let (named, head) = (self.governed(by, system).await?, self.governed(by, system_of(system)).await?);
        match erasing {
            Erasing::Person { subject, issuer } => {
                self.preview_of_person(by, &head, &PersonQuery { subject, issuer }).await
            }
            Erasing::Records(indexes) => {
                let chosen = self.records_to_erase(by, &named, indexes).await?;
                let mut preview = ErasurePreview { targeted: chosen.len() as u64, ..ErasurePreview::default() };
                self.count_kept(&named, &chosen, &mut preview).await?;
                Ok(preview)
            }
        }
    }

    async fn preview_of_person(&self, by: &Viewer, head: &Head, query: &PersonQuery) -> Result<ErasurePreview, Error> {
        let traces = self.person_to_erase(by, head, query).await?;
        self.record_lookup(by, head, Purpose::Request, &[self.identify_one(head, query).await?]).await?;
        let head = self.governed(by, &head.name).await?;
        let lineage = head.lineage(&mut *self.0.database.read().await?).await?;
        let (mut preview, mut of_staff) = (ErasurePreview::default(), Vec::new());
        for log in &lineage {
            let found = self.search(log, &traces, u64::MAX).await?;
            preview.targeted += found.own.values().flatten().count() as u64;
            preview.mentioning += found.addressing.values().flatten().count() as u64;
            preview.candidates += BTreeSet::from_iter(found.candidates.iter().map(|doubt| doubt.index)).len() as u64;
            for (_, batch) in [batches(&found.own), batches(&found.addressing)].concat() {
                self.count_kept(log, batch, &mut preview).await?;
            }
            of_staff.push((log, found.of_staff));
        }
        // Staff's records go last, so they wait for whatever keeps an agent's.
        let is_postponed = preview.kept > 0;
        for (log, doomed) in &of_staff {
            for (_, batch) in batches(doomed) {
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
        let free = self.unprotected(&mut connection, log, batch, &mut preview.postponed).await?;
        preview.kept += (batch.len() - free.len()) as u64;
        Ok(())
    }
}
