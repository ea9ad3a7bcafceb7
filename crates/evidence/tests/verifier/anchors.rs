//! Witness policies and timestamps.

use whosent_evidence::{SignedCheckpoint, rekor, verify::Problem, witness::Policy};
use whosent_testkit::rekor::StandIn;

use super::*;

pub const NOON: u64 = 1_800_000_000;

pub fn witness(seed: u8) -> VerifierKey {
    VerifierKey::for_witness(&format!("w{seed}"), signer(seed).verifying_key()).unwrap()
}

pub fn cosigned(note: String, seed: u8, time: u64) -> Value {
    let line = note.parse::<SignedCheckpoint>().unwrap().cosignature(&format!("w{seed}"), &signer(seed), time).unwrap();
    json!({"checkpoint": note + &line})
}

pub fn timestamped(note: String) -> Value {
    let entry = rekor::entry(&note.parse().unwrap(), &signer(20)).unwrap();
    json!({"checkpoint": note, "rekor": StandIn::new().unwrap().receipt(&entry, NOON)})
}

pub fn policy_text(rules: &str) -> String {
    (11..=13).map(|seed| format!("witness w{seed} {} https://example.com\n", witness(seed))).collect::<String>() + rules
}

pub fn two_of_three() -> Expected {
    Expected { policy: Some(policy_text("group two 2 w11 w12 w13\nquorum two").parse().unwrap()), ..pinned() }
}

fn anchored(log: &Log, anchors: Vec<Value>) -> Vec<Value> {
    let mut bundle = log.bundle(1);
    bundle[0]["anchors"] = anchors.into();
    bundle
}

#[test]
fn a_quorum_reaches_as_far_as_its_last_member() {
    let log = Log::of(6);
    let reach = |signed: &[(u8, usize)]| {
        let anchors = signed.iter().map(|&(seed, size)| cosigned(log.checkpoint(size, 1), seed, NOON)).collect();
        let verdict = check(&anchored(&log, anchors), two_of_three());
        (verdict.status, verdict.witnessed.map(|reach| reach.size))
    };
    assert_eq!(reach(&[(11, 6), (13, 6)]), (Status::Passed, Some(6)));
    assert_eq!(reach(&[(11, 6), (12, 4), (13, 2)]), (Status::Incomplete, Some(4)));
    assert_eq!(reach(&[(11, 6), (11, 5)]), (Status::Failed, None));
    assert_eq!(reach(&[(11, 6), (14, 6)]), (Status::Failed, None));
    assert_eq!(reach(&[]), (Status::Failed, None));
}

#[test]
fn only_the_record_of_an_export_may_follow_the_last_cosignature() {
    let status = |kind: &'static str| {
        let log = Log::of(3).with(1, json!({}), |header| header.kind = kind.into());
        check(&anchored(&log, [11, 12].map(|seed| cosigned(log.checkpoint(3, 1), seed, NOON)).into()), two_of_three())
            .status
    };
    assert_eq!((status("export"), status("tool_call")), (Status::Passed, Status::Incomplete));
}

#[test]
fn a_period_that_the_operator_closed_after_the_last_cosignature_is_not_witnessed_to_its_end() {
    let log = Log::of(3).with(1, json!({}), |header| header.kind = "export".into());
    let status = |signed: u64| {
        let seconds = day(signed).utc().timestamp().unsigned_abs();
        let mut bundle = anchored(&log, [11, 12].map(|seed| cosigned(log.checkpoint(3, 1), seed, seconds)).into());
        bundle[0]["run"]["to"] = json!(day(3));
        check(&bundle, two_of_three()).status
    };
    assert_eq!((status(2), status(3)), (Status::Incomplete, Status::Passed));
}

#[test]
fn a_cosignature_that_is_too_old_does_not_count() {
    let log = Log::of(3);
    let bundle = anchored(
        &log,
        [(11, NOON), (12, NOON - 60)].map(|(seed, time)| cosigned(log.checkpoint(3, 1), seed, time)).into(),
    );
    let since =
        |time| check(&bundle, Expected { cosigned_since: Some(Timestamp::from_seconds(time)), ..two_of_three() });
    assert_eq!(since(NOON - 60).witnessed.unwrap().time, Timestamp::from_seconds(NOON - 60));
    assert_eq!(since(NOON - 59).failures[0].problem, Problem::StaleQuorum);
    let without_quorum =
        Expected { cosigned_since: Some(day(0)), policy: Some("quorum none".parse().unwrap()), ..pinned() };
    assert_eq!(check(&bundle, without_quorum).status, Status::Incomplete);
}

#[test]
fn the_cosignatures_of_the_true_history_do_not_carry_over_to_a_rewritten_one() {
    let log = Log::of(3);
    let rewritten = Log::of(2).with(1, json!({}), |_| {});
    let anchors: Vec<Value> = [11, 12].map(|seed| cosigned(log.checkpoint(3, 1), seed, NOON)).into();
    let failed = |anchors| check(&anchored(&rewritten, anchors), two_of_three()).failures[0].check;
    assert_eq!(failed(anchors.clone()), Check::History);
    let moved = anchors.iter().map(|anchor| anchor["checkpoint"].as_str().unwrap().lines().last().unwrap());
    assert_eq!(
        failed(moved.map(|line| json!({"checkpoint": format!("{}{line}\n", rewritten.checkpoint(3, 1))})).collect()),
        Check::Witness
    );
}

