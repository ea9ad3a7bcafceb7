//! The files that hold the secrets: each as 64 hex digits, or encrypted under a key that is kept elsewhere.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use chacha20poly1305::{KeyInit, XChaCha20Poly1305};
use hmac::{Hmac, Mac};
use sha2::Sha256;
use tempfile::NamedTempFile;

use super::{decrypt, encrypt, random};
use crate::Error;

const ENCRYPTED: &str = "encrypted-v1:";
const MIN_SECRET_BYTES: usize = 32;

/// Encrypts the files of a key folder.
#[derive(Clone)]
pub struct WrappingKey(XChaCha20Poly1305);

#[derive(Clone)]
pub struct KeyFolder {
    pub path: PathBuf,
    /// With `None`, the files are not encrypted.
    pub wrapping: Option<WrappingKey>,
}

impl WrappingKey {
    /// `secret` must be random, since nothing slows a guess down. White space around it does not count.
    pub fn new(secret: &[u8]) -> Result<Self, Error> {
        if secret.len() < MIN_SECRET_BYTES {
            let count = secret.len();
            return Err(Error::Setup(format!(
                "the key command gave {count} bytes, and a key has {MIN_SECRET_BYTES} or more"
            )));
        }
        let mut mac = Hmac::<Sha256>::new_from_slice(secret.trim_ascii()).map_err(Error::internal)?;
        mac.update(b"whosent-key-folder/v1");
        Ok(Self(XChaCha20Poly1305::new(&mac.finalize().into_bytes())))
    }
}

impl KeyFolder {
    pub fn plain(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), wrapping: None }
    }

    pub fn read_or_create(&self, name: &str) -> Result<[u8; 32], Error> {
        let path = self.path.join(name);
        if !path.exists() {
            write_durably(&self.path, &path, &self.text_of(name, &random()?)?).map_err(Error::file(&path))?;
        }
        self.read(name)
    }

    pub(super) fn read(&self, name: &str) -> Result<[u8; 32], Error> {
        let path = self.path.join(name);
        if !path.exists() {
            return Err(missing(&path));
        }
        let text = fs::read_to_string(&path).map_err(Error::file(&path))?;
        let (key, problem) = match (text.trim().strip_prefix(ENCRYPTED), &self.wrapping) {
            (None, None) => (hex::decode(text.trim()).ok(), "does not hold a key of 64 hex digits"),
            (Some(sealed), Some(WrappingKey(cipher))) => (
                hex::decode(sealed).ok().and_then(|sealed| decrypt(cipher, &sealed, name.as_bytes())),
                "does not open with the key that the key command gave",
            ),
            (Some(_), None) => (None, "is encrypted; set key_command to the command that gives its key"),
            (None, Some(_)) => (None, "is not encrypted, although a key command is set; run `whosent key encrypt`"),
        };
        key.and_then(|key| key.try_into().ok()).ok_or_else(|| Error::Setup(format!("{} {problem}", path.display())))
    }

    /// Writes every key anew under `wrapping`, and returns how many there are. Nothing is written unless all can be
    /// read. If it is cut short, it can be run again.
    pub fn rewrite(&self, wrapping: Option<WrappingKey>) -> Result<usize, Error> {
        let target = Self { path: self.path.clone(), wrapping };
        let mut keys = Vec::new();
        for entry in fs::read_dir(&self.path).map_err(Error::file(&self.path))? {
            let name = entry.map_err(Error::file(&self.path))?.file_name().to_string_lossy().into_owned();
            if name.ends_with(".key") {
                keys.push((target.read(&name).or_else(|_| self.read(&name))?, name));
            }
        }
        for (key, name) in &keys {
            let path = self.path.join(name);
            let text = target.text_of(name, key)?;
            let replace = || flushed(&self.path, &text)?.persist(&path).map_err(io::Error::from);
            replace().and_then(|_| sync_folder(&self.path)).map_err(Error::file(&path))?;
        }
        Ok(keys.len())
    }

    /// An encrypted key opens only under its own name, so that no file can stand in for another.
    fn text_of(&self, name: &str, key: &[u8; 32]) -> Result<String, Error> {
        Ok(match &self.wrapping {
            Some(WrappingKey(cipher)) => {
                format!("{ENCRYPTED}{}\n", hex::encode(encrypt(cipher, key, name.as_bytes())?))
            }
            None => format!("{}\n", hex::encode(key)),
        })
    }
}

pub(super) fn missing(path: &Path) -> Error {
    let remedy = "restore it from a backup, or give --data the folder that holds it";
    Error::Setup(format!("the key file {} is missing; {remedy}", path.display()))
}

/// It never replaces a file.
pub(super) fn write_durably(folder: &Path, path: &Path, text: &str) -> io::Result<()> {
    flushed(folder, text)?.persist_noclobber(path)?;
    sync_folder(folder)
}

/// A temporary file is readable by its owner alone.
fn flushed(folder: &Path, text: &str) -> io::Result<NamedTempFile> {
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all().map(|()| file)
}

pub(crate) fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}
