//! An incident file: its limits, its timeline and its own history.

use std::collections::BTreeMap;

use whosent_document::{Block, Cell, Document, Tone};
use whosent_evidence::{
    Outcome, Record, Timestamp,
    figures::Cited,
    law::{Deadline, Declaration, Duty, Severity, deadlines},
};

use super::{
    Form, Occasion,
    checkpoint::{self, ON_YOUR_OWN},
    cited::cited_table,
    words::{counted, name, number, record, shortened, table},
};

pub struct IncidentFile {
    pub occasion: Occasion,
    pub index: u64,
    pub title: String,
    pub opened: (Timestamp, String),
    pub closed: Option<Timestamp>,
    pub declaration: Option<Declaration>,
    /// The time of awareness, and whether personal data was breached.
    pub assessment: Option<(Timestamp, Severity, bool)>,
    pub reported: BTreeMap<Duty, Timestamp>,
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
            blocks.extend(checkpoint::blocks(&self.occasion));
            blocks.extend([
                Block::Heading("How to verify".into()),
                Tone::Plain.paragraph(format!("This file came in a pack with the signed records, here called incident.zip. {ON_YOUR_OWN}")),
                Block::Listing(vec!["whosent verify incident.zip --key KEY --selection".into()]),
                Tone::Plain.paragraph("A pass shows that these records are in the signed log, and not that they are all that bear on the incident. The time of awareness, the assessment and the notes are their authors' word."),
            ]);
        }
        Document {
            title: shortened(&self.title, 160),
            ..self.occasion.document(&format!("Incident file {}", self.index), false, blocks)
        }
    }

    fn particulars(&self) -> Block {
        let (occasion, plain) = (&self.occasion, |text: String| Tone::Plain.cell(text));
        let class = self.declaration.as_ref().map_or("Its risk class is not declared".into(), |declared| {
            format!("{}. {}", declared.class_in_words(), declared.role_in_words())
        });
        let hold = |&(index, is_in_force): &(u64, bool)| {
            Tone::Plain
                .line(format!("Hold {index}, {}", if is_in_force { "in force" } else { "released" }))
                .to_record(index)
        };
        let holds = if self.holds.is_empty() {
            Tone::Warn.cell("None. What is pinned can expire or be erased.")
        } else {
            let unheld = self
                .unheld
                .iter()
                .map(|what| Tone::Warn.line(format!("Not held, and can expire or be erased: {what}.")));
            self.holds.iter().map(hold).chain(unheld).collect()
        };
        let pairs = [
            Some(("System", vec![Tone::Plain.line(name(&occasion.title)), Tone::Quiet.line(class)])),
            Some(("Opened", plain(format!("{}, by {}", occasion.time(self.opened.0), name(&self.opened.1))))),
            self.closed.map(|time| ("Closed", plain(occasion.time(time)))),
            self.assessment.map(|(aware, ..)| {
                (
                    "Aware since",
                    Tone::Strong.cell(format!(
                        "{} ({})",
                        occasion.time(aware),
                        aware.utc().format("%Y-%m-%d %H:%M:%S UTC")
                    )),
                )
            }),
            self.assessment.map(|(_, severity, _)| ("Assessed as", Tone::Plain.cell(severity.meaning()))),
            Some(("Legal holds", holds)),
            (occasion.form != Form::Page).then(|| ("Issued", plain(occasion.issue_in_words()))),
        ];
        Block::Pairs(pairs.into_iter().flatten().map(|(name, cell)| (name.into(), cell)).collect())
    }

    fn limits(&self) -> Vec<Block> {
        let heading = Block::Heading("Limits for reporting".into());
        let Some((aware, severity, is_breach)) = self.assessment else {
            return vec![
                heading,
                Tone::Warn
                    .paragraph("The time of awareness is not recorded, so no limit can be given. One may be running."),
            ];
        };
        let rows =
            deadlines(aware, severity, is_breach, self.declaration.as_ref()).map(|deadline| self.limit(deadline));
        let remark = Tone::Quiet.paragraph("These are outer limits, counted in full days from awareness. The duty is to report at once. This is not legal advice.");
        vec![heading, table(&[("Duty", 16), ("Limit", 26), ("State", 18), ("What it means", 40)], rows), remark]
    }

    fn limit(&self, Deadline { duty, due, explanation }: Deadline) -> Vec<Cell> {
        let occasion = &self.occasion;
        let state = match (self.reported.get(&duty), due.as_ref().map(|(due, _)| *due)) {
            (Some(&sent), due) if due.is_some_and(|due| due < sent) => {
                Tone::Bad.cell(format!("Reported late, {}", occasion.time(sent)))
            }
            (Some(&sent), _) => Tone::Good.cell(format!("Reported {}", occasion.time(sent))),
            (None, Some(due)) if due < occasion.issued => Tone::Bad.cell("Passed, with no report on record"),
            (None, Some(due)) => Tone::Warn.cell(format!(
                "{} left",
                counted((due.utc() - occasion.issued.utc()).num_hours().unsigned_abs(), "hour")
            )),
            (None, None) => Vec::new(),
        };
        let limit = due.map_or(Tone::Plain.cell("Does not apply"), |(due, length)| {
            vec![Tone::Strong.line(occasion.time(due)), Tone::Quiet.line(length)]
        });
        vec![Tone::Plain.cell(duty.title()), limit, state, Tone::Quiet.cell(explanation)]
    }

    fn timeline(&self) -> Vec<Block> {
        let occasion = &self.occasion;
        let records = self.records.iter().map(|record| {
            let cited = Cited::of(record);
            let finding = cited
                .finding
                .clone()
                .or(record.outcome().filter(|outcome| Outcome::is_unsuccessful(outcome)).map(Into::into));
            (cited.occurred, occasion.cited_row(&Cited { finding, ..cited }))
        });
        let notes = self.notes.iter().map(|(time, by, text)| {
            let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
            (
                *time,
                vec![
                    Tone::Strong.cell("Note"),
                    occasion.time_cell(*time),
                    Tone::Plain.cell(name(by)),
                    Tone::Plain.cell(text),
                ],
            )
        });
        let mut rows: Vec<_> = records.chain(notes).collect();
        rows.sort_by_key(|&(time, _)| time);
        let body = if rows.is_empty() {
            Tone::Quiet.paragraph("Nothing is pinned yet.")
        } else {
            cited_table("What", rows.into_iter().map(|(_, row)| row))
        };
        let cut = format!(
            "{} of {} are listed. The bundle has them all.",
            number(self.records.len() as u64),
            counted(self.count, "record")
        );
        [Block::Heading("Timeline".into()), body]
            .into_iter()
            .chain(((self.records.len() as u64) < self.count).then(|| Tone::Quiet.paragraph(cut)))
            .collect()
    }

    fn history(&self) -> Vec<Block> {
        let rows = self.history.iter().map(Cited::of).map(|step| {
            let by = Tone::Plain.cell(step.person.as_deref().map_or("–".into(), name));
            vec![
                vec![record(step.index)],
                self.occasion.time_cell(step.occurred),
                by,
                Tone::Quiet.cell(step.text.unwrap_or_default()),
            ]
        });
        vec![
            Block::Heading("History of this file".into()),
            table(&[("Record", 9), ("Time", 15), ("By", 18), ("What", 58)], rows),
        ]
    }
}
