//! Articles 12(3) and 14(5). A use is a session; a verification or an action names its match as its cause.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use whosent_evidence::{Facts, Kind, Outcome, PartName, Timestamp};

use super::{Cited, Identity, Topic, cited::Lists, named};
use crate::Record;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Biometric {
    pub uses: u64,
    /// How often each was named.
    pub databases: BTreeMap<String, u64>,
    pub matches: u64,
    /// Where a reader can start.
    pub first_matches: Vec<u64>,
    pub confirmed_twice: u64,
    /// A verifier turned it down, and nothing was done on it.
    pub rejected: u64,
    /// Who verified is erased or expired, so two people can no longer be told apart.
    pub no_longer_checkable: u64,
    /// By each verifier's label, how many verifications they made.
    pub verifiers: BTreeMap<String, u64>,
}

#[derive(Default)]
pub(super) struct Identifications {
    figures: Biometric,
    /// By session.
    uses: BTreeMap<Option<String>, Use>,
    matches: BTreeMap<u64, Match>,
}

#[derive(Default)]
struct Use {
    /// The starts that no end has followed.
    open: Vec<Cited>,
    /// Whether a start or an end shows that a use was under way.
    is_bounded: bool,
    has_database: bool,
}

struct Match {
    cited: Cited,
    session: Option<String>,
    confirmations: Vec<(Identity, Timestamp)>,
    is_rejected: bool,
    has_verifier: bool,
    /// Of those whose person is erased or expired.
    nameless_confirmations: Vec<Timestamp>,
    first_action: Option<Timestamp>,
}

impl Identifications {
    pub fn count(&mut self, record: &Record, kind: Kind, facts: &Facts) {
        let session = || facts.session.clone();
        match kind {
            Kind::UseStart => {
                self.figures.uses += 1;
                self.uses.entry(session()).or_default().open.push(Cited::of(record));
            }
            Kind::ReferenceDatabase => {
                facts.resource.iter().for_each(|name| *named(&mut self.figures.databases, name) += 1)
            }
            Kind::Match => drop(self.matches.insert(record.header.index, Match::new(record, session()))),
            _ => {}
        }
    }

    pub fn see(&mut self, record: &Record) {
        let Some(facts) = &record.facts else { return };
        if let Some(kind @ (Kind::UseStart | Kind::UseEnd | Kind::ReferenceDatabase)) = record.header.known_kind() {
            let one = self.uses.entry(facts.session.clone()).or_default();
            one.has_database |= kind == Kind::ReferenceDatabase && facts.resource.is_some();
            one.is_bounded |= kind != Kind::ReferenceDatabase;
            one.open.pop_if(|_| kind == Kind::UseEnd);
        }
        let Some(found) = facts.refs.first().and_then(|cause| self.matches.get_mut(cause)) else { return };
        let time = record.header.occurred;
        if record.header.is_action() && facts.outcome.as_deref() != Some(Outcome::Denied.into()) {
            found.first_action = Some(found.first_action.map_or(time, |first| first.min(time)));
        } else if record.header.is(Kind::Verification) {
            found.has_verifier |= record.part(PartName::Person).is_some();
            record.person.iter().for_each(|person| *named(&mut self.figures.verifiers, person.label()) += 1);
            match (facts.outcome.as_deref().and_then(|outcome| outcome.parse().ok()), &record.person) {
                (Some(Outcome::Success), Some(person)) => found.confirmations.push((person.identity(), time)),
                (Some(Outcome::Success), None) => {
                    found.nameless_confirmations.extend(record.part(PartName::Person).map(|_| time))
                }
                (outcome, _) => found.is_rejected |= outcome == Some(Outcome::Denied),
            }
        }
    }

    pub fn verifiers(&self) -> BTreeSet<Identity> {
        self.matches.values().flat_map(|found| &found.confirmations).map(|(identity, _)| identity.clone()).collect()
    }

    pub fn finish(mut self, standing_for: &BTreeMap<&Identity, &Identity>, lists: &mut Lists) -> Biometric {
        self.figures.first_matches = self.matches.keys().take(3).copied().collect();
        for found in self.matches.into_values() {
            let within = self.uses.get(&found.session);
            let lacks = [
                (Topic::MatchOutsideUse, !within.is_some_and(|one| one.is_bounded)),
                (Topic::MatchWithoutDatabase, !within.is_some_and(|one| one.has_database)),
                (Topic::MatchWithoutInput, found.cited.target.is_none()),
                (Topic::MatchWithoutVerifier, !found.has_verifier),
            ];
            lacks
                .into_iter()
                .filter(|&(_, lacks)| lacks)
                .for_each(|(topic, _)| lists.add(topic, || Some(found.cited.clone())));
            self.figures.matches += 1;
            let known = found.confirmers(standing_for);
            let nameless = found.nameless_confirmations.iter().filter(|&&time| found.is_in_time(time)).count();
            match (known + nameless, found.first_action) {
                _ if known >= 2 => self.figures.confirmed_twice += 1,
                (_, None) if found.is_rejected => self.figures.rejected += 1,
                (2.., _) => self.figures.no_longer_checkable += 1,
                (0, None) => {}
                (people, acted) => {
                    let finding =
                        format!("{people} of 2 confirmed{}", if acted.is_some() { " before the action" } else { "" });
                    lists.add(Topic::MatchNotConfirmedTwice, || Some(found.cited.with_finding(&finding)));
                }
            }
        }
        self.uses
            .into_values()
            .flat_map(|one| one.open)
            .for_each(|start| lists.add(Topic::UseNotEnded, || Some(start)));
        self.figures
    }
}

impl Match {
    fn new(record: &Record, session: Option<String>) -> Self {
        Self {
            cited: Cited::of(record),
            session,
            confirmations: Vec::new(),
            is_rejected: false,
            has_verifier: false,
            nameless_confirmations: Vec::new(),
            first_action: None,
        }
    }

    fn is_in_time(&self, time: Timestamp) -> bool {
        self.first_action.is_none_or(|action| time <= action)
    }

    /// One subject is one person, whatever its case or issuer: in doubt, two confirmations are not two people.
    fn confirmers(&self, standing_for: &BTreeMap<&Identity, &Identity>) -> usize {
        let in_time = self.confirmations.iter().filter(|&&(_, time)| self.is_in_time(time));
        let subjects = in_time.map(|(identity, _)| standing_for.get(identity).unwrap_or(&identity).0.to_lowercase());
        subjects.collect::<BTreeSet<_>>().len()
    }
}
