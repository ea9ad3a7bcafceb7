//! Rekor v1: the entry that stands for a checkpoint, and the receipt that says when Rekor had it.

use std::str::FromStr;

use base64::{Engine, prelude::BASE64_STANDARD};
use ed25519_dalek::{SigningKey, pkcs8::EncodePublicKey};
use p256::{
    ecdsa::{Signature, VerifyingKey, signature::Verifier},
    pkcs8::{DecodePublicKey, LineEnding},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha512};

use crate::{Hash, Period, SignedCheckpoint, Timestamp, json, merkle};

/// Where Sigstore's public Rekor answers.
pub const PUBLIC_URL: &str = "https://rekor.sigstore.dev";
/// The public log's key, as Sigstore's trusted root gives it.
const PUBLIC_KEY: &str = "MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE2G2Y+2tabdTV5BcGiBIx0a9fAFwrkBbmLSGtks4L3qX6yYY0zufBnhC8Ur/iy55GhWP/9A/bY2LhC30M9+RYtw==";

/// A log entry as Rekor's API returns it, less what can be derived.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    body: String,
    integrated_time: u64,
    #[serde(rename = "logID")]
    log_id: Hash,
    log_index: u64,
    verification: Verification,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Verification {
    inclusion_proof: InclusionProof,
    signed_entry_timestamp: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct InclusionProof {
    checkpoint: String,
    hashes: Vec<Hash>,
    /// Within the shard, unlike the receipt's.
    log_index: u64,
}

/// The Rekor v1 logs whose receipts count. By default, the public one.
#[derive(Clone, Debug)]
pub struct TrustedRoot(Vec<TrustedLog>);

#[derive(Clone, Debug)]
struct TrustedLog {
    url: String,
    id: Hash,
    key: VerifyingKey,
    valid: Period,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what its variant means")]
pub enum Error {
    #[error("it is from a Rekor that the trusted root does not name")]
    UnknownLog,
    #[error("Rekor's checkpoint is malformed or not signed by its key")]
    Checkpoint,
    #[error("its inclusion proof does not lead to Rekor's checkpoint")]
    Inclusion,
    #[error("Rekor did not sign its time, or not while that key was valid")]
    SignedTime,
    #[error("its entry is for something else")]
    OtherEntry,
    #[error("it is not a Sigstore trusted root that names a Rekor v1 log")]
    NoTrustedRoot,
}

/// The entry for a checkpoint. Rekor sees only a digest, so the key signs as Ed25519ph.
pub fn entry(checkpoint: &SignedCheckpoint, anchor_key: &SigningKey) -> Option<Value> {
    let signature = anchor_key.sign_prehashed(Sha512::new_with_prefix(checkpoint.text()), None).ok()?;
    let key = anchor_key.verifying_key().to_public_key_pem(LineEnding::LF).ok()?;
    let signature = json!({
        "content": BASE64_STANDARD.encode(signature.to_bytes()),
        "publicKey": {"content": BASE64_STANDARD.encode(key)},
    });
    let spec = json!({"data": {"hash": digest(checkpoint)}, "signature": signature});
    Some(json!({"apiVersion": "0.0.1", "kind": "hashedrekord", "spec": spec}))
}

fn digest(checkpoint: &SignedCheckpoint) -> Value {
    json!({"algorithm": "sha512", "value": hex::encode(Sha512::digest(checkpoint.text()))})
}

impl Receipt {
    /// When the checkpoint existed at the latest, and which Rekor says so.
    pub fn timestamp_of<'a>(
        &self,
        checkpoint: &SignedCheckpoint,
        root: &'a TrustedRoot,
    ) -> Result<(Timestamp, &'a str), Error> {
        let logged = self.logged_at(root)?;
        let entry: Value = serde_json::from_slice(&decode(&self.body)).unwrap_or_default();
        let is_ours = entry["kind"] == "hashedrekord" && entry["spec"]["data"]["hash"] == digest(checkpoint);
        is_ours.then_some(logged).ok_or(Error::OtherEntry)
    }

    /// The same for its entry, whatever that is.
    pub fn logged_at<'a>(&self, root: &'a TrustedRoot) -> Result<(Timestamp, &'a str), Error> {
        let log = root.0.iter().find(|log| log.id == self.log_id).ok_or(Error::UnknownLog)?;
        let Verification { inclusion_proof: proof, signed_entry_timestamp } = &self.verification;
        let note: SignedCheckpoint = proof.checkpoint.parse().map_err(|_| Error::Checkpoint)?;
        if !note.signatures_with_id(&log.id.0[..4]).any(|signature| log.signed(note.text(), signature)) {
            return Err(Error::Checkpoint);
        }
        let leaf = merkle::leaf_hash(&decode(&self.body));
        let tree = note.claimed();
        if !merkle::proves_inclusion(leaf, proof.log_index, tree.size, &proof.hashes, tree.root) {
            return Err(Error::Inclusion);
        }
        // The tree does not cover the time. Only this does.
        let promise = json!({"body": self.body, "integratedTime": self.integrated_time, "logID": self.log_id, "logIndex": self.log_index});
        let is_promised =
            json::canonical(&promise).is_ok_and(|text| log.signed(&text, &decode(signed_entry_timestamp)));
        let time = Timestamp::from_seconds(self.integrated_time);
        (is_promised && log.valid.contains(time)).then_some((time, &log.url[..])).ok_or(Error::SignedTime)
    }
}

impl TrustedLog {
    fn new(url: &str, key: &str, valid: Period) -> Option<Self> {
        let der = decode(key);
        Some(Self { url: url.into(), id: Hash::of(&[&der]), key: VerifyingKey::from_public_key_der(&der).ok()?, valid })
    }

    /// `None` for a Rekor v2 log, whose key is of another kind.
    fn listed(log: &Value) -> Option<Self> {
        let key = &log["publicKey"];
        let end = |name: &str| key["validFor"][name].as_str().map(Timestamp::from_rfc3339).transpose().ok();
        Self::new(log["baseUrl"].as_str()?, key["rawBytes"].as_str()?, Period { from: end("start")?, to: end("end")? })
    }

    fn signed(&self, message: &str, signature: &[u8]) -> bool {
        Signature::from_der(signature).is_ok_and(|signature| self.key.verify(message.as_bytes(), &signature).is_ok())
    }
}

impl Default for TrustedRoot {
    fn default() -> Self {
        Self(TrustedLog::new(PUBLIC_URL, PUBLIC_KEY, Period::ALL).into_iter().collect())
    }
}

/// Reads Sigstore's `trusted_root.json`.
impl FromStr for TrustedRoot {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let root: Value = json::parse_object(text.trim_start_matches('\u{feff}')).map_err(|_| Error::NoTrustedRoot)?;
        let logs: Vec<TrustedLog> =
            root["tlogs"].as_array().into_iter().flatten().filter_map(TrustedLog::listed).collect();
        if logs.is_empty() { Err(Error::NoTrustedRoot) } else { Ok(Self(logs)) }
    }
}

/// What is not base64 becomes no bytes, which fail whichever check needs them.
fn decode(text: &str) -> Vec<u8> {
    BASE64_STANDARD.decode(text).unwrap_or_default()
}
