//! The figures of a report, as a pure function of records.
//!
//! A pack holds them as JSON, and every later verifier must recompute that exactly. So what is counted here never
//! changes within a [`VERSION`], and it holds no prose.

mod audit;
mod biometric;
mod calls;
mod cited;
mod contents;
mod coverage;
mod governance;
mod persons;
mod silence;
mod tally;
mod zone;

use std::collections::BTreeMap;

pub use audit::{Audit, MAX_REVIEWS, Review, Sample, sample_summary};
pub use biometric::Biometric;
pub use cited::{Cited, Listing, Topic};
pub use contents::{Contents, Share};
pub use coverage::{Coverage, Pause, SourceActivity};
pub use governance::{Declared, Governance, PolicyInForce};
pub use persons::{PERSON_BANDS, PersonFigures};
use serde::Serialize;
pub use tally::Tally;
use whosent_evidence::{Attribution, Authorisation, Gap, Period, Timestamp, is_import};
pub use zone::Zone;

use crate::Record;

/// The members that version 1 lacks.
const SINCE_VERSION_2: [&str; 6] = ["zone", "coverage", "contents", "denied", "audit", "persons_by_band"];
/// Version 1 counted each record as it was signed. Version 2 counts what [`crate::fold`] makes of them.
pub const VERSION: u32 = 2;
/// How many records of each topic are kept to be listed. The count covers them all.
pub const MAX_LISTED: usize = 25;
/// Up to a hundred pages of a PDF.
pub const MAX_PERSONS: usize = 2000;
/// Names beyond these many are counted together, under [`OTHERS`].
const MAX_NAMES: usize = 1000;
pub const OTHERS: &str = "(others)";

/// A subject, and its issuer where that is known.
pub type Identity = (String, Option<String>);
/// The earliest and the latest time.
pub type Span = Option<(Timestamp, Timestamp)>;

#[derive(Clone, Debug, Serialize)]
pub struct Figures {
    pub version: u32,
    /// A record belongs to it by the time at which it occurred.
    pub period: Period,
    /// The end of the period, or the time of the report if that is earlier.
    pub until: Timestamp,
    #[serde(flatten)]
    pub counts: Counts,
    pub person_count: u64,
    /// The first [`MAX_PERSONS`], by name.
    pub persons: Vec<PersonFigures>,
    /// The groups of identities that count as one person. They are the operator's word, and not in the log.
    pub aliases: Vec<Vec<Identity>>,
    pub lists: BTreeMap<Topic, Listing>,
    /// How many persons have as many actions as each of [`PERSON_BANDS`] allows, and more than the one before it.
    pub persons_by_band: [u64; PERSON_BANDS.len()],
    pub zone: Zone,
    pub coverage: Coverage,
    pub contents: Contents,
    /// By tool. An action with none is under its kind.
    pub denied: BTreeMap<String, Usage>,
    pub audit: Audit,
    pub biometric: Biometric,
    pub governance: Governance,
    /// Only in version 1.
    #[serde(flatten)]
    silences: Option<silence::Silent>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Counts {
    pub records: u64,
    pub records_by_kind: BTreeMap<String, u64>,
    /// Written after the period had ended.
    pub late_records: u64,
    /// Of sources, and with their facts expired or erased. They count here and by kind, and little else is known of them.
    pub records_without_facts: u64,
    /// The approvals, overrides, stops and verifications that name a person, by kind.
    pub oversight: BTreeMap<String, u64>,
    pub actions: Actions,
    /// The actions that were read from transcripts afterwards.
    pub imported: Actions,
    /// When those were written to the log.
    pub imported_during: Span,
    pub actions_by_authorisation: BTreeMap<Authorisation, u64>,
    /// These actions keep their grade, and who the person was is erased or expired.
    pub actions_with_person_removed: u64,
    /// By the date in the figures' zone.
    pub actions_by_day: BTreeMap<String, BTreeMap<Attribution, u64>>,
    pub calls_without_outcome: u64,
    pub gaps: BTreeMap<Gap, u64>,
    /// Of the records that sources sent as things happened.
    pub live_sources: BTreeMap<String, Usage>,
    /// Of any record that names one.
    pub models: BTreeMap<String, Usage>,
    pub tools: BTreeMap<String, Usage>,
    /// By the agents of an action, shortened and joined by [`CHAIN_SEPARATOR`].
    pub chains: BTreeMap<String, Usage>,
}

pub const CHAIN_SEPARATOR: &str = "\u{1f}";

#[derive(Clone, Debug, Default, Serialize)]
pub struct Actions {
    pub count: u64,
    /// An action whose facts are gone has no grade.
    pub by_attribution: BTreeMap<Attribution, u64>,
    pub span: Span,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Usage {
    pub records: u64,
    pub actions: u64,
    pub unsuccessful: u64,
    /// The first in the log's order.
    pub first_record: u64,
    pub span: Span,
}

impl Figures {
    /// As a pack of their version holds them.
    pub(crate) fn as_in_a_pack(&self) -> Result<serde_json::Value, serde_json::Error> {
        let mut all = serde_json::to_value(self)?;
        if let Some(members) = all.as_object_mut().filter(|_| self.version == 1) {
            members.retain(|name, _| !SINCE_VERSION_2.contains(&name.as_str()));
        }
        Ok(all)
    }

    pub fn count(&self, topic: Topic) -> u64 {
        self.lists.get(&topic).map_or(0, |listing| listing.count)
    }

    pub fn listed(&self, topic: Topic) -> &[Cited] {
        self.lists.get(&topic).map_or(&[], |listing| &listing.listed)
    }
}

impl Actions {
    pub fn graded(&self, grade: Attribution) -> u64 {
        self.by_attribution.get(&grade).copied().unwrap_or_default()
    }
}

/// The live source that an action counts for: the best-placed of those that reported it.
fn live_source(record: &Record) -> Option<&String> {
    let reporting = record.reports.iter().filter_map(|report| report.source.as_ref());
    let own = record.facts.as_ref()?.source.as_ref();
    reporting.chain(own).find(|source| !is_import(source))
}

fn extend(span: &mut Span, time: Timestamp) {
    *span = Some(span.map_or((time, time), |(first, last)| (first.min(time), last.max(time))));
}

/// The entry for a name that a source chose.
fn named<'a, T: Default>(all: &'a mut BTreeMap<String, T>, name: &str) -> &'a mut T {
    let fits =
        (all.len() < MAX_NAMES || all.contains_key(name)) && !name.starts_with(whosent_evidence::json::RESERVED_KEYS);
    all.entry(if fits { name } else { OTHERS }.into()).or_default()
}
