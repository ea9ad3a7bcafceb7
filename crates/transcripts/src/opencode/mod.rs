//! What `opencode export` writes: one document for each session, and so one for each sub-agent.

mod calls;

use std::{io::Read, path::Path};

use serde_json::Value;
use whosent_evidence::{Author, Holder, Kind, Timestamp};

use crate::{
    authorship::{self, Stated},
    copied::CopiedHistory,
    item::{Agent, Body, Item, Note},
    json::{join, list, members_named, owned_at, text_at},
    naming::{Naming, Place},
    survey::numbered_by_end,
};

const PRODUCT: &str = "opencode";
pub(crate) const NOT_EXPORTED: &str =
    "it is OpenCode's database; write each session to a file with `opencode export SESSION`, and give those files";
pub(crate) const SANITIZED: &str = "it was exported with --sanitize, which replaces what was said and done";
/// The notice before a command that the person ran themselves. OpenCode writes the command as a call of the model's.
const RUN_BY_PERSON: &str = "The following tool was executed by the user";
/// Parts that carry nothing that an agent was told or did, or that repeat other parts.
const BOOKKEEPING: [&str; 7] = ["agent", "compaction", "patch", "retry", "snapshot", "step-finish", "step-start"];

pub(crate) fn recognises(document: &Value) -> bool {
    text_at(document, "/info/id").is_some_and(|id| id.starts_with("ses")) && document["messages"].is_array()
}

pub(crate) fn is_database(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut start = [0; 6];
    name.starts_with("opencode")
        && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *b"SQLite"
}

/// Its events would take the ids of the real ones, which could then never be recorded.
pub(crate) fn is_sanitized(document: &Value) -> bool {
    text_at(document, "/info/directory").is_some_and(|folder| folder.starts_with("[redacted:"))
}

/// The blob in which a provider keeps this part's reasoning.
pub(crate) fn sealed_reasoning(part: &Value) -> Option<&str> {
    let names = ["signature", "redactedData", "reasoningEncryptedContent", "thoughtSignature", "reasoningOpaque"];
    let blobs = names.into_iter().flat_map(|name| members_named(&part["metadata"], name));
    blobs.filter_map(Value::as_str).find(|blob| !blob.is_empty())
}

/// `None` if the document is no session.
pub(crate) fn read(document: &Value) -> Option<Vec<Item>> {
    let info = &document["info"];
    let thread = text_at(info, "/id").filter(|_| recognises(document))?;
    let parent = owned_at(info, "/parentID");
    let name = text_at(info, "/agent").filter(|_| parent.is_some()).map(|kind| numbered_by_end(kind, thread));
    let mut session = Session { thread, ..Session::default() };
    session.add(info, None, [Body::Agent(Agent { product: PRODUCT, parent, name, ..Agent::default() })]);
    let mut fork = CopiedHistory::before(time_at(info, "/time/created"));
    for message in list(&document["messages"]) {
        let info = &message["info"];
        let time = time_at(info, "/time/created");
        match (fork.replace(time), text_at(info, "/role").unwrap_or("none")) {
            (Some(bodies), _) => session.add(info, time, bodies),
            (None, "user") => session.user(message, time),
            (None, "assistant") => session.assistant(message, time),
            (None, role) => session.add(info, time, [Body::unknown(PRODUCT, role, message)]),
        }
    }
    Some(session.items)
}

#[derive(Default)]
struct Session<'a> {
    thread: &'a str,
    naming: Naming,
    items: Vec<Item>,
    /// The last message that announced a command of the person's own.
    persons_command: Option<&'a str>,
    last_prompt: Option<String>,
    /// Whether the context has just overflowed. OpenCode then compacts it, and sends the last prompt again.
    has_overflowed: bool,
}

