//! What people did to the log itself: declarations, policies, removals, holds, access and reviews.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::Value;
use whosent_evidence::{Circumstance, Declaration, Kind, Period, RemovalReason, Timestamp};

use super::{Cited, MAX_LISTED, MAX_NAMES, Topic, cited::Lists, named};
use crate::{Change, Record, law::Description};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Governance {
    /// The newest in the log, also if it was made after the period.
    pub declared: Option<Declared>,
    /// The newest of those that have been in force since the period began, oldest first.
    pub policies: Vec<PolicyInForce>,
    /// When the oldest record about agents that still has its facts was written.
    pub oldest_readable: Option<Timestamp>,
    /// How many records lost parts. One that lost parts twice counts twice.
    pub removed: BTreeMap<RemovalReason, u64>,
    /// At the end of the period.
    pub holds_in_force: BTreeSet<u64>,
    /// By what happened, such as `approved`.
    pub grants: BTreeMap<String, u64>,
    pub unreviewed_break_glass: BTreeSet<u64>,
    /// The versions that were declared for the period, each with the record that first names it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub versions: Vec<(String, u64)>,
    /// Only in version 1: the newest review of each of the first thousand records to get one.
    #[serde(skip_serializing_if = "Option::is_none")]
    reviews: Option<BTreeMap<u64, Cited>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Declared {
    pub index: u64,
    pub time: Timestamp,
    pub declaration: Declaration,
    #[serde(flatten)]
    pub description: Description,
}

#[derive(Clone, Debug, Serialize)]
pub struct PolicyInForce {
    pub index: u64,
    pub time: Timestamp,
    /// By part, such as `24 months`.
    pub terms: Value,
    /// Version 1 has neither of these two.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keeps_arguments: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

pub(super) struct Governing(Governance);

impl PolicyInForce {
    /// What stands before the reason, in its record's sentence.
    pub const REASON: &str = ". Reason: ";
}

impl Declared {
    /// The newest of `all`, which has the newest first, with each regime that has been declared at or since that time.
    /// Dropping a regime later must not take a missed limit out of a report.
    pub fn for_incident(all: &[Self], aware: Timestamp) -> Option<Declaration> {
        let mut newest = all.first()?.declaration.clone();
        let since = all.iter().take(all.iter().take_while(|one| one.time > aware).count() + 1);
        let regimes = since.flat_map(|one| &one.declaration.circumstances).copied();
        newest
            .circumstances
            .extend(regimes.filter(|one| matches!(one, Circumstance::FinancialInstitution | Circumstance::Nis2)));
        Some(newest)
    }

    pub fn of(record: &Record) -> Option<Self> {
        let declaration = record.facts.as_ref().filter(|_| record.header.is(Kind::Declaration))?.declaration.clone()?;
        let description = record.summary.as_ref().map(|summary| Description::from_summary(&summary.text));
        Some(Self {
            index: record.header.index,
            time: record.header.recorded,
            declaration: *declaration,
            description: description.unwrap_or_default(),
        })
    }
}

impl Governance {
    /// What is declared after the period counts only if nothing was declared before.
    fn note_version(&mut self, period: Period) {
        let Some(Declared { index, time, description, .. }) = &self.declared else { return };
        if period.starts_after(*time) {
            self.versions.clear();
        }
        let counts = (!period.has_ended_at(*time) || self.versions.is_empty()) && self.versions.len() < MAX_NAMES;
        let is_new = |version: &String| counts && self.versions.iter().all(|(known, _)| known != version);
        let version = description.version.clone().filter(is_new);
        self.versions.extend(version.map(|version| (version, *index)));
    }
}

impl Governing {
    pub fn new(is_version_1: bool) -> Self {
        Self(Governance { reviews: is_version_1.then(BTreeMap::new), ..Governance::default() })
    }

    pub fn see(&mut self, record: &Record, period: Period) {
        let (found, Some(facts), index, time) =
            (&mut self.0, &record.facts, record.header.index, record.header.recorded)
        else {
            return;
        };
        match (record.header.known_kind(), Change::of(facts), facts.refs.first()) {
            (Some(Kind::Declaration), ..) => {
                found.declared = Declared::of(record);
                found.note_version(period);
            }
            (Some(Kind::FindingReview), _, Some(&reviewed)) => {
                let has_room = |all: &&mut BTreeMap<_, _>| all.len() < MAX_NAMES || all.contains_key(&reviewed);
                if let Some(reviews) = found.reviews.as_mut().filter(has_room) {
                    reviews.insert(reviewed, Cited::of(record));
                }
            }
            (Some(Kind::Grant), Some(Change::Reviewed), Some(grant)) => _ = found.unreviewed_break_glass.remove(grant),
            (Some(Kind::Policy), ..) => {
                let superseded = if period.starts_after(time) {
                    found.policies.len()
                } else {
                    usize::from(found.policies.len() >= MAX_LISTED)
                };
                found.policies.drain(..superseded);
                let reason = record.summary.as_ref().and_then(|summary| summary.text.split_once(PolicyInForce::REASON));
                let is_version_1 = found.reviews.is_some();
                found.policies.extend(facts.policy.as_ref().map(|policy| PolicyInForce {
                    index,
                    time,
                    terms: policy["terms"].clone(),
                    keeps_arguments: policy["keeps_arguments"].as_bool().filter(|_| !is_version_1),
                    reason: reason.filter(|_| !is_version_1).map(|(_, reason)| reason.into()),
                }));
            }
            _ if period.has_ended_at(time) => {}
            (Some(Kind::Hold), Some(Change::Placed), _) => _ = found.holds_in_force.insert(index),
            (Some(Kind::Hold), Some(Change::Released), Some(hold)) => _ = found.holds_in_force.remove(hold),
            _ => {}
        }
    }

    pub fn count(&mut self, record: &Record, lists: &mut Lists) {
        let (Some(kind), Some(facts)) = (record.header.known_kind(), &record.facts) else { return };
        match (kind, facts.change.as_deref().unwrap_or_default()) {
            (Kind::Policy | Kind::Declaration, _) => lists.add_record(Topic::PolicyChange, record),
            (Kind::Hold, _) => lists.add_record(Topic::Hold, record),
            (Kind::Removal, _) => {
                let records = facts.ranges.iter().map(|&(first, last)| last.saturating_sub(first).saturating_add(1));
                let Some(removed) = facts.reason.map(|reason| self.0.removed.entry(reason).or_default()) else {
                    return;
                };
                *removed = records.fold(*removed, u64::saturating_add);
                lists.add_record(Topic::Removal, record);
            }
            (Kind::Grant, change) => {
                *named(&mut self.0.grants, change) += 1;
                let breaks_glass = Change::of(facts) == Some(Change::BreakGlass);
                self.0.unreviewed_break_glass.extend(breaks_glass.then_some(record.header.index));
                lists.add_record(if breaks_glass { Topic::BreakGlass } else { Topic::Grant }, record);
            }
            _ if kind.is_sourced() => _ = self.0.oldest_readable.get_or_insert(record.header.recorded),
            _ => {}
        }
    }

    pub fn finish(self) -> Governance {
        self.0
    }
}
