//! A span, with those of its attributes that say something about agents.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use whosent_evidence::Timestamp;

use super::{
    attributes::{attributes, drop_installation_id, identifier, integer, short_name_of, short_resource, shown, time},
    claude_spans,
};
use crate::{
    Unread,
    json::{first_of, list, text_at, unpacked},
};

pub(super) const RESOURCE_SPANS: [&str; 3] = ["resourceSpans", "resource_spans", "batches"];
const PREFIXES: [&str; 21] = [
    "agent.",
    "ai.",
    "enduser.",
    "error.",
    "exception.type",
    "gcp.vertex.",
    "gen_ai.",
    "graph.node.",
    "input.",
    "langfuse.",
    "llm.",
    "metadata",
    "openinference.",
    "output.",
    "retrieval.",
    "service.name",
    "session.",
    "tool.",
    "tool_call.",
    "traceloop.",
    "user.",
];
/// The conventions of spans that are about something else than agents.
const OTHER_CONVENTIONS: [&str; 10] =
    ["asgi.", "cloud.", "code.", "db.", "faas.", "http.", "messaging.", "next.", "rpc.", "url."];
const HOLDING_JSON: [&str; 12] = [
    ".entity.input",
    ".entity.output",
    ".llm_request",
    ".llm_response",
    ".messages",
    ".observation.input",
    ".observation.output",
    ".system_instructions",
    ".toolCalls",
    "ai.prompt",
    "input.value",
    "metadata",
];
/// Under these, the conventions let an application add attributes of its own.
const FOR_APPLICATIONS: [&str; 3] = ["metadata.", "association.properties.", "settings.context."];
/// Far above what an application sets. Every span below inherits them.
pub(super) const MAX_OWN_ATTRIBUTES: usize = 64;
const MAX_OWN_ATTRIBUTE_BYTES: usize = 1 << 10;
const MESSAGE_EVENTS: [&str; 5] = ["assistant.message", "choice", "system.message", "tool.message", "user.message"];

/// A span is stored while it waits for its parent, so a new member needs a default.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Span {
    pub trace: String,
    /// Empty if it stands for a log record that only adds messages to its parent.
    pub(super) id: String,
    pub(super) parent: Option<String>,
    pub(super) name: String,
    /// The instrumentation that made it.
    pub(super) scope: String,
    pub(super) start: Option<Timestamp>,
    pub(super) end: Option<Timestamp>,
    pub(super) has_failed: bool,
    pub(super) attributes: Value,
    /// The application's own attributes, which may say whom the work is about.
    pub(super) own_attributes: BTreeMap<String, Value>,
    pub(super) resource: Value,
    /// The GenAI conventions' events of one message each: the end of the name, and the body.
    pub(super) messages: Vec<(String, Value)>,
}

pub fn spans(document: &Value, unread: &mut Unread) -> Vec<Span> {
    let mut all = Vec::new();
    let mut unknown = Vec::new();
    for group in list(first_of(document, &RESOURCE_SPANS)) {
        let resource = of_interest(attributes(&short_resource(&group["resource"], unread)));
        for scope in list(first_of(group, &["scopeSpans", "scope_spans", "instrumentationLibrarySpans"])) {
            let library =
                text_at(first_of(scope, &["scope", "instrumentationLibrary"]), "/name").unwrap_or("an unnamed library");
            for sent in list(&scope["spans"]) {
                let Some((span, is_understood)) = Span::read(sent, library, &resource) else {
                    unread.add("a span that cannot be read, or has no trace id or span id".into());
                    continue;
                };
                unknown.extend((!is_understood).then_some(all.len()));
                all.push(span);
            }
        }
    }
    // A span that only holds others together says all that it has to.
    let parents: HashSet<&String> = all.iter().filter_map(|span| span.parent.as_ref()).collect();
    for span in unknown.into_iter().map(|at| &all[at]).filter(|span| !parents.contains(&span.id)) {
        unread.add(format!("a span from {:.60} in no known convention", span.scope));
    }
    all
}

impl Span {
    /// Whether nothing above it is to be waited for. A parent in another process names the person and the agent too.
    pub fn is_root(&self) -> bool {
        self.parent.is_none() || self.name == claude_spans::TURN
    }

    pub(super) fn text(&self, keys: &[&str]) -> Option<String> {
        shown(&self.attributes, keys)
    }

    /// Also returns whether it follows a convention that is known.
    fn read(span: &Value, scope: &str, resource: &Value) -> Option<(Self, bool)> {
        let mut all = Map::new();
        let mut messages = Vec::new();
        // Some instrumentations put the content into events of the span.
        for event in list(&span["events"]) {
            match text_at(event, "/name").and_then(message_event) {
                Some(kind) => messages.push((kind.into(), attributes(event).into())),
                None => all.extend(attributes(event)),
            }
        }
        all.extend(attributes(span));
        let status = &span["status"]["code"];
        let name = text_at(span, "/name").unwrap_or("span");
        let is_about_other_things =
            all.keys().any(|key| OTHER_CONVENTIONS.iter().any(|prefix| key.starts_with(prefix)));
        let has_failed = integer(status) == Some(2) || status == "STATUS_CODE_ERROR" || all.contains_key("error.type");
        let own_attributes = own_attributes(&all);
        let attributes = match name.starts_with(claude_spans::PREFIX) {
            true => {
                drop_installation_id(&mut all);
                all.into()
            }
            false => of_interest(all),
        };
        let span = Self {
            trace: identifier(first_of(span, &["traceId", "trace_id"]))?,
            id: identifier(first_of(span, &["spanId", "span_id"]))?,
            parent: identifier(first_of(span, &["parentSpanId", "parent_span_id"])),
            name: name.into(),
            scope: short_name_of(scope),
            start: time(first_of(span, &["startTimeUnixNano", "start_time_unix_nano"])),
            end: time(first_of(span, &["endTimeUnixNano", "end_time_unix_nano"])),
            has_failed,
            attributes,
            own_attributes,
            resource: resource.clone(),
            messages,
        };
        let is_understood = is_about_other_things || span.follows_a_convention();
        Some((span, is_understood))
    }
}

/// The end of its name, if an event of that name is one message.
pub(super) fn message_event(name: &str) -> Option<&str> {
    name.strip_prefix("gen_ai.").filter(|kind| MESSAGE_EVENTS.contains(kind))
}

fn own_attributes(all: &Map<String, Value>) -> BTreeMap<String, Value> {
    let is_own = |key: &str| {
        let is_conventional = PREFIXES.iter().chain(&OTHER_CONVENTIONS).any(|prefix| key.starts_with(prefix));
        !is_conventional || FOR_APPLICATIONS.iter().any(|infix| key.contains(infix))
    };
    let short = all.iter().filter(|(key, value)| is_own(key) && value.to_string().len() <= MAX_OWN_ATTRIBUTE_BYTES);
    short.take(MAX_OWN_ATTRIBUTES).map(|(key, value)| (key.clone(), value.clone())).collect()
}

pub(super) fn is_of_interest(key: &str) -> bool {
    PREFIXES.iter().any(|prefix| key.starts_with(prefix))
}

pub(super) fn of_interest(mut attributes: Map<String, Value>) -> Value {
    attributes.retain(|key, _| is_of_interest(key));
    // Secrets are removed from a span that waits, which could break JSON that is still inside a string.
    for (_, value) in attributes.iter_mut().filter(|(key, _)| HOLDING_JSON.iter().any(|end| key.ends_with(end))) {
        *value =
            Some(unpacked(value)).filter(|json| json.is_object() || json.is_array()).unwrap_or_else(|| value.take());
    }
    attributes.into()
}
