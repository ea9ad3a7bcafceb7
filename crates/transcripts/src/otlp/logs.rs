//! The log records in which Codex, Claude Code and the GenAI conventions report prompts, replies and calls.

use serde_json::Value;
use whosent_evidence::{
    Kind, Outcome,
    event::Event,
    opacity::{Gap, Holder, Hole},
};

use super::{
    messages,
    span::{any_value, attributes, identifier, person_in, shown, time},
};
use crate::{
    api::chat,
    claude_code, codex, hook,
    item::{Body, Output, short_name},
    json::{first_of, first_text, list, time_of, unpacked},
};

pub(super) const RESOURCE_LOGS: [&str; 2] = ["resourceLogs", "resource_logs"];

/// Any other record is passed over.
pub fn log_events(document: &Value) -> Vec<Event> {
    let mut events = Vec::new();
    for group in list(first_of(document, &RESOURCE_LOGS)) {
        let scopes = list(first_of(group, &["scopeLogs", "scope_logs", "instrumentationLibraryLogs"]));
        for record in scopes.iter().flat_map(|scope| list(first_of(scope, &["logRecords", "log_records"]))) {
            let mut all = attributes(&group["resource"]);
            all.extend(attributes(record));
            events.extend(read(record, &all.into()));
        }
    }
    events
}

fn read(record: &Value, attributes: &Value) -> Vec<Event> {
    let (body, text) = (any_value(&record["body"]), |keys: &[&str]| shown(attributes, keys));
    // Claude Code has the whole name in the body, and only its end in the attribute.
    let names =
        [body.as_str().map(Into::into), text(&["event.name"]), first_text(record, &["eventName", "event_name"])];
    let is_known = |name: &String| ["codex.", "claude_code.", "gen_ai."].iter().any(|start| name.starts_with(start));
    let Some(name) = names.into_iter().flatten().find(is_known) else { return Vec::new() };
    let (agent, what) = match name.split_once('.').unwrap_or_default() {
        ("codex", what) => (codex::PRODUCT.into(), what),
        ("claude_code", what) => (claude_code::PRODUCT.into(), what),
        (_, what) => (text(&["gen_ai.agent.name", "service.name"]).unwrap_or("agent".into()), what),
    };
    let stamps = ["timeUnixNano", "time_unix_nano", "observedTimeUnixNano", "observed_time_unix_nano"];
    let id = short_name("log", &[&record.to_string()]);
    let base = Event {
        time: stamps.iter().find_map(|key| time(&record[key])).or_else(|| time_of(&attributes["event.timestamp"])),
        session: text(&["conversation.id", "session.id", "gen_ai.conversation.id"])
            .or_else(|| identifier(first_of(record, &["traceId", "trace_id"]))),
        person: person_in(attributes),
        agents: vec![agent],
        model: text(&["model", "gen_ai.request.model"]),
        approximate: Event::APPROXIMATE.map(Into::into).into(),
        ..Event::default()
    };
    let bodies = match what {
        "user_prompt" => {
            let unlogged = || Body::note(Kind::Prompt, None, Some(Hole::new(Gap::TextNotRecorded, Holder::Nobody)));
            Vec::from_iter(Body::prompt(text(&["prompt"])).or_else(unlogged))
        }
        "tool_result" => {
            let arguments = unpacked(first_of(attributes, &["arguments", "tool_input", "tool_parameters"]));
            let tool = text(&["tool_name"]).unwrap_or("tool".into());
            let call = hook::call(&base.agents[0], text(&["call_id", "tool_use_id"]), &tool, arguments);
            let outcome = unpacked(&attributes["success"])
                .as_bool()
                .map(|is_good| if is_good { Outcome::Success } else { Outcome::Error });
            let link = Event {
                id: Some(format!("{id}/result")),
                caused_by: Some(id.clone()),
                call_id: call.call_id.clone(),
                ..base.clone()
            };
            let result = text(&["output"])
                .map(|text| Output { content: Some(text.into()), outcome, ..Output::default() }.into_event(link));
            return [call.into_event(Event { id: Some(id), outcome, ..base }).judged()]
                .into_iter()
                .chain(result)
                .collect();
        }
        "user.message" => Vec::from_iter(Body::prompt(first_text(&body, &["content"]))),
        "choice" => chat::bodies(&body["message"], None),
        "client.inference.operation.details" => {
            let prompt = messages::input(attributes).into_iter().rfind(|body| matches!(body, Body::Told(_)));
            prompt.into_iter().chain(messages::output(attributes)).collect()
        }
        _ => Vec::new(),
    };
    let event = |(body, number): (Body, u32)| {
        let base = Event { id: Some(format!("{id}/{number}")), ..base.clone() };
        match body {
            // Each request repeats the prompts before it.
            Body::Told(message) if name.starts_with("gen_ai.") => {
                let id =
                    short_name("log", &[base.session.as_deref().unwrap_or(&id), &message.fingerprint().to_string()]);
                Some(message.put_into(Event { kind: Kind::Prompt.to_string(), id: Some(id), ..base }))
            }
            Body::Told(message) => Some(message.put_into(Event { kind: Kind::Prompt.to_string(), ..base })),
            Body::Note(note) => Some(Event { kind: note.kind, text: note.text, hole: note.hole, ..base }),
            // A call that the model asks for is counted by the span that runs it.
            _ => None,
        }
    };
    bodies.into_iter().zip(1..).filter_map(event).collect()
}
