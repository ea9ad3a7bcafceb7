//! The evidence for 19 and 26(6).

use chrono::Months;
use whosent_analysis::figures::PolicyInForce;
use whosent_document::Tone;
use whosent_evidence::{Circumstance, RemovalReason};

use super::{Assessed, Evidence};
use crate::{compose::Report, language::say};

/// Six calendar months can be this long.
const DAYS_OF_SIX_MONTHS: u64 = 184;
/// The log itself. The `detail`, with the arguments and results, is judged apart.
const KEPT_PARTS: [&str; 4] = ["facts", "person", "summary", "proof"];

pub fn assess(report: &Report, found: &mut Assessed) {
    let governance = &report.figures.governance;
    found.evidence = Evidence::Declared;
    found.show(match governance.policies.last() {
        Some(policy) => {
            let [facts, person, summary, detail] = ["facts", "person", "summary", "detail"].map(|part| {
                let (count, unit) = term(policy, part);
                say!(report, unit, count = count)
            });
            say!(report, "shows-policy", facts = facts, person = person, summary = summary, detail = detail)
        }
        None => say!(report, "shows-default-policy"),
    });
    found.records.extend(governance.policies.iter().rev().map(|policy| policy.index));
    let six_months_on = governance.oldest_readable.and_then(|oldest| oldest.utc().checked_add_months(Months::new(6)));
    match governance.oldest_readable.filter(|_| six_months_on.is_some_and(|end| end <= report.occasion.issued.utc())) {
        Some(oldest) => {
            found.evidence = Evidence::Present;
            found.show(say!(report, "shows-oldest", time = report.occasion.time(oldest)));
        }
        None => found.show(say!(report, "shows-young")),
    }
    let [expired, erased] = [RemovalReason::Retention, RemovalReason::Erasure]
        .map(|reason| governance.removed.get(&reason).copied().unwrap_or_default());
    if expired > 0 || erased > 0 {
        found.show(say!(report, "shows-removed", expired = expired, erased = erased));
    }
    if report.declaration().is_some_and(|declared| declared.has(Circumstance::FinancialInstitution)) {
        found.show(say!(report, "shows-financial"));
    }
    let drops_log = |policy: &&PolicyInForce| KEPT_PARTS.iter().any(|part| is_short(policy, part));
    if let Some(policy) = governance.policies.iter().find(drops_log) {
        fall_short(found, policy, "lacks-term", "term");
    }
    match governance.policies.iter().find(|policy| policy.keeps_arguments != Some(true) || is_short(policy, "detail")) {
        Some(policy) => fall_short(found, policy, "lacks-detail", "contents"),
        None if governance.policies.is_empty() => found.gap(say!(report, "lacks-default-detail"), "contents"),
        None => {}
    }
}

fn fall_short(found: &mut Assessed, policy: &PolicyInForce, id: &str, remedy: &str) {
    found.gap(say!(found, id, record = policy.index.to_string()), remedy);
    if let Some(reason) = &policy.reason {
        let reason = reason.split_whitespace().collect::<Vec<_>>().join(" ");
        found.shows.push(Tone::Plain.line(say!(found, "shows-reason", reason = reason)).to_record(policy.index));
    }
}

/// A count, and the id of the message for its unit.
fn term(policy: &PolicyInForce, part: &str) -> (u64, &'static str) {
    let (count, unit) = policy.terms[part].as_str().and_then(|term| term.split_once(' ')).unwrap_or_default();
    (count.parse().unwrap_or_default(), if unit.starts_with("month") { "months" } else { "days" })
}

fn is_short(policy: &PolicyInForce, part: &str) -> bool {
    let (count, unit) = term(policy, part);
    count < if unit == "months" { 6 } else { DAYS_OF_SIX_MONTHS }
}
