//! The salted parts that hold a record's content.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use crate::Hash;

/// The length of every part's salt.
pub const SALT_BYTES: usize = 16;

/// The pieces of a record's content. Each can be disclosed, withheld or removed alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum PartName {
    /// What was done: see [`crate::Facts`].
    Facts,
    /// In whose name.
    Person,
    /// Pseudonyms of the people whom it affects.
    About,
    /// The start of its text, masked.
    Summary,
    /// The directive or the token behind it.
    Proof,
    /// Hashes of a call's arguments and result.
    Digest,
    /// Arguments, results and unmasked text. Reading it needs a grant.
    Detail,
    /// A message's ciphertext, which goes to its recipient alone.
    Transport,
}

impl PartName {
    /// What a run must disclose, or account for by a removal, of every record in its period.
    pub const REQUIRED_IN_A_RUN: [Self; 2] = [Self::Facts, Self::Person];

    /// The name that a header has.
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// A disclosed part as a bundle carries it: a base64 salt, and JSON text kept byte for byte.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// Random, so that nobody can guess the content from its commitment.
    pub salt: String,
    /// The content.
    pub data: String,
}

impl Part {
    /// From the salt's bytes.
    pub fn new(salt: &[u8], data: String) -> Self {
        Self { salt: BASE64_STANDARD.encode(salt), data }
    }

    /// The hash that a header holds for that content.
    pub fn commit(salt: &[u8; SALT_BYTES], data: &str) -> Hash {
        Hash::of(&[salt, data.as_bytes()])
    }

    /// What a header must hold for this part. `None` if its salt is malformed.
    pub fn commitment(&self) -> Option<Hash> {
        // A salt of free length would let bytes move between it and the data under one commitment.
        let salt = BASE64_STANDARD.decode(&self.salt).ok()?.try_into().ok()?;
        Some(Self::commit(&salt, &self.data))
    }

    /// Whether this is the part that a header commits to.
    pub fn matches(&self, commitment: Hash) -> bool {
        self.commitment() == Some(commitment)
    }
}
