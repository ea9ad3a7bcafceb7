//! Gives each item of one file its id, and pairs results with their calls. The same file always gives the same ids.

use std::collections::{HashMap, VecDeque};

use whosent_evidence::Timestamp;

use crate::item::{Body, Fingerprint, Item, fingerprint};

#[derive(Default)]
pub(crate) struct Naming {
    times_used: HashMap<Fingerprint, u32>,
    /// The calls that have no id of their own and no result yet, each with its tool.
    open: VecDeque<(String, String)>,
    newest: Option<String>,
}

/// Where in a transcript some items stand.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub thread: &'a str,
    /// Within this, the model's ids for calls are told apart.
    pub scope: &'a str,
    /// What tells the place from the others of its scope. A line number would not do: a thread may have several files.
    pub mark: &'a str,
    pub time: Option<Timestamp>,
}

/// A call whose result never comes must not slow down every later one.
const MAX_OPEN_CALLS: usize = 256;

impl Naming {
    pub fn items(&mut self, place: Place<'_>, bodies: impl IntoIterator<Item = Body>) -> Vec<Item> {
        let item = |body| Item { thread: place.thread.into(), time: place.time, id: self.id(place, &body), body };
        bodies.into_iter().map(item).collect()
    }

    fn id(&mut self, Place { scope, mark, .. }: Place<'_>, body: &Body) -> String {
        match body {
            Body::Agent(_) | Body::Reference(_) | Body::Whole(_) => String::new(),
            Body::Told(_) | Body::Typed(_) | Body::Heard(_) => self.next(format!("{scope}/prompt@{mark}")),
            Body::Note(note) => self.next(format!("{scope}/{}@{mark}", note.kind)),
            Body::Call(call) => {
                let name = call.call_id.clone().unwrap_or_else(|| format!("{}@{mark}", call.tool));
                let id = self.next(format!("{scope}/{name}"));
                self.open.extend(call.call_id.is_none().then(|| (id.clone(), call.tool.clone())));
                self.open.drain(..self.open.len().saturating_sub(MAX_OPEN_CALLS));
                self.newest.insert(id).clone()
            }
            Body::Reached { call_id, .. }
            | Body::Ran { call_id, .. }
            | Body::Decision { call_id, .. }
            | Body::Answer { call_id, .. } => self.latest(format!("{scope}/{call_id}")),
            Body::Result(output) => match &output.call_id {
                Some(call_id) => self.latest(format!("{scope}/{call_id}")),
                None => {
                    let is_meant = |(id, tool): &(String, String)| match &output.tool {
                        Some(named) => named == tool,
                        None => Some(id) == self.newest.as_ref(),
                    };
                    let open = self.open.iter().position(is_meant).and_then(|at| self.open.remove(at));
                    open.map_or_else(|| self.next(format!("{scope}/call@{mark}")), |(id, _)| id)
                }
            },
        }
    }

    fn next(&mut self, name: String) -> String {
        *self.times_used.entry(fingerprint(&[&name])).or_default() += 1;
        self.latest(name)
    }

    /// Some providers use an id for a call again.
    fn latest(&self, name: String) -> String {
        match self.times_used.get(&fingerprint(&[&name])) {
            Some(times @ 2..) => format!("{name}#{times}"),
            _ => name,
        }
    }
}
