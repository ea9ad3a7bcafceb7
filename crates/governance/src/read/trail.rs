//! What led to a record, and what came of it.

use std::collections::BTreeSet;

use whosent_evidence::Kind;
use whosent_log::Error;
use whosent_store::records;

use super::{Need, Readable, Reader};
use crate::filter::Filter;

/// Agents that keep answering each other can make a trail of any length.
const MAX_CAUSES: usize = 64;
/// Enough for the longest chain of agents, with a key for each.
const MAX_GROUNDS: usize = 160;
const MAX_EFFECTS: u64 = 50;

pub struct Trail {
    pub record: Readable,
    /// What it refers to first, what that refers to first, and so on.
    pub causes: Vec<Readable>,
    /// The tokens, directive and issuer keys that its grades rest on, as far as they are not among the causes; and
    /// the removals of all these.
    grounds: Vec<Readable>,
    /// The other reports of the record and of its causes, from which a reader can fold them too.
    pub(super) reports: Vec<Readable>,
}

impl Reader {
    pub async fn trail(&self, index: u64) -> Result<Trail, Error> {
        let record = self.record(index).await?;
        let mut causes: Vec<Readable> = Vec::new();
        while causes.len() < MAX_CAUSES {
            let latest = causes.last().unwrap_or(&record);
            let cause = latest.facts.as_ref().and_then(|facts| facts.refs.first().copied());
            // A later report can give an action its cause, so the links need not lead back in the log.
            let is_new = |cause: &u64| causes.iter().chain([&record]).all(|one| one.header.index != *cause);
            let Some(cause) = cause.filter(is_new).filter(|&cause| cause < self.head.checkpoint.size) else { break };
            let cause = self.disclose(&self.stored(cause).await?, Need::ReliedOn);
            let Some(cause) = self.folded(vec![cause]).await?.pop() else { break };
            // A review opens nothing to the readers of its own period.
            if latest.header.is(Kind::FindingReview) && !self.covers(&cause) {
                break;
            }
            causes.push(cause);
        }
        let shown = || causes.iter().chain([&record]);
        let mut further: BTreeSet<u64> = shown().flat_map(|one| &one.reports).map(|report| report.index).collect();
        further.extend(shown().flat_map(|one| &one.corrections).map(|correction| correction.index));
        shown().for_each(|one| _ = further.remove(&one.header.index));
        let reports = self.disclose_all(&further, Need::Background).await?;
        let mut trail = Trail { record, causes, grounds: Vec::new(), reports };
        while let Some(index) = trail.missing_ground().filter(|_| trail.grounds.len() < MAX_GROUNDS) {
            trail.grounds.push(self.disclose(&self.stored(index).await?, Need::ReliedOn));
        }
        let explained = trail.all().filter(|one| one.header.index != index || self.scope.contains(one.header.occurred));
        let removals: BTreeSet<u64> = explained.flat_map(Readable::removals).copied().collect();
        for removal in removals.into_iter().filter(|&removal| removal < self.head.checkpoint.size) {
            trail.grounds.push(self.disclose(&self.stored(removal).await?, Need::ReliedOn));
        }
        Ok(trail)
    }

    /// The first records in scope that refer to this one, and whether there are more.
    pub async fn effects(&self, index: u64) -> Result<(Vec<Readable>, bool), Error> {
        let reports = self.record(index).await?.into_record().reports.into_iter();
        let alike = reports.filter(|report| !report.is_result).map(|report| report.index).chain([index]);
        let reports = alike.collect();
        let query = self.query(&Filter::default()).await?;
        let mut rows =
            records::lists::effects(&mut self.ledger.connection().await?, &query, index, reports, MAX_EFFECTS + 1)
                .await?;
        let has_more = rows.len() as u64 > MAX_EFFECTS;
        rows.truncate(MAX_EFFECTS as usize);
        Ok((self.listed(&rows).await?, has_more))
    }
}

impl Trail {
    pub fn all(&self) -> impl Iterator<Item = &Readable> {
        [&self.record].into_iter().chain(&self.causes).chain(&self.grounds).chain(&self.reports)
    }

    fn missing_ground(&self) -> Option<u64> {
        let delegations = self.causes.iter().filter(|cause| cause.header.is(Kind::Delegation));
        let needing = [&self.record]
            .into_iter()
            .filter(|record| !record.header.is(Kind::FindingReview))
            .chain(delegations)
            .chain(&self.grounds);
        let mut refs = needing.flat_map(|record| {
            record.facts.iter().flat_map(|facts| &facts.refs).filter(|&&index| index < record.header.index)
        });
        refs.find(|&&index| self.all().all(|held| held.header.index != index)).copied()
    }
}