impl<'a> Session<'a> {
    fn user(&mut self, message: &'a Value, time: Option<Timestamp>) {
        let info = &message["info"];
        let parts = list(&message["parts"]);
        let is_added = |part: &&Value| part["synthetic"] == true;
        let is_repeat = std::mem::replace(&mut self.has_overflowed, parts.iter().any(|part| part["overflow"] == true));
        if parts.iter().filter(is_added).any(|part| part["text"] == RUN_BY_PERSON) {
            self.persons_command = text_at(info, "/id");
            return;
        }
        // The harness may add a part to a message later, so each of its parts has an id of its own.
        for part in parts {
            let body = match text_at(part, "/type").unwrap_or("none") {
                "text" | "file" if is_added(&part) => Body::note(Kind::Context, said(part), None),
                "text" | "file" | "subtask" => None,
                word => unknown(word, part),
            };
            self.add(part, time, body);
        }
        let own: Vec<String> = parts.iter().filter(|part| !is_added(part)).filter_map(said).collect();
        let Some(prompt) = join(own.iter().map(String::as_str)) else { return };
        let start = |text: &str| text.lines().next().map(str::to_owned);
        if !is_repeat || self.last_prompt.as_deref().and_then(start) != start(&prompt) {
            self.add(info, time, authorship::messages([(prompt.as_str(), Stated::Nothing)]));
        }
        self.last_prompt = Some(prompt);
    }

    fn assistant(&mut self, message: &Value, time: Option<Timestamp>) {
        let info = &message["info"];
        let model = text_at(info, "/modelID");
        let is_persons = self.persons_command.is_some_and(|id| info["parentID"] == id);
        for part in list(&message["parts"]) {
            let started = time_at(part, "/time/start").or(time_at(part, "/state/time/start")).or(time);
            let text = || owned_at(part, "/text").filter(|text| !text.trim().is_empty());
            // A record cannot be changed, so a text that is still coming is left for the next export.
            let is_unfinished =
                part["time"].is_object() && part["time"]["end"].is_null() && info["time"]["completed"].is_null();
            let body = match text_at(part, "/type").unwrap_or("none") {
                "text" | "reasoning" if is_unfinished => None,
                "text" if info["summary"] == true => Body::note(Kind::Compaction, text(), None),
                "text" if part["synthetic"] == true => Body::note(Kind::Context, text(), None),
                "text" => Body::reply(text(), model),
                "reasoning" => Body::maybe_sealed(Kind::Reasoning, text(), sealed_reasoning(part), Holder::Provider),
                "tool" if is_persons => persons_command(&part["state"]),
                "tool" => {
                    self.add(part, started, calls::start(part, model));
                    self.add(part, time_at(part, "/state/time/end").or(started), calls::end(part));
                    None
                }
                word => unknown(word, part),
            };
            self.add(part, started, body);
        }
        let failure = owned_at(info, "/error/data/message").or_else(|| owned_at(info, "/error/name"));
        self.add(info, time_at(info, "/time/completed").or(time), Body::note(Kind::Context, failure, None));
    }

    /// `entry` is the message or the part that has the id.
    fn add(&mut self, entry: &Value, time: Option<Timestamp>, bodies: impl IntoIterator<Item = Body>) {
        let mark = text_at(entry, "/id").unwrap_or_default();
        // A session can be rewound, and some providers use a call's id again. Only the part's id is then stable.
        let scope = format!("{}/{mark}", self.thread);
        self.items.extend(self.naming.items(Place { thread: self.thread, scope: &scope, mark: "0", time }, bodies));
    }
}

/// The words of a part of a user's message. An ignored part was shown to the person, and never sent.
fn said(part: &Value) -> Option<String> {
    match text_at(part, "/type").filter(|_| part["ignored"] != true)? {
        "text" => owned_at(part, "/text"),
        "file" => Some("[file]".into()),
        "subtask" => text_at(part, "/command").map(|name| format!("/{name}")).or_else(|| owned_at(part, "/prompt")),
        _ => None,
    }
}

fn persons_command(state: &Value) -> Option<Body> {
    let text = format!("The person ran this command:\n{}", text_at(state, "/input/command")?);
    Some(Body::Note(Note { content: Some(state.get("output")?.clone()), ..Note::context(text, Author::Harness) }))
}

fn unknown(word: &str, part: &Value) -> Option<Body> {
    (!BOOKKEEPING.contains(&word)).then(|| Body::unknown(PRODUCT, word, part))
}

/// OpenCode's times are Unix milliseconds.
fn time_at(value: &Value, pointer: &str) -> Option<Timestamp> {
    let millis = value.pointer(pointer)?.as_i64().filter(|millis| (0..100_000_000_000_000).contains(millis))?;
    Some(Timestamp::from_micros(millis * 1000))
}
