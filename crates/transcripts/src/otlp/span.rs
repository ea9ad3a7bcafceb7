//! A span, with those of its attributes that say something about agents.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use whosent_evidence::{Person, Timestamp};

use crate::json::{first_of, first_text, is_filled, list, text_at, unpacked};

pub(super) const RESOURCE_SPANS: [&str; 3] = ["resourceSpans", "resource_spans", "batches"];
const RESULT: [&str; 4] =
    ["gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "ai.toolCall.result", "output.value"];
const PREFIXES: [&str; 17] = [
    "agent.",
    "ai.",
    "enduser.",
    "error.",
    "gcp.vertex.",
    "gen_ai.",
    "graph.node.",
    "input.",
    "llm.",
    "openinference.",
    "output.",
    "retrieval.",
    "service.name",
    "session.",
    "tool.",
    "tool_call.",
    "user.",
];
const HOLDING_JSON: [&str; 4] = [".messages", ".system_instructions", ".llm_request", ".llm_response"];
/// The flags that say that the parent is known to be in another process.
const REMOTE_PARENT: i64 = 0x300;
/// What instrumentations put in the place of content that they were told to hide.
const HIDDEN: [&str; 3] = ["__REDACTED__", "[REDACTED]", "<REDACTED>"];

#[derive(Clone, Serialize, Deserialize)]
pub struct Span {
    pub trace: String,
    pub(super) id: String,
    pub(super) parent: Option<String>,
    has_remote_parent: bool,
    pub(super) name: String,
    pub(super) start: Option<Timestamp>,
    pub(super) end: Option<Timestamp>,
    pub(super) has_failed: bool,
    pub(super) attributes: Value,
    pub(super) resource: Value,
}

pub fn spans(document: &Value) -> Vec<Span> {
    let mut all = Vec::new();
    for group in list(first_of(document, &RESOURCE_SPANS)) {
        let resource = of_interest(attributes(&group["resource"]));
        let scopes = list(first_of(group, &["scopeSpans", "scope_spans", "instrumentationLibrarySpans"]));
        all.extend(
            scopes.iter().flat_map(|scope| list(&scope["spans"])).filter_map(|span| Span::read(span, &resource)),
        );
    }
    all
}

impl Span {
    /// Whether nothing above it is to be waited for.
    pub fn is_root(&self) -> bool {
        self.parent.is_none() || self.has_remote_parent
    }

    pub(crate) fn is_tool(&self) -> bool {
        self.is("execute_tool", "TOOL") || self.attributes.get("ai.toolCall.name").is_some()
    }

    pub(crate) fn has_result_key(&self) -> bool {
        RESULT.iter().any(|key| self.attributes.get(key).is_some())
    }

    pub(super) fn is(&self, operation: &str, kind: &str) -> bool {
        self.attributes["gen_ai.operation.name"] == operation || self.attributes["openinference.span.kind"] == kind
    }

    pub(super) fn result(&self) -> Option<&Value> {
        RESULT.iter().find_map(|key| self.attributes.get(key).filter(|value| !is_hidden(value)))
    }

    pub(super) fn text(&self, keys: &[&str]) -> Option<String> {
        shown(&self.attributes, keys)
    }

    fn read(span: &Value, resource: &Value) -> Option<Self> {
        let mut own = attributes(span);
        // Some instrumentations put the messages into an event of the span.
        let mut in_events: Map<String, Value> = list(&span["events"]).iter().flat_map(attributes).collect();
        in_events.append(&mut own);
        let status = &span["status"]["code"];
        Some(Self {
            trace: identifier(first_of(span, &["traceId", "trace_id"]))?,
            id: identifier(first_of(span, &["spanId", "span_id"]))?,
            parent: identifier(first_of(span, &["parentSpanId", "parent_span_id"])),
            has_remote_parent: integer(&span["flags"]).is_some_and(|flags| flags & REMOTE_PARENT == REMOTE_PARENT),
            name: text_at(span, "/name").unwrap_or("span").into(),
            start: time(first_of(span, &["startTimeUnixNano", "start_time_unix_nano"])),
            end: time(first_of(span, &["endTimeUnixNano", "end_time_unix_nano"])),
            has_failed: integer(status) == Some(2)
                || status == "STATUS_CODE_ERROR"
                || in_events.contains_key("error.type"),
            attributes: of_interest(in_events),
            resource: resource.clone(),
        })
    }
}

pub(super) fn attributes(owner: &Value) -> Map<String, Value> {
    pairs(&owner["attributes"])
}

pub(super) fn person_in(attributes: &Value) -> Option<Person> {
    let subject = shown(attributes, &["user.email", "user.id", "enduser.id", "user.name", "enduser.pseudo.id"])?;
    Some(Person { subject, issuer: None, name: first_text(attributes, &["user.full_name", "user.name"]) })
}

/// The first of these that has a value, as text.
pub(super) fn shown(attributes: &Value, keys: &[&str]) -> Option<String> {
    let value = keys.iter().map(|key| &attributes[key]).find(|value| is_filled(value) && !is_hidden(value))?;
    Some(value.as_str().map_or_else(|| value.to_string(), Into::into)).filter(|text| !text.trim().is_empty())
}

pub(super) fn time(nanos: &Value) -> Option<Timestamp> {
    integer(nanos).filter(|&nanos| nanos > 0).map(|nanos| Timestamp::from_micros(nanos / 1000))
}

pub(super) fn any_value(value: &Value) -> Value {
    let Some((kind, inner)) = value.as_object().and_then(|members| members.iter().next()) else { return Value::Null };
    match kind.as_str() {
        "intValue" | "int_value" => integer(inner).into(),
        "arrayValue" | "array_value" => list(&inner["values"]).iter().map(any_value).collect(),
        "kvlistValue" | "kvlist_value" => pairs(&inner["values"]).into(),
        _ => inner.clone(),
    }
}

fn pairs(all: &Value) -> Map<String, Value> {
    list(all).iter().filter_map(|pair| Some((text_at(pair, "/key")?.into(), any_value(&pair["value"])))).collect()
}

fn of_interest(mut attributes: Map<String, Value>) -> Value {
    attributes.retain(|key, _| PREFIXES.iter().any(|prefix| key.starts_with(prefix)));
    // Secrets are removed from a span that waits, which could break JSON that is still inside a string.
    for (_, value) in attributes.iter_mut().filter(|(key, _)| HOLDING_JSON.iter().any(|end| key.ends_with(end))) {
        *value = unpacked(value);
    }
    attributes.into()
}

fn is_hidden(value: &Value) -> bool {
    value.as_str().is_some_and(|text| HIDDEN.contains(&text))
}

/// Senders write 64 bits as a string or as a number.
fn integer(value: &Value) -> Option<i64> {
    value.as_i64().or_else(|| value.as_str()?.parse().ok())
}

/// In lower-case hex. An id in base64 has 24 or 12 letters, where one in hex has 32 or 16.
pub(super) fn identifier(value: &Value) -> Option<String> {
    let text = value.as_str().filter(|text| text.bytes().any(|byte| byte != b'0'))?;
    let decoded = BASE64_STANDARD.decode(text).ok().filter(|bytes| [8, 16].contains(&bytes.len()));
    Some(decoded.map_or_else(|| text.to_ascii_lowercase(), hex::encode))
}
