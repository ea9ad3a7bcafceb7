//! Names, figures and tables as a report writes them.

use whosent_document::{Block, Cell, Column, Line, Tone};

use crate::{Language, language::say};

pub fn name(text: &str) -> String {
    shortened(text, 80)
}

pub fn shortened(text: &str, limit: usize) -> String {
    text.char_indices().nth(limit).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// This sign is mirrored between right-to-left names, where an arrow would point back up the chain.
pub fn chain_in_words(agents: &[String]) -> String {
    agents.iter().map(|agent| name(agent)).collect::<Vec<_>>().join(" › ")
}

pub fn joined(all: impl IntoIterator<Item = String>) -> String {
    all.into_iter().collect::<Vec<_>>().join(", ")
}

/// A title that starts with `#` is of a column of numbers.
pub fn table(columns: &[(&str, u8)], rows: impl IntoIterator<Item = Vec<Cell>>) -> Block {
    let column = |&(title, width): &(&str, u8)| Column {
        title: title.trim_start_matches('#').into(),
        width,
        is_number: title.starts_with('#'),
    };
    Block::Table(columns.iter().map(column).collect(), rows.into_iter().collect())
}

pub fn record(index: u64) -> Line {
    Tone::Code.line(index.to_string()).to_record(index)
}

impl Language {
    /// As [`table`], with each title named by what follows `column-` in its message's id.
    pub(super) fn table(self, columns: &[(&str, u8)], rows: impl IntoIterator<Item = Vec<Cell>>) -> Block {
        let column = |&(id, width): &(&str, u8)| Column {
            title: say!(self, format!("column-{}", id.trim_start_matches('#'))),
            width,
            is_number: id.starts_with('#'),
        };
        Block::Table(columns.iter().map(column).collect(), rows.into_iter().collect())
    }

    pub(super) fn figure(self, count: u64) -> Cell {
        Tone::Plain.cell(self.number(count))
    }

    /// Says that a list is cut, if it is.
    pub(super) fn cut_note(self, shown: usize, count: u64) -> Option<Block> {
        ((shown as u64) < count).then(|| Tone::Quiet.paragraph(say!(self, "list-cut", shown = shown, count = count)))
    }

    /// What someone wrote in that record, whole and line by line.
    pub(super) fn quoted(self, text: Option<&str>, index: u64) -> Cell {
        let Some(text) = text else { return Tone::Quiet.cell(say!(self, "erased")) };
        let lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
        lines.filter(|line| !line.is_empty()).map(|line| Tone::Plain.line(line).to_record(index)).collect()
    }

    /// An account, or whoever used the command line.
    pub(super) fn author(self, account: Option<&str>) -> String {
        account.map_or_else(|| say!(self, "no-account"), name)
    }

    /// A word of the log in this language, where the files have it.
    pub(super) fn term(self, sort: &str, word: &str) -> String {
        self.try_say(&format!("{sort}-{}", word.replace(' ', "_")), &[]).unwrap_or_else(|| word.into())
    }
}
