//! The short texts: checkpoints, keys, headers, policies, times, rules and tokens.
#![no_main]

use libfuzzer_sys::fuzz_target;
use whosent_evidence::{Header, Hours, SignedCheckpoint, Timestamp, VerifierKey, rekor::TrustedRoot, witness::Policy};
use whosent_tokens::jwt::{self, ClaimRule, KeySet, TrustSet};

fuzz_target!(|text: &str| {
    let _ = Header::parse(text);
    let _ = text.parse::<SignedCheckpoint>();
    let _ = text.parse::<VerifierKey>();
    let _ = text.parse::<Policy>();
    let _ = text.parse::<TrustedRoot>();
    let _ = text.parse::<Hours>();
    let _ = text.parse::<Timestamp>();
    let _ = text.parse::<KeySet>();
    let _ = text.parse::<ClaimRule>();
    let Ok(now) = "2026-01-01T00:00:00Z".parse() else { return };
    assert!(jwt::verify(text, &TrustSet::default(), "tools", now).is_err());
});
