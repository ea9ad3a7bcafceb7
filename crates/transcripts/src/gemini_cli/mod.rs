//! Gemini CLI's chats: a header and then a log of changes, or the single document of older versions.
//!
//! A message is written again each time it gains something. Later lines also shorten, rewind and replace the history.
//! They change what the model sees from then on and not what happened, so each message is read as it was first written.

mod calls;
mod prompts;

use std::{collections::HashSet, path::Path};

use calls::Calls;
use prompts::Prompts;
use serde_json::Value;
use whosent_evidence::Kind;

use crate::{
    copied::CopiedHistory,
    item::{Agent, Body, Fingerprint, Item, fingerprint},
    json::{is_filled, join, list, one_or_many, owned_at, text_at, text_of_part, time_of},
    naming::{Naming, Place},
};

const PRODUCT: &str = "gemini-cli";
/// A sub-agent's file does not name its parent. This stands for it, until the parent's call is found.
pub(crate) const UNKNOWN_PARENT: &str = "gemini-cli/unknown-parent";
/// The harness writes these in the model's role: after a summary, and where an answer never came.
const SUMMARY_ACCEPTED: &str = "Got it. Thanks for the additional context!";
const NO_ANSWER: &str = "[The previous response was interrupted";

pub(crate) struct Reader {
    thread: String,
    /// Until it has been declared.
    agent: Option<Agent>,
    naming: Naming,
    seen: HashSet<Fingerprint>,
    /// The messages that came from another session.
    inherited: HashSet<Fingerprint>,
    fork: CopiedHistory,
    /// Messages in the user's role. Only what follows tells a prompt from a summary, or from a copy under a new id.
    waiting: Vec<Value>,
    /// Whether the history is being written again, as it is after a compression.
    is_rewriting: bool,
    prompts: Prompts,
    calls: Calls,
}

pub(crate) fn recognises(line: &Value) -> bool {
    is_header(line) || (line["type"] == "gemini" && line["id"].is_string() && line["timestamp"].is_string())
}

fn is_header(line: &Value) -> bool {
    text_at(line, "/sessionId").is_some() && line["projectHash"].is_string()
}

impl Reader {
    /// `None` unless the line is a header.
    pub fn new(header: &Value, path: &Path) -> Option<Self> {
        let thread = owned_at(header, "/sessionId").filter(|_| is_header(header))?;
        let parent = (header["kind"] == "subagent").then(|| parent_by_folder(path).unwrap_or(UNKNOWN_PARENT).into());
        Some(Self {
            thread,
            prompts: Prompts::new(parent.is_some()),
            agent: Some(Agent { product: PRODUCT, parent, ..Agent::default() }),
            naming: Naming::default(),
            seen: HashSet::new(),
            inherited: HashSet::new(),
            fork: CopiedHistory::before(time_of(&header["startTime"])),
            waiting: Vec::new(),
            is_rewriting: false,
            calls: Calls::default(),
        })
    }

    /// `None` if the line is not understood.
    pub fn read(&mut self, line: &Value) -> Option<Vec<Item>> {
        let is_message = text_at(line, "/id").is_some();
        let is_change = ["$set", "$patch", "$rewindTo"].iter().any(|key| line.get(key).is_some());
        if !is_message && !is_change && !is_header(line) {
            return None;
        }
        let declared = self.agent.take().map(Body::Agent);
        let mut items = self.items(line, declared);
        if is_message {
            items.extend(self.message(line));
            return Some(items);
        }
        let members = line.get("$set").unwrap_or(line);
        items.extend(list(&members["messages"]).iter().flat_map(|message| self.message(message)));
        // The time of the last update is set after every message, in a copy too.
        let only_sets_time = members.as_object().is_some_and(|members| members.keys().eq(["lastUpdated"]));
        if !only_sets_time {
            items.extend(self.finish());
        }
        Some(items)
    }

    /// What was still waiting for a later line.
    pub fn finish(&mut self) -> Vec<Item> {
        let items = self.release();
        self.is_rewriting = false;
        items
    }

