//! Bundles written by an independent implementation.
#![cfg(test)]

use std::fs;

use whosent_evidence::{
    RemovalReason,
    verify::{Check, Coverage, Expected, Status, Verdict, verify},
};
use whosent_testkit::shared;

fn verdict(name: &str) -> Option<Verdict> {
    let folder = shared("data/bundle")?;
    let read = |name: &str| fs::read_to_string(folder.join(name)).unwrap();
    let expected = Expected {
        key: Some(read("log.vkey").trim().parse().unwrap()),
        kept: vec![read("kept.checkpoint").parse().unwrap()],
        ..Expected::default()
    };
    Some(verify(read(name).as_bytes(), expected))
}

#[test]
fn each_example_gets_its_verdict() {
    for (name, status, first_failure) in [
        ("whole.jsonl", Status::Passed, None),
        ("period.jsonl", Status::Passed, None),
        ("selection.jsonl", Status::Incomplete, None),
        ("edited.jsonl", Status::Failed, Some((Check::Commitment, Some(2)))),
        ("gap.jsonl", Status::Failed, Some((Check::Completeness, Some(2)))),
        ("rewritten.jsonl", Status::Failed, Some((Check::History, None))),
    ] {
        let Some(verdict) = verdict(name) else { return };
        assert_eq!(verdict.status, status, "{name}: {verdict:#?}");
        assert_eq!(verdict.failures.first().map(|failure| (failure.check, failure.index)), first_failure, "{name}");
    }
}

#[test]
fn the_verdict_describes_the_run_and_its_erasure() {
    let Some(verdict) = verdict("whole.jsonl") else { return };
    assert_eq!(verdict.records, 12);
    assert!(matches!(verdict.coverage, Some(Coverage::Run { run, late: 0, .. }) if (run.first, run.last) == (0, 11)));
    assert_eq!(verdict.withheld["person"], 1);
    let removal = &verdict.removals[0];
    assert_eq!((removal.reason, removal.records, removal.youngest_age_hours), (RemovalReason::Erasure, 1, 9 * 24));
}
