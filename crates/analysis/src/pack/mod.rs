//! The evidence pack: a ZIP whose manifest the log's key signs, and whose figures and CSV follow from its bundle.

mod archive;
mod check;
mod rows;

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
pub use check::{Recount, verify};
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use serde::{Deserialize, Serialize};
use whosent_evidence::{Hash, Period};

pub const VERSION: &str = "whosent/v1";
pub const MANIFEST: &str = "manifest.json";
pub const SIGNATURE: &str = "manifest.sig";
pub const BUNDLE: &str = "bundle.jsonl";
pub const FIGURES: &str = "figures.json";
pub const CSV: &str = "records.csv";
pub const REPORT: &str = "report.pdf";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub pack: String,
    /// The log's origin, and the checkpoint of the bundle.
    pub log: String,
    pub size: u64,
    pub root: Hash,
    /// That of the figures. An incident's pack has neither.
    pub period: Option<Period>,
    /// The SHA-256 of every other file, by name.
    pub files: BTreeMap<String, Hash>,
    /// Leads from the key in force at the checkpoint to the one that signed, if the first had been destroyed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub later_keys: Vec<NextKey>,
}

/// A retired key's word that another may sign packs in its place. It lets that key sign no record or checkpoint.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NextKey {
    /// Both in base64.
    key: String,
    signature: String,
}

impl NextKey {
    pub fn signed(next: &VerifyingKey, retired: &SigningKey) -> Self {
        let signature = retired.sign(&Self::message(next));
        Self { key: BASE64_STANDARD.encode(next.as_bytes()), signature: BASE64_STANDARD.encode(signature.to_bytes()) }
    }

    /// The next key, if `retired` signed for it.
    fn verify(&self, retired: &VerifyingKey) -> Option<VerifyingKey> {
        let next = VerifyingKey::try_from(&BASE64_STANDARD.decode(&self.key).ok()?[..]).ok()?;
        let signature = Signature::from_slice(&BASE64_STANDARD.decode(&self.signature).ok()?).ok()?;
        retired.verify_strict(&Self::message(&next), &signature).ok().map(|()| next)
    }

    fn message(next: &VerifyingKey) -> Vec<u8> {
        [&b"whosent-next-pack-key/v1\n"[..], next.as_bytes()].concat()
    }
}

/// The keyword by which a report's PDF names the figures that it was set from. PDF/A keeps its metadata uncompressed,
/// so a verifier finds this without having to parse the file.
pub fn figures_keyword(figures_json: &[u8]) -> String {
    format!("whosent-figures-{}", Hash::of(&[figures_json]))
}

/// The prefix keeps a manifest's signature from passing as any other.
pub fn signing_message(manifest: &[u8]) -> Vec<u8> {
    [b"whosent-pack/v1\n", manifest].concat()
}

/// Whether a file that starts so is a ZIP, and so no bundle.
pub fn is_pack(start: &[u8]) -> bool {
    start.starts_with(b"PK")
}
