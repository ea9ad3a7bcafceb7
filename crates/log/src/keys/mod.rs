//! The installation's secrets. They live in owner-only files, never in the database.

mod parts;
mod signers;
pub mod signing;

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::RwLock,
};

use chacha20poly1305::{
    KeyInit, XChaCha20Poly1305,
    aead::{Aead, Payload},
};
use ed25519_dalek::SigningKey;
use hmac::{Hmac, Mac};
use serde::{Serialize, de::DeserializeOwned};
use sha2::Sha256;
use signing::{Generation, Retired};
use whosent_evidence::Hash;

use crate::Error;

const FILES: [&str; 4] = ["storage.key", "identifier.key", "token.key", "anchor.key"];
const NONCE_BYTES: usize = 24;

pub struct Keys {
    folder: PathBuf,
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
    pub fn create_missing(folder: &Path) -> Result<(), Error> {
        if Retired::read(folder, 0)?.is_none() {
            key_in_file(folder, &signing::secret_file(0))?;
        }
        FILES.iter().try_for_each(|name| key_in_file(folder, name).map(drop))
    }

    pub fn load(folder: &Path) -> Result<Self, Error> {
        let [storage, identifier, tokens, anchor] = FILES.map(|name| read_key(&folder.join(name)));
        let storage = storage?;
        let identifier = identifier?;
        let tokens = tokens?;
        let lasting = Hash::of(&[b"whosent-lasting-keys/v1\n", &storage, &identifier, &tokens]);
        let first =
            Generation::read(folder, 0, lasting)?.ok_or_else(|| missing(&folder.join(signing::secret_file(0))))?;
        let fingerprint = match &first {
            Generation::Kept(key) => Hash::of(&[b"whosent-keys/v1\n", key.as_bytes(), &storage, &identifier, &tokens]),
            Generation::Destroyed(retired) => retired.fingerprint,
        };
        Ok(Self {
            fingerprint,
            lasting,
            tokens: SigningKey::from_bytes(&tokens),
            anchor: SigningKey::from_bytes(&anchor?),
            folder: folder.into(),
            signing: vec![first].into(),
            signers: Default::default(),
            storage: XChaCha20Poly1305::new(&storage.into()),
            identifier: Hmac::new_from_slice(&identifier).map_err(Error::internal)?,
        })
    }

    /// The result opens only under the same commitment, so it cannot be moved to another record.
    pub fn encrypt(&self, plain: &[u8], commitment: Hash) -> Result<Vec<u8>, Error> {
        let nonce = random::<NONCE_BYTES>()?;
        let sealed = self.storage.encrypt(&nonce.into(), Payload { msg: plain, aad: &commitment.0 });
        Ok([&nonce[..], &sealed.map_err(Error::internal)?].concat())
    }

    pub fn decrypt(&self, stored: &[u8], commitment: Hash) -> Option<Vec<u8>> {
        let (nonce, sealed) = stored.split_first_chunk::<NONCE_BYTES>()?;
        self.storage.decrypt(&(*nonce).into(), Payload { msg: sealed, aad: &commitment.0 }).ok()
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

/// The secret in that file of the folder. If there is no such file, it is made first.
pub fn key_in_file(folder: &Path, name: &str) -> Result<[u8; 32], Error> {
    let path = folder.join(name);
    if !path.exists() {
        write_durably(folder, &path, &format!("{}\n", hex::encode(random::<32>()?))).map_err(Error::file(&path))?;
    }
    read_key(&path)
}

fn missing(path: &Path) -> Error {
    let remedy = "restore it from a backup, or give --data the folder that holds it";
    Error::Setup(format!("the key file {} is missing; {remedy}", path.display()))
}

fn read_key(path: &Path) -> Result<[u8; 32], Error> {
    if !path.exists() {
        return Err(missing(path));
    }
    let mut key = [0; 32];
    hex::decode_to_slice(fs::read_to_string(path).map_err(Error::file(path))?.trim(), &mut key)
        .map_err(|_| Error::Setup(format!("{} does not hold a key of 64 hex digits", path.display())))?;
    Ok(key)
}

fn write_durably(folder: &Path, path: &Path, text: &str) -> io::Result<()> {
    // A temporary file is readable by its owner alone.
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist_noclobber(path)?;
    sync_folder(folder)
}

pub(crate) fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}
