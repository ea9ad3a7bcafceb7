//! Receipts of the public Rekor, cut from Sigstore's own test bundles.
#![cfg(test)]

use std::{fs, path::Path};

use base64::{Engine, prelude::BASE64_STANDARD};
use ed25519_dalek::SigningKey;
use serde_json::{Value, json};
use whosent_evidence::{
    Checkpoint, Hash,
    rekor::{self, Error, Receipt, TrustedRoot},
};
use whosent_testkit::shared;

/// A Sigstore bundle spells the receipt in protobuf's JSON. This is Rekor's own spelling.
fn receipt(folder: &Path, name: &str) -> Value {
    let bundle: Value =
        serde_json::from_slice(&fs::read(folder.join(format!("{name}.sigstore.json"))).unwrap()).unwrap();
    let entry = &bundle["verificationMaterial"]["tlogEntries"][0];
    let number = |text: &Value| text.as_str().unwrap().parse::<u64>().unwrap();
    let hex = |text: &Value| hex::encode(BASE64_STANDARD.decode(text.as_str().unwrap()).unwrap());
    let proof = &entry["inclusionProof"];
    let hashes: Vec<String> = proof["hashes"].as_array().unwrap().iter().map(hex).collect();
    json!({
        "body": entry["canonicalizedBody"], "integratedTime": number(&entry["integratedTime"]),
        "logID": hex(&entry["logId"]["keyId"]), "logIndex": number(&entry["logIndex"]),
        "verification": {
            "signedEntryTimestamp": entry["inclusionPromise"]["signedEntryTimestamp"],
            "inclusionProof": {"checkpoint": proof["checkpoint"]["envelope"], "hashes": hashes, "logIndex": number(&proof["logIndex"])},
        },
    })
}

fn logged_at(receipt: Value, root: &TrustedRoot) -> Result<String, Error> {
    serde_json::from_value::<Receipt>(receipt).unwrap().logged_at(root).map(|(time, _)| time.brief())
}

#[test]
fn each_sample_gets_its_verdict_under_the_pinned_key_and_under_the_published_root() {
    let Some(folder) = shared("data/tlog/rekor") else { return };
    let published = fs::read_to_string(folder.join("trusted_root.production.json")).unwrap().parse().unwrap();
    for root in [TrustedRoot::default(), published] {
        for (name, expected) in [
            ("happy-path-v0.3", Ok("2024-03-19T17:26:26Z")),
            ("managed-key-happy-path", Ok("2025-12-18T17:04:39Z")),
            ("cosign-v3-blob", Ok("2025-12-03T18:36:43Z")),
            ("inclusion-proof-corrupted-hash_fail", Err(Error::Inclusion)),
            ("set-invalid-signature_fail", Err(Error::SignedTime)),
        ] {
            assert_eq!(logged_at(receipt(&folder, name), &root), expected.map(String::from), "{name}");
        }
    }
}

#[test]
fn a_real_receipt_holds_for_its_own_time_entry_and_root_alone() {
    let Some(folder) = shared("data/tlog/rekor") else { return };
    let sound = receipt(&folder, "managed-key-happy-path");
    let public = TrustedRoot::default();
    let with = |pointer: &str, value: Value| {
        let mut receipt = sound.clone();
        *receipt.pointer_mut(pointer).unwrap() = value;
        logged_at(receipt, &public)
    };
    assert_eq!(with("/integratedTime", json!(1_700_000_000)), Err(Error::SignedTime));
    assert_eq!(with("/body", receipt(&folder, "cosign-v3-blob")["body"].clone()), Err(Error::Inclusion));
    let note = sound["verification"]["inclusionProof"]["checkpoint"].as_str().unwrap().replace(" - 1", " - 2");
    assert_eq!(with("/verification/inclusionProof/checkpoint", json!(note)), Err(Error::Checkpoint));

    let root = |name: &str| fs::read_to_string(folder.join(format!("trusted_root.{name}.json"))).unwrap();
    assert_eq!(logged_at(sound.clone(), &root("staging").parse().unwrap()), Err(Error::UnknownLog));
    let later = root("production").replace("2021-01-12T11:53:27Z", "2026-01-01T00:00:00Z");
    assert_eq!(logged_at(sound.clone(), &later.parse().unwrap()), Err(Error::SignedTime));

    let note =
        Checkpoint { origin: "log".into(), size: 1, root: Hash::ZERO }.sign(&SigningKey::from_bytes(&[1; 32])).unwrap();
    let receipt: Receipt = serde_json::from_value(sound).unwrap();
    assert_eq!(receipt.timestamp_of(&note.parse().unwrap(), &public), Err(Error::OtherEntry));
}

#[test]
fn the_documented_entry_is_the_one_that_is_sent() {
    let vector: Value = serde_json::from_str(include_str!("../../../docs/specification/anchor-vectors.json")).unwrap();
    let note = vector["checkpoint"].as_str().unwrap().parse().unwrap();
    let seed = hex::decode(vector["anchor_key_seed"].as_str().unwrap()).unwrap();
    assert_eq!(rekor::entry(&note, &SigningKey::from_bytes(&seed.try_into().unwrap())).unwrap(), vector["entry"]);
    let receipt: Receipt = serde_json::from_value(vector["receipt"].clone()).unwrap();
    let root = vector["trusted_root"].to_string().parse().unwrap();
    assert_eq!(receipt.timestamp_of(&note, &root).unwrap().0.brief(), vector["time"]);
}
