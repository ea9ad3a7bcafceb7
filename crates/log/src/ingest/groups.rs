//! The groups of reports that a commit may add to, and the choice of the one that a new report belongs in.

use std::collections::{BTreeSet, HashMap};

use whosent_analysis::{Record, figures::Identity, fold::fold};
use whosent_evidence::{Hash, Kind, Person, Route, Timestamp};

use super::report::{Class, Report};

/// Far more than there are routes. Each further report reads the whole group, so a source must not grow it without end.
const MAX_REPORTS: usize = 64;
/// The product that copies a session's lines, with their ids and times, into a new session.
const FORKS_SESSIONS: &str = "claude-code";

#[derive(Default)]
pub(super) struct Groups {
    /// By its first record. The reports of each are in the log's order.
    reports: HashMap<u64, Vec<Report>>,
    by_call: HashMap<Hash, BTreeSet<u64>>,
    /// The group and index of the reports that a fork may have copied.
    by_time: HashMap<Timestamp, Vec<(u64, u64)>>,
    /// Those that have gained a report.
    grown: BTreeSet<u64>,
    /// The identities that are linked as aliases, each with the number that they share.
    pub aliases: HashMap<Identity, usize>,
}

impl Groups {
    pub fn insert(&mut self, report: Report) {
        let group = report.record.group();
        report.keys.call.into_iter().for_each(|key| _ = self.by_call.entry(key).or_default().insert(group));
        if may_be_copied(&report.record) {
            self.by_time.entry(report.record.header.occurred).or_default().push((group, report.index()));
        }
        self.reports.entry(group).or_default().push(report);
    }

    pub fn add(&mut self, report: Report) {
        self.grown.extend(Some(report.record.group()).filter(|&group| group != report.index()));
        self.insert(report);
    }

    pub fn members(&self, group: u64) -> &[Report] {
        self.reports.get(&group).map_or(&[], Vec::as_slice)
    }

    pub fn persons(&self) -> impl Iterator<Item = &Person> {
        self.reports.values().flatten().filter_map(|report| report.record.person.as_ref())
    }

    /// The report that stands for the others of that class.
    pub fn standing_for(&self, group: u64, class: Class) -> Option<&Report> {
        self.members(group)
            .iter()
            .rfind(|one| one.class() == Some(class) && !one.record.header.is(Kind::DuplicateReport))
    }

    fn has_room(&self, group: u64, new: &Report) -> bool {
        new.is_the_gateways() || self.members(group).len() < MAX_REPORTS
    }

    /// Whether a result that names a record of that group as its cause answers it.
    pub fn is_answered_by(&self, group: u64, result: &Report) -> bool {
        self.standing_for(group, Class::Action).is_some() && self.is_open_to(group, result)
    }

    /// The group that has the same action or message under one of these keys.
    pub fn find(&self, new: &Report, keys: [Option<Hash>; 2]) -> Option<u64> {
        let candidates = keys.iter().flatten().filter_map(|key| self.by_call.get(key)).flatten().copied();
        let candidates = candidates.filter(|&group| self.is_open_to(group, new));
        let of_class =
            |group: u64, class: Class| self.members(group).iter().filter(move |one| one.class() == Some(class));
        let is_about_its_call = |&group: &u64| {
            let mut about_calls = of_class(group, Class::Action).chain(of_class(group, Class::Result));
            about_calls.any(|one| one.shares_scope_with(new))
        };
        match new.class()? {
            Class::Action => {
                let calls = |group| of_class(group, Class::Action);
                let same_call = |&group: &u64| !calls(group).any(|call| call.is_another_call_than(new));
                // Where an id was used again, the calls pair up by what they did, and then in their order.
                candidates.filter(is_about_its_call).filter(same_call).min_by_key(|&group| {
                    let has_tool = self.members(group).iter().all(|one| one.has_tool_of(new));
                    (!has_tool, !calls(group).any(|call| call.has_arguments_of(new)), group)
                })
            }
            Class::Result => candidates.filter(is_about_its_call).max_by_key(|&group| {
                let has_tool = self.members(group).iter().all(|one| one.has_tool_of(new));
                (has_tool, of_class(group, Class::Action).any(|call| call.has_sender_of(new)), group)
            }),
            class => {
                // A person may say the same twice. Each sender's reports pair up with different ones of another's.
                let is_free = |&group: &u64| {
                    let is_unlike = |one: &Report| one.has_sender_of(new) || one.has_text_of(new) == Some(false);
                    of_class(group, class).any(|one| one.shares_scope_with(new))
                        && !self.members(group).iter().any(is_unlike)
                };
                let micros = |one: &Report| one.record.header.occurred.micros();
                let distance = |&group: &u64| of_class(group, class).map(|one| micros(one).abs_diff(micros(new))).min();
                candidates.filter(|_| new.facts().route.is_some()).filter(is_free).min_by_key(distance)
            }
        }
    }

    /// The group of the report of which this one is a fork's copy. An id starts with its session.
    pub fn with_original_of(&self, new: &Report) -> Option<u64> {
        let own_id = |one: &Report| Some(one.facts().id.as_deref()?.split_once('/')?.1.to_owned());
        let id = own_id(new).filter(|_| may_be_copied(&new.record))?;
        let alike = self.by_time.get(&new.record.header.occurred)?;
        alike.iter().filter(|&&(group, _)| self.is_open_to(group, new)).find_map(|&(group, index)| {
            let one = self.members(group).iter().find(|one| one.index() == index)?;
            (one.has_sender_of(new) && one.has_tool_of(new) && own_id(one).as_ref() == Some(&id)).then_some(group)
        })
    }

    /// Each record of the groups that have grown, as it was signed and as it is now shown.
    pub fn folded(&self) -> impl Iterator<Item = (&Record, Record)> {
        self.grown.iter().flat_map(|&group| {
            let signed = self.members(group).iter().map(|report| &report.record);
            let mut shown: Vec<Record> = signed.clone().cloned().collect();
            fold(&mut shown);
            signed.zip(shown)
        })
    }

    /// No report joins another person's.
    pub fn is_open_to(&self, group: u64, new: &Report) -> bool {
        let is_same = |one: &Person, other: &Person| {
            let is_alike = one.subject == other.subject
                && (one.issuer == other.issuer || one.issuer.is_none() || other.issuer.is_none());
            let alias = |person: &Person| self.aliases.get(&person.identity());
            is_alike || alias(one).is_some_and(|number| Some(number) == alias(other))
        };
        self.has_room(group, new) && self.members(group).iter().all(|one| one.may_be_of_person_in(new, is_same))
    }
}

fn may_be_copied(record: &Record) -> bool {
    record.facts.as_ref().is_some_and(is_forkable)
}

pub(super) fn is_forkable(facts: &whosent_evidence::Facts) -> bool {
    facts.known_route() == Some(Route::Transcript) && facts.agents.first().is_some_and(|agent| agent == FORKS_SESSIONS)
}
