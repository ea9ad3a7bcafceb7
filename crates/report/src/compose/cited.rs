//! Records as a report cites them.

use whosent_document::{Block, Cell, Line, Tone};
use whosent_evidence::{
    Attribution, Kind, Timestamp,
    figures::{Cited, Topic},
};

use super::{
    Occasion, Report,
    words::{chain_in_words, cut_note, label, name, number, record, table},
};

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
        let corrections = cited.corrections.iter().map(|correction| Tone::Warn.line(correction));
        let mut when = self.time_cell(cited.occurred);
        when.extend(cited.imported.then(|| Tone::Warn.line("imported")));
        vec![vec![record(cited.index)], when, who, what.into_iter().flatten().chain(corrections).collect()]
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
