//! Whatever is done to a bundle, the verdict fails or claims less, and nothing panics.

use prop::sample::Index;
use whosent_evidence::{SignedCheckpoint, verify::Coverage, witness::Policy};
use whosent_testkit::rekor::StandIn;

use super::{anchors::*, *};

/// A run with a skip on each side, a rotation, a removal, two cosignatures and a receipt.
static SOUND: std::sync::LazyLock<Value> = std::sync::LazyLock::new(|| {
    let parts = json!({"facts": {"attribution": "asserted"}, "person": {"subject": "ada"}, "summary": {"text": "Pay"}});
    let mut log = Log::of(4).with_parts(1, &parts, |_| {}).with_removal(3, 3).rotated_to(1, 2);
    log = (0..5).fold(log, |log, _| log.with(2, json!({}), |_| {}));
    let mut lines = log.bundle(2);
    lines[4]["parts"] = json!({});
    lines.splice(9.., [json!({"skip": 4, "hash": log.tree(8..12).root()})]);
    lines.splice(1..3, [json!({"skip": 2, "hash": log.tree(0..2).root()})]);
    lines[0]["run"] = json!({"first": 2, "last": 7, "from": day(3), "to": day(7)});
    lines[0]["anchors"] = json!([
        cosigned(log.checkpoint(8, 2), 11, NOON),
        cosigned(log.checkpoint(12, 2), 12, NOON),
        timestamped(log.checkpoint(5, 1))
    ]);
    // Rekor's checkpoint repeats these two, so they are not read.
    let proof = lines[0]["anchors"][2]["rekor"]["verification"]["inclusionProof"].as_object_mut().unwrap();
    proof.retain(|name, _| name != "rootHash" && name != "treeSize");
    lines.into()
});

fn verdict_of(lines: &Value) -> Verdict {
    let rekor = Some(StandIn::new().unwrap().trusted_root().parse().unwrap());
    check(lines.as_array().unwrap(), Expected { rekor, ..two_of_three() })
}

fn pointers(value: &Value, at: String, found: &mut Vec<String>) {
    let members = value.as_object().into_iter().flatten().map(|(name, member)| (name.clone(), member));
    let items = value.as_array().into_iter().flatten().enumerate().map(|(index, item)| (index.to_string(), item));
    for (name, inner) in members.chain(items) {
        found.push(format!("{at}/{name}"));
        pointers(inner, format!("{at}/{name}"), found);
    }
}

fn places() -> Vec<String> {
    let mut found = Vec::new();
    pointers(&SOUND, String::new(), &mut found);
    found
}

fn without(pointer: &str) -> Value {
    let mut lines = SOUND.clone();
    let (parent, name) = pointer.rsplit_once('/').unwrap();
    match lines.pointer_mut(parent).unwrap() {
        Value::Array(items) => drop(items.remove(name.parse().unwrap())),
        object => drop(object.as_object_mut().unwrap().remove(name)),
    }
    lines
}

/// A run is the writer's claim and is not signed. Any other claim that passes is shown, and is as true of these lines.
fn is_weaker(changed: &Verdict) -> bool {
    let sound = verdict_of(&SOUND);
    assert_eq!(sound.status, Status::Passed, "{sound:#?}");
    let claims_less = match (&changed.coverage, &sound.coverage) {
        (Some(Coverage::Run { run, .. }), Some(Coverage::Run { run: sound, .. })) => {
            run != sound && run.from > Some(day(2)) && run.to.is_some_and(|to| to <= day(7))
        }
        _ => false,
    };
    let withholds_more = changed.withheld.values().sum::<u64>() > sound.withheld.values().sum();
    changed.status != Status::Passed || withholds_more || claims_less
}

#[test]
fn leaving_anything_out_fails_or_weakens_the_verdict() {
    for pointer in places().into_iter().filter(|pointer| SOUND.pointer(pointer) != Some(&json!({}))) {
        assert!(is_weaker(&verdict_of(&without(&pointer))), "{pointer}");
    }
}

fn garbled(text: &str, edits: &[(Index, Index, Vec<u8>)]) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for (start, length, new) in edits {
        let start = start.index(bytes.len() + 1);
        bytes.splice(start..start + length.index((bytes.len() - start).min(40) + 1), new.iter().copied());
    }
    bytes
}

fn edits() -> impl Strategy<Value = Vec<(Index, Index, Vec<u8>)>> {
    let pieces = [
        "\n",
        "\n\n",
        "\"",
        "[[[[",
        "18446744073709551615",
        "9223372036854775808",
        "-1",
        "null",
        "— ",
        "+",
        "\\u0000",
        "é",
    ];
    let piece = prop_oneof![
        prop::sample::select(pieces.map(|piece| piece.as_bytes().to_vec()).to_vec()),
        prop::collection::vec(any::<u8>(), 0..4)
    ];
    prop::collection::vec((any::<Index>(), any::<Index>(), piece), 1..4)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn changing_any_value_fails_or_weakens_the_verdict(place: Index, position: Index, letter in "[0-9a-zA-Z]", number in 0..16u64) {
        let mut places = places();
        places.retain(|pointer| SOUND.pointer(pointer).is_some_and(|value| value.is_string() || value.is_number()));
        let pointer = place.get(&places);
        let mut lines = SOUND.clone();
        let value = lines.pointer_mut(pointer).unwrap();
        *value = match value.as_str() {
            Some(text) => {
                let (at, old) = *position.get(&text.char_indices().collect::<Vec<_>>());
                // Rekor's signature lines are found by the key's id, and the name beside it says nothing.
                prop_assume!(!text[..at].rsplit_once("— ").is_some_and(|(_, name)| "rekor.example".starts_with(name) && pointer.contains("rekor")));
                json!(format!("{}{letter}{}", &text[..at], &text[at + old.len_utf8()..]))
            }
            None => json!(number),
        };
        prop_assume!(lines != *SOUND);
        prop_assert!(is_weaker(&verdict_of(&lines)), "{pointer}");
    }

    #[test]
    fn a_garbled_bundle_gets_a_verdict_that_keeps_its_root(edits in edits()) {
        let verdict = verify(&garbled(&text(SOUND.as_array().unwrap()), &edits), two_of_three());
        prop_assert!(verdict.status == Status::Failed || verdict.log.unwrap().root == verdict_of(&SOUND).log.unwrap().root);
    }

    #[test]
    fn a_garbled_note_verifies_only_with_its_text_whole(edits in edits()) {
        let sound = SOUND[0]["anchors"][0]["checkpoint"].as_str().unwrap();
        if let Ok(note) = String::from_utf8_lossy(&garbled(sound, &edits)).parse::<SignedCheckpoint>() {
            let is_signed = note.verify(&public(2)).is_ok() || note.cosigned_at(&witness(11)).is_ok();
            prop_assert!(!is_signed || sound.strip_prefix(note.text()).is_some_and(|rest| rest.starts_with("\n—")));
        }
    }

    #[test]
    fn a_garbled_policy_is_never_met_by_nobody(edits in edits()) {
        let garbled = garbled(&policy_text("group a any w11 w12\ngroup b all a w13\nquorum b"), &edits);
        prop_assert!(!String::from_utf8_lossy(&garbled).parse::<Policy>().is_ok_and(|policy| policy.is_met_by(|_| false)));
    }
}
