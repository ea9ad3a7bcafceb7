//! Tells the person's words from all else that Gemini CLI writes in the user's role. No field says who wrote a message.

use std::collections::HashSet;

use serde_json::Value;
use whosent_evidence::{Author, Kind};

use super::{texts_of, words};
use crate::{
    authorship::{self, Stated, tagged},
    item::{Body, Fingerprint, Message, Note, fingerprint},
    json::{is_filled, join, list},
};

const HARNESS_STARTS: [&str; 11] = [
    "### [System Note: ",
    "<session_context>",
    "Background execution update:",
    "Here is a summary of changes in the user's editor context",
    "Here is the user's editor context",
    "I ran the following shell command:",
    "System: Please continue.",
    "System: Potential loop detected.",
    "This is the Gemini CLI.",
    "User has manually exited Plan Mode.",
    "[System: ",
];
/// The files that a prompt names with `@` follow it, after this.
const FILES_START: &str = "--- Content from referenced ";
/// These wrap what the person typed while the agent was at work.
const STEERING_STARTS: [&str; 2] = ["User steering update:", "User hints:"];
/// The harness sends these words, and so may a person.
const CONTINUE: &str = "Please continue.";

#[derive(Default)]
pub(super) struct Prompts {
    is_sub_agent: bool,
    has_task: bool,
    seen: HashSet<Fingerprint>,
    /// Of the last prompt: what the person typed, and the first piece of what was sent for it.
    last: Option<(String, String)>,
}

impl Prompts {
    pub fn new(is_sub_agent: bool) -> Self {
        Self { is_sub_agent, ..Self::default() }
    }

    pub fn read(&mut self, message: &Value) -> Vec<Body> {
        let Some(whole) = words(message) else { return Vec::new() };
        self.seen.insert(fingerprint(&[&whole]));
        // What keeps a turn going after a call is shown as that call's result.
        let mut parts = list(&message["content"]).iter().chain(list(&message["displayContent"]));
        let is_result = parts.any(|part| is_filled(&part["functionResponse"]));
        let pieces: Vec<&str> = texts_of(&message["content"]).collect();
        let first = pieces.first().copied().unwrap_or_default();
        // A hint for a sub-agent is also given to the main agent, whose transcript records it.
        if let Some(hint) = steering(first).filter(|_| !self.is_sub_agent) {
            return vec![Body::Typed(hint.into())];
        }
        // A summary is otherwise known by the line after it, which may be lost.
        if first.trim_start().starts_with("<state_snapshot>") {
            return Vec::from_iter(Body::note(Kind::Compaction, Some(whole), None));
        }
        if is_result || self.has_task || is_harness_text(first) {
            return vec![by_harness(whole)];
        }
        if self.is_sub_agent {
            self.has_task = true;
            return Vec::from_iter(Body::prompt(Some(whole)));
        }
        // Where the harness changed what was typed, as it does for a custom command, the original is beside it.
        let shown = join(texts_of(&message["displayContent"]));
        // What a hook or the harness sends to keep a turn going is shown as that turn's prompt once more.
        if self.last.as_ref().is_some_and(|(typed, sent)| shown.as_ref() == Some(typed) && sent != first) {
            return vec![by_harness(whole)];
        }
        let bodies = match &shown {
            Some(typed) => [by_harness(whole)].into_iter().chain(authorship::messages([stated(typed)])).collect(),
            None => with_files(&pieces),
        };
        if let Some(Body::Told(Message::Readable(prompt))) = bodies.last() {
            self.last = Some((shown.unwrap_or_else(|| prompt.clone()), first.into()));
        }
        bodies
    }

    /// A message in a copy of the history. A new one comes from a saved chat, which anyone may have written.
    pub fn read_copy(&mut self, message: &Value) -> Option<Body> {
        let text = words(message).filter(|text| self.seen.insert(fingerprint(&[text])))?;
        let author = if is_harness_text(&text) { Author::Harness } else { Author::Unknown };
        Some(Body::Note(Note::context(text, author)))
    }
}

fn with_files(pieces: &[&str]) -> Vec<Body> {
    let own = pieces.iter().take_while(|text| !text.trim_start().starts_with(FILES_START)).count();
    let files = pieces.iter().skip(own).map(|&text| (text, Stated::Other(Author::Harness)));
    authorship::messages(pieces.iter().take(own).map(|text| stated(text)).chain(files))
}

fn stated(text: &str) -> (&str, Stated) {
    (text, if text == CONTINUE { Stated::Other(Author::Unknown) } else { Stated::Nothing })
}

fn steering(text: &str) -> Option<&str> {
    tagged(text, "user_input").filter(|_| STEERING_STARTS.iter().any(|start| text.starts_with(start))).map(str::trim)
}

fn is_harness_text(text: &str) -> bool {
    HARNESS_STARTS.iter().any(|start| text.trim_start().starts_with(start))
}

fn by_harness(text: String) -> Body {
    Body::Note(Note::context(text, Author::Harness))
}
