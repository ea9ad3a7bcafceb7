//! What each instrumentation's spans say of a call's arguments, which the readable record does not show.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::*;

fn span(id: u8, parent: u8, name: &str, attributes: &[(&str, &str)]) -> Value {
    let parent = if parent == 0 { String::new() } else { format!("{parent:016x}") };
    json!({"traceId": "ab".repeat(16), "spanId": format!("{id:016x}"), "parentSpanId": parent, "name": name,
        "startTimeUnixNano": u64::from(id) * 1000, "attributes": pairs(attributes)})
}

fn pairs(attributes: &[(&str, &str)]) -> Value {
    attributes.iter().map(|(key, text)| json!({"key": key, "value": {"stringValue": text}})).collect()
}

fn read_spans(spans: &[Value]) -> Vec<whosent_analysis::event::Event> {
    read(&[("spans.jsonl", jsonl(&[json!({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]})]))])
}

#[test]
fn every_real_framework_keeps_the_name_of_a_lone_argument() {
    let captures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../end2end/agents/captures");
    let runs = std::fs::read_dir(captures).unwrap().map(|run| run.unwrap().path());
    let frameworks = Vec::from_iter(runs.filter(|run| !run.join("home").exists()));
    assert_eq!(frameworks.len(), 9);
    for run in frameworks {
        let events = events(&[run.join("traces.jsonl")]);
        let look_up = actions(&events).into_iter().find(|call| call.tool.as_deref() == Some("look_up_order"));
        assert_eq!(look_up.unwrap().arguments, Some(json!({"order": 17})), "{run:?}");
    }
}

#[test]
fn two_spans_under_one_call_id_are_two_calls_and_a_merging_span_is_none() {
    let tool = |id, name| {
        let attributes =
            [("gen_ai.operation.name", "execute_tool"), ("gen_ai.tool.name", name), ("gen_ai.tool.call.id", "call_0")];
        span(id, 1, name, &attributes)
    };
    let agent = span(1, 0, "planner", &[("gen_ai.operation.name", "invoke_agent")]);
    let events = read_spans(&[agent, tool(2, "read"), tool(3, "drop_table"), tool(4, "(merged tools)")]);
    let calls = actions(&events);
    assert_eq!(Vec::from_iter(calls.iter().flat_map(|call| call.tool.as_deref())), ["read", "drop_table"]);
    assert_ne!(calls[0].id, calls[1].id);
}

#[test]
fn messages_in_the_events_of_a_span_are_read() {
    let mut chat = span(1, 0, "chat", &[("gen_ai.operation.name", "chat"), ("user.id", "ada")]);
    chat["events"] = json!([
        {"name": "gen_ai.user.message", "attributes": pairs(&[("content", "Tidy up")])},
        {"name": "gen_ai.choice", "attributes": pairs(&[("message", r#"[{"text": "Done"}]"#)])},
    ]);
    assert_eq!(outline(&read_spans(&[chat])), ["prompt Tidy up", "reply Done"]);
}

#[test]
fn an_anonymous_id_is_no_person() {
    let tool = span(1, 0, "pay", &[("gen_ai.operation.name", "execute_tool"), ("enduser.pseudo.id", "7f3a")]);
    assert_eq!(read_spans(&[tool])[0].person, None);
    let captured = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../end2end/agents/captures/claude-code-nested");
    let events = events(&[captured.join("logs.jsonl"), captured.join("traces.jsonl")]);
    assert!(events.len() > 14 && events.iter().all(|event| event.person.is_none()));
}
