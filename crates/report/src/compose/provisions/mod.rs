//! Each provision in two columns: whether it binds, and what the evidence shows. Neither says that it is met.

mod biometric;
mod general;

use strum::VariantArray;
use whosent_document::{Block, Line, Tone};
use whosent_evidence::{
    figures::Topic,
    law::{Binding, Operator, Provision, dates, day_in_words, older_systems},
};

use super::Report;

const MAX_CITED: usize = 6;

#[derive(Clone, Copy, PartialEq)]
pub enum Evidence {
    Present,
    Gap,
    Declared,
    NotApplicable,
}

pub struct Assessed {
    pub provision: Provision,
    pub evidence: Evidence,
    shows: Vec<Line>,
    records: Vec<u64>,
    /// If there are any, they alone are cited.
    records_with_gap: Vec<u64>,
    to_close: Vec<String>,
}

impl Assessed {
    pub fn text(&self) -> (&'static str, &'static str) {
        match self.evidence {
            Evidence::NotApplicable => {
                ("12(3), 14(5)", "Further records, and two verifiers, for remote biometric identification")
            }
            _ => self.provision.text(),
        }
    }

    fn show(&mut self, text: impl Into<String>) {
        self.shows.push(Tone::Plain.line(text));
    }

    fn cite(&mut self, report: &Report, topic: Topic) {
        self.records.extend(report.figures.listed(topic).iter().take(3).map(|cited| cited.index));
    }

    fn gap(&mut self, what: impl Into<String>, remedy: &str) {
        self.evidence = Evidence::Gap;
        self.shows.push(Tone::Warn.line(what));
        self.to_close.push(remedy.into());
    }

    /// A gap if there are such records.
    fn gap_in(&mut self, report: &Report, topic: Topic, noun: &str, what: &str, remedy: &str) {
        if let count @ 1.. = report.figures.count(topic) {
            self.gap(format!("{} {what}", super::words::counted(count, noun)), remedy);
            self.records_with_gap.extend(report.figures.listed(topic).iter().map(|cited| cited.index));
        }
    }
}

pub fn assess(report: &Report) -> Vec<Assessed> {
    let declared = report.declaration();
    let is_ours = |provision: &&Provision| match (provision, declared.map(|declared| declared.operator)) {
        (Provision::ProviderKeeps, Some(Operator::Deployer)) | (Provision::DeployerKeeps, Some(Operator::Provider)) => {
            false
        }
        // One row stands for all five, where none applies.
        _ => !provision.is_biometric() || is_biometric(report) || **provision == Provision::PeriodOfUse,
    };
    let assess = |&provision: &Provision| {
        let mut found = Assessed {
            provision,
            evidence: Evidence::Present,
            shows: Vec::new(),
            records: Vec::new(),
            records_with_gap: Vec::new(),
            to_close: Vec::new(),
        };
        match provision {
            Provision::Recording => general::recording(report, &mut found),
            Provision::Risks => general::risks(report, &mut found),
            Provision::PostMarket => general::post_market(report, &mut found),
            Provision::DeployerMonitoring => general::oversight(report, &mut found),
            Provision::ProviderKeeps | Provision::DeployerKeeps => general::keeping(report, &mut found),
            _ if is_biometric(report) => biometric::assess(report, &mut found),
            _ => found.evidence = Evidence::NotApplicable,
        }
        found
    };
    Provision::VARIANTS.iter().filter(is_ours).map(assess).collect()
}

/// Matches in the log are assessed whatever was declared.
fn is_biometric(report: &Report) -> bool {
    report.declaration().is_some_and(|declared| declared.is_remote_biometric()) || report.figures.biometric.matches > 0
}

pub fn blocks(report: &Report, assessed: Vec<Assessed>) -> Vec<Block> {
    if assessed.is_empty() {
        return Vec::new();
    }
    let law = format!(
        "Article 12 of Regulation (EU) 2024/1689 binds only high-risk systems, and being an agent does not make a system high-risk. \
         It prescribes no signatures or format. It does not require naming the person behind an action: only for remote biometric \
         identification does it ask who verified a result. The law is paraphrased as of {}, with the dates of Regulation (EU) 2026/1744.",
        day_in_words(dates::STATED_AS_OF)
    );
    let key = "The left column follows from the operator's declaration. The evidence is assessed whether or not a provision binds. \
               \"Present\" means that the log holds such events, not that they are enough for the system's purpose.";
    let start = [Block::Heading("The provisions".into()), Tone::Plain.paragraph(law), Tone::Quiet.paragraph(key)];
    let is_older =
        assessed.iter().any(|one| matches!(one.provision.binding(report.declaration()), Binding::AfterChange(_)));
    start
        .into_iter()
        .chain(is_older.then(|| Tone::Quiet.paragraph(older_systems())))
        .chain(assessed.into_iter().map(|one| block(report, one)))
        .collect()
}

fn block(report: &Report, mut assessed: Assessed) -> Block {
    let binding = assessed.provision.binding(report.declaration());
    let (answer, reason) = binding.in_words(report.occasion.issued.utc().date_naive());
    let (number, requirement) = assessed.text();
    let verdict = match assessed.evidence {
        Evidence::Present => Tone::Good.line("Present"),
        Evidence::Gap => Tone::Warn.line("Gap"),
        Evidence::Declared => Tone::Strong.line("Declared by the operator"),
        Evidence::NotApplicable if binding == Binding::Undeclared => {
            Tone::Strong.line("No biometric match is on record")
        }
        Evidence::NotApplicable => Tone::Strong.line("Not applicable"),
    };
    if !assessed.records_with_gap.is_empty() {
        assessed.records = assessed.records_with_gap;
    }
    let mut seen = std::collections::BTreeSet::new();
    assessed.records.retain(|&index| seen.len() < MAX_CITED && seen.insert(index));
    assessed.to_close.dedup();
    Block::Provision(Box::new(whosent_document::Provision {
        number: number.into(),
        requirement: requirement.into(),
        binding: vec![Tone::Strong.line(answer), Tone::Quiet.line(reason)],
        evidence: [vec![verdict], assessed.shows].concat(),
        records: assessed.records,
        to_close: assessed.to_close,
    }))
}
