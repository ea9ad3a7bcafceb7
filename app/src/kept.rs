//! What this browser keeps. The server never sees it.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use web_sys::Storage;

use crate::components::size_of;

const SEEN: &str = "whosent.seen.";
const SAVED: &str = "whosent.saved.";
/// An export takes 256.
const MAX_SAVED: usize = 200;

/// What this browser has verified of a log.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    pub key: String,
    pub checkpoint: String,
    /// Once there is one, nothing more is remembered.
    pub conflict: Option<Conflict>,
    /// The account that last read the log here.
    #[serde(default)]
    pub reader: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Conflict {
    pub problem: String,
    /// What the server showed since.
    pub checkpoints: Vec<String>,
}

impl Memory {
    /// The memory is read anew each time, since another tab may have changed it.
    pub fn of(system: &str) -> Option<Self> {
        serde_json::from_str(&read(&format!("{SEEN}{system}"))?).ok()
    }

    /// The name of every log that it has one of.
    pub fn systems() -> Vec<String> {
        let Some(storage) = storage() else { return Vec::new() };
        let names = (0..storage.length().unwrap_or_default()).filter_map(|at| storage.key(at).ok()?);
        let mut systems: Vec<String> = names.filter_map(|name| Some(name.strip_prefix(SEEN)?.into())).collect();
        systems.sort();
        systems
    }

    pub fn save(system: &str, memory: Option<&Self>) {
        write(&format!("{SEEN}{system}"), memory.and_then(|memory| serde_json::to_string(memory).ok()));
    }
}

/// Notes that the reader saved the log's checkpoint of that size as a file.
pub fn note_saved(system: &str, size: u64) {
    let mut sizes = saved_sizes(system);
    sizes.retain(|&known| known != size);
    sizes.insert(0, size);
    sizes.truncate(MAX_SAVED);
    write(&format!("{SAVED}{system}"), serde_json::to_string(&sizes).ok());
}

/// Of the checkpoints that were saved here, and of the one that this browser keeps.
pub fn kept_sizes(system: &str) -> Vec<u64> {
    let remembered = Memory::of(system).map(|memory| size_of(&memory.checkpoint));
    remembered.into_iter().chain(saved_sizes(system)).collect()
}

fn saved_sizes(system: &str) -> Vec<u64> {
    read(&format!("{SAVED}{system}")).and_then(|sizes| serde_json::from_str(&sizes).ok()).unwrap_or_default()
}

/// The key that the reader gave for a system.
pub fn kept_key(system: &str) -> RwSignal<Option<String>> {
    kept(format!("whosent.key.{system}"))
}

/// The issuers' keys that the reader gave.
pub fn kept_issuers() -> RwSignal<Option<String>> {
    kept("whosent.issuers".into())
}

/// The reader's witness policy.
pub fn kept_policy() -> RwSignal<Option<String>> {
    kept("whosent.policy".into())
}

/// The certificates of the timestamp authorities that the reader trusts.
pub fn kept_tsa_roots() -> RwSignal<Option<String>> {
    kept("whosent.tsa-roots".into())
}

fn kept(name: String) -> RwSignal<Option<String>> {
    let value = RwSignal::new(read(&name));
    Effect::new(move || write(&name, value.get()));
    value
}

fn read(name: &str) -> Option<String> {
    storage()?.get_item(name).ok()?
}

/// Where storage is full or forbidden, nothing is kept.
fn write(name: &str, value: Option<String>) {
    let _ = storage().map(|storage| match value {
        Some(value) => storage.set_item(name, &value),
        None => storage.remove_item(name),
    });
}

fn storage() -> Option<Storage> {
    cfg!(feature = "hydrate").then(|| window().local_storage().ok()?).flatten()
}
