//! What the hooks keep of each session between their runs, and when and in which version each product last ran one.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use anyhow::Result;
use whosent_evidence::Hash;
use whosent_transcripts::hook::{Memory, Payload};

use crate::{settings::PRODUCTS, write_whole};

const FOLDER: &str = "sessions";
const VERSION: &str = "version";
/// A session that was killed never says that it has ended.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Runs `work` on the session's memory, and keeps what it leaves if it succeeds. Hooks of calls that run side by side
/// take turns.
pub fn with_memory(data: &Path, payload: &Payload, work: impl FnOnce(&mut Memory) -> Result<()>) -> Result<()> {
    let folder = data.join(FOLDER);
    fs::create_dir_all(&folder)?;
    let turn = File::create(mark(data, payload.product()))?;
    turn.lock()?;
    turn.set_modified(SystemTime::now())?;
    if let Some(version) = payload.product_version() {
        fs::write(mark(data, payload.product()).with_extension(VERSION), version)?;
    }
    let file = folder.join(Hash::of(&[payload.session().as_bytes()]).to_string()).with_extension("json");
    let mut memory: Memory =
        fs::read(&file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
    work(&mut memory)?;
    if !payload.ends_the_session() {
        return write_whole(&file, &serde_json::to_string(&memory)?);
    }
    for entry in
        fs::read_dir(&folder)?.flatten().filter(|entry| entry.path().extension().is_some_and(|end| end == "json"))
    {
        let is_old = entry.metadata()?.modified()?.elapsed().is_ok_and(|age| age > KEPT_FOR);
        if is_old || entry.path() == file {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

pub fn last_hook(data: &Path, product: &str) -> Option<SystemTime> {
    fs::metadata(mark(data, product)).ok()?.modified().ok()
}

/// As in a `User-Agent`, such as `codex/0.177.3`.
pub fn versions(data: &Path) -> impl Iterator<Item = String> {
    let version = |name: &str| fs::read_to_string(mark(data, name).with_extension(VERSION)).ok();
    PRODUCTS.iter().filter_map(move |product| Some(format!("{}/{}", product.name, version(product.name)?)))
}

fn mark(data: &Path, product: &str) -> PathBuf {
    data.join(FOLDER).join(product).with_extension("lock")
}
