//! A witness's folder: its key, and the newest checkpoint of each log.

use std::{
    fs::{self, File},
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;
use whosent_evidence::{Checkpoint, Hash, SignedCheckpoint};

const KEY_FILE: &str = "witness.key";
const MAX_REFUSED: usize = 1000;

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
        Ok(whosent_log::KeyFolder::plain(&self.folder).read_or_create(KEY_FILE)?)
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
        self.write_durably(note, &self.folder.join(format!("{}.checkpoint", place_of(&note.claimed().origin))))
    }

    /// Beside the newest checkpoint, it may be the log's own signature on a second history. None replaces another.
    /// Returns its file, unless it was kept before or the log has had its share.
    pub fn keep_refused(&self, note: &SignedCheckpoint) -> Result<Option<PathBuf>> {
        let Checkpoint { origin, size, root } = note.claimed();
        let place = place_of(origin);
        let path = self.folder.join(format!("{place}-{size}-{:.16}.refused", root.to_string()));
        let files =
            fs::read_dir(&self.folder)?.flatten().filter(|file| file.file_name().to_string_lossy().starts_with(&place));
        if path.exists() || files.count() > MAX_REFUSED {
            return Ok(None);
        }
        self.write_durably(note, &path).map(|()| Some(path))
    }

    fn write_durably(&self, note: &SignedCheckpoint, path: &Path) -> Result<()> {
        let mut file = NamedTempFile::new_in(&self.folder)?;
        file.write_all(note.to_string().as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        if cfg!(unix) {
            File::open(&self.folder)?.sync_all()?;
        }
        Ok(())
    }
}
