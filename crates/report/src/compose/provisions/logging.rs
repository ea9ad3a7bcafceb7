//! The evidence for 12(1) and 12(2).

use whosent_analysis::figures::{Contents, Share, Topic};
use whosent_evidence::{Authorisation, Kind};

use super::Assessed;
use crate::{
    compose::{Report, silences::Silences},
    language::say,
};

const SECONDS_PER_HOUR: u64 = 3600;

pub fn recording(report: &Report, silences: &Silences, found: &mut Assessed) {
    let figures = &report.figures;
    let heard = &report.figures.coverage.system;
    let occasion = &report.occasion;
    match heard.span.filter(|_| heard.late < heard.records) {
        Some((first, last)) => found.show(say!(
            report,
            "shows-recording",
            count = heard.records - heard.late,
            all = heard.records,
            first = occasion.time(first),
            last = occasion.time(last),
        )),
        None => found.gap(say!(report, "lacks-live"), "connect"),
    }
    found.records.extend(figures.counts.live_sources.values().map(|usage| usage.first_record));
    if let count @ 1.. = silences.lagging().count() {
        found.gap(say!(report, "lacks-sources", count = count), "silence");
    }
    if let Some((seconds, index)) = heard.latest {
        let hours = seconds.unsigned_abs() / SECONDS_PER_HOUR;
        let delay =
            if hours < 48 { say!(report, "hours", count = hours) } else { say!(report, "days", count = hours / 24) };
        let text = say!(
            report,
            "shows-late",
            count = heard.late,
            very = heard.very_late,
            delay = delay,
            record = index.to_string()
        );
        if heard.very_late > 0 { found.gap(text, "late") } else { found.show(text) }
    }
    let remarks = [
        ("finding-paused", silences.system.paused_days()),
        ("finding-unreadable", figures.counts.records_without_facts),
        ("shows-imported", figures.counts.imported.count),
    ];
    remarks
        .into_iter()
        .filter(|&(_, count)| count > 0)
        .for_each(|(id, count)| found.show(say!(report, id, count = count)));
    found.gap_in(Topic::Damaged, "damaged");
}

pub fn risks(report: &Report, found: &mut Assessed) {
    let figures = &report.figures;
    let counts = &report.figures.counts;
    if no_actions(report, found) {
        return;
    }
    let verdicts = counts.actions_by_authorisation.iter();
    let judged: u64 = verdicts.filter(|(verdict, _)| **verdict != Authorisation::Unknown).map(|(_, count)| count).sum();
    found.show(say!(report, "shows-failed", count = figures.count(Topic::Unsuccessful), all = counts.actions.count));
    found.show(say!(
        report,
        if judged == 0 { "shows-unjudged" } else { "shows-judged" },
        count = figures.count(Topic::Unauthorised),
        all = judged
    ));
    found.show(say!(
        report,
        "shows-changes",
        models = figures.count(Topic::ModelChange),
        policies = figures.count(Topic::PolicyChange)
    ));
    [Topic::Unauthorised, Topic::ModelChange, Topic::Unsuccessful].into_iter().for_each(|topic| found.cite(topic));
    for (id, share) in [("shows-arguments", &figures.contents.arguments), ("shows-results", &figures.contents.results)]
    {
        let Share { calls, kept, removed, unknown } = *share;
        let percent = report.language().share(kept, calls);
        let others = [("shows-never", share.never_kept()), ("shows-gone", removed), ("shows-unknown", unknown)]
            .into_iter()
            .filter(|&(_, count)| count > 0);
        let text = say!(report, id, kept = kept, all = calls, share = percent);
        let text = others.fold(text, |text, (id, count)| format!("{text} {}", say!(report, id, count = count)));
        match calls {
            0 => {}
            _ if is_lacking(share) => found.gap(text, "contents"),
            _ => found.show(text),
        }
    }
    if counts.calls_without_outcome > 0 {
        found.gap(say!(report, "lacks-outcome", count = counts.calls_without_outcome), "outcome");
    }
    if counts.models.is_empty() {
        found.gap(say!(report, "lacks-model"), "model");
    }
}

pub fn post_market(report: &Report, found: &mut Assessed) {
    let counts = &report.figures.counts;
    if no_actions(report, found) {
        return;
    }
    let of_kind = |kind: Kind| counts.records_by_kind.get(kind.as_str()).copied().unwrap_or_default();
    let messages: u64 = Kind::ACTIONS.into_iter().filter(|kind| kind.is_agent_message()).map(of_kind).sum();
    let failed = report.language().share(report.figures.count(Topic::Unsuccessful), counts.actions.count);
    found.show(say!(
        report,
        "shows-volumes",
        failed = failed,
        models = counts.models.len(),
        tools = counts.tools.len(),
        messages = messages
    ));
    found.records.extend(counts.models.values().map(|usage| usage.first_record));
    note_contents(report, found);
    if counts.models.is_empty() {
        found.gap(say!(report, "lacks-model"), "model");
    }
    found.gap_in(Topic::Sealed, "sealed");
}

pub fn for_monitoring(report: &Report, found: &mut Assessed) {
    show_oversight(report, found);
    note_contents(report, found);
}

pub fn show_oversight(report: &Report, found: &mut Assessed) {
    let counts = &report.figures.counts;
    let by_people = |kind: Kind| counts.oversight.get(kind.as_str()).copied().unwrap_or_default();
    let [approvals, overrides, stops] = Kind::OVERSIGHT.map(by_people);
    let verifications = by_people(Kind::Verification);
    let directed = counts.actions_by_authorisation.get(&Authorisation::Authorised).copied().unwrap_or_default();
    [Topic::Intervention, Topic::Approval].into_iter().for_each(|topic| found.cite(topic));
    match approvals + overrides + stops + verifications + directed {
        0 => found.gap(say!(report, "lacks-oversight"), "oversight"),
        _ => found.show(say!(
            report,
            "shows-oversight",
            approvals = approvals,
            overrides = overrides,
            stops = stops,
            verifications = verifications,
            directed = directed,
        )),
    }
}

pub fn lacks_contents(contents: &Contents) -> bool {
    is_lacking(&contents.arguments) || is_lacking(&contents.results)
}

/// What expired in its time is no gap, unless nothing is left.
fn is_lacking(share: &Share) -> bool {
    share.never_kept() + share.unknown > 0 || (share.kept == 0 && share.calls > 0)
}

fn note_contents(report: &Report, found: &mut Assessed) {
    if lacks_contents(&report.figures.contents) {
        found.gap(say!(report, "lacks-contents"), "contents");
    }
}

fn no_actions(report: &Report, found: &mut Assessed) -> bool {
    let is_empty = report.figures.counts.actions.count == 0;
    if is_empty {
        found.gap(say!(report, "lacks-actions"), "actions");
    }
    is_empty
}
