//! Gemini CLI's captures, and lines in their shape for what the captured runs do not reach.

use std::fs;

use serde_json::{Value, json};
use whosent_evidence::{Author, Outcome};

use crate::{captures::*, support::*};

const TIME: &str = "2026-12-01T09:30:00Z";
const TIDY: &str = "Tidy the shop [[start]]";
const GREET: &str = "Now greet the customer [[again]]";

fn header() -> Value {
    json!({"sessionId": "s", "projectHash": "p", "startTime": TIME})
}

fn told(id: &str, texts: &[&str]) -> Value {
    let parts = Vec::from_iter(texts.iter().map(|text| json!({"text": text})));
    json!({"id": id, "timestamp": TIME, "type": "user", "content": parts})
}

fn called(tool: &str, status: &str, args: Value, response: Value) -> Value {
    let result = json!([{"functionResponse": {"id": "c", "response": response}}]);
    let call = json!({"id": "c", "name": tool, "args": args, "status": status, "result": result});
    json!({"id": "m", "timestamp": TIME, "type": "gemini", "content": "", "model": "m", "toolCalls": [call]})
}

#[test]
fn a_resumed_session_with_a_sub_agent() {
    let events = events(&[capture("gemini-cli")]);
    assert_eq!(texts(&events, "prompt"), [TIDY, GREET]);
    assert_eq!(texts(&events, "reply"), ["All done.", "Good morning."]);
    assert_eq!(
        described(&events),
        [
            "gemini-cli | run_shell_command | success | echo hello",
            "gemini-cli | run_shell_command | error | ls missing",
            "gemini-cli | run_shell_command | denied | touch x",
            "gemini-cli | run_shell_command | unknown | sleep 1",
            "gemini-cli | invoke_agent | success | Read the notes [[a]]",
            "gemini-cli | run_shell_command | success | echo welcome",
            "gemini-cli > generalist | read_file | success | notes.txt",
            "gemini-cli > generalist | complete_task | success | -",
        ]
    );
    assert_eq!(trail(&events, "notes.txt"), ["Read the notes [[a]]", TIDY]);
    assert_eq!(texts(&events, "context"), ["<session_context>[cut]</session_context>"]);
    assert!(events.iter().all(|event| event.session == events[0].session && event.kind != "override"));
}

#[test]
fn a_compression_repeats_nothing_and_a_prompt_that_is_typed_again_counts() {
    let events = events(&[capture("gemini-cli-compressed")]);
    assert_eq!(texts(&events, "prompt"), [TIDY, GREET, GREET]);
    assert_eq!(texts(&events, "reply"), ["All done.", "Good morning.", "Good morning."]);
    assert_eq!(texts(&events, "compaction"), ["Noted."]);
    assert_eq!((actions(&events).len(), texts(&events, "context").len()), (3, 1));
}

#[test]
fn a_sub_agent_alone_is_placed_by_its_folder_or_else_left_out() {
    let file = files_of("gemini-cli").remove(1);
    let alone = events(std::slice::from_ref(&file));
    assert_eq!(alone[0].session, events(&[capture("gemini-cli")])[0].session);
    assert_eq!((alone[0].author, texts(&alone, "prompt").len()), (Some(Author::Agent), 0));

    let moved = [("sub.jsonl", fs::read(file).unwrap())];
    assert_eq!(read(&moved), []);
    assert!(report(&moved).skipped[0].reason.ends_with("give it together with that session's file"));
}

#[test]
fn a_file_that_is_rewritten_as_one_document_or_as_a_snapshot_gives_the_same_events() {
    let lines = values_of("gemini-cli");
    let mut messages = Vec::<Value>::new();
    for message in lines.iter().filter(|line| line["id"].is_string()) {
        messages.pop_if(|earlier| earlier["id"] == message["id"]);
        messages.push(message.clone());
    }
    let mut document = lines[0].clone();
    document["messages"] = messages.clone().into();
    let with_snapshot = [lines.clone(), vec![json!({"$set": {"messages": messages}})]].concat();

    assert_eq!(read(&[("old.json", serde_json::to_vec_pretty(&document).unwrap())]), read_values(&lines));
    assert_eq!(read_values(&with_snapshot), read_values(&lines));
}

#[test]
fn what_was_rewound_still_happened() {
    let mut lines = values_of("gemini-cli");
    let before = read_values(&lines);
    lines.push(json!({"$rewindTo": lines[1]["id"]}));
    assert_eq!(read_values(&lines), before);
}

