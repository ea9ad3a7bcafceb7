//! What went into and came out of a model or an agent, in whichever dialect its span has it.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};
use whosent_evidence::{Holder, Kind};

use super::Span;
use crate::{
    api::{chat, gemini},
    item::{Body, Call, Message, Output},
    json::{first_of, is_filled, join, list, one_or_many, owned_at, text_at, texts, unpacked},
};

/// OpenInference names a level after its elements, where a Chat Completions message has none.
const REDUNDANT: [&str; 3] = ["message", "message_content", "tool_call"];
const MAX_KEY_DEPTH: usize = 8;
const BLOB_KEYS: [&str; 4] =
    ["message_content.signature", "message_content.data", "message_content.encrypted_content", "reasoning_signature"];

#[derive(Default)]
pub(super) struct Exchange {
    pub input: Vec<Body>,
    pub output: Vec<Body>,
}

impl Exchange {
    /// The newest message in the user's role. Those before it are history.
    pub fn last_told(&self) -> Option<&str> {
        self.input.iter().rev().find_map(|body| match body {
            Body::Told(Message::Readable(text)) => Some(text.as_str()),
            _ => None,
        })
    }
}

pub(super) fn exchange(span: &Span) -> Exchange {
    let mut exchange = Exchange { input: input(&span.attributes), output: output(&span.attributes) };
    if span.attributes["langfuse.observation.type"] == "generation" {
        let in_role = |key: &str, role| {
            let sent = &span.attributes[key];
            one_or_many(sent.get("messages").unwrap_or(sent))
                .iter()
                .flat_map(|one| message(one, role))
                .collect::<Vec<_>>()
        };
        exchange.input.extend(in_role("langfuse.observation.input", "user"));
        exchange.output.extend(in_role("langfuse.observation.output", "assistant"));
    }
    for (kind, body) in &span.messages {
        let body = body.get("gen_ai.event.content").map_or_else(|| body.clone(), unpacked);
        match kind.strip_suffix(".message") {
            Some(role) => exchange.input.extend(message(&body, role)),
            None => exchange.output.extend(message(&as_message(body.get("message").unwrap_or(&body)), "assistant")),
        }
    }
    exchange
}

fn input(attributes: &Value) -> Vec<Body> {
    let adk = &attributes["gcp.vertex.agent.llm_request"];
    let given = unpacked(&attributes["gen_ai.system_instructions"]);
    let parts = one_or_many(&given).iter().filter_map(|part| part.as_str().or(text_at(part, "/content")));
    let instructions = join(parts).or_else(|| owned_at(adk, "/config/system_instruction"));
    let mut bodies = Vec::from_iter(Body::note(Kind::Context, instructions, None));
    bodies.extend(messages(
        attributes,
        &["gen_ai.input.messages", "ai.prompt.messages", "gen_ai.prompt"],
        &["gen_ai.prompt.", "llm.input_messages."],
        "user",
    ));
    bodies.extend(list(&adk["contents"]).iter().flat_map(|one| gemini::content(one, one["role"] == "model", None)));
    bodies
}

fn output(attributes: &Value) -> Vec<Body> {
    let is_blob = |key: &str| key.starts_with("llm.output_messages.") && BLOB_KEYS.iter().any(|end| key.ends_with(end));
    let blob =
        attributes.as_object().into_iter().flatten().find(|(key, _)| is_blob(key)).and_then(|(_, blob)| blob.as_str());
    let mut bodies = Vec::from_iter(Body::maybe_sealed(Kind::Reasoning, None, blob, Holder::Provider));
    bodies.extend(messages(
        attributes,
        &["gen_ai.output.messages", "gen_ai.completion"],
        &["gen_ai.completion.", "llm.output_messages."],
        "assistant",
    ));
    bodies.extend(gemini::content(&attributes["gcp.vertex.agent.llm_response"]["content"], true, None));
    bodies.extend(Body::reply(owned_at(attributes, "/ai.response.text"), None));
    let asked = |one: &Value| {
        let arguments = unpacked(first_of(one, &["input", "args"]));
        Some(Body::Call(Call::of_tool(owned_at(one, "/toolCallId"), text_at(one, "/toolName")?, arguments, None)))
    };
    bodies.extend(list(&attributes["ai.response.toolCalls"]).iter().filter_map(asked));
    bodies
}

