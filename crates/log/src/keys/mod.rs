//! The installation's secrets. They live in owner-only files, never in the database.

mod folder;
mod parts;
mod signers;
pub mod signing;

use std::sync::RwLock;

use chacha20poly1305::{
    KeyInit, XChaCha20Poly1305,
    aead::{Aead, Payload},
};
use ed25519_dalek::SigningKey;
pub(crate) use folder::sync_folder;
pub use folder::{KeyFolder, WrappingKey};
use hmac::{Hmac, Mac};
use serde::{Serialize, de::DeserializeOwned};
use sha2::Sha256;
use signing::{Generation, Retired};
use whosent_evidence::Hash;

use crate::Error;

const FILES: [&str; 4] = ["storage.key", "identifier.key", "token.key", "anchor.key"];
const NONCE_BYTES: usize = 24;

pub struct Keys {
    folder: KeyFolder,
    /// Oldest first. Another process may have added or destroyed one since they were read.
    signing: RwLock<Vec<Generation>>,
    signers: signers::Signers,
    pub tokens: SigningKey,
    /// Signs what goes to Rekor, and nothing else.
    pub anchor: SigningKey,
    /// Lets the database recognise these keys without holding them.
    pub fingerprint: Hash,
    /// Of the secrets that are never rotated. It ties what is left of a retired key to them.
    lasting: Hash,
    storage: XChaCha20Poly1305,
    identifier: Hmac<Sha256>,
}

pub fn random<const N: usize>() -> Result<[u8; N], Error> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(Error::internal)?;
    Ok(bytes)
}

impl Keys {
    /// For a new database only: a key that a database already depends on must never be replaced.
    pub fn create_missing(folder: &KeyFolder) -> Result<(), Error> {
        if Retired::read(&folder.path, 0)?.is_none() {
            folder.read_or_create(&signing::secret_file(0))?;
        }
        FILES.iter().try_for_each(|name| folder.read_or_create(name).map(drop))
    }

    pub fn load(folder: &KeyFolder) -> Result<Self, Error> {
        let [storage, identifier, tokens, anchor] = FILES.map(|name| folder.read(name));
        let storage = storage?;
        let identifier = identifier?;
        let tokens = tokens?;
        let lasting = Hash::of(&[b"whosent-lasting-keys/v1\n", &storage, &identifier, &tokens]);
        let first = Generation::read(folder, 0, lasting)?;
        let first = first.ok_or_else(|| folder::missing(&folder.path.join(signing::secret_file(0))))?;
        let fingerprint = match &first {
            Generation::Kept(key) => Hash::of(&[b"whosent-keys/v1\n", key.as_bytes(), &storage, &identifier, &tokens]),
            Generation::Destroyed(retired) => retired.fingerprint,
        };
        Ok(Self {
            fingerprint,
            lasting,
            tokens: SigningKey::from_bytes(&tokens),
            anchor: SigningKey::from_bytes(&anchor?),
            folder: folder.clone(),
            signing: vec![first].into(),
            signers: Default::default(),
            storage: XChaCha20Poly1305::new(&storage.into()),
            identifier: Hmac::new_from_slice(&identifier).map_err(Error::internal)?,
        })
    }

    /// The result opens only under the same commitment, so it cannot be moved to another record.
    pub fn encrypt(&self, plain: &[u8], commitment: Hash) -> Result<Vec<u8>, Error> {
        encrypt(&self.storage, plain, &commitment.0)
    }

    pub fn decrypt(&self, stored: &[u8], commitment: Hash) -> Option<Vec<u8>> {
        decrypt(&self.storage, stored, &commitment.0)
    }

    /// As [`Self::encrypt`], for a value that is kept outside the logs.
    pub fn seal(&self, value: &impl Serialize, place: Hash) -> Result<Vec<u8>, Error> {
        self.encrypt(&serde_json::to_vec(value).map_err(Error::internal)?, place)
    }

    pub fn unseal<T: DeserializeOwned>(&self, stored: &[u8], place: Hash) -> Option<T> {
        serde_json::from_slice(&self.decrypt(stored, place)?).ok()
    }

    /// Recognises the same pieces again without revealing them.
    pub fn identify(&self, pieces: &[&str]) -> Hash {
        let mut mac = self.identifier.clone();
        for piece in pieces {
            mac.update(&(piece.len() as u64).to_be_bytes());
            mac.update(piece.as_bytes());
        }
        Hash(mac.finalize().into_bytes().into())
    }
}

/// The result opens only for the same `place`.
fn encrypt(cipher: &XChaCha20Poly1305, plain: &[u8], place: &[u8]) -> Result<Vec<u8>, Error> {
    let nonce = random::<NONCE_BYTES>()?;
    let sealed = cipher.encrypt(&nonce.into(), Payload { msg: plain, aad: place });
    Ok([&nonce[..], &sealed.map_err(Error::internal)?].concat())
}

fn decrypt(cipher: &XChaCha20Poly1305, stored: &[u8], place: &[u8]) -> Option<Vec<u8>> {
    let (nonce, sealed) = stored.split_first_chunk::<NONCE_BYTES>()?;
    cipher.decrypt(&(*nonce).into(), Payload { msg: sealed, aad: place }).ok()
}
