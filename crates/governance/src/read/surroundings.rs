//! What a report says beside its figures. No bundle proves these: they are the server's word.

use std::collections::BTreeMap;

use whosent_analysis::{
    figures::{Figures, Identity, OTHERS},
    findings::Status,
};
use whosent_evidence::{GATEWAY_SOURCE, Period, TOKEN_SOURCE, Timestamp};
use whosent_log::{Error, cases};
use whosent_store as store;
use whosent_store::system_of;

use super::{Reader, reporting::Reporting};
use crate::model::{finding::Finding, incident::Incident};

/// Whether the source is no ingest key.
pub(crate) fn is_built_in(source: &str) -> bool {
    [GATEWAY_SOURCE, OTHERS].contains(&source) || source.starts_with(TOKEN_SOURCE)
}

impl Reader {
    /// The sources that never belonged to one person, and when each was added. With a period, only those in force in it.
    pub(crate) async fn shared_sources(&self, during: Option<Period>) -> Result<BTreeMap<String, Timestamp>, Error> {
        let mut connection = self.ledger.connection().await?;
        let log = store::logs::open_log_of(&mut connection, self.head.id).await?;
        Ok(store::sources::shared(&mut connection, log, during).await?)
    }
}

impl Reporting {
    /// The same in each report of a system, and no use in another's.
    pub fn pseudonyms(&self, figures: &Figures) -> BTreeMap<Identity, String> {
        let cited = figures.lists.values().flat_map(|listing| &listing.listed).flat_map(|cited| &cited.identity);
        let listed = figures.persons.iter().flat_map(|person| &person.identities);
        let pseudonym =
            |(subject, issuer): &Identity| self.pseudonym(&[subject, issuer.as_deref().unwrap_or_default()]);
        cited.chain(listed).map(|identity| (identity.clone(), format!("S-{}", pseudonym(identity)))).collect()
    }

    /// A key that belongs to one person is often named after them, so it gets a pseudonym too.
    pub async fn personal_sources(&self, figures: &Figures) -> Result<BTreeMap<String, String>, Error> {
        let shared = self.reader.shared_sources(None).await?;
        // An erasure can delete a personal key, so any that is not known to be shared counts as one.
        let is_personal = |name: &&String| !shared.contains_key(*name) && !is_built_in(name);
        let names = figures.coverage.sources.keys().filter(is_personal);
        Ok(names.map(|name| (name.clone(), format!("K-{}", self.pseudonym(&[name])))).collect())
    }

    /// The shared keys that were in force at some time in the period. Each is expected to send from the time given.
    pub async fn expected_sources(&self) -> Result<BTreeMap<String, Timestamp>, Error> {
        self.reader.shared_sources(Some(self.filter.period)).await
    }

    /// Oldest first: those that were under way in the period, and later ones that are still open if the viewer may
    /// know of them. A report must not hide one, but it has the title only if the viewer may read that.
    pub async fn incidents(&self) -> Result<Vec<(u64, Incident)>, Error> {
        let Reader { ledger, head, .. } = &self.reader;
        let period = self.filter.period;
        let mut all = cases::load::<Incident>(ledger, head.id).await?;
        all.retain(|(index, incident)| {
            let began = incident.assessment.map_or(incident.opened, |found| found.aware.min(incident.opened));
            let is_over = incident.closed.is_some_and(|closed| period.starts_after(closed));
            let is_pending = incident.closed.is_none() && self.may_read(incident.opened);
            *index < head.checkpoint.size && (is_pending || (!period.has_ended_at(began) && !is_over))
        });
        for (_, incident) in &mut all {
            incident.pins.clear();
            if !self.may_read(incident.opened) {
                incident.title.clear();
            }
        }
        all.reverse();
        Ok(all)
    }

    /// Those that began by the period's end, and were not settled before its start. Each comes with whether the viewer
    /// may know its present state.
    pub async fn findings(&self) -> Result<Vec<(u64, Finding, bool)>, Error> {
        let Reader { ledger, head, .. } = &self.reader;
        let period = self.filter.period;
        let mut all = cases::load::<Finding>(ledger, head.id).await?;
        all.retain(|(index, finding)| {
            let is_settled =
                finding.status != Status::Open && period.starts_after(finding.changed.max(finding.seen.last));
            *index < head.checkpoint.size && !period.has_ended_at(finding.seen.first) && !is_settled
        });
        let may_know = |time| period.starts_after(time) || self.may_read(time);
        Ok(all.into_iter().map(|(index, finding)| (index, finding.clone(), may_know(finding.changed))).collect())
    }

    /// A prepared report is the same for all its readers.
    fn may_read(&self, time: Timestamp) -> bool {
        let Reader { head, viewer, is_historic, .. } = &self.reader;
        self.filter.period.contains(time) || (!is_historic && viewer.export_scope(&head.name).contains(time))
    }

    /// As it reads now. It is empty unless the file was opened in the period.
    pub async fn title_of_incident(&self, index: u64) -> Result<String, Error> {
        let Reader { ledger, head, .. } = &self.reader;
        let found = cases::at::<Incident>(ledger, &mut ledger.connection().await?, head.id, index).await?;
        let found = found.filter(|incident| self.filter.period.contains(incident.opened));
        Ok(found.map(|incident| incident.title).unwrap_or_default())
    }

    fn pseudonym(&self, pieces: &[&str]) -> String {
        let start = ["pseudonym in a report", system_of(&self.reader.head.name)];
        hex::encode_upper(&self.reader.ledger.keys().identify(&[&start, pieces].concat()).0[..4])
    }
}
