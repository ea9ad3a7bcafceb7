//! The limits for reporting an incident, and the report's section on incidents.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use whosent_analysis::law::{Assessment, Clock, Deadline, Duty, dates, deadlines, unsettled_until};
use whosent_document::{Block, Cell, Line, Tone};
use whosent_evidence::{Circumstance, Declaration, Operator, Timestamp};

use super::{
    Occasion, Report,
    words::{record, shortened},
};
use crate::language::say;

/// As much of an incident file as a report shows.
#[derive(Debug, Serialize, Deserialize)]
pub struct IncidentState {
    pub index: u64,
    /// The title is read anew each time, since an erasure can change it. It is empty if the reader may not know it.
    #[serde(skip)]
    pub title: String,
    pub opened: Timestamp,
    pub closed: Option<Timestamp>,
    pub assessment: Option<Assessment>,
    pub reported: BTreeMap<Duty, Timestamp>,
    /// The one that its clocks go by.
    pub declaration: Option<Declaration>,
}

impl IncidentState {
    pub(super) fn deadlines(&self) -> Vec<Deadline> {
        self.assessment.map(|found| deadlines(&found, &self.reported, self.declaration.as_ref())).unwrap_or_default()
    }
}

pub fn incidents(report: &Report) -> Vec<Block> {
    let occasion = &report.occasion;
    let all = &report.surroundings.incidents;
    let row = |incident: &IncidentState| {
        let title = match incident.title.as_str() {
            "" => Tone::Quiet.line(say!(report, "incident-untitled")),
            title => Tone::Strong.line(shortened(&title.split_whitespace().collect::<Vec<_>>().join(" "), 200)),
        };
        let severity =
            incident.assessment.map(|found| Tone::Quiet.line(say!(report, format!("severity-{}", found.severity))));
        let state = match incident.closed {
            Some(time) => Tone::Plain.line(say!(report, "incident-closed", day = occasion.date(time))),
            None => Tone::Warn.line(say!(report, "incident-open")),
        };
        let opened = vec![Tone::Plain.line(occasion.date(incident.opened)), state];
        vec![
            vec![record(incident.index)],
            opened,
            [title].into_iter().chain(severity).collect(),
            running(report, incident),
        ]
    };
    let body = match all.is_empty() {
        true => Tone::Plain.paragraph(say!(report, "no-incidents")),
        false => {
            report.language().table(&[("file", 7), ("opened", 16), ("what", 36), ("limits", 41)], all.iter().map(row))
        }
    };
    let later = report.hand_in.as_ref().map(|_| Tone::Quiet.paragraph(say!(report, "incidents-later")));
    [Block::Heading(say!(report, "incidents-heading")), body].into_iter().chain(later).collect()
}

fn running(report: &Report, incident: &IncidentState) -> Cell {
    let occasion = &report.occasion;
    let line = |deadline: &Deadline| {
        let state = occasion.state_of(deadline).filter(|_| deadline.due().is_some() || deadline.sent.is_some())?;
        let duty = say!(report, format!("duty-{}", deadline.duty));
        let due = deadline
            .due()
            .filter(|_| !deadline.awaits_classification())
            .map(|due| Tone::Quiet.line(say!(report, "due", time = occasion.time(due))));
        Some(
            [Line { text: say!(report, "duty-state", duty = duty, state = state.text), ..state }]
                .into_iter()
                .chain(due),
        )
    };
    let lines: Cell = incident.deadlines().iter().filter_map(line).flatten().collect();
    match incident.assessment {
        None => Tone::Warn.cell(say!(report, "no-awareness")),
        Some(_) if lines.is_empty() => Tone::Quiet.cell(say!(report, "no-limits")),
        Some(_) => lines,
    }
}

impl Occasion {
    pub(super) fn limits(
        &self,
        found: &Assessment,
        reported: &BTreeMap<Duty, Timestamp>,
        declared: Option<&Declaration>,
    ) -> Block {
        let row = |deadline: Deadline| {
            let length = |limit| Tone::Quiet.line(say!(self, format!("limit-{limit}")));
            let (limit, meaning) = match deadline.clock {
                Clock::Exempt(why) => (Tone::Plain.cell(say!(self, "limit-none")), say!(self, format!("exempt-{why}"))),
                Clock::Waiting(limit) => (vec![length(limit)], self.meaning(deadline.duty, found, declared)),
                Clock::Due(due, limit) => (
                    vec![Tone::Strong.line(self.time(due)), length(limit)],
                    self.meaning(deadline.duty, found, declared),
                ),
            };
            let duty = Tone::Plain.cell(say!(self, format!("duty-{}", deadline.duty)));
            vec![duty, limit, Vec::from_iter(self.state_of(&deadline)), Tone::Quiet.cell(meaning)]
        };
        let columns = [("duty", 16), ("limit", 26), ("state", 18), ("meaning", 40)];
        self.language.table(&columns, deadlines(found, reported, declared).into_iter().map(row))
    }

    fn state_of(&self, deadline: &Deadline) -> Option<Line> {
        Some(match (deadline.sent, deadline.clock, deadline.is_missed(self.issued)) {
            (Some(sent), _, true) => Tone::Bad.line(say!(self, "state-late", time = self.time(sent))),
            (Some(sent), _, false) => Tone::Good.line(say!(self, "state-sent", time = self.time(sent))),
            (None, _, true) => Tone::Bad.line(say!(self, "state-missed")),
            (None, ..) if deadline.awaits_classification() => Tone::Warn.line(say!(self, "state-unclassified")),
            (None, Clock::Due(due, _), false) => {
                let left = due.utc() - self.issued.utc();
                let (id, count) = if left.num_hours() < 2 {
                    ("state-minutes", left.num_minutes())
                } else {
                    ("state-hours", left.num_hours())
                };
                Tone::Warn.line(say!(self, id, count = count.unsigned_abs()))
            }
            (None, Clock::Waiting(_), _) => Tone::Quiet.line(say!(self, "state-waiting")),
            (None, Clock::Exempt(_), _) => return None,
        })
    }

    fn meaning(&self, duty: Duty, found: &Assessment, declared: Option<&Declaration>) -> String {
        if duty != Duty::SeriousIncident {
            return say!(self, format!("meaning-{duty}"));
        }
        let Some(declared) = declared else { return say!(self, "meaning-undeclared") };
        let whom = if declared.operator == Operator::Deployer { "meaning-deployer" } else { "meaning-provider" };
        let [applies, rests_on] = [Some(dates::INCIDENTS), unsettled_until(declared, found.aware)]
            .map(|day| day.map(|day| self.language.day(day)));
        let sentences = [
            Some(say!(self, whom)),
            declared.has(Circumstance::FinancialInstitution).then(|| say!(self, "meaning-supervisor")),
            declared.has(Circumstance::EquivalentReporting).then(|| say!(self, "exempt-other_regime")),
            applies
                .zip(rests_on)
                .map(|(applies, rests)| say!(self, "meaning-unsettled", applies = applies, rests = rests)),
        ];
        sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}
