//! Records as a report cites them.

use whosent_analysis::figures::{Cited, Topic};
use whosent_document::{Block, Cell, Tone};
use whosent_evidence::{Attribution, Kind};

use super::{
    Occasion, Report,
    words::{chain_in_words, name, record},
};
use crate::{Language, language::say};

impl Occasion {
    pub(super) fn cited_row(&self, cited: &Cited) -> Vec<Cell> {
        let language = self.language;
        let mut who = vec![match (&cited.person, cited.grade) {
            (Some(person), Some(grade)) => {
                Tone::Plain.line(format!("{} ({})", name(person), say!(self, format!("grade-{grade}")).to_lowercase()))
            }
            (Some(person), None) => Tone::Plain.line(name(person)),
            (None, Some(Attribution::None)) => Tone::Quiet.line(say!(self, "grade-none")),
            (None, Some(_)) => Tone::Quiet.line(say!(self, "person-gone")),
            (None, None) => Tone::Quiet.line("–"),
        }];
        who.extend(cited.breach.and(cited.person.as_ref()).map(|_| Tone::Bad.line(say!(self, "not-directed"))));
        who.extend((!cited.agents.is_empty()).then(|| Tone::Quiet.line(chain_in_words(&cited.agents))));
        let title = match &cited.tool {
            Some(tool) if cited.kind == Kind::ToolCall.as_str() => name(tool),
            Some(tool) => format!("{}: {}", language.term("kind", &cited.kind), name(tool)),
            None => language.term("kind", &cited.kind),
        };
        let what = [
            Some(Tone::Strong.line(title)),
            cited.finding.as_ref().map(|finding| Tone::Warn.line(language.term("remark", finding))),
            cited.breach.map(|breach| Tone::Bad.line(say!(self, format!("breach-{breach:?}").to_lowercase()))),
            cited.target.as_ref().map(|target| Tone::Code.line(target)),
            cited.text.as_ref().map(|text| Tone::Quiet.line(text)),
        ];
        let corrections = cited.corrections.iter().map(|correction| Tone::Warn.line(correction));
        let mut when = self.time_cell(cited.occurred);
        when.extend(cited.imported.then(|| Tone::Warn.line(say!(self, "grade-imported").to_lowercase())));
        vec![vec![record(cited.index)], when, who, what.into_iter().flatten().chain(corrections).collect()]
    }
}

impl Language {
    pub(super) fn cited_table(self, rows: impl IntoIterator<Item = Vec<Cell>>) -> Block {
        self.table(&[("record", 9), ("occurred", 15), ("person-agents", 28), ("what", 48)], rows)
    }
}

impl Report {
    /// The first `most` such records, each under its person's pseudonym. Nothing, if there are none.
    pub(super) fn listing(&self, topic: Topic, most: usize) -> Vec<Block> {
        let count = self.figures.count(topic);
        let listed = self.figures.listed(topic);
        if count == 0 {
            return Vec::new();
        }
        // The sentence of a grant names the person whom it is for.
        let has_text = self.people.with_names || topic != Topic::BreakGlass;
        let rows = listed.iter().take(most).map(|cited| {
            let shown = Cited {
                person: self.pseudonym_in(cited),
                text: cited.text.clone().filter(|_| has_text),
                ..cited.clone()
            };
            let mut row = self.occasion.cited_row(&shown);
            row.last_mut().into_iter().for_each(|what| what.extend(self.reviews_of(cited.index)));
            row
        });
        let title = say!(self, format!("topic-{topic}"));
        let heading = Block::Subheading(say!(self, "listing", title = title, count = count));
        let cut = self.language().cut_note(listed.len().min(most), count);
        [heading, self.language().cited_table(rows)].into_iter().chain(cut).collect()
    }

    pub(super) fn pseudonym_in(&self, cited: &Cited) -> Option<String> {
        self.people.pseudonyms.get(cited.identity.as_ref()?).cloned()
    }

    /// Many would not fit a row. The section on the auditors' work has them all.
    fn reviews_of(&self, index: u64) -> Cell {
        const MAX_BESIDE_A_RECORD: usize = 3;
        let all: Vec<_> = self.figures.audit.reviews_of(index).collect();
        if all.len() > MAX_BESIDE_A_RECORD {
            return Tone::Warn.cell(say!(self, "reviews-elsewhere", count = all.len()));
        }
        let lines = all.into_iter().flat_map(|review| {
            let by = self.language().author(review.by.as_deref());
            let heading = say!(self, "reviewed-by", account = by, time = self.occasion.time(review.time));
            [Tone::Quiet.cell(heading), self.language().quoted(review.text.as_deref(), review.index)].concat()
        });
        lines.collect()
    }
}
