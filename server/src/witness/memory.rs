//! A witness's folder: its key, and the newest checkpoint of each log.

use std::{
    fs::{self, File},
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;
use whosent_evidence::{Hash, SignedCheckpoint};

const KEY_FILE: &str = "witness.key";

pub struct Memory {
    folder: PathBuf,
    /// Two processes on one folder could each cosign another history.
    _lock: File,
}

/// A log's name in URLs and file names.
pub fn place_of(origin: &str) -> String {
    Hash::of(&[origin.as_bytes()]).to_string()
}

impl Memory {
    pub fn open(folder: &Path) -> Result<Self> {
        let cannot_use = || format!("cannot use {}", folder.display());
        fs::create_dir_all(folder).with_context(cannot_use)?;
        let lock = File::create(folder.join("lock")).with_context(cannot_use)?;
        lock.try_lock().with_context(|| format!("another witness is using {}", folder.display()))?;
        Ok(Self { folder: folder.into(), _lock: lock })
    }

    pub fn secret(&self) -> Result<[u8; 32]> {
        let has_cosigned = fs::read_dir(&self.folder)?
            .flatten()
            .any(|file| file.path().extension().is_some_and(|end| end == "checkpoint"));
        let key = self.folder.join(KEY_FILE);
        ensure!(key.exists() || !has_cosigned, "the key file {} is missing; restore it from a backup", key.display());
        Ok(whosent_ledger::key_in_file(&self.folder, KEY_FILE)?)
    }

    /// A damaged file is an error. Taking it for none would let any history through.
    pub fn newest(&self, place: &str) -> Result<Option<SignedCheckpoint>> {
        let path = self.folder.join(format!("{place}.checkpoint"));
        match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => read.map_err(anyhow::Error::from).and_then(|text| Ok(Some(text.parse()?))),
        }
        .with_context(|| format!("cannot use {}", path.display()))
    }

    pub fn keep(&self, note: &SignedCheckpoint) -> Result<()> {
        self.write_durably(note, "checkpoint").map(drop)
    }

    /// Beside the newest checkpoint, it is the log's own signature on a second history.
    pub fn keep_refused(&self, note: &SignedCheckpoint) -> Result<PathBuf> {
        self.write_durably(note, "refused")
    }

    fn write_durably(&self, note: &SignedCheckpoint, extension: &str) -> Result<PathBuf> {
        let path = self.folder.join(format!("{}.{extension}", place_of(&note.claimed().origin)));
        let mut file = NamedTempFile::new_in(&self.folder)?;
        file.write_all(note.to_string().as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(&path)?;
        if cfg!(unix) {
            File::open(&self.folder)?.sync_all()?;
        }
        Ok(path)
    }
}