#[test]
fn a_policy_pins_the_logs_that_it_lists() {
    let status = |seed| {
        let policy = Some(format!("log {}\nquorum none", public(seed)).parse().unwrap());
        check(&Log::of(2).bundle(1), Expected { policy, ..Expected::default() }).status
    };
    assert_eq!((status(1), status(2)), (Status::Passed, Status::Failed));
}

#[test]
fn a_policy_that_could_mislead_is_refused_at_its_line() {
    let renamed = VerifierKey::for_witness("other", signer(11).verifying_key()).unwrap();
    for (rules, problem) in [
        ("".into(), "exactly one quorum"),
        ("quorum w11\nquorum none".into(), "exactly one quorum"),
        ("quorum nobody".into(), "line 4: no earlier line defines nobody"),
        ("group g 2 w11 w11".into(), "count twice"),
        ("group a any w11\ngroup b 2 a w11".into(), "count twice"),
        ("group g any none w11".into(), "it is none"),
        ("group g 0 w11".into(), "from one to all"),
        ("group g 3 w11 w12".into(), "from one to all"),
        ("group w11 any w12".into(), "is taken"),
        (format!("witness again {renamed}"), "count twice"),
        (format!("witness log {}", public(1)), "a log's key"),
    ] {
        let error = policy_text(&rules).parse::<Policy>().unwrap_err().to_string();
        assert!(error.contains(problem), "{rules}: {error}");
    }
    let saved = format!(
        "\u{feff}# ours\r\n{}",
        policy_text("\tgroup a any w11 w12 # either\ngroup b all a w13\nquorum b\n").replace('\n', "\r\n")
    );
    let is_met = |seeds: [u8; 2]| saved.parse::<Policy>().unwrap().is_met_by(|key| seeds.map(witness).contains(key));
    assert_eq!((is_met([12, 13]), is_met([11, 12])), (true, false));
}

#[test]
fn a_timestamp_is_a_result_apart_and_vouches_for_no_history() {
    let log = Log::of(4);
    let bundle = anchored(&log, vec![timestamped(log.checkpoint(3, 1))]);
    let trusting = || Expected { rekor: Some(StandIn::new().unwrap().trusted_root().parse().unwrap()), ..pinned() };
    let verdict = check(&bundle, trusting());
    assert_eq!((verdict.status, verdict.timestamped[0].size, verdict.witnessed), (Status::Passed, 3, None));
    assert!(!verdict.checks.contains_key(&Check::History));

    let verdict = check(&bundle, pinned());
    assert_eq!((verdict.timestamped.len(), verdict.unknown_receipts), (0, 1));
    assert_eq!(check(&log.bundle(1), trusting()).status, Status::Incomplete);
    let mut moved = bundle;
    moved[0]["anchors"][0]["checkpoint"] = log.checkpoint(4, 1).into();
    assert_eq!(check(&moved, trusting()).failures[0].check, Check::Timestamp);
}

#[test]
fn every_consistency_proof_that_is_made_verifies() {
    let log = Log { leaves: (0..70u8).map(|n| merkle::leaf_hash(&[n])).collect(), lines: vec![] };
    let root = |leaves: std::ops::Range<u64>| log.tree(leaves.start as usize..leaves.end as usize).root();
    for (old, new) in (1..=70).flat_map(|new| (1..=new).map(move |old| (old, new))) {
        let proof: Vec<Hash> = merkle::consistency_nodes(old, new).into_iter().map(root).collect();
        assert!(merkle::proves_consistency((old, root(0..old)), (new, root(0..new)), &proof), "{old} {new}");
    }
}

#[test]
fn a_witness_of_an_unknown_algorithm_is_passed_over() {
    use base64::{Engine, prelude::BASE64_STANDARD};

    // Filler, as long as an ML-DSA-44 key and cosignature are.
    let key = format!("w11+01020304+{}", BASE64_STANDARD.encode([6; 1313]));
    let line = format!("— w11 {}\n", BASE64_STANDARD.encode([&[1, 2, 3, 4][..], &[7; 2428]].concat()));
    let log = Log::of(3);
    let bundle = anchored(&log, vec![cosigned(log.checkpoint(3, 1) + &line, 11, NOON)]);
    let verdict = |needed: &str| {
        let policy = policy_text(&format!("witness later {key}\ngroup g {needed} later w11\nquorum g"));
        check(&bundle, Expected { policy: Some(policy.parse().unwrap()), ..pinned() })
    };
    assert_eq!(verdict("any").status, Status::Passed);
    assert_eq!(verdict("all").failures[0].problem, Problem::NoSupportedQuorum(vec!["later".into()]));
}
