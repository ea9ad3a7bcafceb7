//! Public keys, in the form in which users copy them.

use std::{fmt, str::FromStr};

use base64::{Engine, prelude::BASE64_STANDARD};
use ed25519_dalek::VerifyingKey;
use serde::{Deserialize, Serialize};

use crate::Hash;

const LOG_SIGNATURE: u8 = 0x01;
const COSIGNATURE: u8 = 0x04;

/// A named Ed25519 public key in the C2SP signed-note form `NAME+ID+KEY`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct VerifierKey {
    name: String,
    algorithm: u8,
    key: VerifyingKey,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what its variant means")]
pub enum KeyError {
    #[error("a verifier key has the form NAME+ID+KEY")]
    Malformed,
    #[error("a key's name cannot be empty or hold a space or a plus sign")]
    BadName,
    #[error("the key is not an Ed25519 key")]
    NotEd25519,
    #[error("the key is of another algorithm than Ed25519, which is the only one that Whosent has")]
    UnknownAlgorithm,
    #[error("the key has small order, so anyone could sign for it")]
    SmallOrder,
    #[error("the key's id does not match its name and bytes; was it copied whole?")]
    WrongId,
}

impl VerifierKey {
    /// The key under which that log signs its records and checkpoints.
    pub fn for_log(origin: &str, key: VerifyingKey) -> Result<Self, KeyError> {
        Self::new(origin, LOG_SIGNATURE, key)
    }

    /// The key under which that witness cosigns.
    pub fn for_witness(name: &str, key: VerifyingKey) -> Result<Self, KeyError> {
        Self::new(name, COSIGNATURE, key)
    }

    /// A log's origin, or a witness's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether this is a witness's key, which cosigns checkpoints and can never sign for a log.
    pub fn is_cosigner(&self) -> bool {
        self.algorithm == COSIGNATURE
    }

    /// The bare public key.
    pub fn ed25519(&self) -> VerifyingKey {
        self.key
    }

    pub(crate) fn id(&self) -> [u8; 4] {
        let Hash([a, b, c, d, ..]) = Hash::of(&[self.name.as_bytes(), b"\n", &[self.algorithm], self.key.as_bytes()]);
        [a, b, c, d]
    }

    fn new(name: &str, algorithm: u8, key: VerifyingKey) -> Result<Self, KeyError> {
        if !is_key_name(name) {
            return Err(KeyError::BadName);
        }
        if key.is_weak() {
            return Err(KeyError::SmallOrder);
        }
        Ok(Self { name: name.to_owned(), algorithm, key })
    }
}

pub(crate) fn is_key_name(name: &str) -> bool {
    !name.is_empty() && !name.chars().any(|c| c == '+' || c.is_whitespace() || c.is_control())
}

impl FromStr for VerifierKey {
    type Err = KeyError;

    fn from_str(text: &str) -> Result<Self, KeyError> {
        let (name, rest) = text.split_once('+').ok_or(KeyError::Malformed)?;
        let (id, encoded) = rest.split_once('+').ok_or(KeyError::Malformed)?;
        let bytes = BASE64_STANDARD.decode(encoded).map_err(|_| KeyError::Malformed)?;
        let (&algorithm, key) = bytes.split_first().ok_or(KeyError::Malformed)?;
        if ![LOG_SIGNATURE, COSIGNATURE].contains(&algorithm) {
            return Err(KeyError::UnknownAlgorithm);
        }
        let parsed = Self::new(name, algorithm, key.try_into().map_err(|_| KeyError::NotEd25519)?)?;
        (hex::encode(parsed.id()) == id).then_some(parsed).ok_or(KeyError::WrongId)
    }
}

impl fmt::Display for VerifierKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let encoded = BASE64_STANDARD.encode([&[self.algorithm], &self.key.as_bytes()[..]].concat());
        write!(f, "{}+{}+{encoded}", self.name, hex::encode(self.id()))
    }
}

impl TryFrom<String> for VerifierKey {
    type Error = KeyError;

    fn try_from(text: String) -> Result<Self, KeyError> {
        text.parse()
    }
}

impl From<VerifierKey> for String {
    fn from(key: VerifierKey) -> Self {
        key.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_order_key_is_refused() {
        let mut identity = [0; 32];
        identity[0] = 1;
        let key = VerifyingKey::from_bytes(&identity).unwrap();
        let written = VerifierKey { name: "log".into(), algorithm: LOG_SIGNATURE, key }.to_string();
        assert_eq!(written.parse::<VerifierKey>(), Err(KeyError::SmallOrder));
    }

    #[test]
    fn a_key_under_another_name_is_refused() {
        let key = VerifierKey::for_log("log", ed25519_dalek::SigningKey::from_bytes(&[7; 32]).verifying_key()).unwrap();
        assert_eq!(key.to_string().parse(), Ok(key.clone()));
        assert_eq!(format!("other-{key}").parse::<VerifierKey>(), Err(KeyError::WrongId));
    }
}
