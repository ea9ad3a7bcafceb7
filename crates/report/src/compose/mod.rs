//! Puts figures and records into words.

mod checkpoint;
mod cited;
mod findings;
mod first_page;
mod governance;
mod incident;
mod persons;
mod provisions;
mod words;

use chrono_tz::Tz;
pub use incident::IncidentFile;
use whosent_document::{Block, Document};
use whosent_evidence::{Checkpoint, Timestamp, figures::Figures, law::Declaration};
pub use words::table;
use words::{counted, name, shortened};

/// Of which log a document is made, when, and for whom.
#[derive(Debug)]
pub struct Occasion {
    /// The system's name, as the command line takes it.
    pub system: String,
    /// The system's title.
    pub title: String,
    pub form: Form,
    pub zone: Tz,
    pub issued: Timestamp,
    /// The account's name, or `None` for the operator's command line.
    pub issued_to: Option<String>,
    /// The log's first verifier key.
    pub key: String,
    pub checkpoint: Checkpoint,
    /// The checkpoint as a signed note.
    pub note: String,
    pub anchors: Vec<AnchorState>,
    /// In words: the losses of records that bear on the period.
    pub losses: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Page,
    Pdf,
    Pack,
}

#[derive(Debug)]
pub struct AnchorState {
    pub name: String,
    /// `None` for a Rekor.
    pub witness: Option<String>,
    pub reach: Option<(u64, Timestamp)>,
    pub is_conflict: bool,
}

/// The Article 12 record-keeping report.
#[derive(Debug)]
pub struct Report {
    pub occasion: Occasion,
    /// Such as `tool = Bash`. Empty when the report covers the whole period.
    pub filters: Vec<String>,
    pub figures: Figures,
}

impl Report {
    /// A selection cannot speak for the system, so it has no provisions, silences or governance.
    pub fn document(&self) -> Document {
        let assessed = if self.is_selection() { Vec::new() } else { provisions::assess(self) };
        let mut blocks = first_page::blocks(self, &assessed);
        blocks.push(Block::PageBreak);
        blocks.extend(provisions::blocks(self, assessed));
        if self.figures.counts.records > 0 {
            blocks.extend([findings::recorded(self), findings::exceptions(self), persons::blocks(self)].concat());
        }
        if !self.is_selection() {
            blocks.extend([findings::continuity(self), governance::blocks(self)].concat());
        }
        blocks.extend(
            [checkpoint::blocks(&self.occasion), checkpoint::how_to_verify(self), checkpoint::limits(&self.occasion)]
                .concat(),
        );
        self.occasion.document("Article 12 record-keeping report", self.is_selection(), blocks)
    }

    fn is_selection(&self) -> bool {
        !self.filters.is_empty()
    }

    fn declaration(&self) -> Option<&Declaration> {
        self.figures.governance.declared.as_ref().map(|declared| &declared.declaration)
    }

    fn time(&self, time: Timestamp) -> String {
        self.occasion.time(time)
    }
}

impl Occasion {
    fn document(&self, kind: &str, is_selection: bool, blocks: Vec<Block>) -> Document {
        let (size, root) = (counted(self.checkpoint.size, "record"), self.checkpoint.root.to_string());
        Document {
            title: name(&self.title),
            kind: kind.into(),
            head: format!("{}{}", if is_selection { "A selection · " } else { "" }, shortened(&self.system, 40)),
            foot: format!("Issued {} · checkpoint of {size}, root {root:.16}…", self.time(self.issued)),
            blocks,
        }
    }

    fn issue_in_words(&self) -> String {
        let to = self
            .issued_to
            .as_deref()
            .map_or("at the operator's command line".into(), |account| format!("to {}", name(account)));
        format!("{}, {to}", self.time(self.issued))
    }

    fn time(&self, time: Timestamp) -> String {
        time.utc().with_timezone(&self.zone).format("%Y-%m-%d %H:%M:%S %Z").to_string()
    }
}
