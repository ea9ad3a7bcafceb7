//! Each rule of verification, broken once on a log that the test signs itself.
#![cfg(test)]

mod anchors;
mod changes;
mod proofs;

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use ed25519_dalek::{Signer, SigningKey};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};
use whosent_evidence::{
    Checkpoint, Hash, Header, Part, Period, Timestamp, VerifierKey,
    bundle::RecordLine,
    json::canonical,
    merkle::{self, Frontier},
    signing_message,
    verify::{BundleVerifier, Check, Expected, LineError, Problem, SignatureBatch, Status, Verdict, verify},
};

const ORIGIN: &str = "test/system/1";

fn signer(seed: u8) -> SigningKey {
    SigningKey::from_bytes(&[seed; 32])
}

fn public(seed: u8) -> VerifierKey {
    VerifierKey::for_log(ORIGIN, signer(seed).verifying_key()).unwrap()
}

/// Record `n` is written on this day.
fn day(n: u64) -> Timestamp {
    Timestamp::from_micros(1_790_000_000_000_000 + n as i64 * 86_400_000_000)
}

#[derive(Default)]
struct Log {
    lines: Vec<Value>,
    leaves: Vec<Hash>,
}

impl Log {
    fn of(records: u64) -> Self {
        (0..records).fold(Self::default(), |log, _| log.with(1, json!({"attribution": "asserted"}), |_| {}))
    }

    fn with(self, key: u8, facts: Value, edit: impl Fn(&mut Header)) -> Self {
        self.with_parts(key, &json!({"facts": facts}), edit)
    }

    fn with_parts(mut self, key: u8, parts: &Value, edit: impl Fn(&mut Header)) -> Self {
        let index = self.leaves.len() as u64;
        let salt = [index as u8; 16];
        let parts =
            parts.as_object().unwrap().iter().map(|(name, data)| (name.clone(), Part::new(&salt, data.to_string())));
        let parts: BTreeMap<String, Part> = parts.collect();
        let mut header = Header {
            joins: None,
            v: 1,
            log: ORIGIN.into(),
            index,
            prev: self.leaves.last().copied().unwrap_or(Hash::ZERO),
            kind: "tool_call".into(),
            recorded: day(index),
            occurred: day(index),
            parts: parts.iter().map(|(name, part)| (name.clone(), Part::commit(&salt, &part.data))).collect(),
            next_key: None,
        };
        edit(&mut header);
        let header = canonical(&header).unwrap();
        let signature = BASE64_STANDARD.encode(signer(key).sign(&signing_message(&header)).to_bytes());
        self.leaves.push(merkle::leaf_hash(header.as_bytes()));
        self.lines.push(json!(RecordLine { header, signature, parts }));
        self
    }

    fn rotated_to(self, old: u8, new: u8) -> Self {
        self.with(old, json!({}), |header| {
            header.kind = "key_rotation".into();
            header.next_key = Some(public(new).to_string());
        })
    }

    fn with_removal(self, first: u64, last: u64) -> Self {
        let facts = json!({"reason": "retention", "parts": ["facts"], "ranges": [[first, last]]});
        self.with(1, facts, |header| header.kind = "removal".into())
    }

    fn tree(&self, leaves: std::ops::Range<usize>) -> Frontier {
        let mut tree = Frontier::default();
        self.leaves[leaves].iter().for_each(|&leaf| drop(tree.push(1, leaf)));
        tree
    }

    fn checkpoint(&self, size: usize, key: u8) -> String {
        Checkpoint { origin: ORIGIN.into(), size: size as u64, root: self.tree(0..size).root() }
            .sign(&signer(key))
            .unwrap()
    }

    /// The head line of a whole run, then every record.
    fn bundle(&self, key: u8) -> Vec<Value> {
        let size = self.leaves.len();
        let head = json!({"bundle": "whosent/v1", "key": public(1), "checkpoint": self.checkpoint(size, key),
            "anchors": [], "run": {"first": 0, "last": size - 1, "from": null, "to": null}});
        [head].into_iter().chain(self.lines.clone()).collect()
    }
}

