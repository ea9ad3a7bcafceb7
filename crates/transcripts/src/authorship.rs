//! Tells who wrote the pieces of a message that a harness gave its model in the user's role.
//!
//! The producer's own fields come first. The tags here are for versions and routes that have none, and for what a
//! harness puts into the same text as the person's words.

use whosent_evidence::{Author, Kind};

use crate::{
    item::{Body, Message, Note},
    json::join,
};

/// What the producer's fields say of a whole message.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stated {
    Person,
    Other(Author),
    Nothing,
}

/// The harness puts these before or after the person's words.
const ADDED_TAGS: [&str; 6] =
    ["hook_context", "system-reminder", "system_reminder", "ide_", "local-command-caveat", "user-prompt-submit-hook"];
/// These wrap what the person typed or pasted.
const PERSONS_TAGS: [&str; 4] = ["command-", "bash-input", "pasted_content", "image"];
const AGENTS_STARTS: [&str; 7] = [
    "<agent-message",
    "<coordinator-relay",
    "<cross-session-message",
    "<subagent_notification",
    "<teammate-message",
    "A peer session sent a message",
    "Another Claude session sent a message",
];
/// Someone outside the session wrote these, who need not be its person.
const OUTSIDE_STARTS: [&str; 3] = ["<channel ", "<slack-", "Activity was observed in the bound conversation"];
const HARNESS_STARTS: [&str; 22] = [
    "# AGENTS.md instructions",
    "<bash-exit-code",
    "<bash-stderr",
    "<bash-stdout",
    "<codex_internal_context",
    "<environment_context",
    "<fetched-web-content",
    "<goal_context",
    "<hook_prompt",
    "<local-command-",
    "<recommended_plugins",
    "<remote-review",
    "<skill>",
    "<task-notification",
    "<tick>",
    "<turn_aborted",
    "<user_action",
    "<user_instructions",
    "<user_shell_command",
    "Caveat: The messages below were generated",
    "Stop hook feedback:",
    "[Request interrupted by user",
];
/// Codex's editor extension puts the open files before this heading, and the person's words after it.
const EDITOR_CONTEXT: (&str, &str) = ("# Context from my IDE setup:", "## My request for Codex:");

/// What the harness and others wrote, and then the person's words as one instruction.
pub(crate) fn messages<'a>(texts: impl IntoIterator<Item = (&'a str, Stated)>) -> Vec<Body> {
    let pieces: Vec<(Option<Author>, &str)> =
        texts.into_iter().flat_map(|(text, stated)| pieces(text, stated)).collect();
    let by = |author| join(pieces.iter().filter(|&&(own, _)| own == author).map(|&(_, text)| text));
    let given =
        [Author::Harness, Author::Unknown].map(|author| Some(Body::Note(Note::context(by(Some(author))?, author))));
    let heard = by(Some(Author::Agent)).map(|text| Body::Heard(Message::Readable(text)));
    given.into_iter().chain([heard, Body::prompt(by(None).map(as_typed))]).flatten().collect()
}

/// Each with its author, or with `None` if it is the person's.
fn pieces(text: &str, stated: Stated) -> Vec<(Option<Author>, &str)> {
    let mut found = Vec::new();
    let mut rest = text;
    if let Stated::Other(author) = stated {
        return vec![(Some(by_its_start(text).filter(|&own| own == Author::Agent).unwrap_or(author)), text)];
    }
    while let Some((added, after)) = leading_addition(rest) {
        found.push((Some(Author::Harness), added));
        rest = after;
    }
    // Foreign text can hold a closing tag of its own, so nothing after its start is the person's.
    if let Some(author) =
        by_its_start(rest).or((stated == Stated::Nothing && is_wrapped(rest)).then_some(Author::Unknown))
    {
        found.push((Some(author), rest));
        return found;
    }
    while let Some((before, added)) = trailing_addition(rest) {
        found.push((Some(Author::Harness), added));
        rest = before;
    }
    found.extend((!rest.trim().is_empty()).then_some((None, rest)));
    found
}

fn by_its_start(text: &str) -> Option<Author> {
    let starts = |starts: &[&str]| starts.iter().any(|start| text.trim_start().starts_with(start));
    let authors =
        [(&AGENTS_STARTS[..], Author::Agent), (&OUTSIDE_STARTS, Author::Unknown), (&HARNESS_STARTS, Author::Harness)];
    authors.into_iter().find_map(|(known, author)| starts(known).then_some(author))
}

fn leading_addition(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start();
    let end = match opening_tag(text) {
        Some(tag) if ADDED_TAGS.iter().any(|added| tag.starts_with(added)) => {
            let closing = format!("</{tag}>");
            text.find(&closing).map_or(text.len(), |at| at + closing.len())
        }
        _ if text.starts_with(EDITOR_CONTEXT.0) => text.rfind(EDITOR_CONTEXT.1)? + EDITOR_CONTEXT.1.len(),
        _ => return None,
    };
    Some((&text[..end], text[end..].trim_start()))
}

fn trailing_addition(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_end();
    let tag = text.strip_suffix('>')?.rsplit_once("</")?.1;
    let start = text.rfind(&format!("<{tag}>")).filter(|_| ADDED_TAGS.iter().any(|added| tag.starts_with(added)))?;
    Some((text[..start].trim_end(), &text[start..]))
}

/// Harnesses add tags with each release. A text that is all inside one of their kind is not put down to the person.
fn is_wrapped(text: &str) -> bool {
    let is_foreign = |tag: &&str| tag.contains(['-', '_']) && !PERSONS_TAGS.iter().any(|own| tag.starts_with(own));
    opening_tag(text.trim_start()).filter(is_foreign).is_some_and(|tag| text.trim_end().ends_with(&format!("</{tag}>")))
}

fn opening_tag(text: &str) -> Option<&str> {
    let rest = text.strip_prefix('<')?;
    Some(&rest[..rest.find(|letter: char| letter == '>' || letter.is_whitespace())?])
}

pub(crate) fn tagged<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0)
}

/// Claude Code stores a slash command in tags.
fn as_typed(text: String) -> String {
    let command = tagged(&text, "command-name").filter(|_| text.starts_with("<command-"));
    command
        .map(|name| format!("{name} {}", tagged(&text, "command-args").unwrap_or_default()).trim().to_owned())
        .unwrap_or(text)
}

impl Note {
    pub fn context(text: String, author: Author) -> Self {
        Self { kind: Kind::Context.to_string(), text: Some(text), author: Some(author), ..Self::default() }
    }
}