    fn message(&mut self, message: &Value) -> Vec<Item> {
        let Some(id) = text_at(message, "/id").map(|id| fingerprint(&[id])) else { return Vec::new() };
        let is_new = self.seen.insert(id);
        let word = text_at(message, "/type").unwrap_or("none");
        let is_turn = matches!(word, "user" | "gemini");
        if let Some(bodies) = (is_new && is_turn).then(|| self.fork.replace(time_of(&message["timestamp"]))).flatten() {
            self.inherited.insert(id);
            return self.items(message, bodies);
        }
        match word {
            _ if self.inherited.contains(&id) => Vec::new(),
            "gemini" if is_new && is_by_harness(message) => self.harness_turn(message),
            "gemini" => self.model_turn(message, is_new),
            _ if !is_new => Vec::new(),
            "user" => {
                self.waiting.push(message.clone());
                Vec::new()
            }
            // These are only shown to the person.
            "info" | "warning" => Vec::new(),
            "error" => {
                let mut items = self.release();
                items.extend(self.items(message, Body::note(Kind::Context, words(message), None)));
                items
            }
            _ => self.items(message, [Body::unknown(PRODUCT, word, message)]),
        }
    }

    fn model_turn(&mut self, message: &Value, is_new: bool) -> Vec<Item> {
        let model = text_at(message, "/model");
        let mut items = Vec::new();
        if is_new {
            self.is_rewriting = false;
            items = self.release();
            let pieces = |thought| ["/subject", "/description"].map(|pointer| text_at(thought, pointer));
            let thoughts = join(list(&message["thoughts"]).iter().flat_map(pieces).flatten());
            let bodies = [Body::note(Kind::Reasoning, thoughts, None), Body::reply(words(message), model)];
            items.extend(self.items(message, bodies.into_iter().flatten()));
        }
        for call in list(&message["toolCalls"]) {
            let started = self.calls.start(call, model);
            items.extend(self.items(message, started));
            let ended = self.calls.end(call);
            items.extend(self.items(call, ended));
        }
        items
    }

    /// A turn in the model's role that no model has just given. None of it is a reply or an action.
    fn harness_turn(&mut self, message: &Value) -> Vec<Item> {
        let text = words(message).unwrap_or_default();
        let has_call = list(&message["content"]).iter().any(|part| is_filled(&part["functionCall"]));
        if text.starts_with(NO_ANSWER) || (text.is_empty() && !has_call) {
            return self.release();
        }
        let summary = self.waiting.pop_if(|_| text == SUMMARY_ACCEPTED && !self.is_rewriting);
        let Some(summary) = summary else {
            self.is_rewriting = true;
            return self.release();
        };
        let mut items = self.release();
        items.extend(self.items(&summary, Body::note(Kind::Compaction, words(&summary), None)));
        self.is_rewriting = true;
        items
    }

    fn release(&mut self) -> Vec<Item> {
        let mut items = Vec::new();
        for message in std::mem::take(&mut self.waiting) {
            let bodies = match self.is_rewriting {
                true => Vec::from_iter(self.prompts.read_copy(&message)),
                false => self.prompts.read(&message),
            };
            items.extend(self.items(&message, bodies));
        }
        items
    }

    /// `entry` is the message or the call that has the id and the time.
    fn items(&mut self, entry: &Value, bodies: impl IntoIterator<Item = Body>) -> Vec<Item> {
        let thread = &self.thread;
        let mark = text_at(entry, "/id").unwrap_or_default();
        self.naming.items(Place { thread, scope: thread, mark, time: time_of(&entry["timestamp"]) }, bodies)
    }
}

/// A sub-agent's file is `chats/<parent's session>/<its own id>.jsonl`.
fn parent_by_folder(path: &Path) -> Option<&str> {
    let folder = path.parent()?;
    folder.file_name()?.to_str().filter(|_| folder.parent().is_some_and(|above| above.ends_with("chats")))
}

/// What a model answers is written as a text, with the model's name.
fn is_by_harness(message: &Value) -> bool {
    message["model"].is_null() && message["content"].is_array()
}

fn words(message: &Value) -> Option<String> {
    join(texts_of(&message["content"]))
}

/// Without thoughts, calls and their results.
fn texts_of(content: &Value) -> impl Iterator<Item = &str> {
    let is_file = |part: &Value| is_filled(&part["inlineData"]) || is_filled(&part["fileData"]);
    let parts = one_or_many(content).iter().filter(|part| part["thought"] != true);
    parts.filter_map(move |part| if is_file(part) { Some("[file]") } else { text_of_part(part) })
}
