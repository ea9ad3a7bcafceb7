//! The spool's limit, and the gap that stands for the events that came past it.

use std::{fs, path::Path};

use anyhow::Result;
use serde::Deserialize;
use whosent_analysis::event::Event;
use whosent_evidence::{Gap, Hash, Holder, Hole, Kind, Timestamp};

use super::{
    sendable,
    spool::{file_stem, files_in},
    write_whole,
};

const MAX_BYTES: u64 = 256 << 20;
/// Each hook looks at every file, while its agent waits.
const MAX_FILES: usize = 20_000;
const GAP_MARK: &str = "-gap-";

/// What a gap takes over from the first event that it stands for.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Place {
    session: Option<String>,
    time: Option<Timestamp>,
    agents: Vec<String>,
}

pub(super) fn has_room(folder: &Path, lines: &[String]) -> Result<bool> {
    let files = files_in(folder)?;
    // A file that has gone was sent meanwhile.
    let stored: u64 = files.iter().flat_map(fs::metadata).map(|file| file.len()).sum();
    let added: u64 = lines.iter().map(|line| line.len() as u64 + 1).sum();
    Ok(files.len() < MAX_FILES && stored + added <= MAX_BYTES)
}

/// One gap stands for all that a session loses until the spool takes an event again.
pub(super) fn record_gap(spool: &Path, dropped: &[String]) -> Result<()> {
    let place: Place = dropped.first().and_then(|line| serde_json::from_str(line).ok()).unwrap_or_default();
    let session = Hash::of(&[place.session.as_deref().unwrap_or_default().as_bytes()]).to_string();
    let ending = format!("{GAP_MARK}{session:.16}.jsonl");
    let files = files_in(spool)?;
    let mut since_last_event = files.iter().rev().take_while(|file| is_gap(file));
    if since_last_event.any(|file| file.to_string_lossy().ends_with(&ending)) {
        return Ok(());
    }
    let name = file_stem() + &ending;
    let gap = Event {
        kind: Kind::Gap.to_string(),
        id: Some(name.clone()),
        session: place.session,
        time: place.time,
        agents: place.agents,
        text: Some("The hook's spool was full. Events are missing from here until this session's next record.".into()),
        hole: Some(Hole::new(Gap::EventsDropped, Holder::Nobody)),
        ..Event::default()
    };
    write_whole(&spool.join(name), &sendable(gap)?)
}

pub(super) fn is_gap(file: &Path) -> bool {
    file.file_name().is_some_and(|name| name.to_string_lossy().contains(GAP_MARK))
}
