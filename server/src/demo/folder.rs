//! Invented records must never reach a real log, so the demo uses only a folder that it has marked as its own.

use std::{fs, io::ErrorKind, path::PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::store::{Store, platform_folder};

const MARK: &str = "whosent-demo";
const FILLED: &str = "This folder holds Whosent's demo. Nothing in it is real.\n";

pub struct DemoFolder {
    store: Store,
    mark: PathBuf,
}

impl DemoFolder {
    pub fn claim(store: &Store) -> Result<Self> {
        ensure!(store.database.is_none(), "the demo keeps its records in its own folder, and takes no --database");
        let path = store.data.clone().map_or_else(|| platform_folder(MARK), Ok)?;
        let folder = Self {
            mark: path.join(MARK),
            store: Store { data: Some(path.clone()), key_command: None, ..store.clone() },
        };
        let cannot_use = || format!("cannot use {}", path.display());
        if !folder.mark.is_file() {
            match fs::read_dir(&path).map(|mut entries| entries.next().is_none()) {
                Ok(true) => {}
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    fs::create_dir_all(&path).with_context(cannot_use)?
                }
                Ok(false) => bail!("the demo did not create {}; give it a new or empty folder", path.display()),
                Err(error) => return Err(error).with_context(cannot_use),
            }
            fs::write(&folder.mark, "").with_context(cannot_use)?;
        } else if !folder.is_filled() {
            // An earlier start was interrupted. Its keys can stay.
            if path.join("journal").exists() {
                fs::remove_dir_all(path.join("journal")).with_context(cannot_use)?;
            }
            for file in ["whosent.db", "whosent.db-wal", "whosent.db-shm"].map(|name| path.join(name)) {
                if file.exists() {
                    fs::remove_file(file).with_context(cannot_use)?;
                }
            }
        }
        Ok(folder)
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn is_filled(&self) -> bool {
        fs::read_to_string(&self.mark).is_ok_and(|text| !text.is_empty())
    }

    pub fn mark_filled(&self) -> Result<()> {
        Ok(fs::write(&self.mark, FILLED)?)
    }
}
