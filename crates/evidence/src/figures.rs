//! The figures of a report, as a pure function of the records in it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use strum::VariantArray;

use crate::{Attribution, Authorisation, Facts, Kind, Outcome, Person, Record, Timestamp};

/// How many records of each exception are kept to be listed. The count covers them all.
pub const MAX_LISTED: usize = 25;

/// A subject, and its issuer where that is known.
pub type Identity = (String, Option<String>);

#[derive(Debug, Default)]
pub struct Figures {
    pub records: u64,
    pub actions: u64,
    /// Actions that were read from a transcript afterwards, whether or not a person was named.
    pub imported_actions: u64,
    /// When the earliest and the latest action occurred.
    pub span: Option<(Timestamp, Timestamp)>,
    pub records_by_kind: BTreeMap<String, u64>,
    pub actions_by_attribution: BTreeMap<Attribution, u64>,
    pub actions_by_authorisation: BTreeMap<Authorisation, u64>,
    /// By the identity that stands for their aliases.
    pub persons: BTreeMap<Identity, PersonFigures>,
    /// Each linked identity, with the one that stands for it. Set these before adding a record.
    pub aliases: BTreeMap<Identity, Identity>,
    pub exceptions: BTreeMap<Exception, Exceptions>,
}

#[derive(Debug)]
pub struct PersonFigures {
    pub person: Person,
    /// The other subjects under which they acted.
    pub aliases: BTreeSet<String>,
    pub actions: u64,
    pub by_attribution: BTreeMap<Attribution, u64>,
    pub agents: BTreeSet<String>,
    pub last: Timestamp,
}

/// What an auditor should look at first, gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum Exception {
    Damaged,
    Unauthorised,
    Contradicted,
    Unattributed,
    Sealed,
    Unsuccessful,
}

#[derive(Debug, Default)]
pub struct Exceptions {
    pub count: u64,
    /// The first [`MAX_LISTED`] that were added.
    pub listed: Vec<Record>,
}

/// The `source` of records that were read from transcripts. No ingest key can have this name.
pub const IMPORT_SOURCE: &str = "import";

impl Figures {
    pub fn add(&mut self, record: &Record) {
        self.records += 1;
        *self.records_by_kind.entry(record.header.kind.clone()).or_default() += 1;
        for &exception in Exception::VARIANTS.iter().filter(|exception| exception.applies_to(record)) {
            let found = self.exceptions.entry(exception).or_default();
            found.count += 1;
            if found.listed.len() < MAX_LISTED {
                found.listed.push(record.clone());
            }
        }
        if record.header.is_action() {
            self.add_action(record);
        }
    }

    fn add_action(&mut self, record: &Record) {
        let time = record.header.occurred;
        self.actions += 1;
        self.span = Some(self.span.map_or((time, time), |(first, last)| (first.min(time), last.max(time))));
        let Some(facts) = &record.facts else { return };
        self.imported_actions +=
            u64::from(facts.source.as_deref().is_some_and(|source| source.split(':').next() == Some(IMPORT_SOURCE)));
        if let Some(grade) = facts.authorisation {
            *self.actions_by_authorisation.entry(grade).or_default() += 1;
        }
        let Some(grade) = facts.attribution else { return };
        *self.actions_by_attribution.entry(grade).or_default() += 1;
        let Some(person) = &record.person else { return };
        let identity = self.aliases.get(&person.identity()).cloned().unwrap_or_else(|| person.identity());
        let figures = self.persons.entry(identity).or_insert_with(|| PersonFigures {
            person: person.clone(),
            aliases: BTreeSet::new(),
            actions: 0,
            by_attribution: BTreeMap::new(),
            agents: BTreeSet::new(),
            last: time,
        });
        figures.actions += 1;
        figures.aliases.extend((person.subject != figures.person.subject).then(|| person.subject.clone()));
        figures.last = figures.last.max(time);
        figures.agents.extend(facts.agents.first().cloned());
        figures.person.name = figures.person.name.take().or_else(|| person.name.clone());
        *figures.by_attribution.entry(grade).or_default() += 1;
    }
}

impl Exception {
    fn applies_to(self, record: &Record) -> bool {
        let facts = record.facts.as_ref();
        let action = |test: fn(&Facts) -> bool| record.header.is_action() && facts.is_some_and(test);
        match self {
            Self::Damaged => record.is_damaged(),
            Self::Unauthorised => action(|facts| facts.authorisation == Some(Authorisation::Unauthorised)),
            Self::Contradicted => record.header.is(Kind::Sighting) && facts.is_some_and(|f| !f.contradicts.is_empty()),
            Self::Unattributed => action(|facts| facts.attribution == Some(Attribution::None)),
            Self::Sealed => record.header.is_action() && record.is_sealed(),
            Self::Unsuccessful => record.header.is_action() && record.outcome().is_some_and(Outcome::is_unsuccessful),
        }
    }
}