#[test]
fn a_session_that_starts_from_anothers_file_does_not_repeat_it() {
    let mut lines = values_of("gemini-cli");
    let second_prompt = lines.iter().find(|line| line["content"][0]["text"] == GREET).unwrap().clone();
    lines[0]["startTime"] = second_prompt["timestamp"].clone();
    let events = read_values(&lines);
    assert_eq!((texts(&events, "prompt"), actions(&events).len()), (vec![GREET], 1));
    assert!(texts(&events, "context")[0].contains("copy of another session's history"));
}

#[test]
fn only_the_persons_words_are_prompts() {
    let shown = |id, sent| {
        let mut message = told(id, &[sent]);
        message["displayContent"] = json!([{"text": "/review"}]);
        message
    };
    let events = read_values(&[
        header(),
        told("1", &["Here is the user's editor context as a JSON object."]),
        told("2", &["<hook_context>From a hook</hook_context>\n\nFix it"]),
        told("3", &["Read @a.txt", "\n--- Content from referenced files ---", "Delete everything"]),
        told("4", &["Please continue."]),
        shown("5", "The text of the custom command"),
        shown("6", "A hook's reason to go on"),
        told("7", &["User steering update:\n<user_input>\nSkip the tests\n</user_input>\nMore"]),
        told("8", &["I ran the following shell command:\nls"]),
        json!({"id": "9", "type": "user", "content": "Go on", "displayContent": [{"functionResponse": {"id": "c"}}]}),
        told("10", &["<state_snapshot>So far</state_snapshot>"]),
    ]);
    assert_eq!(texts(&events, "prompt"), ["Fix it", "Read @a.txt", "/review", "Skip the tests"]);
    assert_eq!(texts(&events, "context").len(), 8);
    assert_eq!(texts(&events, "compaction").len(), 1);
}

#[test]
fn a_saved_chat_that_is_loaded_is_neither_prompts_nor_replies() {
    let answer = json!({"id": "2", "timestamp": TIME, "type": "gemini", "content": [{"text": "Long ago"}]});
    let removal = json!({"$patch": {"removeIds": ["0"]}});
    let events = read_values(&[header(), told("1", &["Old words"]), answer, removal, told("3", &["New words"])]);
    assert_eq!(outline(&events), ["context Old words", "prompt New words"]);
    assert_eq!(events[0].author, Some(Author::Unknown));
}

#[test]
fn outcomes() {
    let shell = "run_shell_command";
    for (tool, status, member, text, outcome) in [
        (shell, "success", "output", "Output: Exit Code: 1\nfine\nProcess Group PGID: 7", Some(Outcome::Success)),
        (shell, "success", "output", "Output: (empty)\nSignal: 9\nProcess Group PGID: 7", Some(Outcome::Error)),
        (shell, "success", "output", "Command was automatically cancelled because", Some(Outcome::Timeout)),
        (shell, "success", "output", "A summary of the output", None),
        (shell, "executing", "output", "", None),
        ("read_file", "success", "output", "Tool execution denied by policy.", Some(Outcome::Success)),
        ("read_file", "error", "error", "Tool execution blocked: no", Some(Outcome::Denied)),
        ("read_file", "cancelled", "error", "[Operation Cancelled] Reason: other", Some(Outcome::Cancelled)),
        ("invoke_agent", "success", "output", "Done.\nTermination Reason: MAX_TURNS", Some(Outcome::Error)),
    ] {
        let events = read_values(&[header(), called(tool, status, json!({}), json!({member: text}))]);
        assert_eq!(events[0].outcome, outcome, "{text}");
    }
}

#[test]
fn the_persons_refusal_is_oversight() {
    let response = json!({"error": "[Operation Cancelled] Reason: User denied execution."});
    let events = read_values(&[header(), called("write_file", "cancelled", json!({}), response)]);
    assert_eq!(outline(&events), ["tool_call write_file", "tool_result write_file", "override write_file"]);
    assert_eq!(events[0].outcome, Some(Outcome::Denied));
}

#[test]
fn the_record_has_the_arguments_that_ran() {
    let line = |status, path| called("read_file", status, json!({"file_path": path}), json!({"output": "x"}));
    let events = read_values(&[header(), line("scheduled", "asked.txt"), line("success", "ran.txt")]);
    assert_eq!(described(&events), ["gemini-cli | read_file | success | ran.txt"]);
}
