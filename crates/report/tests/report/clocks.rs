//! The limits for reporting an incident.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use whosent_analysis::{
    figures::Declared,
    law::{Assessment, Clock, Duty, Major, Severity, deadlines},
};
use whosent_evidence::{Circumstance, Declaration, Operator, Timestamp};

use crate::support::*;

fn after(hours: i64) -> Timestamp {
    at("2026-12-01T10:00:00Z").plus(TimeDelta::hours(hours))
}

fn serious() -> Assessment {
    Assessment::new(after(0), Severity::Serious, false)
}

fn with(circumstances: &[Circumstance]) -> Declaration {
    Declaration { circumstances: circumstances.iter().copied().collect(), ..high_risk(Operator::Provider, "III 5(b)") }
}

/// In hours from awareness, or else why there is none.
fn limit(duty: Duty, found: Assessment, sent: &[(Duty, i64)], declared: &Declaration) -> String {
    let sent: BTreeMap<_, _> = sent.iter().map(|&(duty, hours)| (duty, after(hours))).collect();
    match deadlines(&found, &sent, Some(declared)).into_iter().find(|one| one.duty == duty).map(|one| one.clock) {
        Some(Clock::Due(due, _)) => (due.utc() - found.aware.utc()).num_hours().to_string(),
        Some(Clock::Exempt(why)) => why.to_string(),
        Some(Clock::Waiting(_)) => "waiting".into(),
        None => "undeclared".into(),
    }
}

#[test]
fn article_73_runs_only_where_the_act_reaches_the_system() {
    let old = |declared: Declaration| Declaration { placed: Some(at("2026-03-02T00:00:00Z")), ..declared };
    let changed = Declaration { changed: Some(at("2028-01-01T00:00:00Z")), ..old(with(&[])) };
    let rights = |answer| Assessment { infringes_rights: answer, ..serious() };
    let other_regime = with(&[Circumstance::EquivalentReporting]);
    for (found, declared, expected) in [
        (serious(), with(&[]), "360"),
        (Assessment { severity: Severity::Death, ..serious() }, with(&[]), "240"),
        (Assessment { severity: Severity::Widespread, ..serious() }, with(&[]), "48"),
        (Assessment { severity: Severity::NotSerious, ..serious() }, with(&[]), "not_serious"),
        (Assessment { aware: at("2026-08-01T10:00:00Z"), ..serious() }, with(&[]), "too_early"),
        (serious(), Declaration::default(), "not_high_risk"),
        (serious(), high_risk(Operator::Provider, "I B"), "section_b"),
        (serious(), old(with(&[])), "older_system"),
        (serious(), old(high_risk(Operator::Deployer, "III 4")), "older_system"),
        (serious(), old(with(&[Circumstance::PublicAuthority])), "older_system"),
        (serious(), changed.clone(), "older_system"),
        (Assessment { aware: at("2028-01-01T10:00:00Z"), ..serious() }, changed, "360"),
        (rights(Some(false)), with(&[]), "360"),
        (rights(Some(false)), other_regime.clone(), "other_regime"),
        (rights(Some(true)), other_regime.clone(), "360"),
        (rights(None), other_regime, "360"),
    ] {
        assert_eq!(limit(Duty::SeriousIncident, found, &[], &declared), expected, "{found:?} {declared:?}");
    }
}

#[test]
fn each_other_regime_has_its_own_clocks_where_it_is_declared() {
    let both = with(&[Circumstance::FinancialInstitution, Circumstance::Nis2]);
    let major = |hours| Assessment { major: Major::Since(after(hours)), ..serious() };
    let sent = [(Duty::DoraInitial, 3), (Duty::DoraIntermediate, 48), (Duty::Nis2Notification, 24)];
    for (duty, found, sent, expected) in [
        (Duty::DataBreach, Assessment { is_breach: true, ..serious() }, &[][..], "72"),
        (Duty::DataBreach, serious(), &[], "no_breach"),
        (Duty::DoraInitial, serious(), &[], "24"),
        (Duty::DoraInitial, major(0), &[], "4"),
        (Duty::DoraInitial, major(22), &[], "24"),
        (Duty::DoraInitial, major(30), &[], "34"),
        (Duty::DoraInitial, Assessment { major: Major::No, ..serious() }, &[], "not_major"),
        (Duty::DoraIntermediate, major(0), &[], "waiting"),
        (Duty::DoraIntermediate, major(0), &sent, "75"),
        (Duty::DoraFinal, major(0), &sent, "792"),
        (Duty::Nis2Warning, serious(), &[], "24"),
        (Duty::Nis2Notification, serious(), &[], "72"),
        (Duty::Nis2Final, serious(), &sent, "768"),
        (Duty::Nis2Warning, Assessment { is_significant: Some(false), ..serious() }, &[], "not_significant"),
    ] {
        assert_eq!(limit(duty, found, sent, &both), expected, "{duty} {found:?}");
    }
    assert_eq!(
        [Duty::DoraInitial, Duty::Nis2Warning].map(|duty| limit(duty, major(0), &[], &with(&[]))),
        ["undeclared"; 2]
    );
    let is_missed = |found| {
        deadlines(&found, &BTreeMap::new(), Some(&with(&[Circumstance::FinancialInstitution])))[0].is_missed(after(30))
    };
    assert_eq!([is_missed(serious()), is_missed(major(0)), is_missed(major(27))], [false, true, false]);
    assert_eq!(deadlines(&major(0), &BTreeMap::new(), Some(&both))[0].duty, Duty::DoraInitial, "the nearest leads");
}

#[test]
fn a_regime_that_is_dropped_after_an_incident_keeps_its_clocks() {
    let declared = |hours, circumstances| Declared::of(&timed(after(hours), declaring(with(circumstances)))).unwrap();
    let all = [
        declared(900, &[]),
        declared(-5, &[Circumstance::FinancialInstitution]),
        declared(-900, &[Circumstance::Nis2]),
    ];
    assert_eq!(Declared::for_incident(&all, after(0)), Some(with(&[Circumstance::FinancialInstitution])));
    assert_eq!(Declared::for_incident(&all, after(901)), Some(with(&[])));
}
