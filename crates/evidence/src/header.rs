use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Hash, Kind, Timestamp, json};

/// The permanent, signed piece of a record. It commits to the parts and holds no text that a source chose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub index: u64,
    /// The first record that reports the same action or message.
    #[serde(default, deserialize_with = "json::present", skip_serializing_if = "Option::is_none")]
    pub joins: Option<u64>,
    pub kind: String,
    pub log: String,
    #[serde(default, deserialize_with = "json::present", skip_serializing_if = "Option::is_none")]
    pub next_key: Option<String>,
    pub occurred: Timestamp,
    pub parts: BTreeMap<String, Hash>,
    pub prev: Hash,
    pub recorded: Timestamp,
    pub v: u64,
}

#[derive(Debug, thiserror::Error)]
pub enum HeaderError {
    #[error("the header is malformed: {0}")]
    Json(#[from] json::Error),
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
    pub const VERSION: u64 = 1;

    pub fn parse(text: &str) -> Result<Self, HeaderError> {
        let header: Self = json::parse_object(text)?;
        if header.v != Self::VERSION {
            return Err(HeaderError::Version(header.v));
        }
        if header.occurred > header.recorded {
            return Err(HeaderError::OccurredAfterRecorded);
        }
        if header.next_key.is_some() != header.is(Kind::KeyRotation) {
            return Err(HeaderError::MisplacedNextKey);
        }
        if header.joins > Some(header.index) {
            return Err(HeaderError::JoinsLater);
        }
        Ok(header)
    }

    /// Its RFC 8785 text. The members are declared in that order, which spares sorting them for every record.
    pub fn text(&self) -> Result<String, json::Error> {
        serde_json::to_string(self)
    }

    pub fn known_kind(&self) -> Option<Kind> {
        self.kind.parse().ok()
    }

    pub fn is(&self, kind: Kind) -> bool {
        self.kind == kind.as_str()
    }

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
