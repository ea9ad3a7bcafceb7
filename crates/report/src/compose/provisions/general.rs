//! The evidence for 12(1), 12(2), 19 and 26(6).

use chrono::Months;
use serde_json::Value;
use whosent_evidence::{
    Attribution, Authorisation, Kind, RemovalReason,
    figures::{SILENCE_HOURS, Topic},
};

use super::{Assessed, Evidence};
use crate::compose::{
    Report,
    words::{counted, number, share},
};

/// Six calendar months can be this long.
const DAYS_OF_SIX_MONTHS: u64 = 184;
/// The others are extras to the log that the six months are about.
const KEPT_PARTS: [&str; 4] = ["facts", "person", "summary", "proof"];
const NAME_THE_MODEL: &str = "Send the model's name and version with each event.";

pub fn recording(report: &Report, found: &mut Assessed) {
    let (figures, sources) = (&report.figures, &report.figures.counts.live_sources);
    let times = || sources.values().filter_map(|usage| usage.span).flat_map(<[_; 2]>::from);
    match times().min().zip(times().max()) {
        Some((first, last)) => found.show(format!(
            "{} from {}, sent as things happened, between {} and {}.",
            counted(sources.values().map(|usage| usage.records).sum(), "record"),
            counted(sources.len() as u64, "source"),
            report.time(first),
            report.time(last)
        )),
        None if figures.counts.records_without_facts > 0 => {
            found.gap("No readable record is from a live source.", "Keep the facts of records for longer.")
        }
        None => found.gap(
            "No source sent anything as it happened.",
            "Connect the system's agents through the gateway, hooks, traces or events.",
        ),
    }
    found.records.extend(sources.values().map(|usage| usage.first_record));
    if let gone @ 1.. = figures.counts.records_without_facts {
        found.show(format!("{} expired or erased, and not assessed here or below.", counted(gone, "record")));
    }
    if figures.counts.imported.count > 0 {
        found.show(format!(
            "{} imported afterwards, and no evidence of automatic recording.",
            counted(figures.counts.imported.count, "action")
        ));
    }
    found.show(format!("{} of {SILENCE_HOURS} hours or more.", counted(figures.silent_periods, "silent period")));
    found.gap_in(
        report,
        Topic::Damaged,
        "record",
        "altered or missing in the store.",
        "Run whosent check, and find out who changed the store.",
    );
}

pub fn risks(report: &Report, found: &mut Assessed) {
    let (figures, counts) = (&report.figures, &report.figures.counts);
    if no_actions(report, found) {
        return;
    }
    let judged = counts
        .actions_by_authorisation
        .iter()
        .filter(|(verdict, _)| **verdict != Authorisation::Unknown)
        .map(|(_, count)| count)
        .sum();
    let unauthorised = match judged {
        0 => "None could be judged against a directive.".into(),
        _ => format!(
            "Of the {} judged against a directive, {} lay outside it.",
            number(judged),
            number(figures.count(Topic::Unauthorised))
        ),
    };
    found.show(format!(
        "{} of {} failed or were denied. {unauthorised}",
        number(figures.count(Topic::Unsuccessful)),
        counted(counts.actions.count, "action")
    ));
    found.show(format!(
        "{} of model, and {} of policy or declaration. The log cannot say whether a change is substantial.",
        counted(figures.count(Topic::ModelChange), "change"),
        number(figures.count(Topic::PolicyChange))
    ));
    [Topic::Unauthorised, Topic::ModelChange, Topic::Unsuccessful]
        .into_iter()
        .for_each(|topic| found.cite(report, topic));
    if counts.calls_without_outcome > 0 {
        found.gap(
            format!("{} with no outcome on record.", counted(counts.calls_without_outcome, "tool call")),
            "Send each call's outcome, or its result.",
        );
    }
    if counts.models.is_empty() {
        found.gap("No record names a model, so a change of model would not show.", NAME_THE_MODEL);
    }
}

pub fn post_market(report: &Report, found: &mut Assessed) {
    let counts = &report.figures.counts;
    if no_actions(report, found) {
        return;
    }
    found.show(format!(
        "{}, {} of them unsuccessful, with {} and {}. {} between agents.",
        counted(counts.actions.count, "action"),
        share(report.figures.count(Topic::Unsuccessful), counts.actions.count),
        counted(counts.models.len() as u64, "model"),
        counted(counts.tools.len() as u64, "tool"),
        counted(
            Kind::ACTIONS.into_iter().filter(|kind| kind.is_agent_message()).map(|kind| of_kind(report, kind)).sum(),
            "message"
        )
    ));
    found.records.extend(counts.models.values().map(|usage| usage.first_record));
    if counts.models.is_empty() {
        found.gap("No record names a model, so failures cannot be told by version.", NAME_THE_MODEL);
    }
    found.gap_in(
        report,
        Topic::Sealed,
        "message",
        "between agents that nobody can read.",
        "Send a readable copy of each message beside its ciphertext.",
    );
}

