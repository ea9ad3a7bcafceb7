//! Finds the history that a fork starts with, where only its old times mark the copy.

use whosent_evidence::{Author, Timestamp};

use crate::item::{Body, Note};

const NOTICE: &str = "[The session starts with a copy of another session's history, which is not recorded again.]";

pub(crate) struct CopiedHistory {
    /// When the session began. `None` once it has an entry of its own, so that a clock that is set back hides nothing.
    start: Option<Timestamp>,
    is_noted: bool,
}

impl CopiedHistory {
    pub fn before(start: Option<Timestamp>) -> Self {
        Self { start, is_noted: false }
    }

    /// Ask for each entry in turn. `None` if it is the session's own, and else what to record in its place.
    pub fn replace(&mut self, time: Option<Timestamp>) -> Option<Vec<Body>> {
        if time? >= self.start? {
            self.start = None;
            return None;
        }
        let is_first = !std::mem::replace(&mut self.is_noted, true);
        Some(Vec::from_iter(is_first.then(|| Body::Note(Note::context(NOTICE.into(), Author::Harness)))))
    }
}
