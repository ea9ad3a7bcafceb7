//! Each provision in two columns: whether it binds, and what the evidence shows. Neither says that it is met.

mod biometric;
mod deployer;
mod keeping;
mod logging;

use std::collections::BTreeSet;

pub use logging::lacks_contents;
use strum::Display;
use whosent_analysis::{
    figures::Topic,
    law::{Binding, Provision, dates},
};
use whosent_document::{Block, Line, Tone};

use super::{Report, silences::Silences};
use crate::{Language, language::say};

const MAX_CITED: usize = 6;

#[derive(Clone, Copy, PartialEq, Display)]
#[strum(serialize_all = "snake_case")]
pub enum Evidence {
    Present,
    Gap,
    Declared,
    /// No log can show it.
    Elsewhere,
    NotApplicable,
}

pub struct Assessed<'a> {
    report: &'a Report,
    pub provision: Provision,
    pub evidence: Evidence,
    shows: Vec<Line>,
    records: Vec<u64>,
    /// If there are any, they alone are cited.
    records_with_gap: Vec<u64>,
    to_close: Vec<String>,
}

impl Assessed<'_> {
    /// The provision's number, and what it requires.
    pub fn text(&self) -> (String, String) {
        match self.evidence {
            Evidence::NotApplicable => (say!(self, "number-biometric"), say!(self, "requires-biometric")),
            _ => self.language().provision(self.provision),
        }
    }

    fn language(&self) -> Language {
        self.report.language()
    }

    fn show(&mut self, text: String) {
        self.shows.push(Tone::Plain.line(text));
    }

    fn cite(&mut self, topic: Topic) {
        self.records.extend(self.report.figures.listed(topic).iter().take(3).map(|cited| cited.index));
    }

    /// `remedy` is what follows `remedy-` in its message's id.
    fn gap(&mut self, what: String, remedy: &str) {
        self.evidence = Evidence::Gap;
        self.shows.push(Tone::Warn.line(what));
        let remedy = say!(self, format!("remedy-{remedy}"));
        if !self.to_close.contains(&remedy) {
            self.to_close.push(remedy);
        }
    }

    /// A gap if there are such records.
    fn gap_in(&mut self, topic: Topic, remedy: &str) {
        if let count @ 1.. = self.report.figures.count(topic) {
            self.gap(say!(self, format!("lacks-{topic}"), count = count), remedy);
            self.records_with_gap.extend(self.report.figures.listed(topic).iter().map(|cited| cited.index));
        }
    }
}

/// The duties of the declared role come first. A selection has none.
pub fn assess<'a>(report: &'a Report, silences: &Silences) -> Vec<Assessed<'a>> {
    // Matches in the log are assessed whatever was declared.
    let is_biometric = report.declaration().is_some_and(|declared| declared.is_remote_biometric())
        || report.figures.biometric.matches > 0;
    // One row stands for all five, where none applies.
    let has_row =
        |provision: &Provision| !provision.is_biometric() || is_biometric || *provision == Provision::PeriodOfUse;
    let assess = |provision: Provision| {
        let (shows, records, records_with_gap, to_close) = Default::default();
        let mut found =
            Assessed { report, provision, evidence: Evidence::Present, shows, records, records_with_gap, to_close };
        match provision {
            Provision::Recording => logging::recording(report, silences, &mut found),
            Provision::Risks => logging::risks(report, &mut found),
            Provision::PostMarket => logging::post_market(report, &mut found),
            Provision::DeployerMonitoring => logging::for_monitoring(report, &mut found),
            Provision::ProviderKeeps | Provision::DeployerKeeps => keeping::assess(report, &mut found),
            Provision::Monitoring => deployer::monitoring(report, &mut found),
            Provision::Oversight => deployer::oversight(report, &mut found),
            Provision::InformingWorkers => deployer::informing_workers(&mut found),
            _ if is_biometric => biometric::assess(report, &mut found),
            _ => found.evidence = Evidence::NotApplicable,
        }
        // A duty that rests on the log has a gap wherever the log has one.
        if !matches!(found.evidence, Evidence::NotApplicable | Evidence::Elsewhere)
            && !silences.system.silent.is_empty()
        {
            found.gap(
                say!(report, "lacks-days", days = silences.system.silent_days(), all = silences.watched.days()),
                "silence",
            );
        }
        found
    };
    let all = Provision::concerning(report.declaration()).into_iter();
    all.filter(|provision| !report.is_selection() && has_row(provision)).map(assess).collect()
}

pub fn blocks(report: &Report, assessed: Vec<Assessed>) -> Vec<Block> {
    let as_of = say!(report, "law-as-of", day = report.language().day(dates::STATED_AS_OF));
    let start = [
        Block::Heading(say!(report, "provisions-heading")),
        Tone::Plain.paragraph(format!("{} {as_of}", say!(report, "provisions-law"))),
        Tone::Quiet.paragraph(say!(report, "provisions-key")),
    ];
    start.into_iter().chain(assessed.into_iter().map(|one| block(report, one))).collect()
}

fn block(report: &Report, mut assessed: Assessed) -> Block {
    let binding = assessed.provision.binding(report.declaration());
    let (number, requirement) = assessed.text();
    let word = say!(report, format!("evidence-{}", assessed.evidence));
    let verdict = match assessed.evidence {
        Evidence::Present => Tone::Good.line(word),
        Evidence::Gap => Tone::Warn.line(word),
        Evidence::NotApplicable if binding == Binding::Undeclared => Tone::Strong.line(say!(report, "no-matches")),
        _ => Tone::Strong.line(word),
    };
    if !assessed.records_with_gap.is_empty() {
        assessed.records = assessed.records_with_gap;
    }
    let mut seen = BTreeSet::new();
    assessed.records.retain(|&index| seen.len() < MAX_CITED && seen.insert(index));
    Block::Provision(Box::new(whosent_document::Provision {
        number,
        requirement,
        binding: report.language().binding(binding, report.occasion.issued.utc().date_naive()),
        evidence: [vec![verdict], assessed.shows].concat(),
        records: assessed.records,
        to_close: assessed.to_close,
    }))
}
