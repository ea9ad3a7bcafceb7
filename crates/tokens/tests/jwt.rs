//! Each rule of a token chain, broken once on tokens that the test signs itself.
#![cfg(test)]

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use ed25519_dalek::{Signer, SigningKey};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};
use whosent_primitives::{Hash, Timestamp};
use whosent_tokens::jwt::{self, Fault, Issuer, KeySet, TokenError, TrustSet, VerifiedChain};

const NOW: i64 = 1_800_000_000;

fn encode(bytes: impl AsRef<[u8]>) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(bytes)
}

fn signer(issuer: &str) -> SigningKey {
    SigningKey::from_bytes(&[issuer.as_bytes()[0]; 32])
}

fn jwk(issuer: &str) -> Value {
    json!({"kty": "OKP", "crv": "Ed25519", "kid": "1", "x": encode(signer(issuer).verifying_key())})
}

fn merged(mut base: Value, changes: Value) -> Value {
    let members = base.as_object_mut().unwrap();
    members.extend(changes.as_object().unwrap().clone());
    members.retain(|_, value| !value.is_null());
    base
}

fn sign(by: &str, header: Value, claims: impl ToString) -> String {
    let header = merged(json!({"alg": "EdDSA", "kid": "1"}), header);
    let signed = format!("{}.{}", encode(header.to_string()), encode(claims.to_string()));
    format!("{signed}.{}", encode(signer(by).sign(signed.as_bytes()).to_bytes()))
}

fn claims(changes: Value) -> Value {
    let usual = json!({"iss": "home", "sub": "ada@home.example", "aud": "pay", "scope": "read write",
        "iat": NOW - 10, "exp": NOW + 10, "act": {"sub": "planner"}});
    merged(usual, changes)
}

fn root(changes: Value) -> String {
    sign("home", json!({}), claims(changes))
}

/// The partner's exchange of `token`.
fn hop(token: &str, changes: Value) -> String {
    let before: Value =
        serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1).unwrap()).unwrap()).unwrap();
    let staple = json!({"iss": "partner", "prv": token, "psh": format!("sha256:{}", Hash::of(&[token.as_bytes()])),
        "pis": before["iss"], "act": {"sub": "researcher", "act": before["act"]}});
    sign("partner", json!({}), merged(claims(staple), changes))
}

fn verify(token: &str) -> Result<VerifiedChain, TokenError> {
    let issuer = |name: &str| {
        let keys = json!({"keys": [jwk(name)]}).to_string().parse().unwrap();
        (name.to_owned(), Issuer { keys, vouches_for: Some(vec![format!("*@{name}.example"), format!("{name}-7")]) })
    };
    jwt::verify(
        token,
        &TrustSet(["home", "partner"].map(issuer).into()),
        "pay",
        Timestamp::from_micros(NOW * 1_000_000),
    )
}

fn fault(token: &str) -> Option<Fault> {
    verify(token).err().map(|refusal| refusal.fault)
}

#[test]
fn a_sound_chain_names_its_person_agents_and_issuers_in_order() {
    let chain = verify(&hop(&root(json!({"aud": ["pay", "search"]})), json!({"scope": "read"}))).unwrap();
    assert_eq!(chain.person(), Some("ada@home.example"));
    assert_eq!([chain.agents(), chain.issuers()], [["planner", "researcher"], ["home", "partner"]]);
    assert_eq!(chain.warnings(), [""; 0]);
    assert_eq!(verify(&hop(&root(json!({"act": null})), json!({}))).unwrap().agents(), ["researcher"]);
}

#[test]
fn a_hop_must_continue_the_token_that_it_staples() {
    for (changes, expected) in [
        (json!({"psh": null}), Fault::StapleMismatch),
        (json!({"pis": null}), Fault::StapleMismatch),
        (json!({"prv": null}), Fault::StapleMismatch),
        (json!({"prv": root(json!({"iat": NOW}))}), Fault::StapleMismatch),
        (json!({"sub": "bob@home.example"}), Fault::HumanDiscontinuity),
        (json!({"act": null}), Fault::ActorChainBroken),
        (json!({"act": {"sub": "researcher"}}), Fault::ActorChainBroken),
        (json!({"act": {"sub": "researcher", "act": {"sub": "planner", "iss": "partner"}}}), Fault::ActorChainBroken),
        (json!({"prv": null, "psh": null, "pis": null}), Fault::NotVouchedFor),
        (json!({"aud": "search"}), Fault::WrongAudience),
    ] {
        assert_eq!(fault(&hop(&root(json!({})), changes.clone())), Some(expected), "{changes}");
    }
}

#[test]
fn every_segment_must_hold_at_the_time_asked_for() {
    for (changes, expected) in [
        (json!({"exp": NOW}), Some(Fault::Expired)),
        (json!({"exp": NOW as f64 + 0.5}), None),
        (json!({"exp": -1e300}), Some(Fault::Expired)),
        (json!({"exp": null}), Some(Fault::Malformed)),
        (json!({"iat": NOW + 60}), None),
        (json!({"iat": NOW + 61}), Some(Fault::NotYetValid)),
        (json!({"nbf": NOW + 61}), Some(Fault::NotYetValid)),
    ] {
        assert_eq!(fault(&hop(&root(changes.clone()), json!({}))), expected, "inner {changes}");
        assert_eq!(fault(&hop(&root(json!({})), changes.clone())), expected, "outer {changes}");
    }
}

#[test]
fn a_hop_that_widens_passes_with_a_warning() {
    for (changes, expected) in [
        (json!({"aud": ["pay", "export"]}), "widens the audience to export"),
        (json!({"scope": "read delete"}), "widens the scope to delete"),
        (json!({"scope": null}), "widens the scope, by naming none"),
    ] {
        let chain = verify(&hop(&root(json!({})), changes)).unwrap();
        assert_eq!(chain.warnings(), [format!("the token from partner {expected}")]);
    }
}

