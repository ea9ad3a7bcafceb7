use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sha2::{Digest, Sha256};

use crate::json;

/// A SHA-256 value, written as lower-case hex.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", schema(value_type = String, pattern = "^[0-9a-f]{64}$"))]
pub struct Hash(pub [u8; 32]);

impl Hash {
    /// The `prev` of a log's first record.
    pub const ZERO: Self = Self([0; 32]);

    /// Hashes the pieces joined end to end.
    pub fn of(pieces: &[&[u8]]) -> Self {
        Self(pieces.iter().fold(Sha256::new(), Sha256::chain_update).finalize().into())
    }

    pub fn from_slice(bytes: &[u8]) -> Option<Self> {
        bytes.try_into().ok().map(Self)
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(const_hex::Buffer::<32>::new().format(&self.0))
    }
}

impl fmt::Debug for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Hash {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(const_hex::Buffer::<32>::new().format(&self.0))
    }
}

impl<'de> Deserialize<'de> for Hash {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        json::read_text(deserializer, |text| {
            let mut bytes = [0; 32];
            let is_plain =
                text.len() == 64 && !text.bytes().fold(false, |found, byte| found | byte.is_ascii_uppercase());
            let is_hash = is_plain && const_hex::decode_to_slice(text, &mut bytes).is_ok();
            is_hash.then_some(Self(bytes)).ok_or("a hash is 64 lower-case hex digits")
        })
    }
}
