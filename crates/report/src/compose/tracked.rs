//! The findings that the server opened itself, and what staff did about each.

use serde::{Deserialize, Serialize};
use whosent_analysis::findings::{Rule, Severity, Status};
use whosent_document::{Block, Tone};
use whosent_evidence::Timestamp;

use super::{Report, words::record};
use crate::language::say;

const MAX_LISTED: usize = 40;

/// It has no count, since that can tell of the time after the report's period.
#[derive(Debug, Serialize, Deserialize)]
pub struct TrackedFinding {
    pub index: u64,
    pub rule: Rule,
    pub severity: Severity,
    pub first: Timestamp,
    /// With its due date while it is open, and otherwise with when it got that status. `None` if that was after the
    /// period, at a time that the reader may not read.
    pub state: Option<(Status, Timestamp)>,
}

pub fn blocks(report: &Report) -> Vec<Block> {
    let Report { occasion, surroundings, .. } = report;
    if surroundings.tracked.is_empty() {
        return Vec::new();
    }
    let row = |finding: &TrackedFinding| {
        let state = match finding.state {
            None => Tone::Quiet.cell(say!(report, "tracked-status-later")),
            Some((status, date)) => {
                let open = if date < occasion.issued { Tone::Bad } else { Tone::Warn };
                let tone = if status == Status::Open { open } else { Tone::Plain };
                tone.cell(say!(report, format!("tracked-status-{status}"), day = occasion.date(date)))
            }
        };
        vec![
            vec![record(finding.index)],
            Tone::Plain.cell(say!(report, format!("tracked-rule-{}", finding.rule))),
            Tone::Plain.cell(say!(report, format!("tracked-severity-{}", finding.severity))),
            Tone::Plain.cell(occasion.date(finding.first)),
            state,
        ]
    };
    let mut all = Vec::from_iter(&surroundings.tracked);
    all.sort_by_key(|finding| (!matches!(finding.state, Some((Status::Open, _))), finding.severity, finding.index));
    let language = report.language();
    let columns = [("record", 10), ("finding", 34), ("severity", 12), ("first", 16), ("state", 28)];
    let mut blocks = vec![
        Block::Heading(say!(report, "tracked-heading")),
        Tone::Quiet.paragraph(say!(report, "tracked-note")),
        language.table(&columns, all.iter().copied().take(MAX_LISTED).map(row)),
    ];
    blocks.extend(language.cut_note(all.len().min(MAX_LISTED), all.len() as u64));
    blocks
}
