//! Chat Completions, from OpenAI and from the servers that copy it.

use serde_json::Value;
use whosent_evidence::{Holder, Kind};

use super::Exchange;
use crate::{
    item::{Body, Call, Output},
    json::{first_of, first_text, join, list, members_named, owned_at, text_at, texts, time_of, unpacked},
};

pub(super) fn exchange(request: &Value, response: &Value) -> Exchange {
    let model = text_at(response, "/model");
    let mut answer: Vec<Body> =
        list(&response["choices"]).iter().flat_map(|choice| bodies(&choice["message"], model)).collect();
    let has_reasoned = response["usage"]["completion_tokens_details"]["reasoning_tokens"].as_u64() > Some(0);
    if has_reasoned
        && !answer.iter().any(|body| matches!(body, Body::Note(note) if note.kind == Kind::Reasoning.as_str()))
    {
        answer.splice(..0, Body::maybe_sealed(Kind::Reasoning, None, Some(""), Holder::Provider));
    }
    Exchange {
        id: owned_at(response, "/id"),
        time: time_of(&response["created"]),
        account: first_text(request, &["safety_identifier", "user"]),
        ..Exchange::of(list(&request["messages"]).iter().flat_map(|message| bodies(message, None)), answer)
    }
}

pub(crate) fn bodies(message: &Value, model: Option<&str>) -> Vec<Body> {
    let text = join(texts(&message["content"]));
    Vec::from_iter(match text_at(message, "/role") {
        Some("system" | "developer") => Body::note(Kind::Context, text, None),
        Some("user") => Body::prompt(text),
        Some("tool" | "function") => Some(Body::Result(Output {
            call_id: owned_at(message, "/tool_call_id"),
            tool: owned_at(message, "/name"),
            content: Some(text.unwrap_or_default().into()),
            ..Output::default()
        })),
        _ => {
            let said = [reasoning(message), Body::reply(text.or_else(|| owned_at(message, "/refusal")), model)];
            return said.into_iter().flatten().chain(calls(message).map(|one| call(one, model))).collect();
        }
    })
}

/// The second is the form from before tools.
pub(crate) fn calls(message: &Value) -> impl Iterator<Item = &Value> {
    list(&message["tool_calls"]).iter().chain(message.get("function_call").filter(|call| call.is_object()))
}

/// What compatible servers put in the place of a model's reasoning.
pub(crate) fn blob(message: &Value) -> Option<&str> {
    let details = list(&message["reasoning_details"]).iter().map(|detail| first_of(detail, &["data", "signature"]));
    details.chain(members_named(message, "thought_signature")).find_map(Value::as_str)
}

fn reasoning(message: &Value) -> Option<Body> {
    let details =
        list(&message["reasoning_details"]).iter().filter_map(|one| first_of(one, &["text", "summary"]).as_str());
    let text = first_text(message, &["reasoning_content", "reasoning"]).or_else(|| join(details));
    Body::maybe_sealed(Kind::Reasoning, text, blob(message), Holder::Provider)
}

fn call(call: &Value, model: Option<&str>) -> Body {
    let function = call.get("function").or(call.get("custom")).unwrap_or(call);
    let arguments = function
        .get("input")
        .cloned()
        .unwrap_or_else(|| unpacked(function.get("arguments").unwrap_or(&function["args"])));
    Body::Call(Call::of_tool(owned_at(call, "/id"), text_at(function, "/name").unwrap_or("tool"), arguments, model))
}
