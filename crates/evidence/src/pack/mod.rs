//! The evidence pack: a ZIP whose manifest the log's key signs, and whose figures follow from its bundle.

mod archive;
mod check;

use std::collections::BTreeMap;

pub use check::verify;
use serde::{Deserialize, Serialize};

use crate::{Hash, Period};

pub const VERSION: &str = "whosent/v1";
pub const MANIFEST: &str = "manifest.json";
pub const SIGNATURE: &str = "manifest.sig";
pub const BUNDLE: &str = "bundle.jsonl";
pub const FIGURES: &str = "figures.json";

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
}

/// In the `facts` of an `issued_report`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Issued {
    pub format: String,
    pub period: Period,
    pub is_selection: bool,
    /// The checkpoint that it was made from.
    pub size: u64,
    pub root: Hash,
    /// Of the whole file.
    pub sha256: Hash,
}

/// The prefix keeps a manifest's signature from passing as any other.
pub fn signing_message(manifest: &[u8]) -> Vec<u8> {
    [b"whosent-pack/v1\n", manifest].concat()
}

/// Whether a file that starts so is a ZIP, and so no bundle.
pub fn is_pack(start: &[u8]) -> bool {
    start.starts_with(b"PK")
}