#[test]
fn an_issuer_starts_chains_only_for_its_own_people() {
    assert_eq!(fault(&root(json!({"sub": "home-7"}))), None);
    for subject in ["home-77", "ada@partner.example", "ada@home.example.net", "ada@not-home.example"] {
        assert_eq!(fault(&root(json!({"sub": subject}))), Some(Fault::NotVouchedFor), "{subject}");
    }
}

#[test]
fn a_machine_is_no_person_even_if_a_later_hop_drops_the_mark() {
    for mark in [
        json!({"client_id": "ada@home.example"}),
        json!({"preferred_username": "service-account-billing"}),
        json!({"idtyp": "app"}),
        json!({"idtyp": "user", "xms_sub_fct": "3 13"}),
        json!({"sub_profile": "ai_agent"}),
    ] {
        let chain = verify(&hop(&root(mark.clone()), json!({}))).unwrap();
        assert!(chain.person().is_none() && chain.warnings()[0].contains("is a machine"), "{mark}");
    }
    assert!(verify(&root(json!({"client_id": "planner", "xms_idrel": "1 17"}))).unwrap().person().is_some());
}

#[test]
fn a_header_cannot_choose_how_it_is_checked() {
    for (by, header, expected) in [
        ("home", json!({"alg": "none"}), Some(Fault::UnsupportedAlgorithm)),
        ("home", json!({"alg": "HS256"}), Some(Fault::UnsupportedAlgorithm)),
        ("home", json!({"alg": "ES256"}), Some(Fault::InvalidSignature)),
        ("home", json!({"kid": "2"}), Some(Fault::InvalidSignature)),
        ("home", json!({"kid": null}), None),
        ("home", json!({"crit": ["b64"], "b64": false}), Some(Fault::Malformed)),
        ("partner", json!({}), Some(Fault::InvalidSignature)),
        ("stranger", json!({"jwk": jwk("stranger")}), Some(Fault::InvalidSignature)),
    ] {
        assert_eq!(fault(&sign(by, header.clone(), claims(json!({})))), expected, "{by}: {header}");
    }
}

#[test]
fn a_malformed_token_is_refused_with_its_cause() {
    let two_subjects = claims(json!({})).to_string().replacen('{', r#"{"sub":"eve@home.example","#, 1);
    for (token, cause) in [
        (String::new(), "three pieces"),
        (root(json!({})) + ".extra", "three pieces"),
        (root(json!({})) + "=", "signature: not base64url"),
        (sign("home", json!({}), two_subjects), "\"sub\" is repeated"),
        (sign("home", json!({}), "[".repeat(100_000)), "nested"),
        (root(json!({"aud": 7})), "aud must be"),
        (root(json!({"sub": " "})), "blank"),
        ("a".repeat(jwt::MAX_TOKEN_BYTES + 1), "1 MiB"),
    ] {
        let refusal = verify(&token).unwrap_err();
        assert!(refusal.fault == Fault::Malformed && refusal.detail.contains(cause), "{refusal}");
    }
}

#[test]
fn a_chain_has_at_most_16_segments() {
    let longest = (1..16).fold(root(json!({})), |token, _| hop(&token, json!({})));
    assert_eq!(verify(&longest).unwrap().agents().len(), 16);
    assert!(verify(&hop(&longest, json!({}))).unwrap_err().detail.contains("more than 16"));
}

#[test]
fn a_key_that_is_weak_broken_or_for_another_use_is_passed_over() {
    let rsa = |bytes: usize| json!({"kty": "RSA", "n": encode(vec![0xff; bytes]), "e": "AQAB"});
    let set = |keys: &[Value]| json!({"keys": keys}).to_string().parse::<KeySet>();
    let changes = [json!({"use": "enc"}), json!({"key_ops": ["encrypt"]}), json!({"alg": "RS256"}), json!({"x": "AA"})];
    let others = [rsa(128), rsa(0), json!({"kty": "oct", "k": "AAAA"}), json!(7)];
    for unusable in changes.map(|changes| merged(jwk("home"), changes)).into_iter().chain(others) {
        assert!(set(std::slice::from_ref(&unusable)).is_err(), "{unusable}");
        assert!(set(&[unusable, rsa(256)]).is_ok());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_changed_character_of_a_stapled_token_passes(at: prop::sample::Index, letter in b'!'..=b'~') {
        let sound = root(json!({}));
        let mut changed = sound.clone().into_bytes();
        prop_assume!(std::mem::replace(at.get_mut(&mut changed), letter) != letter);
        let changed = String::from_utf8(changed).unwrap();
        let staple = json!({"psh": format!("sha256:{}", Hash::of(&[changed.as_bytes()])), "prv": changed});
        prop_assert!(verify(&hop(&sound, staple)).is_err());
    }

    #[test]
    fn signed_claims_of_any_shape_get_a_verdict_for_their_own_subject(
        name in prop::sample::select(&["sub", "aud", "exp", "iat", "nbf", "scope", "act", "prv", "psh", "pis"][..]),
        value in any_json(),
    ) {
        let chain = verify(&hop(&root(json!({})), json!({name: value})));
        prop_assert!(chain.is_err() || chain.unwrap().person() == Some("ada@home.example"));
    }
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        any::<i64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        ".{0,9}".prop_map(Value::from)
    ];
    leaf.prop_recursive(4, 16, 3, |inner| {
        let object = prop::collection::btree_map("sub|act|iss", inner.clone(), 0..3).prop_map(|members| json!(members));
        prop_oneof![prop::collection::vec(inner, 0..3).prop_map(Value::from), object]
    })
}
