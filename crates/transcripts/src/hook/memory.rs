//! What a hook must remember of a session from one of its runs to the next. It holds no text of the session.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use whosent_analysis::event::Event;
use whosent_evidence::{Hash, Outcome};

/// More than run at once. The oldest are forgotten first.
const MAX_CALLS: usize = 256;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// The id of the event.
    pub(super) last_prompt: Option<String>,
    calls: Vec<OpenCall>,
    /// The id of the event that started each sub-agent, by its name.
    pub(super) spawns: BTreeMap<String, String>,
    /// How far each transcript with an open call has been read.
    pub(super) offsets: BTreeMap<PathBuf, u64>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct OpenCall {
    pub call_id: String,
    pub event_id: String,
    pub tool: Option<String>,
    pub agents: Vec<String>,
    pub has_approximate_chain: bool,
    /// The digest of the arguments that were reported.
    pub input: Hash,
    pub transcript: PathBuf,
    pub has_result: bool,
    pub outcome: Option<Outcome>,
}

impl OpenCall {
    pub fn of(call_id: String, event: &Event, input: Hash, transcript: PathBuf) -> Self {
        Self {
            call_id,
            event_id: event.id.clone().unwrap_or_default(),
            tool: event.tool.clone(),
            agents: event.agents.clone(),
            has_approximate_chain: event.approximate.iter().any(|member| member == "agents"),
            input,
            transcript,
            has_result: false,
            outcome: None,
        }
    }
}

impl Memory {
    pub(super) fn call(&mut self, call_id: &str) -> Option<&mut OpenCall> {
        self.calls.iter_mut().rfind(|call| call.call_id == call_id)
    }

    /// The call's end can only be in what is written from now on.
    pub(super) fn open(&mut self, call: OpenCall) {
        let size = |path: &Path| fs::metadata(path).map_or(0, |file| file.len());
        self.offsets.entry(call.transcript.clone()).or_insert_with_key(|path| size(path));
        self.calls.push(call);
        if self.calls.len() > MAX_CALLS {
            self.calls.remove(self.calls.iter().position(|call| call.outcome.is_some()).unwrap_or(0));
        }
    }

    pub(super) fn note_spawn(&mut self, started: Option<&String>, call: &Event) {
        self.spawns.extend(started.cloned().zip(call.id.clone()));
    }

    pub(super) fn forget_ended_calls(&mut self) {
        self.calls.retain(|call| call.outcome.is_none());
        self.offsets.retain(|path, _| self.calls.iter().any(|call| call.transcript == *path));
    }
}
