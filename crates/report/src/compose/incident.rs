//! An incident file: its limits, its timeline and its own history.

use whosent_analysis::{Record, figures::Cited};
use whosent_document::{Block, Document, Tone};
use whosent_evidence::{Outcome, Timestamp};

use super::{
    AnchorState, Form, IncidentState, Occasion, checkpoint,
    words::{name, record, shortened},
};
use crate::{Language, language::say};

pub struct IncidentFile {
    pub occasion: Occasion,
    pub anchors: Vec<AnchorState>,
    pub state: IncidentState,
    pub opened_by: String,
    /// Each with whether it is still in force.
    pub holds: Vec<(u64, bool)>,
    /// In words: what is pinned, and none of those holds covers.
    pub unheld: Vec<String>,
    /// Each with its time and author.
    pub notes: Vec<(Timestamp, String, String)>,
    pub records: Vec<Record>,
    /// Of the pinned records, those of pinned sessions included.
    pub count: u64,
    pub history: Vec<Record>,
}

impl IncidentFile {
    pub fn document(&self) -> Document {
        let mut blocks = [vec![self.particulars()], self.limits(), self.timeline(), self.history()].concat();
        if self.occasion.form != Form::Page {
            blocks.extend(checkpoint::blocks(&self.occasion, &self.anchors));
            blocks.extend([
                Block::Heading(say!(self, "verify-heading")),
                Tone::Plain.paragraph(say!(self, "verify-incident")),
                Block::Listing(vec!["whosent verify incident.zip --key KEY --selection".into()]),
                Tone::Plain.paragraph(say!(self, "verify-incident-pass")),
            ]);
        }
        let kind = say!(self, "incident-title", number = self.state.index.to_string());
        Document { title: shortened(&self.state.title, 160), ..self.occasion.document(kind, Vec::new(), blocks) }
    }

    fn language(&self) -> Language {
        self.occasion.language
    }

    fn particulars(&self) -> Block {
        let occasion = &self.occasion;
        let state = &self.state;
        let language = self.language();
        let class = self.state.declaration.as_ref().map_or(say!(self, "because-undeclared"), |declared| {
            format!("{}. {}", language.risk_class(declared), language.role(declared))
        });
        let hold = |&(index, is_in_force): &(u64, bool)| {
            let id = if is_in_force { "hold-in-force" } else { "hold-released" };
            Tone::Plain.line(say!(self, id, record = index.to_string())).to_record(index)
        };
        let unheld = self.unheld.iter().map(|what| Tone::Warn.line(say!(self, "hold-lacking", what = what.as_str())));
        let holds = match self.holds.is_empty() {
            true => Tone::Warn.cell(say!(self, "hold-none")),
            false => self.holds.iter().map(hold).chain(unheld).collect(),
        };
        let aware =
            |time: Timestamp| format!("{} ({})", occasion.time(time), time.utc().format("%Y-%m-%d %H:%M:%S UTC"));
        let opened = say!(self, "exported-by", time = occasion.time(state.opened), account = name(&self.opened_by));
        let pairs = [
            ("system", Some(vec![Tone::Plain.line(name(&occasion.title)), Tone::Quiet.line(class)])),
            ("opened", Some(Tone::Plain.cell(opened))),
            ("closed", state.closed.map(|time| Tone::Plain.cell(occasion.time(time)))),
            ("aware", state.assessment.map(|found| Tone::Strong.cell(aware(found.aware)))),
            (
                "assessed",
                state.assessment.map(|found| Tone::Plain.cell(say!(self, format!("severity-{}", found.severity)))),
            ),
            ("holds", Some(holds)),
        ];
        let pairs = pairs.into_iter().filter_map(|(id, cell)| Some((say!(self, format!("label-{id}")), cell?)));
        Block::Pairs(pairs.chain((occasion.form != Form::Page).then(|| occasion.exported())).collect())
    }

    fn limits(&self) -> Vec<Block> {
        let heading = Block::Heading(say!(self, "column-limits"));
        let Some(found) = &self.state.assessment else {
            return vec![heading, Tone::Warn.paragraph(say!(self, "no-awareness"))];
        };
        let table = self.occasion.limits(found, &self.state.reported, self.state.declaration.as_ref());
        vec![heading, table, Tone::Quiet.paragraph(say!(self, "limits-meaning"))]
    }

    fn timeline(&self) -> Vec<Block> {
        let occasion = &self.occasion;
        let records = self.records.iter().map(|record| {
            let cited = Cited::of(record);
            let failure = record.outcome().filter(|outcome| Outcome::is_unsuccessful(outcome)).map(Into::into);
            (cited.occurred, occasion.cited_row(&Cited { finding: cited.finding.clone().or(failure), ..cited }))
        });
        let notes = self.notes.iter().map(|(time, by, text)| {
            let text = Tone::Plain.cell(text.split_whitespace().collect::<Vec<_>>().join(" "));
            (
                *time,
                vec![
                    Tone::Strong.cell(say!(self, "note")),
                    occasion.time_cell(*time),
                    Tone::Plain.cell(name(by)),
                    text,
                ],
            )
        });
        let mut rows: Vec<_> = records.chain(notes).collect();
        rows.sort_by_key(|&(time, _)| time);
        let body = match rows.is_empty() {
            true => Tone::Quiet.paragraph(say!(self, "nothing-pinned")),
            false => self.language().cited_table(rows.into_iter().map(|(_, row)| row)),
        };
        let cut = say!(self, "timeline-cut", shown = self.records.len(), count = self.count);
        let cut = ((self.records.len() as u64) < self.count).then(|| Tone::Quiet.paragraph(cut));
        [Block::Heading(say!(self, "timeline-heading")), body].into_iter().chain(cut).collect()
    }

    fn history(&self) -> Vec<Block> {
        let rows = self.history.iter().map(Cited::of).map(|step| {
            let by = Tone::Plain.cell(step.person.as_deref().map_or("–".into(), name));
            let text = Tone::Quiet.cell(step.text.unwrap_or_default());
            vec![vec![record(step.index)], self.occasion.time_cell(step.occurred), by, text]
        });
        let columns = [("record", 9), ("time", 15), ("by", 18), ("what", 58)];
        vec![Block::Heading(say!(self, "history-heading")), self.language().table(&columns, rows)]
    }
}
