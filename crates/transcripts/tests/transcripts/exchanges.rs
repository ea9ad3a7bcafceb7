//! API logs in shapes that no public sample has, written here from the SDKs' types.

use serde_json::{Value, json};

use crate::support::*;

const SEALED: &str = "gAAAAABtpUdHYqQ7PaxxdRRsh1l1MmxS9RKj4jUpOsQz0Zx8";

fn chat(id: &str, messages: &[&Value], answer: &Value) -> Value {
    json!({"request": {"messages": messages, "user": "u-7"}, "response": {"id": id, "object": "chat.completion", "choices": [{"message": answer}]}})
}

fn response(id: &str, previous: Option<&str>, input: Value, output: Value) -> Value {
    json!({"request": {"input": input, "previous_response_id": previous},
        "response": {"id": id, "object": "response", "created_at": 1796117400, "model": "m", "output": output}})
}

#[test]
fn interleaved_conversations_are_told_apart_and_their_history_read_once() {
    let said = |role: &str, text: &str| json!({"role": role, "content": text});
    let system = said("system", "Be brief");
    let weather = said("user", "Weather?");
    let other = said("user", "Hello");
    let asks = json!({"role": "assistant", "tool_calls": [{"id": "call_0", "function": {"name": "forecast", "arguments": "{}"}}]});
    let result = json!({"role": "tool", "tool_call_id": "call_0", "content": "Rain"});
    let lines = [
        chat("1", &[&system, &weather], &asks),
        chat("2", &[&system, &other], &said("assistant", "Hi")),
        chat("3", &[&system, &weather, &asks, &result], &said("assistant", "It rains")),
    ];
    let grown = read(&[("log", jsonl(&lines))]);
    let first: Vec<_> = grown.iter().filter(|event| event.session == grown[0].session).cloned().collect();
    assert_eq!(
        outline(&first),
        ["context Be brief", "prompt Weather?", "tool_call forecast", "tool_result forecast", "reply It rains"]
    );
    assert_eq!((grown.len(), grown[0].person.as_ref().unwrap().subject.as_str()), (8, "u-7"));
    assert!(read(&[("log", jsonl(&lines[..2]))]).iter().all(|event| grown.iter().any(|later| later.id == event.id)));
}

#[test]
fn a_previous_id_is_a_hole_with_a_date_until_its_response_is_there_too() {
    let id = "call_0123456789abcdef";
    let first = ("z.json", jsonl(&[response("r1", None, json!("Go"), json!([call(id, "f", json!({}))]))]));
    let second = ("a.json", jsonl(&[response("r2", Some("r1"), json!([output(id, "done")]), json!([]))]));
    assert_eq!(read(std::slice::from_ref(&second))[0].hole.unwrap().until.unwrap().brief(), "2026-12-31T09:30:00Z");
    let events = read(&[first, second]);
    assert_eq!(outline(&events), ["prompt Go", "tool_call f", "tool_result f"]);
    assert_eq!((&events[2].session, &events[2].caused_by), (&events[0].session, &events[1].id));
}

#[test]
fn hosted_agents_form_a_tree_and_a_sealed_task_is_joined_by_its_hash() {
    let by = |name: &str, mut item: Value| {
        item["agent"] = json!({"agent_name": name});
        item
    };
    let arguments = json!({"task_name": "scout", "message": SEALED}).to_string();
    let parts = json!([{"type": "input_text", "text": "Message Type: NEW_TASK\nPayload:\n"}, {"type": "encrypted_content", "encrypted_content": SEALED}]);
    let found = json!([{"url": "https://example.com", "snippet": "A passage"}]);
    let output = json!([
        by(
            "/root",
            json!({"type": "multi_agent_call", "call_id": "c1", "action": "spawn_agent", "arguments": arguments})
        ),
        by("/root", json!({"type": "agent_message", "author": "/root", "recipient": "/root/scout", "content": parts})),
        by("/root/scout", json!({"type": "web_search_call", "id": "w", "action": {"query": "q"}, "results": found})),
    ]);
    let events = read(&[("r", jsonl(&[response("r", None, json!("Go"), output)]))]);
    assert_eq!(
        outline(&events),
        ["prompt Go", "spawn_agent spawn_agent <sealed_delegation>", "tool_call web_search", "tool_result web_search"]
    );
    assert_eq!((events[1].hole.unwrap().received, events[2].agents.join(">")), (true, "openai>/root/scout".into()));
    assert_eq!(
        events[3].result,
        Some(json!({"hits": [{"rank": 1, "url": "https://example.com", "passage": "A passage"}]}))
    );
    assert_eq!(walk_back(&events, &events[2]).len(), 3);
}

#[test]
fn gemini_calls_without_ids_get_their_results_in_order() {
    let ask = |city: &str| json!({"function_call": {"name": "forecast", "args": {"city": city}}});
    let answer = |sky: &str| json!({"function_response": {"name": "forecast", "response": {"sky": sky}}});
    let contents = json!([{"role": "model", "parts": [ask("Oslo"), ask("Rome")]}, {"role": "user", "parts": [answer("snow"), answer("sun")]}]);
    let events = read(&[("g", jsonl(&[json!({"request": {"contents": contents}, "response": {"candidates": []}})]))]);
    assert_eq!([&events[2].caused_by, &events[3].caused_by], [&events[0].id, &events[1].id]);
}

#[test]
fn conversations_that_open_alike_are_told_apart_by_account_and_answer() {
    let said = |role: &str, text: &str| json!({"role": role, "content": text});
    let hi = said("user", "Hi");
    let hello = said("assistant", "Hello");
    let hey = said("assistant", "Hey");
    let mut lines = [
        chat("1", &[&hi], &hello),
        chat("2", &[&hi], &hey),
        chat("3", &[&hi], &hello),
        chat("4", &[&hi, &hello, &said("user", "Delete it")], &said("assistant", "Done")),
    ];
    lines[2]["request"]["user"] = json!("someone else");
    let events = read(&[("log", jsonl(&lines))]);
    let first: Vec<_> = events.iter().filter(|event| event.session == events[0].session).cloned().collect();
    assert_eq!(outline(&first), ["prompt Hi", "reply Hello", "prompt Delete it", "reply Done"]);
}

#[test]
fn a_log_reads_the_same_with_a_file_for_each_exchange_and_keeps_what_stands_before_a_cut() {
    let said = |role: &str, text: &str| json!({"role": role, "content": text});
    let hi = said("user", "Hi");
    let hello = said("assistant", "Hello");
    let lines = [chat("1", &[&hi], &hello), chat("2", &[&hi, &hello, &said("user", "Bye")], &said("assistant", "Bye"))];
    assert_eq!(read(&[("9", jsonl(&lines[..1])), ("10", jsonl(&lines[1..]))]), read(&[("log", jsonl(&lines))]));

    let array = serde_json::to_vec_pretty(&lines).unwrap();
    let cut = outline(&read(&[("log", array[..array.len() - 30].to_vec())]));
    assert_eq!((&cut[..2], cut.len()), (&["prompt Hi".to_owned(), "reply Hello".into()][..], 3));
    assert!(cut[2].ends_with("<damaged_line>"));
}