fn text(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

fn pinned() -> Expected {
    Expected { key: Some(public(1)), ..Expected::default() }
}

fn check(lines: &[Value], expected: Expected) -> Verdict {
    verify(text(lines).as_bytes(), expected)
}

fn failures(lines: &[Value]) -> Vec<(Check, Option<u64>)> {
    check(lines, pinned()).failures.iter().map(|failure| (failure.check, failure.index)).collect()
}

fn problems(lines: &[Value]) -> Vec<Problem> {
    check(lines, pinned()).failures.into_iter().map(|failure| failure.problem).collect()
}

#[test]
fn a_pass_needs_a_pinned_key() {
    let bundle = Log::of(5).bundle(1);
    assert_eq!(check(&bundle, pinned()).status, Status::Passed);
    assert_eq!(check(&bundle, Expected::default()).status, Status::Incomplete);
    let verdict = check(&bundle, Expected { key: Some(public(2)), ..pinned() });
    assert_eq!(verdict.failures[0].check, Check::Signature);
    assert_eq!(verdict.failures[0].problem, Problem::OtherKeyPinned);
}

#[test]
fn a_bundle_saved_on_windows_is_the_same_bundle() {
    let saved = format!("\u{feff}{}\r\n", text(&Log::of(3).bundle(1)).replace('\n', "\r\n"));
    assert_eq!(verify(saved.as_bytes(), pinned()).status, Status::Passed);
}

#[test]
fn deleted_reordered_added_and_cut_lines_are_format_failures() {
    let edited = |edit: fn(&mut Vec<Value>)| {
        let mut bundle = Log::of(5).bundle(1);
        edit(&mut bundle);
        failures(&bundle)
    };
    assert_eq!(edited(|bundle| drop(bundle.remove(3))), [(Check::Format, Some(2))]);
    assert_eq!(edited(|bundle| bundle.swap(2, 3)), [(Check::Format, Some(1))]);
    assert_eq!(edited(|bundle| bundle.truncate(4)), [(Check::Format, Some(3))]);
    assert_eq!(edited(|bundle| bundle.push(json!({"skip": 1, "hash": Hash::ZERO}))), [(Check::Format, Some(5))]);
    assert_eq!(edited(|bundle| bundle[2] = json!({"skip": 2, "hash": Hash::ZERO})), [(Check::Format, Some(1))]);
    assert_eq!(edited(|bundle| bundle[2]["skip"] = json!(1)), [(Check::Format, Some(1))]);
    assert_eq!(edited(Vec::clear), [(Check::Format, None)]);
}

#[test]
fn a_format_failure_names_its_cause() {
    let edited = |edit: fn(&mut Vec<Value>)| {
        let mut bundle = Log::of(5).bundle(1);
        edit(&mut bundle);
        problems(&bundle)
    };
    let in_line = |number, cause| [Problem::Line { number, cause }];
    assert_eq!(edited(|bundle| drop(bundle.remove(3))), in_line(4, LineError::Misplaced { found: 3, expected: 2 }));
    assert_eq!(edited(|bundle| bundle.truncate(4)), [Problem::CutShort { covered: 3, size: 5 }]);
    assert_eq!(
        edited(|bundle| bundle.push(json!({"skip": 1, "hash": Hash::ZERO}))),
        in_line(7, LineError::BeyondCheckpoint)
    );
    assert_eq!(edited(Vec::clear), [Problem::Empty]);
    let with_header = |edit: fn(&mut Header)| problems(&Log::of(2).with(1, json!({}), edit).bundle(1));
    assert_eq!(with_header(|header| header.log = "test/other/1".into()), in_line(4, LineError::OtherLog));
    assert_eq!(
        with_header(|header| (header.recorded, header.occurred) = (day(0), day(0))),
        in_line(4, LineError::TimeReversed)
    );
    assert_eq!(with_header(|header| header.prev = Hash::ZERO), [Problem::BrokenChain]);
}

#[test]
fn a_header_that_breaks_a_rule_fails_even_when_signed() {
    let edits: [fn(&mut Header); 5] = [
        |header| header.v = 2,
        |header| header.log = "test/other/1".into(),
        |header| header.occurred = day(9),
        |header| (header.recorded, header.occurred) = (day(0), day(0)),
        |header| header.next_key = Some(public(2).to_string()),
    ];
    for edit in edits {
        assert_eq!(failures(&Log::of(2).with(1, json!({}), edit).bundle(1)), [(Check::Format, Some(2))]);
    }
    let unchained = Log::of(2).with(1, json!({}), |header| header.prev = Hash::ZERO);
    assert_eq!(failures(&unchained.bundle(1)), [(Check::Chain, Some(2))]);
    let from_a_later_release = Log::of(2).with(1, json!({"new": 1}), |header| header.kind = "new_kind".into());
    assert_eq!(failures(&from_a_later_release.bundle(1)), []);
}

#[test]
fn bytes_cannot_move_between_salt_and_data() {
    let mut bundle = Log::of(1).bundle(1);
    let part = &mut bundle[1]["parts"]["facts"];
    let data = part["data"].as_str().unwrap().to_owned();
    *part = json!(Part::new(&[0; 15], format!("\0{data}")));
    assert_eq!(failures(&bundle), [(Check::Commitment, Some(0))]);
    assert_eq!(problems(&bundle), [Problem::AlteredPart("facts".into())]);
}

#[test]
fn a_retired_key_signs_nothing_more() {
    let rotated = || Log::of(2).rotated_to(1, 2);
    let sound = rotated().with(2, json!({}), |_| {}).bundle(2);
    assert_eq!(failures(&sound), []);
    assert_eq!(check(&sound, Expected { key: Some(public(2)), ..pinned() }).status, Status::Passed);
    assert_eq!(failures(&rotated().with(1, json!({}), |_| {}).bundle(2)), [(Check::Signature, Some(3))]);
    assert_eq!(problems(&rotated().with(1, json!({}), |_| {}).bundle(2)), [Problem::BadSignature]);
    assert_eq!(failures(&rotated().bundle(1)), [(Check::Signature, None)]);
}

#[test]
fn a_wrong_skip_hash_fails_the_root() {
    let log = Log::of(5);
    let mut bundle = log.bundle(1);
    bundle[0]["run"] = Value::Null;
    bundle.splice(1..5, [json!({"skip": 4, "hash": log.tree(0..4).root()})]);
    assert_eq!(check(&bundle, pinned()).status, Status::Incomplete);
    assert_eq!(check(&bundle, Expected { accept_selection: true, ..pinned() }).status, Status::Passed);
    bundle[1]["hash"] = json!(Hash::ZERO);
    assert_eq!(failures(&bundle), [(Check::Root, None)]);
    assert_eq!(problems(&bundle), [Problem::OtherRoot]);
}

#[test]
fn a_kept_checkpoint_that_was_not_reached_is_not_passed() {
    let log = Log::of(5);
    let longer = Log::of(7);
    let mut bundle = log.bundle(1);
    bundle[0]["run"] = Value::Null;
    bundle.splice(1..5, [json!({"skip": 4, "hash": log.tree(0..4).root()})]);
    let since = |note: String| {
        check(&bundle, Expected { kept: vec![note.parse().unwrap()], accept_selection: true, ..pinned() })
    };
    assert_eq!(since(log.checkpoint(4, 1)).status, Status::Passed);
    assert!(since(log.checkpoint(3, 1)).not_checked[0].contains("inside a skip"));
    assert!(since(longer.checkpoint(7, 1)).not_checked[0].contains("truncated"));
    assert_eq!(since(log.checkpoint(4, 2)).failures[0].check, Check::Signature);
}

#[test]
fn a_bundles_own_anchor_can_fail_it_but_not_vouch_for_it() {
    let anchored_in = |log: Log| {
        let mut bundle = Log::of(5).bundle(1);
        bundle[0]["anchors"] = json!([{"checkpoint": log.checkpoint(3, 1)}]);
        bundle
    };
    let verdict = check(&anchored_in(Log::of(3)), pinned());
    assert_eq!((verdict.status, verdict.earlier_checkpoints), (Status::Passed, 0));
    assert!(!verdict.checks.contains_key(&Check::History));
    let rewritten = Log::of(2).with(1, json!({}), |_| {});
    let bundle = anchored_in(rewritten);
    assert_eq!(check(&bundle, pinned()).failures[0].check, Check::History);
    assert_eq!(problems(&bundle), [Problem::Rewritten(3)]);
}

#[test]
fn a_run_must_reach_past_both_ends_of_its_period() {
    let with_run = |first: u64, last: u64| {
        let mut bundle = Log::of(8).bundle(1);
        bundle[0]["run"] = json!({"first": first, "last": last, "from": day(2), "to": day(5)});
        bundle
    };
    assert_eq!(failures(&with_run(1, 5)), []);
    assert_eq!(failures(&with_run(2, 5)), [(Check::Completeness, Some(2))]);
    assert_eq!(failures(&with_run(1, 4)), [(Check::Completeness, Some(4))]);
    assert_eq!(failures(&with_run(1, 8)), [(Check::Completeness, Some(8))]);
    assert_eq!(failures(&with_run(5, 1)), [(Check::Completeness, None)]);
    assert_eq!(problems(&with_run(2, 5)), [Problem::RunOpensLate]);
    assert_eq!(problems(&with_run(1, 4)), [Problem::RunClosesEarly]);
    assert_eq!(problems(&with_run(1, 8)), [Problem::RecordLeftOut]);
    assert_eq!(problems(&with_run(5, 1)), [Problem::RunReversed]);

    let asking = |from, to| check(&with_run(1, 5), Expected { period: Period { from, to }, ..pinned() }).status;
    assert_eq!(asking(Some(day(2)), Some(day(5))), Status::Passed);
    assert_eq!(asking(Some(day(1)), None), Status::Failed);
    assert_eq!(asking(Some(day(6)), None), Status::Failed);
    assert_eq!(asking(None, Some(day(6))), Status::Failed);
}

#[test]
fn only_a_removal_excuses_missing_facts() {
    let without_facts = |log: Log| {
        let mut bundle = log.bundle(1);
        bundle[2]["parts"] = json!({});
        failures(&bundle)
    };
    assert_eq!(without_facts(Log::of(3)), [(Check::Completeness, Some(1))]);
    assert_eq!(without_facts(Log::of(3).with_removal(2, 2)), [(Check::Completeness, Some(1))]);
    assert_eq!(without_facts(Log::of(3).with_removal(0, 1)), []);
    assert_eq!(without_facts(Log::of(3).with_removal(1, 3)), [(Check::Format, Some(3))]);
}

#[test]
fn batches_checked_elsewhere_count_only_once_settled() {
    let mut bundle = Log::of(2100).bundle(1);
    for line in [301, 302, 2048] {
        bundle[line]["signature"] = bundle[1]["signature"].clone();
    }
    let finish = |settle: bool| {
        let mut verifier = BundleVerifier::new(pinned());
        text(&bundle).as_bytes().chunks(1000).for_each(|piece| verifier.feed(piece));
        while let Some(batch) = verifier.take_batch() {
            let checked = SignatureBatch::from_bytes(&batch.to_bytes()).unwrap().check();
            if settle {
                verifier.settle(checked);
            }
        }
        verifier.finish()
    };
    let failed = Vec::from_iter(finish(true).failures.iter().flat_map(|failure| failure.index));
    assert_eq!(failed, [300, 301, 2047]);
    assert_eq!(finish(false).not_checked, ["2048 record signatures"]);
}

#[test]
fn an_endless_line_is_refused_at_the_limit() {
    let mut verifier = BundleVerifier::new(pinned());
    (0..5).for_each(|_| verifier.feed(&vec![b' '; 1 << 20]));
    assert!(verifier.has_stopped());
    assert_eq!(verifier.finish().failures[0].problem, Problem::LineTooLong(1));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_changed_byte_of_a_record_passes(position in any::<prop::sample::Index>(), mask in 1..=255u8) {
        let mut bytes = text(&Log::of(4).bundle(1)).into_bytes();
        let records_start = bytes.iter().position(|&byte| byte == b'\n').unwrap();
        let at = records_start + position.index(bytes.len() - records_start - 1);
        bytes[at] ^= mask;
        prop_assert_eq!(verify(&bytes, pinned()).status, Status::Failed);
    }

    #[test]
    fn any_cover_folds_to_the_root(size in 1..200usize, cut in any::<prop::sample::Index>()) {
        let log = Log { leaves: (0..size).map(|n| merkle::leaf_hash(&n.to_le_bytes())).collect(), lines: vec![] };
        let cut = cut.index(size) as u64;
        let mut folded = Frontier::default();
        for subtree in merkle::cover(0..cut).chain(merkle::cover(cut..size as u64)) {
            let root = log.tree(subtree.start as usize..subtree.last_leaf() as usize + 1).root();
            folded.push(subtree.width(), root).unwrap();
        }
        prop_assert_eq!(folded, log.tree(0..size));
    }
}
