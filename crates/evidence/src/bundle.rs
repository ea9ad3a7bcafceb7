//! The lines of a bundle.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, de::Error as _};

use crate::{
    Hash, Part, Period, Timestamp,
    json::{self, Object},
    rekor::Receipt,
};

pub const VERSION: &str = "whosent/v1";
pub const MAX_LINE_BYTES: usize = 4 << 20;
pub const MAX_ANCHORS: usize = 256;

/// The first line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Head {
    pub bundle: String,
    /// The log's first verifier key.
    pub key: String,
    pub checkpoint: String,
    #[serde(default)]
    pub anchors: Vec<Anchor>,
    /// `None` for a selection.
    pub run: Option<Run>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    /// With its cosignatures.
    pub checkpoint: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rekor: Option<Receipt>,
}

/// The claim that the records `first` to `last` hold everything recorded in a period.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub first: u64,
    pub last: u64,
    pub from: Option<Timestamp>,
    pub to: Option<Timestamp>,
    /// Whether a record that occurred outside the period may leave out its facts and its person.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub withholds_outside: bool,
}

/// Every line after the first.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Line {
    Record(RecordLine),
    Skip { skip: u64, hash: Hash },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RecordLine {
    /// The exact text that was hashed and signed.
    pub header: String,
    /// Base64.
    pub signature: String,
    pub parts: BTreeMap<String, Part>,
}

impl Head {
    pub fn parse(text: &str) -> Result<Self, json::Error> {
        json::parse_object(text)
    }
}

impl Run {
    pub fn period(self) -> Period {
        Period { from: self.from, to: self.to }
    }
}

impl Line {
    pub fn parse(text: &str) -> Result<Self, json::Error> {
        match json::parse_object(text)? {
            Members { skip: Some(skip), hash: Some(hash), header: None, .. } => Ok(Self::Skip { skip, hash }),
            Members { skip: None, header: Some(header), signature: Some(signature), parts, .. } => {
                let parts = parts.into_iter().map(|(name, Object(part))| (name, part)).collect();
                Ok(Self::Record(RecordLine { header, signature, parts }))
            }
            _ => Err(json::Error::custom("a line is a signed header or a skip with its hash, never both")),
        }
    }
}

#[derive(Deserialize)]
struct Members {
    #[serde(default, deserialize_with = "json::present")]
    header: Option<String>,
    signature: Option<String>,
    #[serde(default)]
    parts: BTreeMap<String, Object<Part>>,
    #[serde(default, deserialize_with = "json::present")]
    skip: Option<u64>,
    hash: Option<Hash>,
}
