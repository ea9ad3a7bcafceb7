//! OTLP's attributes and other values, and those of them that name the person and the session.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Map, Value, json};
use whosent_evidence::{Person, Timestamp};

use crate::{
    Unread,
    json::{first_text, is_filled, list, text_at},
};

const PERSON: [&str; 15] = [
    "user.email",
    "user.id",
    "enduser.id",
    "langfuse.user.id",
    "traceloop.association.properties.user_email",
    "traceloop.association.properties.user_id",
    "traceloop.association.properties.userId",
    "ai.telemetry.metadata.userEmail",
    "ai.telemetry.metadata.userId",
    "ai.telemetry.metadata.user_id",
    "ai.settings.context.userEmail",
    "ai.settings.context.userId",
    "ai.settings.context.user_id",
    "user.account_uuid",
    "user.name",
];
pub(super) const SESSION: [&str; 13] = [
    "gen_ai.conversation.id",
    "session.id",
    "gcp.vertex.agent.session_id",
    "langfuse.session.id",
    "traceloop.association.properties.session_id",
    "traceloop.association.properties.sessionId",
    "traceloop.association.properties.conversation_id",
    "traceloop.association.properties.chat_id",
    "traceloop.association.properties.thread_id",
    "ai.telemetry.metadata.sessionId",
    "ai.telemetry.metadata.session_id",
    "ai.settings.context.sessionId",
    "ai.settings.context.session_id",
];
/// What instrumentations put in the place of content that they were told to hide.
const HIDDEN: [&str; 3] = ["__REDACTED__", "[REDACTED]", "<REDACTED>"];

/// A resource's attributes and a span's names are copied to all that lies below them, so they are kept short.
const MAX_NAME_BYTES: usize = 2 << 10;
const MAX_RESOURCE_BYTES: usize = 8 << 10;

/// The resource with only its shorter attributes. Those that Whosent reads come first, and are counted if they do not fit.
pub fn short_resource(resource: &Value, unread: &mut Unread) -> Value {
    let is_read = |pair: &Value| text_at(pair, "/key").is_some_and(super::span::is_of_interest);
    let mut pairs: Vec<_> =
        list(&resource["attributes"]).iter().map(|pair| (!is_read(pair), pair.to_string().len(), pair)).collect();
    pairs.sort_by_key(|&(is_other, bytes, _)| (is_other, bytes));
    let mut room = MAX_RESOURCE_BYTES;
    let mut fitting = Vec::new();
    for (is_other, bytes, pair) in pairs {
        if bytes <= MAX_NAME_BYTES.min(room) {
            room -= bytes;
            fitting.push(pair.clone());
        } else if !is_other {
            unread.add("a resource's attribute of over 2 KiB, or past 8 KiB of them".into());
        }
    }
    json!({"attributes": fitting})
}

pub(super) fn short_name_of(name: &str) -> String {
    name[..name.floor_char_boundary(MAX_NAME_BYTES)].into()
}

pub(super) fn attributes(owner: &Value) -> Map<String, Value> {
    pairs(&owner["attributes"])
}

/// Claude Code's `user.id` is a random number for the installation, which it sends whether or not anyone signed in.
pub(super) fn drop_installation_id(attributes: &mut Map<String, Value>) {
    let is_random = |id: &str| id.len() == 64 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    if attributes.get("user.id").and_then(Value::as_str).is_some_and(is_random) {
        attributes.remove("user.id");
    }
}

pub(super) fn person_in(attributes: &Value) -> Option<Person> {
    let subject = short_name_of(&shown(attributes, &PERSON)?);
    Some(Person {
        subject,
        issuer: None,
        name: first_text(attributes, &["user.full_name", "user.name"]).as_deref().map(short_name_of),
    })
}

/// The first of these that has a value, as text.
pub(super) fn shown(attributes: &Value, keys: &[&str]) -> Option<String> {
    let value = keys.iter().map(|key| &attributes[key]).find(|value| is_filled(value) && !is_hidden(value))?;
    Some(value.as_str().map_or_else(|| value.to_string(), Into::into)).filter(|text| !text.trim().is_empty())
}

pub(super) fn is_hidden(value: &Value) -> bool {
    value.as_str().is_some_and(|text| HIDDEN.contains(&text))
}

pub(super) fn time(nanos: &Value) -> Option<Timestamp> {
    integer(nanos).filter(|&nanos| nanos > 0).map(|nanos| Timestamp::from_micros(nanos / 1000))
}

/// Senders write a flag as a text too.
pub(super) fn flag(value: &Value) -> Option<bool> {
    value.as_bool().or_else(|| value.as_str()?.to_ascii_lowercase().parse().ok())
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

/// Senders write 64 bits as a string or as a number.
pub(super) fn integer(value: &Value) -> Option<i64> {
    value.as_i64().or_else(|| value.as_str()?.parse().ok())
}

/// In lower-case hex. An id in base64 has 24 or 12 letters, where one in hex has 32 or 16.
pub(super) fn identifier(value: &Value) -> Option<String> {
    let text = value.as_str().filter(|text| text.bytes().any(|byte| byte != b'0'))?;
    let decoded = BASE64_STANDARD.decode(text).ok().filter(|bytes| [8, 16].contains(&bytes.len()));
    Some(decoded.map_or_else(|| text.to_ascii_lowercase(), hex::encode))
}

fn pairs(all: &Value) -> Map<String, Value> {
    list(all).iter().filter_map(|pair| Some((text_at(pair, "/key")?.into(), any_value(&pair["value"])))).collect()
}
