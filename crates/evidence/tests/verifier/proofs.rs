//! The `attribution` check, against a recorder that holds the log's key and lies.

use whosent_evidence::Facts;
use whosent_tokens::{
    delegation::KeyBasis,
    directive::{self, Directive},
    jwt::{self, Issuer, Jwk, SignInTerms, TrustSet},
    proof::{IssuerKey, Proof},
};

use super::*;

const PROVIDER: &str = "https://id.example.com";
const RECORDER: &str = "https://whosent.example.com";
const PROVIDER_SEED: u8 = 7;
const RECORDER_SEED: u8 = 8;
const DIRECTIVE: usize = 2;
const FIRST_HOP: usize = 3;
const SECOND_HOP: usize = 4;
const CALL: usize = 5;

/// Record `n` is written at this second.
fn second(n: i64) -> Timestamp {
    day(0).plus(chrono::TimeDelta::seconds(n))
}

fn jwk(seed: u8) -> Jwk {
    signer(seed).verifying_key().into()
}

fn shown(seed: u8, issuer: &str, mut claims: Value) -> Value {
    let usual = json!({"iss": issuer, "sub": "alice", "aud": "it", "exp": second(100).utc().timestamp()});
    for (name, value) in usual.as_object().unwrap() {
        claims.as_object_mut().unwrap().entry(name).or_insert(value.clone());
    }
    json!({"jwt": jwt::sign("JWT", &claims, &signer(seed)), "audience": "it", "spent": second(100)})
}

fn directive(tool: &str) -> String {
    let directive = json!({"log": ORIGIN, "issuer": PROVIDER, "subject": "alice", "agent": "planner",
        "permissions": [{"tool": tool}, {"tool": "list"}], "from": second(0), "until": second(1000), "salt": "00"});
    canonical(&directive).unwrap()
}

fn id_token(seed: u8, mut claims: Value) -> Value {
    claims["nonce"] = directive::nonce(&directive("read")).into();
    shown(seed, PROVIDER, claims)
}

fn second_hop(mut claims: Value) -> Value {
    claims["act"] = json!({"sub": "researcher", "act": {"sub": "planner"}});
    shown(RECORDER_SEED, RECORDER, claims)
}

/// Each record's kind and parts: two keys, Alice's directive, two hops and a read.
fn honest() -> Vec<(&'static str, Value)> {
    let key = |issuer, seed| json!({"issuer": issuer, "jwk": jwk(seed).to_json(), "vouches_for": ["*"], "own": issuer == RECORDER, "human": "email=*"});
    let graded = |agents: &[&str], refs: &[usize]| json!({"facts": {"attribution": "verified", "agents": agents, "refs": refs}, "person": {"subject": "alice", "issuer": PROVIDER}});
    let mut records = vec![
        ("issuer_key", json!({"facts": {"issuer_key": key(PROVIDER, PROVIDER_SEED)}})),
        ("issuer_key", json!({"facts": {"issuer_key": key(RECORDER, RECORDER_SEED)}})),
        ("directive", graded(&["planner"], &[0])),
        ("delegation", graded(&["planner"], &[DIRECTIVE, 1])),
        ("delegation", graded(&["planner", "researcher"], &[FIRST_HOP, 1])),
        ("tool_call", graded(&["planner", "researcher"], &[SECOND_HOP])),
    ];
    let first_hop = json!({"act": {"sub": "planner"}, "scope": "tool:read"});
    records[DIRECTIVE].1["proof"] =
        json!({"directive": directive("read"), "token": id_token(PROVIDER_SEED, json!({"email": "a"}))});
    records[FIRST_HOP].1["proof"] = json!({"token": shown(RECORDER_SEED, RECORDER, first_hop)});
    records[SECOND_HOP].1["proof"] = json!({"token": second_hop(json!({}))});
    records[CALL].1["facts"]["tool"] = "read".into();
    records[CALL].1["facts"]["authorisation"] = "authorised".into();
    records
}

fn bundle_of(records: &[(&str, Value)], call_at: i64) -> Vec<Value> {
    let log = records.iter().fold(Log::default(), |log, (kind, parts)| {
        log.with_parts(1, parts, |header| {
            header.kind = (*kind).into();
            header.recorded = second(if *kind == "tool_call" { call_at } else { header.index as i64 });
            header.occurred = header.recorded;
        })
    });
    log.bundle(1)
}

