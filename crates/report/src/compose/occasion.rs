//! Of which log a document is made, when, for whom, and in what language and zone.

use chrono::NaiveDate;
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};
use whosent_document::{Block, Cell, Document, Tone};
use whosent_evidence::{Checkpoint, Timestamp};

use super::words::{name, shortened};
use crate::{Language, language::say};

#[derive(Clone, Debug)]
pub struct Occasion {
    /// The system's name, as the command line takes it.
    pub system: String,
    /// The system's title.
    pub title: String,
    pub form: Form,
    pub zone: Tz,
    pub language: Language,
    /// The time that it speaks for.
    pub issued: Timestamp,
    /// The account's name, or `None` for the command line.
    pub issued_to: Option<String>,
    /// The log's first verifier key.
    pub key: String,
    pub checkpoint: Checkpoint,
    /// The checkpoint as a signed note.
    pub note: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Page,
    Pdf,
    Pack,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct AnchorState {
    pub name: String,
    /// `None` for a Rekor or a timestamp authority.
    pub witness: Option<String>,
    pub reach: Option<(u64, Timestamp)>,
    pub is_conflict: bool,
}

impl Occasion {
    /// The `marks` stand at the top of every page.
    pub(super) fn document(&self, kind: String, mut marks: Vec<String>, blocks: Vec<Block>) -> Document {
        let root = format!("{:.16}", self.checkpoint.root.to_string());
        marks.push(shortened(&self.system, 40));
        Document {
            language: self.language.to_string(),
            title: name(&self.title),
            kind,
            head: marks.join(" · "),
            foot: say!(self, "foot", time = self.time(self.issued), size = self.checkpoint.size, root = root),
            blocks,
        }
    }

    pub(super) fn language(&self) -> Language {
        self.language
    }

    pub(super) fn exported(&self) -> (String, Cell) {
        let time = self.time(self.issued);
        let text = match &self.issued_to {
            Some(account) => say!(self, "exported-by", time = time, account = name(account)),
            None => say!(self, "exported-by-command", time = time),
        };
        (say!(self, "exported"), Tone::Plain.cell(text))
    }

    pub(super) fn time(&self, time: Timestamp) -> String {
        format!("{} {}", self.date(time), self.formatted(time, "%H:%M:%S %Z"))
    }

    pub(super) fn date(&self, time: Timestamp) -> String {
        self.short_date(self.day_of(time))
    }

    pub(super) fn short_date(&self, day: NaiveDate) -> String {
        let [year, month, day] = ["%Y", "%m", "%d"].map(|field| day.format(field).to_string());
        say!(self, "format-date", year = year, month = month, day = day)
    }

    pub(super) fn day_of(&self, time: Timestamp) -> NaiveDate {
        time.utc().with_timezone(&self.zone).date_naive()
    }

    pub(super) fn time_cell(&self, time: Timestamp) -> Cell {
        vec![Tone::Plain.line(self.date(time)), Tone::Quiet.line(self.formatted(time, "%H:%M:%S %Z"))]
    }

    pub(super) fn formatted(&self, time: Timestamp, format: &'static str) -> String {
        time.utc().with_timezone(&self.zone).format(format).to_string()
    }
}
