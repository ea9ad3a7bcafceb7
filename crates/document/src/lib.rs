//! What a report says. The web app and the PDF draw the same [`Document`], so the two cannot differ.
//!
//! Every string is plain text, never markup.

pub mod numbers;
pub mod text;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use strum::Display;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Document {
    /// Such as `de`. With none, it is English.
    pub language: String,
    pub title: String,
    /// What kind of document it is.
    pub kind: String,
    /// For the top and the bottom of every page.
    pub head: String,
    pub foot: String,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Block {
    Heading(String),
    Subheading(String),
    Paragraph(Line),
    Notice(Tone, String, String),
    Bullets(Vec<Line>),
    Pairs(Vec<(String, Cell)>),
    /// Each a name, a figure and a remark.
    Tiles(Vec<(String, Line, String)>),
    Table(Vec<Column>, Vec<Vec<Cell>>),
    Chart(Chart),
    Calendar(Calendar),
    /// Boxes joined by arrows, and a remark on them.
    Chains(Vec<(Vec<Line>, Line)>),
    Provision(Box<Provision>),
    Listing(Vec<String>),
}

/// Lines, one under the other.
pub type Cell = Vec<Line>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Line {
    pub text: String,
    pub tone: Tone,
    pub link: Option<Link>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tone {
    Plain,
    Strong,
    Quiet,
    Code,
    Good,
    Warn,
    Bad,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Link {
    Record(u64),
    /// The records of the document's period that match these filters.
    Records(Vec<(String, String)>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Column {
    pub title: String,
    /// Against those of the other columns.
    pub width: u8,
    pub is_number: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Chart {
    pub caption: String,
    /// The attribution grades that are stacked, from the bottom, each with its name for a reader.
    pub grades: Vec<(String, String)>,
    /// Each with its label, and a count for each grade.
    pub columns: Vec<(String, Vec<u64>)>,
    pub top: u64,
    pub top_label: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Calendar {
    pub caption: String,
    pub legend: Vec<(Day, String)>,
    /// Each with its name, and its days from the first.
    pub months: Vec<(String, Vec<Day>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Day {
    Recorded,
    /// One source sent, and another was silent.
    Partly,
    Silent,
    Paused,
    /// Nothing came, for too short a time to count as a silence.
    Quiet,
    Outside,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Provision {
    pub number: String,
    pub requirement: String,
    /// Whether and from when it binds the system. The first line is the answer.
    pub binding: Cell,
    /// Likewise, what the evidence shows.
    pub evidence: Cell,
    pub records: Vec<u64>,
    pub to_close: Vec<String>,
}

impl Document {
    /// The records that any of its lines lead to.
    pub fn cited_records(&self) -> BTreeSet<u64> {
        let record = |line: &Line| if let Some(Link::Record(index)) = line.link { Some(index) } else { None };
        self.blocks.iter().flat_map(Block::lines).filter_map(record).collect()
    }
}

impl Block {
    fn lines(&self) -> Vec<&Line> {
        match self {
            Self::Paragraph(line) => vec![line],
            Self::Bullets(lines) => lines.iter().collect(),
            Self::Pairs(pairs) => pairs.iter().flat_map(|(_, cell)| cell).collect(),
            Self::Tiles(tiles) => tiles.iter().map(|(_, line, _)| line).collect(),
            Self::Table(_, rows) => rows.iter().flatten().flatten().collect(),
            Self::Chains(chains) => chains.iter().flat_map(|(nodes, remark)| nodes.iter().chain([remark])).collect(),
            Self::Provision(provision) => provision.evidence.iter().collect(),
            Self::Heading(_)
            | Self::Subheading(_)
            | Self::Notice(..)
            | Self::Chart(_)
            | Self::Calendar(_)
            | Self::Listing(_) => Vec::new(),
        }
    }
}

impl Tone {
    pub fn line(self, text: impl Into<String>) -> Line {
        Line { text: text.into(), tone: self, link: None }
    }

    pub fn cell(self, text: impl Into<String>) -> Cell {
        vec![self.line(text)]
    }

    pub fn paragraph(self, text: impl Into<String>) -> Block {
        Block::Paragraph(self.line(text))
    }
}

impl Line {
    pub fn to_record(self, index: u64) -> Self {
        Self { link: Some(Link::Record(index)), ..self }
    }

    pub fn to_records(self, filters: &[(&str, &str)]) -> Self {
        let filters = filters.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        Self { link: Some(Link::Records(filters)), ..self }
    }
}
