//! Remembers which key signed what. A writer meets its own last checkpoint, and the gateway the same few records, for
//! every request.

use std::{collections::HashMap, sync::Mutex};

use ed25519_dalek::{Signature, VerifyingKey};
use whosent_evidence::{Hash, SignedCheckpoint, signing_message};
use whosent_store::records::Signed;

use super::Keys;
use crate::{Error, append::log_key, locked};

/// About 2 MiB. When it is full, it starts again.
const MAX_REMEMBERED: usize = 8192;

/// By the hash of all the bytes that were verified, signature included. So no entry can go out of date.
#[derive(Default)]
pub(super) struct Signers(Mutex<HashMap<Hash, VerifyingKey>>);

impl Keys {
    /// Whether one of this installation's keys signed that record's header.
    pub fn has_signed(&self, stored: &Signed) -> bool {
        let Ok(signature) = Signature::from_slice(&stored.signature) else { return false };
        let message = signing_message(&stored.header.text());
        let signed = Hash::of(&[b"record\n", &stored.signature, &message]);
        matches!(self.signer(signed, |key| key.verify_strict(&message, &signature).is_ok()), Ok(Some(_)))
    }

    /// The key of this installation that signed `note`, which was read from `text`.
    pub(crate) fn signer_of_note(&self, text: &str, note: &SignedCheckpoint) -> Result<Option<VerifyingKey>, Error> {
        let origin = &note.claimed().origin;
        self.signer(hash_of_note(text), |key| log_key(origin, key).is_ok_and(|key| note.verify(&key).is_ok()))
    }

    /// For a note that this process has just signed.
    pub(crate) fn remember_note(&self, text: &str, key: VerifyingKey) {
        self.signers.remember(hash_of_note(text), key);
    }

    fn signer(&self, signed: Hash, verifies: impl Fn(&VerifyingKey) -> bool) -> Result<Option<VerifyingKey>, Error> {
        if let Some(&key) = locked(&self.signers.0).get(&signed) {
            return Ok(Some(key));
        }
        Ok(self.public_key(verifies)?.inspect(|&key| self.signers.remember(signed, key)))
    }
}

impl Signers {
    fn remember(&self, signed: Hash, key: VerifyingKey) {
        let mut all = locked(&self.0);
        if all.len() >= MAX_REMEMBERED {
            all.clear();
        }
        all.insert(signed, key);
    }
}

fn hash_of_note(text: &str) -> Hash {
    Hash::of(&[b"note\n", text.as_bytes()])
}
