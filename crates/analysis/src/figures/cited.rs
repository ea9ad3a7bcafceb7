use std::collections::BTreeMap;

use serde::Serialize;
use whosent_evidence::{Attribution, Facts, Person, Timestamp};
use whosent_tokens::directive::Breach;

use super::{Identity, MAX_LISTED};
use crate::{Absence, PartState, Record};

const MAX_TEXT_CHARS: usize = 240;
const MAX_AGENTS: usize = 4;

/// What a report lists records for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Topic {
    Damaged,
    Unauthorised,
    Contradicted,
    Unattributed,
    Sealed,
    Unsuccessful,
    /// These are among the unsuccessful too. Version 1 does not list them.
    Denied,
    Approval,
    /// An override or a stop.
    Intervention,
    ModelChange,
    PolicyChange,
    Removal,
    Hold,
    Grant,
    BreakGlass,
    UseNotEnded,
    MatchOutsideUse,
    MatchWithoutDatabase,
    MatchWithoutInput,
    MatchWithoutVerifier,
    MatchNotConfirmedTwice,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Listing {
    pub count: u64,
    pub listed: Vec<Cited>,
}

/// As much of a record as a report shows.
#[derive(Clone, Debug, Serialize)]
pub struct Cited {
    pub index: u64,
    pub occurred: Timestamp,
    pub kind: String,
    pub person: Option<String>,
    /// A report makes the pseudonym from it.
    #[serde(skip)]
    pub identity: Option<Identity>,
    pub grade: Option<Attribution>,
    pub imported: bool,
    pub agents: Vec<String>,
    pub tool: Option<String>,
    pub target: Option<String>,
    pub text: Option<String>,
    pub breach: Option<Breach>,
    /// A few words on what is particular to it, such as an outcome.
    pub finding: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub corrections: Vec<String>,
}

#[derive(Default)]
pub(super) struct Lists(pub BTreeMap<Topic, Listing>);

impl Cited {
    pub fn of(record: &Record) -> Self {
        let no_facts = Facts::default();
        let facts = record.facts.as_ref().unwrap_or(&no_facts);
        let damaged = record.parts.iter().filter_map(|(name, state)| match state {
            PartState::Altered => Some(format!("{name} altered")),
            PartState::Absent(Absence::Lost) => Some(format!("{name} missing")),
            _ => None,
        });
        let differences = facts.contradicts.iter().map(|member| format!("{member} differs"));
        Self {
            index: record.header.index,
            occurred: record.header.occurred,
            kind: shortened(&record.header.kind),
            person: record.person.as_ref().map(|person| shortened(person.label())),
            identity: record.person.as_ref().map(Person::identity),
            grade: facts.attribution,
            imported: record.is_imported(),
            agents: short_chain(&facts.agents),
            tool: facts.tool.as_deref().map(shortened),
            target: facts.resource.as_deref().or(facts.recipient.as_deref()).map(shortened),
            text: record
                .summary
                .as_ref()
                .map(|summary| shortened(&summary.text.split_ascii_whitespace().collect::<Vec<_>>().join(" "))),
            breach: facts.breach,
            corrections: record.corrections.iter().map(ToString::to_string).collect(),
            finding: damaged.chain(differences).reduce(|all, next| format!("{all}, {next}")).as_deref().map(shortened),
        }
    }

    pub(super) fn with_finding(self, finding: &str) -> Self {
        Self { finding: Some(shortened(finding)), ..self }
    }
}

impl Lists {
    /// `cite` runs only while the list has room.
    pub fn add(&mut self, topic: Topic, cite: impl FnOnce() -> Option<Cited>) {
        let listing = self.0.entry(topic).or_default();
        listing.count += 1;
        if listing.listed.len() < MAX_LISTED {
            listing.listed.extend(cite());
        }
    }

    pub fn add_record(&mut self, topic: Topic, record: &Record) {
        self.add(topic, || Some(Cited::of(record)));
    }

    pub fn has_room(&self, topic: Topic) -> bool {
        self.0.get(&topic).is_none_or(|listing| listing.listed.len() < MAX_LISTED)
    }
}

/// A long chain keeps both ends: the agent that the person sent, and the one that acted.
pub(super) fn short_chain(agents: &[String]) -> Vec<String> {
    match agents {
        [first, between @ .., last] if agents.len() > MAX_AGENTS => {
            vec![shortened(first), format!("({} more)", between.len()), shortened(last)]
        }
        _ => agents.iter().map(|agent| shortened(agent)).collect(),
    }
}

fn shortened(text: &str) -> String {
    text.char_indices().nth(MAX_TEXT_CHARS).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}
