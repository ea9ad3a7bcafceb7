//! A second report of an action. It is never a second action, and never replaces the first.

use whosent_evidence::{Absence, Facts, Hash, Kind, PartName, Person, Record};

use super::prepare::{Digests, Prepared};
use crate::{
    keys::Keys,
    store::records::{OPEN_PARTS, Stored},
};

/// What the first source said of an action.
#[derive(Clone)]
pub(super) struct Report {
    pub index: u64,
    pub source: Option<String>,
    kind: String,
    facts: Facts,
    person: Option<Person>,
    arguments_digest: Option<Hash>,
}

impl Report {
    pub fn of_new(index: u64, event: &Prepared) -> Self {
        let entry = &event.entry;
        Self {
            index,
            source: entry.facts.source.clone(),
            kind: entry.kind.to_string(),
            facts: entry.facts.clone(),
            person: entry.person.clone(),
            arguments_digest: event.arguments_digest,
        }
    }

    pub fn of_stored(stored: &Stored, keys: &Keys) -> Option<Self> {
        let record = Record::read(&stored.line(&OPEN_PARTS), |_| Absence::Unexplained).ok()?;
        let digests = stored.decrypt(PartName::Digest, &record.header, keys);
        let facts = record.facts.unwrap_or_default();
        Some(Self {
            index: stored.index,
            source: facts.source.clone(),
            kind: record.header.kind,
            person: record.person,
            arguments_digest: digests.and_then(|part| serde_json::from_str::<Digests>(&part.data).ok()?.arguments),
            facts,
        })
    }

    /// Makes the event a sighting of this action, which names the members in which the two differ.
    pub fn turn_into_sighting(&self, event: &mut Prepared) {
        fn differ<T: PartialEq>(first: Option<T>, later: Option<T>) -> bool {
            first.zip(later).is_some_and(|(first, later)| first != later)
        }
        let entry = &mut event.entry;
        let (first, later) = (&self.facts, &entry.facts);
        let subject = |person: &Option<Person>| person.as_ref().map(|person| person.subject.clone());
        let differences = [
            ("kind", self.kind != entry.kind.as_str()),
            ("person", differ(subject(&self.person), subject(&entry.person))),
            ("agents", !first.agents.is_empty() && !later.agents.is_empty() && first.agents != later.agents),
            ("recipient", differ(first.recipient.as_ref(), later.recipient.as_ref())),
            ("tool", differ(first.tool.as_ref(), later.tool.as_ref())),
            ("resource", differ(first.resource.as_ref(), later.resource.as_ref())),
            ("arguments", differ(self.arguments_digest, event.arguments_digest)),
            ("outcome", differ(first.outcome.as_ref(), later.outcome.as_ref())),
        ];
        // A name that became known in between is masked in only one of the two.
        entry.facts.contradicts = differences
            .iter()
            .filter(|(name, differs)| *differs && first.is_masked(name) == later.is_masked(name))
            .filter(|(name, _)| !first.approximate.iter().chain(&later.approximate).any(|other| other == name))
            .map(|(name, _)| (*name).into())
            .collect();
        entry.facts.refs = vec![self.index];
        (entry.facts.authorisation, entry.facts.breach, entry.facts.hole) = (None, None, None);
        entry.kind = Kind::Sighting;
        event.warnings.push(match entry.facts.contradicts.join(", ").as_str() {
            "" => format!("record {} already reports this call, so this is a sighting of it", self.index),
            members => format!("record {} reports this call otherwise, in: {members}", self.index),
        });
    }
}
