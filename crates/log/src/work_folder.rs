//! A temporary folder for copies of records. No erasure would reach one that a killed process left, so it is cleared.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use tempfile::{NamedTempFile, TempDir};

use crate::{Error, setup::create_private_folder};

const PREFIX: &str = ".whosent-work-";
/// Its owner holds a lock on this file, which the system lifts however the process ends.
const LOCK_FILE: &str = "in-use";

/// It is deleted when this is dropped.
pub struct WorkFolder {
    path: PathBuf,
    _lock: File,
    _outer: TempDir,
}

impl WorkFolder {
    pub fn new_in(parent: &Path) -> Result<Self, Error> {
        Self::clear_abandoned(parent);
        let outer = TempDir::with_prefix_in(PREFIX, parent).map_err(Error::file(parent))?;
        let lock = locked_file(outer.path()).map_err(Error::file(outer.path()))?;
        let path = outer.path().join("work");
        create_private_folder(&path)?;
        Ok(Self { path, _lock: lock, _outer: outer })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Passes over what it cannot read or delete, such as another user's folder.
    pub fn clear_abandoned(parent: &Path) {
        let entries = fs::read_dir(parent).into_iter().flatten().flatten();
        for folder in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX)) {
            if File::open(folder.path().join(LOCK_FILE)).is_ok_and(|file| file.try_lock().is_ok()) {
                let _ = fs::remove_dir_all(folder.path());
            }
        }
    }
}

/// It gets its name only once it is locked, or another process could take the new folder for abandoned.
fn locked_file(folder: &Path) -> std::io::Result<File> {
    let file = NamedTempFile::new_in(folder)?;
    file.as_file().lock()?;
    Ok(file.persist(folder.join(LOCK_FILE))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_folder_whose_owner_is_gone_is_cleared() {
        let parent = TempDir::new().unwrap();
        let WorkFolder { path: abandoned, _lock: lock, _outer: outer } = WorkFolder::new_in(parent.path()).unwrap();
        let in_use = WorkFolder::new_in(parent.path()).unwrap();
        assert!(abandoned.exists());
        let _ = outer.keep();
        drop(lock);
        WorkFolder::clear_abandoned(parent.path());
        assert_eq!((abandoned.exists(), in_use.path().exists()), (false, true));
    }
}
