//! The JSON of the reading API.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;
use whosent_analysis::{Correction, PartState};
use whosent_evidence::{Facts, Hash, Period, Person, Summary, Timestamp};
use whosent_governance::{Opened, Readable, Reader};

#[derive(Serialize, ToSchema)]
pub struct Systems {
    pub systems: Vec<System>,
}

#[derive(Serialize, ToSchema)]
pub struct System {
    name: String,
    title: String,
    /// The log's first verifier key.
    key: String,
    size: u64,
    /// Those that the caller may read.
    periods: Vec<Period>,
}

#[derive(Serialize, ToSchema)]
pub struct Records {
    pub records: Vec<Record>,
    /// The cursor of the next page.
    pub next: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Record {
    index: u64,
    kind: String,
    occurred: Timestamp,
    recorded: Timestamp,
    leaf_hash: Hash,
    /// The records that account for its parts that are gone.
    removals: BTreeSet<u64>,
    /// All the records that report the same action or message, the best-placed first. Empty if this is the only one.
    reports: Vec<u64>,
    /// The agents that its token names, if `facts.agents` is another report's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    token_agents: Vec<String>,
    /// Null if no report says how it ended.
    outcome: Option<String>,
    /// As the evidence format describes them, folded from all those reports.
    #[schema(value_type = Option<Object>)]
    facts: Option<Facts>,
    person: Option<Person>,
    /// The pseudonyms of the people whom it affects.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    about: Vec<String>,
    summary: Option<Summary>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    corrections: Vec<Correction>,
    /// Each is `disclosed` or `altered`, or has the reason why it is absent.
    #[schema(value_type = BTreeMap<String, String>)]
    parts: BTreeMap<String, Value>,
    /// Under a grant.
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<Value>,
    /// Under a grant.
    #[serde(skip_serializing_if = "Option::is_none")]
    digest: Option<Value>,
}

impl From<&Reader> for System {
    fn from(reader: &Reader) -> Self {
        let head = reader.head().clone();
        Self {
            name: head.name,
            title: head.title,
            key: head.key,
            size: head.checkpoint.size,
            periods: reader.periods().into(),
        }
    }
}

impl From<Readable> for Record {
    fn from(readable: Readable) -> Self {
        let removals = readable.removals().clone();
        let outcome = readable.outcome().map(Into::into);
        let whosent_analysis::Record {
            header,
            leaf_hash,
            facts,
            person,
            about,
            summary,
            corrections,
            parts,
            reports,
            token_agents,
        } = readable.into_record();
        let in_a_word =
            |state: PartState| if let PartState::Absent(reason) = state { json!(reason) } else { json!(state) };
        Self {
            index: header.index,
            kind: header.kind,
            occurred: header.occurred,
            recorded: header.recorded,
            leaf_hash,
            removals,
            token_agents,
            reports: reports.iter().map(|report| report.index).collect(),
            outcome,
            facts,
            person,
            about,
            summary,
            corrections,
            parts: parts.into_iter().map(|(name, state)| (name, in_a_word(state))).collect(),
            detail: None,
            digest: None,
        }
    }
}

impl Record {
    pub fn add_guarded(&mut self, opened: Opened) {
        let opened = opened.into_parts();
        self.parts.extend(opened.keys().map(|name| (name.clone(), json!(PartState::Disclosed))));
        [self.detail, self.digest] =
            ["detail", "digest"].map(|name| serde_json::from_str(&opened.get(name)?.data).ok());
    }
}
