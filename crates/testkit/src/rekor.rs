//! A stand-in for Rekor v1, written from its API. It is not Rekor, and shares no code with the verifier.

use base64::{Engine, prelude::BASE64_STANDARD};
use p256::{
    ecdsa::{Signature, SigningKey, signature::Signer},
    pkcs8::{DecodePublicKey, EncodePublicKey},
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256, Sha512};

pub const URL: &str = "https://rekor.example";

pub struct StandIn {
    key: SigningKey,
    public_key: Vec<u8>,
}

impl StandIn {
    pub fn new() -> Option<Self> {
        let key = SigningKey::from_slice(&[9; 32]).ok()?;
        Some(Self { public_key: key.verifying_key().to_public_key_der().ok()?.into_vec(), key })
    }

    pub fn trusted_root(&self) -> String {
        let key = json!({"rawBytes": BASE64_STANDARD.encode(&self.public_key), "validFor": {"start": "2021-01-01T00:00:00Z"}});
        json!({"tlogs": [{"baseUrl": URL, "publicKey": key}]}).to_string()
    }

    /// Whether the entry is what Rekor would take as a signature of `text` by an Ed25519 key.
    pub fn is_signature_of(entry: &Value, text: &str) -> bool {
        let field = |pointer: &str| BASE64_STANDARD.decode(entry.pointer(pointer)?.as_str()?).ok();
        let check = || {
            let pem = String::from_utf8(field("/spec/signature/publicKey/content")?).ok()?;
            let signature = ed25519_dalek::Signature::from_slice(&field("/spec/signature/content")?).ok()?;
            let key = ed25519_dalek::VerifyingKey::from_public_key_pem(&pem).ok()?;
            key.verify_prehashed_strict(Sha512::new_with_prefix(text), None, &signature).ok()
        };
        let digest = json!({"algorithm": "sha512", "value": hex::encode(Sha512::digest(text))});
        entry["apiVersion"] == "0.0.1"
            && entry["kind"] == "hashedrekord"
            && entry["spec"]["data"]["hash"] == digest
            && check().is_some()
    }

    /// The entry is the second leaf of a shard that starts at index 40.
    pub fn receipt(&self, entry: &Value, time: u64) -> Value {
        let id = Sha256::digest(&self.public_key);
        let sibling = [7; 32];
        let leaf = Sha256::digest([&[0], entry.to_string().as_bytes()].concat());
        let root = Sha256::digest([&[1], &sibling[..], &leaf].concat());
        let sign = |text: &str| Signer::<Signature>::sign(&self.key, text.as_bytes()).to_der().as_bytes().to_vec();
        let text = format!("rekor.example - 1\n2\n{}\n", BASE64_STANDARD.encode(root));
        let checkpoint =
            format!("{text}\n— rekor.example {}\n", BASE64_STANDARD.encode([&id[..4], &sign(&text)].concat()));
        let mut receipt = json!({"body": BASE64_STANDARD.encode(entry.to_string()), "integratedTime": time, "logID": hex::encode(id), "logIndex": 41});
        receipt["verification"] = json!({
            "signedEntryTimestamp": BASE64_STANDARD.encode(sign(&receipt.to_string())),
            "inclusionProof": {"checkpoint": checkpoint, "hashes": [hex::encode(sibling)], "logIndex": 1, "rootHash": hex::encode(root), "treeSize": 2},
        });
        receipt
    }
}
