use std::{fs, path::PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;
use whosent_analysis::event::Event;
use whosent_evidence::Kind;
use whosent_transcripts::{
    Options, Plan, Report,
    inspect::{Inspection, inspect},
};

pub fn events(paths: &[PathBuf]) -> Vec<Event> {
    let mut events = Vec::new();
    let take = |event| {
        events.push(event);
        true
    };
    Plan::find(paths).unwrap().read(&Options::default(), &|_| {}, take).unwrap();
    events
}

pub fn actions(events: &[Event]) -> Vec<&Event> {
    events.iter().filter(|event| event.kind.parse().is_ok_and(Kind::is_action)).collect()
}

/// The event, then its cause, and so on. Each cause must have come earlier.
pub fn walk_back<'a>(events: &'a [Event], from: &'a Event) -> Vec<&'a Event> {
    let position = |id: &Option<String>| events.iter().position(|event| event.id == *id).unwrap();
    let cause = |event: &&'a Event| {
        let at = position(&Some(event.caused_by.clone()?));
        assert!(at < position(&event.id), "{event:?} points forward");
        Some(&events[at])
    };
    std::iter::successors(Some(from), cause).collect()
}

pub fn jsonl(lines: &[Value]) -> Vec<u8> {
    lines.iter().flat_map(|line| format!("{line}\n").into_bytes()).collect()
}

pub fn folder(files: &[(&str, Vec<u8>)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    folder
}

pub fn read(files: &[(&str, Vec<u8>)]) -> Vec<Event> {
    events(&[folder(files).path().into()])
}

pub fn claude(uuid: &str, role: &str, agent: Option<&str>, content: Value) -> Value {
    json!({"type": role, "sessionId": "s", "uuid": uuid, "timestamp": "2026-12-01T09:30:00Z",
        "isSidechain": agent.is_some(), "agentId": agent, "message": {"content": content}})
}

pub fn tool_use(id: &str, name: &str, input: Value) -> Value {
    json!([{"type": "tool_use", "id": id, "name": name, "input": input}])
}

pub fn codex(kind: &str, payload: Value) -> Value {
    json!({"timestamp": "2026-12-01T09:30:00Z", "type": kind, "payload": payload})
}

pub fn user(text: &str) -> Value {
    json!({"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]})
}

pub fn call(id: &str, name: &str, arguments: Value) -> Value {
    json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments.to_string()})
}

pub fn output(id: &str, text: &str) -> Value {
    json!({"type": "function_call_output", "call_id": id, "output": text})
}

pub fn rollout(meta: Value, items: &[Value]) -> Vec<Value> {
    let items = items.iter().map(|item| codex("response_item", item.clone()));
    [codex("session_meta", meta)].into_iter().chain(items).collect()
}

pub fn inspected(paths: &[PathBuf]) -> Inspection {
    inspect(Plan::find(paths).unwrap(), &|_| {}).unwrap()
}

pub fn report(files: &[(&str, Vec<u8>)]) -> Report {
    inspected(&[folder(files).path().into()]).report
}

/// Each as its kind, then its tool, text or gap.
pub fn outline(events: &[Event]) -> Vec<String> {
    let line = |event: &Event| {
        let gap = event.hole.map(|hole| format!("<{}>", hole.gap));
        let what = event.tool.clone().or(event.text.clone());
        [Some(event.kind.clone()), what, gap].into_iter().flatten().collect::<Vec<_>>().join(" ")
    };
    events.iter().map(line).collect()
}