pub fn oversight(report: &Report, found: &mut Assessed) {
    let actions = &report.figures.counts.actions;
    let by_people = |kind: Kind| report.figures.counts.oversight.get(kind.as_str()).copied().unwrap_or_default();
    let [approvals, overrides, stops] = Kind::OVERSIGHT.map(by_people);
    let (verifications, directed) =
        (by_people(Kind::Verification), report.figures.counts.actions_by_authorisation.get(&Authorisation::Authorised));
    found.show(format!(
        "{}, {}, {} and {} by people. {} within a person's directive.",
        counted(approvals, "approval"),
        counted(overrides, "override"),
        counted(stops, "stop"),
        counted(verifications, "verification"),
        counted(directed.copied().unwrap_or_default(), "action")
    ));
    if actions.count > 0 {
        let [verified, none] =
            [Attribution::Verified, Attribution::None].map(|grade| share(actions.graded(grade), actions.count));
        found.show(format!("{verified} of actions lead to a verified person, and {none} name nobody."));
    }
    [Topic::Intervention, Topic::Approval].into_iter().for_each(|topic| found.cite(report, topic));
    if approvals + overrides + stops + verifications == 0 && directed.is_none() {
        found.gap(
            "Nothing on record shows a person overseeing the system.",
            "Send approval, override and stop events, or have people give directives at the gateway.",
        );
    }
}

pub fn keeping(report: &Report, found: &mut Assessed) {
    let governance = &report.figures.governance;
    found.evidence = Evidence::Declared;
    match governance.policies.last() {
        Some(policy) => found.show(format!(
            "The policy keeps {}.",
            KEPT_PARTS.map(|part| format!("{part} for {}", term(&policy.terms, part))).join(", ")
        )),
        None => found.show("No policy was set, so Whosent's default applies, which keeps the log for at least a year."),
    }
    found.records.extend(governance.policies.iter().rev().map(|policy| policy.index));
    let six_months_on = governance.oldest_readable.and_then(|oldest| oldest.utc().checked_add_months(Months::new(6)));
    match governance.oldest_readable.filter(|_| six_months_on.is_some_and(|end| end <= report.occasion.issued.utc())) {
        Some(oldest) => {
            found.evidence = Evidence::Present;
            found.show(format!("A record written on {} can still be read.", report.time(oldest)));
        }
        None => found.show("No readable record of this period is six months old, so the log does not yet show it being kept that long."),
    }
    let [expired, erased] = [RemovalReason::Retention, RemovalReason::Erasure]
        .map(|reason| governance.removed.get(&reason).copied().unwrap_or_default());
    found.show(format!(
        "Of the removals carried out in this period, expiry took parts of {}, and erasure parts of {}.",
        counted(expired, "record"),
        number(erased)
    ));
    if let Some(short) =
        governance.policies.iter().find(|policy| KEPT_PARTS.iter().any(|part| is_short(term(&policy.terms, part))))
    {
        let what = format!(
            "The policy of record {}, in force in or since this period, keeps part of the log for less than six months.",
            short.index
        );
        found.gap(what, "Lengthen it, or rely on the other law that its recorded reason names.");
    }
}

fn no_actions(report: &Report, found: &mut Assessed) -> bool {
    let is_empty = report.figures.counts.actions.count == 0;
    if is_empty {
        found.gap(
            "No action is on record for this period.",
            "Record the agents' calls, or note that the system was not in use.",
        );
    }
    is_empty
}

fn of_kind(report: &Report, kind: Kind) -> u64 {
    report.figures.counts.records_by_kind.get(kind.as_str()).copied().unwrap_or_default()
}

fn term<'a>(terms: &'a Value, part: &str) -> &'a str {
    terms[part].as_str().unwrap_or("an unknown time")
}

fn is_short(term: &str) -> bool {
    let (count, unit) = term.split_once(' ').unwrap_or_default();
    count.parse::<u64>().unwrap_or_default() < if unit.starts_with("month") { 6 } else { DAYS_OF_SIX_MONTHS }
}
