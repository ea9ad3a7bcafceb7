//! A verdict in words, the same for the command and the offline page.

use std::collections::BTreeMap;

use whosent_evidence::{
    Period,
    verify::{Attestation, CheckState, Coverage, Verdict},
};

/// All but a verdict's status, failures and gaps: each a label and a text.
pub fn findings(verdict: &Verdict) -> Vec<(String, String)> {
    let Some(log) = &verdict.log else { return Vec::new() };
    let passed = verdict.checks.iter().filter(|&(_, &state)| state == CheckState::Passed);
    let mut found = vec![
        ("passed", listed(passed.map(|(check, _)| check.to_string()))),
        ("log", format!("{}, {} records, root {}", log.origin, log.size, log.root)),
        ("key", log.key.clone()),
        ("in the bundle", format!("{} records, {} parts", verdict.records, verdict.disclosed_parts)),
        ("parts withheld", counts(&verdict.withheld)),
        ("actions that agree with their tokens", verdict.checked_chains.to_string()),
        ("actions whose person is proven, under an issuer's key that you pinned", verdict.proven.to_string()),
        ("other actions' grades, on the recorder's word", counts(&verdict.unproven_grades)),
    ];
    match &verdict.coverage {
        Some(Coverage::Run { run, complete_until, late, withheld_outside }) => {
            let period = Period { from: run.from, to: Some(*complete_until) };
            found.push(("complete", format!("every record written {period}")));
            found.extend((*late > 0).then(|| ("written later", format!("{late} records, which may not be all"))));
            let outside = format!("{withheld_outside} records, whose content is left out");
            found.extend((*withheld_outside > 0).then_some(("occurred outside the period", outside)));
        }
        Some(Coverage::Selection) => {
            found.push(("a selection", "it does not show that these are all the records".into()))
        }
        None => {}
    }
    if let Some(totals) = &verdict.recomputed {
        found.push(("figures recomputed", format!("{totals}. The CSV's rows agree with the bundle")));
    }
    if !verdict.only_signed.is_empty() {
        found.push(("on the operator's signature alone", verdict.only_signed.join("; ")));
    }
    found.extend(anchor_findings(verdict));
    let removals = verdict.removals.iter().map(|tally| {
        // Where a bundle skips the records, their age has no bound above nothing.
        let age = match tally.youngest_age_hours {
            0 => "at an age that this bundle does not show".into(),
            hours => format!("none younger than {hours} hours"),
        };
        (format!("removed for {}", tally.reason), format!("parts of {} records, {age}", tally.records))
    });
    found.into_iter().map(|(label, text)| (label.into(), text)).chain(removals).collect()
}

fn anchor_findings(verdict: &Verdict) -> Vec<(&'static str, String)> {
    let in_words = |Attestation { size, time, by }: &Attestation| {
        format!("the first {size} records, at {}, by {}", time.brief(), by.join(", "))
    };
    let timestamped = verdict.timestamped.iter().map(in_words).reduce(|all, next| format!("{all}; {next}"));
    let mut found = vec![
        ("witnessed", verdict.witnessed.as_ref().map_or("not by a quorum of a policy that you gave".into(), in_words)),
        ("timestamped", timestamped.unwrap_or_else(|| "no".into())),
    ];
    if let (Some(attested), Some(Coverage::Run { run, complete_until, .. })) = (&verdict.witnessed, &verdict.coverage)
        && attested.size <= run.last
        && attested.time < *complete_until
    {
        found.push(("not witnessed", format!("that nothing written after {} was left out", attested.time.brief())));
    }
    if let Some((newest, log)) = verdict.timestamped.last().zip(verdict.log.as_ref())
        && newest.size < log.size
    {
        found.push(("without a timestamp", format!("the last {} of {} records", log.size - newest.size, log.size)));
    }
    if verdict.unknown_receipts > 0 {
        found.push(("receipts passed over", format!("{} of a Rekor that you did not name", verdict.unknown_receipts)));
    }
    if verdict.unknown_timestamps > 0 {
        let count = verdict.unknown_timestamps;
        found.push(("timestamps passed over", format!("{count} of an authority whose root you did not give")));
    }
    if verdict.earlier_checkpoints == 0 && verdict.witnessed.is_none() {
        found.push((
            "history",
            "no earlier checkpoint was compared, so a rewrite by the key's holder would not show".into(),
        ));
    }
    found
}

fn counts(by_name: &BTreeMap<String, u64>) -> String {
    listed(by_name.iter().map(|(name, count)| format!("{count} {name}")))
}

fn listed(items: impl Iterator<Item = String>) -> String {
    items.reduce(|list, item| format!("{list}, {item}")).unwrap_or_else(|| "none".into())
}
