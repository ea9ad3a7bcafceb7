use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use crate::Hash;

pub const SALT_BYTES: usize = 16;

/// The pieces of a record's content. Each can be disclosed, withheld or removed alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum PartName {
    Facts,
    Person,
    About,
    Summary,
    Proof,
    Digest,
    Detail,
    Transport,
}

impl PartName {
    /// What a run must disclose, or account for by a removal, of every record in its period.
    pub const REQUIRED_IN_A_RUN: [Self; 2] = [Self::Facts, Self::Person];

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// A disclosed part as a bundle carries it: a base64 salt, and JSON text kept byte for byte.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub salt: String,
    pub data: String,
}

impl Part {
    pub fn new(salt: &[u8], data: String) -> Self {
        Self { salt: BASE64_STANDARD.encode(salt), data }
    }

    pub fn commit(salt: &[u8; SALT_BYTES], data: &str) -> Hash {
        Hash::of(&[salt, data.as_bytes()])
    }

    pub fn matches(&self, commitment: Hash) -> bool {
        // A salt of free length would let bytes move between it and the data under one commitment.
        let salt = BASE64_STANDARD.decode(&self.salt).ok().and_then(|salt| salt.try_into().ok());
        salt.is_some_and(|salt| Self::commit(&salt, &self.data) == commitment)
    }
}