fn pinning(vouches_for: Option<&str>) -> Expected {
    let issuer = Issuer { keys: jwk(PROVIDER_SEED).into(), vouches_for: vouches_for.map(|one| vec![one.into()]) };
    Expected { issuers: TrustSet([(PROVIDER.into(), issuer)].into()), ..pinned() }
}

#[track_caller]
fn assert_caught(verdict: &Verdict, index: usize, words: &str) {
    let failure = verdict.failures.first().unwrap_or_else(|| panic!("nothing failed, and {words:?} should have"));
    assert_eq!((failure.check, failure.index), (Check::Attribution, Some(index as u64)), "{failure:?}");
    assert!(failure.problem.to_string().contains(words), "{failure:?}");
    assert_eq!((verdict.proven, &verdict.last_chain), (0, &None));
}

#[test]
fn a_person_is_proven_only_under_a_pinned_key() {
    let bundle = bundle_of(&honest(), 10);
    let verdict = check(&bundle, pinning(None));
    assert_eq!((verdict.status, verdict.proven, verdict.unproven_grades.len()), (Status::Passed, 1, 0));
    let chain = verdict.last_chain.unwrap();
    assert_eq!(chain.sign_in.unwrap().basis, KeyBasis::Pinned);
    assert_eq!(chain.hops.iter().map(|hop| hop.voucher.basis).collect::<Vec<_>>(), [KeyBasis::Operator; 2]);

    let unpinned = check(&bundle, pinned());
    assert_eq!((unpinned.status, unpinned.proven, unpinned.checked_chains), (Status::Passed, 0, 1));
    assert_caught(&check(&bundle, pinning(Some("bob"))), DIRECTIVE, "may not start a chain");
}

#[test]
fn a_key_that_the_recorder_made_up_proves_nothing() {
    let mut records = honest();
    records[0].1["facts"]["issuer_key"]["jwk"] = jwk(9).to_json();
    records[DIRECTIVE].1["proof"]["token"] = id_token(9, json!({"email": "a"}));
    let verdict = check(&bundle_of(&records, 10), pinning(None));
    assert_eq!((verdict.status, verdict.proven), (Status::Incomplete, 0));
}

#[test]
fn a_withheld_proof_leaves_the_grade_to_the_recorder() {
    for withheld in [DIRECTIVE, FIRST_HOP, SECOND_HOP] {
        let mut bundle = bundle_of(&honest(), 10);
        bundle[1 + withheld]["parts"].as_object_mut().unwrap().remove("proof");
        let verdict = check(&bundle, pinning(None));
        assert_eq!((verdict.status, verdict.checked_chains), (Status::Incomplete, 0));
        assert_eq!(verdict.unproven_grades["verified"], 1);
    }
}

#[test]
fn a_verdict_says_until_when_a_proof_is_withheld_unless_that_has_passed() {
    let mut records = honest();
    records[DIRECTIVE].1["facts"]["checkable_from"] = json!(second(100));
    let why_not = |call_at| {
        let mut bundle = bundle_of(&records, call_at);
        bundle[1 + DIRECTIVE]["parts"].as_object_mut().unwrap().remove("proof");
        check(&bundle, pinning(None)).not_checked.remove(0)
    };
    assert!(why_not(10).contains(&format!("a proof is withheld until {},", second(100).brief())));
    assert!(why_not(100).contains("a proof is withheld,"));
}

