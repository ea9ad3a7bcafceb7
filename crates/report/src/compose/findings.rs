//! What needs attention, in the order of its consequences.

use std::cmp::Reverse;

use whosent_analysis::{
    figures::Topic,
    law::{Provision, Severity},
};
use whosent_document::{Line, Tone};

use super::{
    IncidentState, Report,
    provisions::{Assessed, Evidence},
    silences::{Silences, whole_days},
    words::{joined, name},
};
use crate::language::say;

const MAX_NAMED: usize = 3;

pub struct Finding {
    pub key: &'static str,
    pub line: Line,
}

pub fn ranked(report: &Report, silences: &Silences, assessed: &[Assessed]) -> Vec<Finding> {
    let Report { figures, surroundings, .. } = report;
    let counted = |key: &'static str, tone: Tone, count: u64| {
        (key, (count > 0).then(|| tone.line(say!(report, format!("finding-{key}"), count = count))))
    };
    let stated = |key, tone, applies: bool| counted(key, tone, applies.into());
    // A selection cannot speak for the system.
    let of_system = |(key, line): (&'static str, Option<Line>)| (key, line.filter(|_| !report.is_selection()));
    let leading_to = |(key, line): (&'static str, Option<Line>), filter| {
        (key, line.map(|line| line.to_records(&[("kind", "action"), filter])))
    };
    let is_witnessed = surroundings.anchors.iter().any(|anchor| anchor.witness.is_some() && anchor.reach.is_some());
    let is_serious = |one: &IncidentState| one.assessment.is_some_and(|found| found.severity != Severity::NotSerious);
    let is_late = |one: &IncidentState| one.deadlines().iter().any(|limit| limit.is_missed(report.occasion.issued));
    let is_open = |one: &IncidentState| one.closed.is_none();
    let all = [
        stated("conflict", Tone::Bad, surroundings.anchors.iter().any(|anchor| anchor.is_conflict)),
        stated("lost", Tone::Bad, !surroundings.losses.is_empty()),
        counted("damaged", Tone::Bad, figures.count(Topic::Damaged)),
        of_system(incidents(report, "incident_late", Tone::Bad, &is_late)),
        of_system(incidents(report, "incident_serious", Tone::Bad, &|one| is_open(one) && is_serious(one))),
        counted("match", Tone::Bad, figures.count(Topic::MatchNotConfirmedTwice)),
        of_system(("silence", silence(report, silences))),
        leading_to(
            counted("unauthorised", Tone::Bad, figures.count(Topic::Unauthorised)),
            ("authorisation", "unauthorised"),
        ),
        leading_to(("denied", denied(report)), ("outcome", "denied")),
        of_system(("source", silent_sources(report, silences))),
        of_system(("contents", contents(report))),
        counted("break_glass", Tone::Warn, figures.governance.unreviewed_break_glass.len() as u64),
        of_system(counted("late", Tone::Warn, figures.coverage.system.very_late)),
        of_system(incidents(report, "incident_open", Tone::Warn, &|one| is_open(one) && !is_serious(one))),
        of_system(counted("paused", Tone::Plain, silences.system.paused_days())),
        counted("contradicted", Tone::Plain, figures.count(Topic::Contradicted)),
        counted("sealed", Tone::Plain, figures.count(Topic::Sealed)),
        ("gaps", gaps(report, assessed)),
        counted("unreadable", Tone::Plain, figures.counts.records_without_facts),
        of_system(stated("undeclared", Tone::Plain, figures.governance.declared.is_none())),
        stated("unwitnessed", Tone::Plain, !is_witnessed),
    ];
    all.into_iter().filter_map(|(key, line)| Some(Finding { key, line: line? })).collect()
}

fn incidents(
    report: &Report,
    key: &'static str,
    tone: Tone,
    applies: &dyn Fn(&IncidentState) -> bool,
) -> (&'static str, Option<Line>) {
    let files: Vec<u64> =
        report.surroundings.incidents.iter().filter(|one| applies(one)).map(|one| one.index).collect();
    let text = say!(
        report,
        format!("finding-{key}"),
        count = files.len(),
        files = first_few(files.iter().map(u64::to_string))
    );
    (key, (!files.is_empty()).then(|| tone.line(text)))
}

fn silence(report: &Report, silences: &Silences) -> Option<Line> {
    let breaks = &silences.system;
    let longest = silences.system.longest()?;
    let [from, to] = [longest.from, longest.to].map(|time| report.occasion.date(time));
    let days = breaks.silent_days();
    let all = silences.watched.days();
    let count = breaks.silent.len();
    Some(Tone::Bad.line(say!(report, "finding-silence", days = days, all = all, count = count, from = from, to = to)))
}

fn silent_sources(report: &Report, silences: &Silences) -> Option<Line> {
    let named = silences.lagging().map(|source| {
        say!(report, "source-silent", source = report.source_label(source.name), days = whole_days(&source.alone))
    });
    let count = silences.lagging().count();
    let sources = first_few(named);
    (count > 0).then(|| Tone::Warn.line(say!(report, "finding-source", count = count, sources = sources)))
}

fn denied(report: &Report) -> Option<Line> {
    let mut tools: Vec<_> = report.figures.denied.iter().collect();
    tools.sort_by_key(|(_, usage)| Reverse(usage.actions));
    let named =
        tools.iter().map(|(tool, usage)| format!("{} ({})", name(tool), report.language().number(usage.actions)));
    let text = say!(report, "finding-denied", count = report.figures.count(Topic::Denied), tools = first_few(named));
    tools.first().map(|_| Tone::Bad.line(text))
}

fn contents(report: &Report) -> Option<Line> {
    let contents = &report.figures.contents;
    let [arguments, results] =
        [&contents.arguments, &contents.results].map(|one| report.language().share(one.kept, one.calls));
    let text = say!(report, "finding-contents", arguments = arguments, results = results);
    super::provisions::lacks_contents(contents).then(|| Tone::Warn.line(text))
}

fn gaps(report: &Report, assessed: &[Assessed]) -> Option<Line> {
    let with_gap: Vec<Provision> =
        assessed.iter().filter(|one| one.evidence == Evidence::Gap).map(|one| one.provision).collect();
    let numbers = with_gap.iter().map(|&provision| report.language().provision(provision).0);
    let text = say!(report, "finding-gaps", count = with_gap.len(), articles = numbers.collect::<Vec<_>>().join("; "));
    (!with_gap.is_empty()).then(|| Tone::Plain.line(text))
}

fn first_few(all: impl Iterator<Item = String>) -> String {
    joined(all.take(MAX_NAMED + 1).enumerate().map(|(at, one)| if at < MAX_NAMED { one } else { "…".into() }))
}
