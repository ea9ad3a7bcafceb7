//! Tells a forked thread's own items from the copy of its origin's history, where no ordinal marks the boundary.

use std::collections::HashSet;

use crate::item::{Body, Fingerprint, Item, fingerprint};

pub(crate) struct OwnItems<'a> {
    origin: Option<&'a HashSet<Fingerprint>>,
    /// A copy comes first. Once it has ended, the same words are the thread's own.
    copy_ended: bool,
    copied_calls: HashSet<String>,
}

/// What stays the same when an item is copied. Times do not.
pub(crate) fn identity(item: &Item) -> Option<Fingerprint> {
    match &item.body {
        Body::Told(message) | Body::Heard(message) => Some(message.fingerprint()),
        Body::Note(note) => Some(fingerprint(&[&note.kind, note.text.as_deref().unwrap_or_default()])),
        Body::Call(call) => {
            Some(fingerprint(&[call.call_id.as_deref().unwrap_or_default(), &call.tool, &call.arguments.to_string()]))
        }
        _ => None,
    }
}

impl<'a> OwnItems<'a> {
    pub fn new(origin: Option<&'a HashSet<Fingerprint>>) -> Self {
        Self { origin, copy_ended: false, copied_calls: HashSet::new() }
    }

    pub fn is_own(&mut self, item: &Item) -> bool {
        let Some(origin) = self.origin else { return true };
        let in_origin = identity(item).is_some_and(|identity| origin.contains(&identity));
        let copied = match &item.body {
            Body::Agent(_) => return true,
            Body::Result(_) | Body::Reached { .. } | Body::Ran { .. } | Body::Decision { .. } | Body::Answer { .. } => {
                return !self.copied_calls.contains(&item.id);
            }
            // A thread has instructions of its own before the copy starts.
            Body::Note(_) => return !in_origin || self.copy_ended,
            Body::Call(call) if call.call_id.is_some() => in_origin,
            _ => in_origin && !self.copy_ended,
        };
        self.copy_ended |= !copied;
        if let (Body::Call(_), true) = (&item.body, copied) {
            self.copied_calls.insert(item.id.clone());
        }
        !copied
    }
}