#[test]
fn each_lie_is_caught_at_its_record() {
    let sign_in = |claims| id_token(PROVIDER_SEED, claims);
    for (index, place, lie, words) in [
        (DIRECTIVE, "/proof/directive", json!(directive("export")), "WrongNonce"),
        (DIRECTIVE, "/proof/directive", json!(directive("read").replace(ORIGIN, "other")), "another log"),
        (DIRECTIVE, "/proof/token", id_token(RECORDER_SEED, json!({"email": "a"})), "InvalidSignature"),
        (DIRECTIVE, "/proof/token", sign_in(json!({})), "NotAHuman"),
        (DIRECTIVE, "/proof/token", sign_in(json!({"email": "a", "idtyp": "app"})), "NotAHuman"),
        (DIRECTIVE, "/proof/token", sign_in(json!({"email": "a", "act": {"sub": "admin"}})), "NotAHuman"),
        (DIRECTIVE, "/proof/token", sign_in(json!({"email": "a", "aud": ["it", "other"]})), "another client"),
        (DIRECTIVE, "/proof/token", sign_in(json!({"email": "a", "sub": "bob"})), "someone else"),
        (DIRECTIVE, "/proof/token", sign_in(json!({"email": "a", "exp": 1})), "Expired"),
        (DIRECTIVE, "/proof/token", Value::Null, "its grade"),
        (FIRST_HOP, "/proof/token", shown(RECORDER_SEED, RECORDER, json!({"act": {"sub": "other"}})), "first agent"),
        (SECOND_HOP, "/proof/token", second_hop(json!({"sub": "bob"})), "another subject"),
        (
            SECOND_HOP,
            "/proof/token",
            shown(RECORDER_SEED, RECORDER, json!({"act": {"sub": "researcher"}})),
            "keep the agents",
        ),
        (CALL, "/person/subject", json!("bob"), "another person"),
        (CALL, "/person/issuer", json!(RECORDER), "another person"),
        (CALL, "/facts/agents", json!(["planner"]), "other agents"),
        (CALL, "/facts/attribution", json!("none"), "its grade"),
        (CALL, "/facts/tool", json!("export"), "does not name that tool"),
        (CALL, "/facts/tool", json!("list"), "not passed on"),
        (CALL, "/facts/authorisation", json!("unauthorised"), "the directive covers"),
        (CALL, "/facts/authorisation", json!("unknown"), "the directive covers"),
    ] {
        let mut records = honest();
        *records[index].1.pointer_mut(place).unwrap() = lie;
        assert_caught(&check(&bundle_of(&records, 10), pinning(None)), index, words);
    }
}

#[test]
fn a_call_after_its_token_or_directive_has_ended_is_caught() {
    let mut records = honest();
    assert!(check(&bundle_of(&records, 99), pinning(None)).ok);
    records[SECOND_HOP].1["proof"]["token"] = second_hop(json!({"exp": second(500).utc().timestamp()}));
    assert_caught(&check(&bundle_of(&records, 100), pinning(None)), CALL, "had expired");
    records.insert(CALL, ("directive", json!({"facts": {"change": "revoked", "refs": [DIRECTIVE]}})));
    assert_caught(&check(&bundle_of(&records, 10), pinning(None)), CALL + 1, "was revoked");
}

#[test]
fn the_published_vectors_hold() {
    let vectors: Value =
        serde_json::from_str(include_str!("../../../../docs/specification/proof-vectors.json")).unwrap();
    fn read<T: serde::de::DeserializeOwned>(value: &Value) -> T {
        serde_json::from_value(value.clone()).unwrap()
    }
    let (key, proof): (IssuerKey, Proof) = (read(&vectors["issuer_key"]), read(&vectors["proof"]));
    let text = proof.directive.unwrap();
    let token = proof.token.unwrap();
    let directive: Directive = serde_json::from_str(&text).unwrap();
    assert_eq!(canonical(&directive).unwrap(), text);
    assert_eq!(directive::nonce(&text), vectors["nonce"]);

    let mut trust = TrustSet::default();
    trust.add(&key);
    let nonce = &directive::nonce(&text);
    let human = &key.human.unwrap();
    let terms = SignInTerms { issuer: &key.issuer, client_id: &token.audience, nonce, human };
    let signed_in = terms.verify(&token.jwt, &trust, read(&vectors["recorded"])).unwrap();
    assert_eq!(signed_in.token().key().thumbprint(), vectors["thumbprint"]);

    for case in vectors["calls"].as_array().unwrap() {
        let (facts, time, scope): (Facts, _, Option<_>) =
            (read(&case["facts"]), read(&case["time"]), read(&case["scope"]));
        let call = facts.as_call(time, time, scope.as_ref());
        assert_eq!(json!(directive.breach_by(&call, Some(&case["arguments"]))), case["breach"], "{case}");
    }
}
