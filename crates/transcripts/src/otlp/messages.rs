//! What went into and came out of a model or an agent, in whichever dialect its span has it.

use std::collections::BTreeMap;

use serde_json::{Map, Value};
use whosent_evidence::{Kind, opacity::Holder};

use crate::{
    api::{chat, gemini},
    item::{Body, Call, Output},
    json::{first_of, is_filled, join, list, one_or_many, owned_at, text_at, texts, unpacked},
};

/// OpenInference names a level after its elements, where a Chat Completions message has none.
const REDUNDANT: [&str; 3] = ["message", "message_content", "tool_call"];
const MAX_KEY_DEPTH: usize = 8;
const BLOB_KEYS: [&str; 4] =
    ["message_content.signature", "message_content.data", "message_content.encrypted_content", "reasoning_signature"];

pub(super) fn input(attributes: &Value) -> Vec<Body> {
    let adk = &attributes["gcp.vertex.agent.llm_request"];
    let given = unpacked(&attributes["gen_ai.system_instructions"]);
    let parts = one_or_many(&given).iter().filter_map(|part| part.as_str().or(text_at(part, "/content")));
    let instructions = join(parts).or_else(|| owned_at(adk, "/config/system_instruction"));
    let mut bodies = Vec::from_iter(Body::note(Kind::Context, instructions, None));
    bodies.extend(messages(
        attributes,
        &["gen_ai.input.messages", "ai.prompt.messages"],
        &["gen_ai.prompt.", "llm.input_messages."],
    ));
    bodies.extend(list(&adk["contents"]).iter().flat_map(|one| gemini::content(one, one["role"] == "model", None)));
    bodies
}

pub(super) fn output(attributes: &Value) -> Vec<Body> {
    let is_blob = |key: &str| key.starts_with("llm.output_messages.") && BLOB_KEYS.iter().any(|end| key.ends_with(end));
    let blob =
        attributes.as_object().into_iter().flatten().find(|(key, _)| is_blob(key)).and_then(|(_, blob)| blob.as_str());
    let mut bodies = Vec::from_iter(Body::maybe_sealed(Kind::Reasoning, None, blob, Holder::Provider));
    bodies.extend(messages(attributes, &["gen_ai.output.messages"], &["gen_ai.completion.", "llm.output_messages."]));
    bodies.extend(gemini::content(&attributes["gcp.vertex.agent.llm_response"]["content"], true, None));
    bodies.extend(Body::reply(owned_at(attributes, "/ai.response.text"), None));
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

fn messages(attributes: &Value, whole: &[&str], prefixes: &[&str]) -> Vec<Body> {
    let flat = prefixes.iter().map(|prefix| unflattened(attributes, prefix));
    let all = [unpacked(first_of(attributes, whole))].into_iter().chain(flat).find(is_filled).unwrap_or_default();
    let message = |message: &Value| match message["parts"].as_array() {
        Some(parts) => {
            parts.iter().filter_map(|one| part(one, text_at(message, "/role").unwrap_or("assistant"))).collect()
        }
        None => chat::bodies(message, None),
    };
    list(&all).iter().flat_map(message).collect()
}

fn part(part: &Value, role: &str) -> Option<Body> {
    let (call_id, text) = (owned_at(part, "/id"), join(texts(first_of(part, &["content", "text"]))));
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
