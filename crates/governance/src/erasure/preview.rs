//! Counts what an erasure would reach. It names no record, since the search reads guarded parts too.

use std::collections::BTreeSet;

use whosent_identity::Viewer;
use whosent_log::{Error, Ledger, heads};
use whosent_store::{Head, system_of};

use super::{
    Erasing, chosen,
    postponing::{self, Postponed, grounds_in_words},
    search::{self, batches},
    traces,
};
use crate::{
    permissions,
    persons::{
        self, PersonQuery,
        lookups::{self, Purpose},
    },
    wording::in_records,
};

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

/// A preview is refused wherever [`Self::erase`] would be, and changes no record. A look at a person is on record.
pub async fn preview(ledger: &Ledger, by: &Viewer, system: &str, erasing: Erasing) -> Result<ErasurePreview, Error> {
    let named = permissions::governed(ledger, by, system).await?;
    let head = permissions::governed(ledger, by, system_of(system)).await?;
    match erasing {
        Erasing::Person { subject, issuer } => {
            preview_of_person(ledger, by, &head, &PersonQuery { subject, issuer }).await
        }
        Erasing::Records(indexes) => {
            let chosen = chosen::records_to_erase(ledger, by, &named, indexes).await?;
            let mut preview = ErasurePreview { targeted: chosen.len() as u64, ..ErasurePreview::default() };
            count_kept(ledger, &named, &chosen, &mut preview).await?;
            Ok(preview)
        }
    }
}

async fn preview_of_person(
    ledger: &Ledger,
    by: &Viewer,
    head: &Head,
    query: &PersonQuery,
) -> Result<ErasurePreview, Error> {
    let traces = traces::person_to_erase(ledger, by, head, query).await?;
    lookups::record(ledger, by, head, Purpose::Request, &[persons::identify_one(ledger, head, query).await?]).await?;
    let head = permissions::governed(ledger, by, &head.name).await?;
    let lineage = heads::of_system(ledger, &head).await?;
    let mut preview = ErasurePreview::default();
    let mut of_staff = Vec::new();
    for log in &lineage {
        let found = search::run(ledger, log, &traces, u64::MAX).await?;
        preview.targeted += found.own.values().flatten().count() as u64;
        preview.mentioning += found.addressing.values().flatten().count() as u64;
        preview.candidates +=
            BTreeSet::from_iter(found.candidates.iter().map(|candidate| candidate.index)).len() as u64;
        for (_, batch) in [batches(&found.own), batches(&found.addressing)].concat() {
            count_kept(ledger, log, batch, &mut preview).await?;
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
                false => count_kept(ledger, log, batch, &mut preview).await?,
            }
        }
    }
    Ok(preview)
}

async fn count_kept(ledger: &Ledger, log: &Head, batch: &[u64], preview: &mut ErasurePreview) -> Result<(), Error> {
    let mut connection = ledger.connection().await?;
    let free = postponing::unprotected(ledger, &mut connection, log, batch, &[], &mut preview.postponed).await?;
    preview.kept += (batch.len() - free.len()) as u64;
    Ok(())
}
