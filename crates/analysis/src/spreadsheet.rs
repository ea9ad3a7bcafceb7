//! A record as a row of the CSV. The export writes these cells, and the verifier of a pack expects them.

use whosent_evidence::{Facts, PartName, Timestamp};

use crate::{Absence, PartState, Record};

/// How many columns a pack with version 1 of the figures has.
pub(crate) const FIRST_COLUMNS: usize = 16;
pub const COLUMNS: [&str; 24] = [
    "index",
    "occurred",
    "recorded",
    "kind",
    "session",
    "person",
    "person_name",
    "agent_chain",
    "tool",
    "resource",
    "outcome",
    "attribution",
    "authorisation",
    "summary",
    "leaf_hash",
    "note",
    "person_issuer",
    "about",
    "corrections",
    "source",
    "event_id",
    "call_id",
    "recipient",
    "model",
];

/// `time` writes a time in the reader's zone.
pub fn cells(record: &Record, time: impl Fn(Timestamp) -> String) -> [String; COLUMNS.len()] {
    let no_facts = Facts::default();
    let facts = record.facts.as_ref().unwrap_or(&no_facts);
    let person = record.person.as_ref();
    let text = |value: Option<&String>| value.cloned().unwrap_or_default();
    [
        record.header.index.to_string(),
        time(record.header.occurred),
        time(record.header.recorded),
        record.header.kind.clone(),
        text(facts.session.as_ref()),
        text(person.map(|person| &person.subject)),
        text(person.and_then(|person| person.name.as_ref())),
        facts.agents.join(" > "),
        text(facts.tool.as_ref()),
        text(facts.resource.as_ref()),
        text(facts.outcome.as_ref()),
        facts.attribution.map(|grade| grade.to_string()).unwrap_or_default(),
        facts.authorisation.map(|grade| grade.to_string()).unwrap_or_default(),
        text(record.summary.as_ref().map(|summary| &summary.text)),
        record.leaf_hash.to_string(),
        note(record),
        text(person.and_then(|person| person.issuer.as_ref())),
        record.about.join(" "),
        record.corrections.iter().map(ToString::to_string).collect::<Vec<_>>().join(" "),
        text(facts.source.as_ref()),
        text(facts.id.as_ref()),
        text(facts.call_id.as_ref()),
        text(facts.recipient.as_ref()),
        text(facts.model.as_ref()),
    ]
}

/// Why a row shows less than its record was written with.
fn note(record: &Record) -> String {
    let mut notes = Vec::new();
    for (name, state) in &record.parts {
        // `None` for the parts that have no column: that those are withheld is no news.
        let shown = match name.parse() {
            Ok(PartName::Facts) => Some(record.facts.is_some()),
            Ok(PartName::Person) => Some(record.person.is_some()),
            Ok(PartName::About) => Some(!record.about.is_empty()),
            Ok(PartName::Summary) => Some(record.summary.is_some()),
            _ => None,
        };
        let problem = match (state, shown) {
            (PartState::Altered, _) => "altered",
            (PartState::Absent(Absence::Lost), _) => "missing",
            (PartState::Absent(_), Some(_)) => state.removed().unwrap_or("withheld"),
            (PartState::Disclosed, Some(false)) => "unreadable",
            _ => continue,
        };
        notes.push(format!("{name} {problem}"));
    }
    notes.extend(record.facts.as_ref().and_then(|facts| facts.breach).map(|breach| breach.meaning().into()));
    if !record.token_agents.is_empty() {
        notes.push(format!("the token names only {}", record.token_agents.join(" > ")));
    }
    if record.is_sealed() {
        notes.push("only ciphertext was sent".into());
    }
    if record.summary.as_ref().is_some_and(|summary| summary.cut) {
        notes.push("summary cut".into());
    }
    notes.join(", ")
}
