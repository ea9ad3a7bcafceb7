//! A record's header.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Hash, Kind, Timestamp, json};

/// The permanent, signed piece of a record. It commits to the parts and holds no text that a source chose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// The record's place in its log, from 0.
    pub index: u64,
    /// The first record that reports the same action or message.
    #[serde(default, deserialize_with = "json::present", skip_serializing_if = "Option::is_none")]
    pub joins: Option<u64>,
    /// One of the words of [`Kind`], or a later release's.
    pub kind: String,
    /// The log's origin.
    pub log: String,
    /// On a `key_rotation`: the verifier key that signs from the next record on.
    #[serde(default, deserialize_with = "json::present", skip_serializing_if = "Option::is_none")]
    pub next_key: Option<String>,
    /// When it happened, by its source's word.
    pub occurred: Timestamp,
    /// The commitment to each part, by name.
    pub parts: BTreeMap<String, Hash>,
    /// The leaf hash of the record before it.
    pub prev: Hash,
    /// When it was written. This never falls within a log.
    pub recorded: Timestamp,
    /// The version of the header's format.
    pub v: u64,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what its variant means")]
pub enum HeaderError {
    #[error("the header is malformed: {0}")]
    Json(String),
    #[error("the header has version {0}, and this verifier reads version 1")]
    Version(u64),
    #[error("the header says that it occurred after it was recorded")]
    OccurredAfterRecorded,
    #[error("a key rotation, and no other record, names the next key")]
    MisplacedNextKey,
    #[error("the header joins a later record")]
    JoinsLater,
}

impl Header {
    /// The one version that this release writes and reads.
    pub const VERSION: u64 = 1;

    /// Reads a header and checks its form. It checks no signature.
    pub fn parse(text: &str) -> Result<Self, HeaderError> {
        json::parse_object::<Self>(text).map_err(|error| HeaderError::Json(error.to_string()))?.in_form()
    }

    /// The header itself, if its members agree with each other.
    pub fn in_form(self) -> Result<Self, HeaderError> {
        if self.v != Self::VERSION {
            return Err(HeaderError::Version(self.v));
        }
        if self.occurred > self.recorded {
            return Err(HeaderError::OccurredAfterRecorded);
        }
        if self.next_key.is_some() != self.is(Kind::KeyRotation) {
            return Err(HeaderError::MisplacedNextKey);
        }
        if self.joins > Some(self.index) {
            return Err(HeaderError::JoinsLater);
        }
        Ok(self)
    }

    /// The header's RFC 8785 text. The members are declared in that order, which spares sorting them for every record.
    pub fn text(&self) -> Result<String, json::Error> {
        // Room for the usual parts, so that the text need not grow four times.
        let mut text = Vec::with_capacity(768);
        serde_json::to_writer(&mut text, self)?;
        String::from_utf8(text).map_err(serde::ser::Error::custom)
    }

    /// `None` for a kind that a later release names.
    pub fn known_kind(&self) -> Option<Kind> {
        self.kind.parse().ok()
    }

    /// Whether it is of that kind.
    pub fn is(&self, kind: Kind) -> bool {
        self.kind == kind.as_str()
    }

    /// Whether its kind is one of [`Kind::ACTIONS`].
    pub fn is_action(&self) -> bool {
        self.known_kind().is_some_and(Kind::is_action)
    }
}

/// What a record's signature covers. The prefix keeps it from ever passing as a checkpoint's.
pub fn signing_message(header: &str) -> Vec<u8> {
    [b"whosent-record/v1\n", header.as_bytes()].concat()
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::*;

    #[test]
    fn its_text_is_canonical() {
        let header = Header {
            index: (1 << 53) - 1,
            joins: Some(7),
            kind: "key_rotation".into(),
            log: "whosent-1/é\"/2".into(),
            next_key: Some("a+b/c".into()),
            occurred: Timestamp::MIN,
            parts: crate::PartName::VARIANTS.iter().map(|name| (name.to_string(), Hash::ZERO)).collect(),
            prev: Hash::ZERO,
            recorded: Timestamp::MAX,
            v: 1,
        };
        assert_eq!(header.text().unwrap(), json::canonical(&header).unwrap());
    }
}
