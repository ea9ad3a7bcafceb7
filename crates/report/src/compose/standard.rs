//! The annex that leads an auditor of ISO/IEC 42001 to the evidence for its control on event logs.

use whosent_document::{Block, Tone};

use super::Report;
use crate::language::say;

/// Each question, with the sections that bear on it.
const QUESTIONS: [(&str, &[&str]); 4] = [
    ("phases", &["system-heading"]),
    ("use", &["coverage-heading"]),
    ("content", &["records-heading", "exceptions-heading"]),
    ("keeping", &["governance-heading", "checkpoint-heading"]),
];

pub fn annex(report: &Report) -> Vec<Block> {
    let row = |(id, sections): (&str, &[&str])| {
        let [question, limit] = ["", "-limit"].map(|end| say!(report, format!("iso-{id}{end}")));
        let sections = sections.iter().map(|section| Tone::Plain.line(say!(report, section)));
        vec![Tone::Plain.cell(question), sections.collect(), Tone::Quiet.cell(limit)]
    };
    vec![
        Block::Heading(say!(report, "iso-heading")),
        Tone::Plain.paragraph(say!(report, "iso-meaning")),
        report.language().table(&[("question", 36), ("section", 26), ("not-shown", 38)], QUESTIONS.map(row)),
    ]
}
