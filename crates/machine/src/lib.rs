//! A team member's machine: its key for a server, the hooks in their agents' settings, and the events that wait.

mod codex;
mod commands;
mod connection;
mod managed;
mod memory;
mod overflow;
mod settings;
mod spool;
pub mod terminal;

use std::{fs, io::Write, path::Path};

use anyhow::{Context, Result};
pub use commands::Command;
pub use connection::{Connection, TOKEN_VARIABLE, sendable};

/// The file is whole or as it was. A new one is for its owner alone, and an old one keeps its permissions.
pub fn write_whole(path: &Path, text: &str) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(text.as_bytes())?;
        fs::metadata(path).map_or(Ok(()), |old| file.as_file().set_permissions(old.permissions()))?;
        file.as_file().sync_all()?;
        Ok(file.persist(path).map(drop)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
