//! Numbers, names and cited records as a report writes them.

pub use whosent_document::numbers::{counted, number, share};
use whosent_document::{Block, Cell, Column, Line, Tone};
use whosent_evidence::{
    Attribution, Kind, Timestamp,
    figures::{Cited, Topic},
};

use super::{Occasion, Report};

pub fn name(text: &str) -> String {
    shortened(text, 80)
}

pub fn shortened(text: &str, limit: usize) -> String {
    text.char_indices().nth(limit).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// `tool_call` as `Tool call`.
pub fn label(word: &str) -> String {
    let mut letters = word.chars().map(|letter| if letter == '_' { ' ' } else { letter });
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

/// This sign is mirrored between right-to-left names, where an arrow would point back up the chain.
pub fn chain_in_words(agents: &[String]) -> String {
    agents.iter().map(|agent| name(agent)).collect::<Vec<_>>().join(" › ")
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

pub fn figure(count: u64) -> Cell {
    Tone::Plain.cell(number(count))
}

pub fn record(index: u64) -> Line {
    Tone::Code.line(index.to_string()).to_record(index)
}

/// Says that a list is cut, if it is.
pub fn cut_note(shown: usize, count: u64, what: &str) -> Option<Block> {
    let text =
        format!("The first {} of {} {what} are listed. The CSV has every record.", number(shown as u64), number(count));
    ((shown as u64) < count).then(|| Tone::Quiet.paragraph(text))
}

impl Occasion {
    pub(super) fn time_cell(&self, time: Timestamp) -> Cell {
        let text = self.time(time);
        let (date, clock) = text.split_once(' ').unwrap_or_default();
        vec![Tone::Plain.line(date), Tone::Quiet.line(clock)]
    }

    pub(super) fn cited_row(&self, cited: &Cited) -> Vec<Cell> {
        let mut who = vec![match (&cited.person, cited.grade) {
            (Some(person), Some(grade)) => Tone::Plain.line(format!("{} ({grade})", name(person))),
            (Some(person), None) => Tone::Plain.line(name(person)),
            (None, Some(Attribution::None)) => Tone::Quiet.line("No person"),
            (None, Some(_)) => Tone::Quiet.line("Erased, expired or withheld"),
            (None, None) => Tone::Quiet.line("–"),
        }];
        who.extend(cited.breach.and(cited.person.as_ref()).map(|_| Tone::Bad.line("did not direct this")));
        who.extend((!cited.agents.is_empty()).then(|| Tone::Quiet.line(chain_in_words(&cited.agents))));
        let title = match &cited.tool {
            Some(tool) if cited.kind == Kind::ToolCall.as_str() => name(tool),
            Some(tool) => format!("{}: {}", label(&cited.kind), name(tool)),
            None => label(&cited.kind),
        };
        let what = [
            Some(Tone::Strong.line(title)),
            cited.finding.as_ref().map(|finding| Tone::Warn.line(finding)),
            cited.breach.map(|breach| Tone::Bad.line(label(breach.meaning()))),
            cited.target.as_ref().map(|target| Tone::Code.line(target)),
            cited.text.as_ref().map(|text| Tone::Quiet.line(text)),
        ];
        let mut when = self.time_cell(cited.occurred);
        when.extend(cited.imported.then(|| Tone::Warn.line("imported")));
        vec![vec![record(cited.index)], when, who, what.into_iter().flatten().collect()]
    }
}

pub fn cited_table(what: &str, rows: impl IntoIterator<Item = Vec<Cell>>) -> Block {
    table(&[("Record", 9), ("Occurred", 15), ("Person and agents", 28), (what, 48)], rows)
}

impl Report {
    /// Nothing, if there are no such records.
    pub(super) fn listing(&self, topic: Topic, title: &str) -> Vec<Block> {
        let (count, listed) = (self.figures.count(topic), self.figures.listed(topic));
        if count == 0 {
            return Vec::new();
        }
        let rows = listed.iter().map(|cited| {
            let mut row = self.occasion.cited_row(cited);
            row.last_mut().into_iter().for_each(|what| what.extend(self.review_of(cited.index)));
            row
        });
        let heading = Block::Subheading(format!("{title}: {}", number(count)));
        [Some(heading), Some(cited_table("What", rows)), cut_note(listed.len(), count, "records")]
            .into_iter()
            .flatten()
            .collect()
    }

    pub(super) fn review_of(&self, index: u64) -> Option<Line> {
        let review = self.figures.governance.reviews.get(&index)?;
        let by = review.person.as_deref().map_or("the operator".into(), name);
        let text = format!(
            "Reviewed by {by} on {}. {}",
            self.time(review.occurred),
            review.text.as_deref().unwrap_or_default()
        );
        Some(Tone::Good.line(text).to_record(review.index))
    }
}
