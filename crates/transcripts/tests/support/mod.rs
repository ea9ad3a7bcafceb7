use std::path::PathBuf;

use whosent_evidence::{Kind, event::Event};
use whosent_transcripts::Plan;

pub fn events(paths: &[PathBuf]) -> Vec<Event> {
    let mut events = Vec::new();
    let take = |event| {
        events.push(event);
        true
    };
    Plan::find(paths).unwrap().read(&|_| {}, take).unwrap();
    events
}

pub fn actions(events: &[Event]) -> Vec<&Event> {
    events.iter().filter(|event| event.kind.parse::<Kind>().unwrap().is_action()).collect()
}

/// The event, then its cause, and so on. Each cause must have come earlier.
pub fn walk_back<'a>(events: &'a [Event], from: &'a Event) -> Vec<&'a Event> {
    let position = |id: &Option<String>| events.iter().position(|event| event.id == *id).unwrap();
    let cause = |event: &&'a Event| {
        let at = position(&Some(event.caused_by.clone()?));
        assert!(at < position(&event.id), "{event:?} points forward");
        Some(&events[at])
    };
    std::iter::successors(Some(from), cause).collect()
}
