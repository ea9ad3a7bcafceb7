//! The secrets that callers present. Only their hashes are stored.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use whosent_evidence::Hash;

use crate::{Error, keys::random};

/// A new key, token or link code. It has no `Debug` or `Display`, so it cannot slip into a log line.
pub struct Secret(String);

impl Secret {
    /// The prefix lets people, secret scanners and our own redaction recognise it.
    pub fn new(purpose: &str) -> Result<Self, Error> {
        Ok(Self(format!("whosent_{purpose}_{}", BASE64_URL_SAFE_NO_PAD.encode(random::<32>()?))))
    }

    pub fn ingest_key() -> Result<Self, Error> {
        Self::new("ingest")
    }

    /// What the store has of it.
    pub fn hash(&self) -> Hash {
        secret_hash(&self.0)
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

/// A secret has 256 random bits, so a fast hash protects it.
pub fn secret_hash(secret: &str) -> Hash {
    Hash::of(&[secret.as_bytes()])
}
