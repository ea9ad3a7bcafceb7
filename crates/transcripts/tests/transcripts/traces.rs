//! OTLP, written here from the conventions.

use serde_json::{Value, json};

use crate::support::*;

fn attributes(members: Value) -> Value {
    let pair = |(key, value): (&String, &Value)| json!({"key": key, "value": {"stringValue": value.as_str().map_or(value.to_string(), Into::into)}});
    members.as_object().unwrap().iter().map(pair).collect()
}

/// The span's id is also its start, in seconds.
pub fn span(id: &str, parent: &str, members: Value) -> Value {
    json!({"traceId": "aa".repeat(16), "spanId": id.repeat(8), "parentSpanId": parent.repeat(8), "name": "span",
        "startTimeUnixNano": format!("{id}000000000"), "endTimeUnixNano": "99000000000", "attributes": attributes(members)})
}

pub fn agent(id: &str, parent: &str, name: &str, task: &str) -> Value {
    let messages = json!([{"role": "user", "parts": [{"type": "text", "content": task}]}]);
    span(
        id,
        parent,
        json!({"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name, "gen_ai.input.messages": messages, "user.id": "ada"}),
    )
}

pub fn export(spans: &[Value]) -> Value {
    json!({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]})
}

#[test]
fn a_tree_is_the_same_in_whichever_order_its_spans_come() {
    let asked =
        json!([{"role": "assistant", "parts": [{"type": "tool_call", "id": "c1", "name": "search", "arguments": {}}]}]);
    let mut spans = [
        agent("01", "", "planner", "Plan a trip"),
        agent("02", "01", "booker", "Find a train"),
        span(
            "04",
            "02",
            json!({"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "search", "gen_ai.tool.call.id": "c1", "gen_ai.tool.call.result": "9:30"}),
        ),
        span("03", "02", json!({"gen_ai.operation.name": "chat", "gen_ai.output.messages": asked})),
    ];
    for _ in 0..2 {
        let events = read(&[("t", jsonl(&Vec::from_iter(spans.chunks(1).map(export))))]);
        assert_eq!(
            outline(&events),
            ["prompt Plan a trip", "spawn_agent Find a train", "tool_call search", "tool_result search"]
        );
        assert_eq!((walk_back(&events, &events[3]).len(), events[2].agents.join(">")), (4, "planner>booker".into()));
        assert!(events.iter().all(|event| event.person.as_ref().unwrap().subject == "ada"));
        spans.reverse();
    }
}

#[test]
fn spans_whose_parents_are_lost_or_circular_are_still_read() {
    let tool = |id, parent| span(id, parent, json!({"openinference.span.kind": "TOOL", "tool.name": "t"}));
    assert_eq!(
        actions(&read(&[("t", jsonl(&[export(&[tool("01", "09"), tool("02", "03"), tool("03", "02")])]))])).len(),
        3
    );
}

#[test]
fn the_logs_of_codex_and_claude_code_give_prompts_and_calls() {
    let record = |body: &str, members| json!({"timeUnixNano": "0", "observedTimeUnixNano": "5000", "body": {"stringValue": body}, "attributes": attributes(members)});
    let records = [
        record("", json!({"event.name": "codex.user_prompt", "conversation.id": "c", "prompt": "[REDACTED]"})),
        record(
            "",
            json!({"event.name": "codex.tool_result", "conversation.id": "c", "tool_name": "shell", "call_id": "1", "output": "ok"}),
        ),
        record(
            "claude_code.user_prompt",
            json!({"event.name": "user_prompt", "session.id": "s", "prompt": "Hello", "user.email": "ada@example.com"}),
        ),
        record("something else", json!({})),
    ];
    let events = read(&[("l", jsonl(&[json!({"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]})]))]);
    assert_eq!(outline(&events), ["prompt <text_not_recorded>", "tool_call shell", "tool_result", "prompt Hello"]);
    assert_eq!(
        (events[0].time.unwrap().micros(), events[3].person.as_ref().unwrap().subject.as_str()),
        (5, "ada@example.com")
    );
}

#[test]
fn a_chain_that_is_too_long_still_ends_with_the_agent_that_acted() {
    let id = |depth: u32| format!("{depth:02}");
    let parent = |depth: u32| if depth == 1 { String::new() } else { id(depth - 1) };
    let mut spans = Vec::from_iter((1..=70).map(|depth| agent(&id(depth), &parent(depth), &format!("a{depth}"), "Go")));
    spans.push(span("71", "70", json!({"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "pay"})));
    let events = read(&[("t", jsonl(&[export(&spans)]))]);
    let chain = &events.iter().find(|event| event.tool.as_deref() == Some("pay")).unwrap().agents;
    assert_eq!((chain.len(), &*chain[0]), (64, "a1"));
    assert_eq!(chain[61..], ["a62", "(further agents)", "a70"]);
}

#[test]
fn an_attribute_of_a_resource_is_counted_if_it_is_left_out_and_would_have_been_read() {
    let long = "x".repeat(3000);
    let resource = json!({"attributes": attributes(json!({"user.id": long, "process.command_args": long}))});
    let mut unread = whosent_transcripts::Unread::default();
    assert_eq!(
        whosent_transcripts::otlp::spans(&json!({"resourceSpans": [{"resource": resource}]}), &mut unread).len(),
        0
    );
    assert_eq!(unread.0.values().sum::<u64>(), 1);
}