/// The list that attributes such as `PREFIX0.role` spell out.
pub(super) fn unflattened(attributes: &Value, prefix: &str) -> Value {
    fn gather(entries: Vec<(&[&str], &Value)>) -> Value {
        let mut groups = BTreeMap::<(Option<u64>, &str), Vec<_>>::new();
        for &(path, value) in &entries {
            let Some((first, rest)) = path.split_first() else { return value.clone() };
            groups.entry((first.parse().ok(), first)).or_default().push((rest, value));
        }
        match groups.keys().all(|(index, _)| index.is_some()) {
            true => groups.into_values().map(gather).collect(),
            false => Map::from_iter(groups.into_iter().map(|((_, name), group)| (name.into(), gather(group)))).into(),
        }
    }
    let path = |key| {
        str::splitn(key, MAX_KEY_DEPTH, '.')
            .filter(|name| !REDUNDANT.contains(name))
            .map(|name| if name == "contents" { "content" } else { name })
    };
    let all = attributes.as_object().into_iter().flatten();
    let paths: Vec<(Vec<&str>, &Value)> =
        all.filter_map(|(key, value)| Some((path(key.strip_prefix(prefix)?).collect(), value))).collect();
    gather(paths.iter().map(|(path, value)| (&path[..], *value)).collect())
}

fn messages(attributes: &Value, whole: &[&str], prefixes: &[&str], role: &str) -> Vec<Body> {
    let flat = prefixes.iter().map(|prefix| unflattened(attributes, prefix));
    let all = [unpacked(first_of(attributes, whole))].into_iter().chain(flat).find(is_filled).unwrap_or_default();
    one_or_many(&all).iter().flat_map(|one| message(one, role)).collect()
}

/// `role` is for a message that names none, or is only a text.
fn message(sent: &Value, role: &str) -> Vec<Body> {
    let role = match text_at(sent, "/role").unwrap_or(role) {
        "human" => "user",
        role => role,
    };
    if let Some(parts) = sent["parts"].as_array() {
        return parts.iter().filter_map(|one| part(one, role)).collect();
    }
    let mut whole = if sent.is_object() { sent.clone() } else { json!({"content": sent}) };
    let content = Some(unpacked(&whole["content"])).filter(|parts| parts[0]["text"].is_string());
    content.into_iter().for_each(|parts| whole["content"] = parts);
    whole["role"] = role.into();
    whole["tool_call_id"] = first_of(&whole, &["tool_call_id", "id"]).clone();
    chat::bodies(&whole, None)
}

/// An event's message may be JSON in a string, and may be only its content.
fn as_message(sent: &Value) -> Value {
    Some(unpacked(sent)).filter(Value::is_object).unwrap_or_else(|| sent.clone())
}

fn part(part: &Value, role: &str) -> Option<Body> {
    let call_id = owned_at(part, "/id");
    let text = join(texts(first_of(part, &["content", "text"])));
    match (text_at(part, "/type")?, role) {
        ("text", "user") => Body::prompt(text),
        ("text", "system" | "developer") => Body::note(Kind::Context, text, None),
        ("text", _) => Body::reply(text, None),
        ("reasoning", _) => {
            Body::maybe_sealed(Kind::Reasoning, text.clone(), text.is_none().then_some(""), Holder::Provider)
        }
        ("compaction", _) => Body::maybe_sealed(Kind::Compaction, text, None, Holder::Provider),
        ("tool_call" | "server_tool_call", _) => {
            let arguments = unpacked(first_of(part, &["arguments", "server_tool_call"]));
            Some(Body::Call(Call::of_tool(call_id, text_at(part, "/name")?, arguments, None)))
        }
        ("tool_call_response" | "server_tool_call_response", _) => {
            let content =
                Some(first_of(part, &["response", "result", "server_tool_call_response"]).clone()).filter(is_filled);
            Some(Body::Result(Output { call_id, content, ..Output::default() }))
        }
        _ => None,
    }
}
