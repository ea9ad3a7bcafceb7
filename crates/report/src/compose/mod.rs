//! Puts figures and records into words.

mod audit;
mod changes;
mod checkpoint;
mod cited;
mod clocks;
mod coverage;
mod exceptions;
mod findings;
mod first_page;
mod hand_in;
mod incident;
mod law;
mod occasion;
mod persons;
mod provisions;
mod records;
mod silences;
mod standard;
mod tracked;
mod words;

use std::collections::{BTreeMap, BTreeSet};

pub use clocks::IncidentState;
pub use hand_in::{HandIn, Statement};
pub use incident::IncidentFile;
pub use occasion::{AnchorState, Form, Occasion};
use serde::{Deserialize, Serialize};
use silences::Silences;
pub use tracked::TrackedFinding;
use whosent_analysis::figures::{Figures, Identity};
use whosent_document::{Document, Line};
use whosent_evidence::{Declaration, Hash, Timestamp};
pub use words::table;

use crate::{Language, language::say};

/// The Article 12 record-keeping report.
#[derive(Debug)]
pub struct Report {
    pub occasion: Occasion,
    /// Such as `tool = Bash`. Empty when the report covers the whole period.
    pub filters: Vec<String>,
    pub figures: Figures,
    pub surroundings: Surroundings,
    pub people: People,
    pub recipient: Option<Recipient>,
    /// `None` unless it was prepared to be signed off.
    pub hand_in: Option<HandIn>,
}

/// What the server says beside the figures. A prepared report stores it, so it holds nothing personal.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Surroundings {
    pub anchors: Vec<AnchorState>,
    /// In words: the losses of records that bear on the period.
    pub losses: Vec<String>,
    pub incidents: Vec<IncidentState>,
    /// These sources count as silent if they sent nothing at all.
    pub expected_sources: BTreeSet<String>,
    /// A source is not silent before it was added. This and the next are left out when empty, so that a report which
    /// was prepared without them keeps its digest.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sources_added: BTreeMap<String, Timestamp>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tracked: Vec<TrackedFinding>,
}

/// How a report speaks of the people in whose names agents acted.
#[derive(Debug, Default)]
pub struct People {
    pub pseudonyms: BTreeMap<Identity, String>,
    /// The pseudonym of each key that belongs to one person, by its name.
    pub personal_sources: BTreeMap<String, String>,
    /// Whether the annex that lists them by name is added.
    pub with_names: bool,
}

/// The authority that it was exported for.
#[derive(Debug)]
pub struct Recipient {
    pub authority: String,
    pub case: String,
    pub article: u8,
}

impl Report {
    /// A selection cannot speak for the system, so it has no provisions, coverage, incidents or governance.
    pub fn document(&self) -> Document {
        let silences = Silences::of(self);
        let is_whole = !self.is_selection();
        let assessed = provisions::assess(self, &silences);
        let findings = findings::ranked(self, &silences, &assessed);
        let mut blocks =
            [first_page::blocks(self, &silences, &assessed, &findings), hand_in::blocks(self, &findings)].concat();
        if is_whole {
            blocks.extend([law::system(self), clocks::incidents(self), provisions::blocks(self, assessed)].concat());
            blocks.extend(coverage::blocks(self, &silences));
        }
        if self.figures.counts.records > 0 {
            blocks.extend([records::blocks(self), exceptions::blocks(self), persons::blocks(self)].concat());
        }
        if is_whole {
            blocks.extend([tracked::blocks(self), audit::blocks(self), changes::blocks(self)].concat());
        }
        blocks.extend(checkpoint::blocks(&self.occasion, &self.surroundings.anchors));
        blocks.extend([checkpoint::how_to_verify(self), checkpoint::limits(&self.occasion)].concat());
        blocks.extend(if is_whole { standard::annex(self) } else { Vec::new() });
        blocks.extend(persons::annex(self));
        let marks = [(!self.is_issued(), "mark-draft"), (!is_whole, "mark-selection")];
        let marks = marks.into_iter().filter(|&(applies, _)| applies).map(|(_, id)| say!(self, id));
        self.occasion.document(say!(self, "report-title"), marks.collect(), blocks)
    }

    /// The gravest first, each with a key that is the same in every language.
    pub fn findings(&self) -> Vec<(String, Line)> {
        let silences = Silences::of(self);
        let all = findings::ranked(self, &silences, &provisions::assess(self, &silences));
        all.into_iter().map(|finding| (finding.key.into(), finding.line)).collect()
    }

    /// Of all that it says about the log, in whatever language.
    pub fn digest(&self) -> Result<Hash, serde_json::Error> {
        let content = serde_json::to_vec(&(&self.occasion.note, &self.figures, &self.surroundings))?;
        Ok(Hash::of(&[b"whosent-report/v1\n", &content]))
    }

    fn language(&self) -> Language {
        self.occasion.language
    }

    fn is_selection(&self) -> bool {
        !self.filters.is_empty()
    }

    fn is_issued(&self) -> bool {
        self.hand_in.as_ref().is_some_and(|hand_in| hand_in.issued.is_some())
    }

    fn declaration(&self) -> Option<&Declaration> {
        self.figures.governance.declared.as_ref().map(|declared| &declared.declaration)
    }

    fn source_label(&self, source: &str) -> String {
        self.people.personal_sources.get(source).cloned().unwrap_or_else(|| words::name(source))
    }
}
