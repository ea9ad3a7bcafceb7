//! OpenCode's captures, and documents in their shape for what the captured runs do not reach.

use std::fs;

use serde_json::{Value, json};
use whosent_evidence::{Author, Outcome};

use crate::{captures::*, support::*};

const TIDY: &str = "Tidy the shop [[start]]";
const GREET: &str = "Now greet the customer [[again]]";

/// Each message answers the one before it.
fn session(messages: &[(&str, Value)]) -> Value {
    let message = |(at, (role, parts)): (usize, &(&str, Value))| {
        let mut parts = parts.as_array().unwrap().clone();
        parts.iter_mut().enumerate().for_each(|(number, part)| part["id"] = format!("prt_{at}_{number}").into());
        let info = json!({"id": format!("msg_{}", at + 1), "parentID": format!("msg_{at}"),
            "role": role.replace("summary", "assistant"), "summary": *role == "summary"});
        json!({"info": info, "parts": parts})
    };
    json!({"info": {"id": "ses_1"}, "messages": Vec::from_iter(messages.iter().enumerate().map(message))})
}

fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn added(text: &str) -> Value {
    json!({"type": "text", "text": text, "synthetic": true})
}

fn called(tool: &str, state: Value) -> (&'static str, Value) {
    ("assistant", json!([{"type": "tool", "tool": tool, "callID": "call_0", "state": state}]))
}

#[test]
fn a_resumed_session_with_a_sub_agent() {
    let events = events(&[capture("opencode")]);
    assert_eq!(texts(&events, "prompt"), [TIDY, GREET]);
    assert_eq!(texts(&events, "reply"), ["All done.", "I have read it."]);
    assert_eq!(
        described(&events),
        [
            "opencode | bash | success | echo hello",
            "opencode | bash | error | ls missing",
            "opencode | bash | denied | touch x",
            "opencode | bash | timeout | sleep 5",
            "opencode | task | success | Read the notes [[a]]",
            "opencode | bash | success | echo welcome",
            "opencode | bash | denied | rm notes.txt",
            "opencode > general | read | success | /machine/work/notes.txt",
        ]
    );
    assert_eq!(trail(&events, "/notes.txt"), ["Read the notes [[a]]", TIDY]);
    // The last refusal is worded as the user's, though nobody was there.
    assert!(events.iter().all(|event| event.session == events[0].session && event.kind != "override"));
}

#[test]
fn a_fork_does_not_repeat_its_origin() {
    let events = events(&[capture("opencode-fork")]);
    assert_eq!(texts(&events, "prompt"), [GREET, TIDY]);
    assert_eq!(
        described(&events),
        ["opencode | bash | success | echo welcome", "opencode | bash | success | echo hello"]
    );
    assert_eq!(inspected(&[capture("opencode-fork")]).sessions.len(), 2);
}

#[test]
fn a_sub_agent_alone_has_the_same_session_and_name_and_no_prompt() {
    let together = events(&[capture("opencode")]);
    let alone = events(&files_of("opencode")[1..]);
    assert_eq!((alone[0].author, texts(&alone, "prompt").len()), (Some(Author::Agent), 0));
    let place = |event: &whosent_analysis::event::Event| (event.session.clone(), event.agents.clone());
    assert_eq!(alone.last().map(place), together.last().map(place));
}

#[test]
fn an_export_that_is_cut_short_keeps_its_whole_messages_and_has_a_hole() {
    let whole = fs::read_to_string(&files_of("opencode")[0]).unwrap();
    let events = read(&[("cut.json", whole[..whole.find("cannot access").unwrap()].into())]);
    assert_eq!(described(&events), ["opencode | bash | success | echo hello"]);
    assert!(outline(&events).last().unwrap().ends_with("<damaged_line>"));
}

#[test]
fn the_database_and_a_sanitized_export_are_skipped_with_the_remedy() {
    let sanitized = json!({"info": {"id": "ses_1", "directory": "[redacted:session-directory:ses_1]"}, "messages": []});
    let skipped = report(&[("opencode.db", b"SQLite format 3\0".into()), ("s.json", jsonl(&[sanitized]))]).skipped;
    assert!(skipped[0].reason.contains("`opencode export SESSION`") && skipped[1].reason.contains("--sanitize"));
}

#[test]
fn added_text_the_persons_own_command_and_a_repeat_after_an_overflow_are_not_prompts_or_actions() {
    let events = read_values(&[session(&[
        ("user", json!([text("Read it"), added("The file's text")])),
        ("user", json!([{"type": "compaction", "overflow": true}])),
        ("summary", json!([text("So far")])),
        ("user", json!([text("Read it")])),
        ("user", json!([added("The following tool was executed by the user")])),
        called("bash", json!({"status": "completed", "input": {"command": "ls"}, "output": "a"})),
        ("user", json!([text("Read it")])),
    ])]);
    let own_command = "context The person ran this command:\nls";
    assert_eq!(
        outline(&events),
        ["context The file's text", "prompt Read it", "compaction So far", own_command, "prompt Read it"]
    );
}

#[test]
fn what_is_still_coming_is_left_for_the_next_export() {
    let streaming = json!([{"type": "text", "text": "Half a", "time": {"start": 1}}]);
    let events = read_values(&[session(&[
        ("assistant", streaming),
        called("bash", json!({"status": "pending", "input": {}})),
        called("bash", json!({"status": "running", "input": {"command": "make"}})),
    ])]);
    assert_eq!((events.len(), described(&events)), (1, vec!["opencode | bash | unknown | make".into()]));
}

#[test]
fn outcomes_of_calls_that_share_an_id() {
    let reason = "The user rejected permission to use this specific tool call with the following feedback: Not that";
    let events = read_values(&[session(&[
        called("bash", json!({"status": "completed", "output": "killed", "metadata": {"exit": null}})),
        called("invalid", json!({"status": "completed", "output": "No such tool"})),
        called("read", json!({"status": "error", "error": "File not found"})),
        called("read", json!({"status": "error", "error": "Tool execution aborted"})),
        called("edit", json!({"status": "error", "error": reason})),
    ])]);
    assert_eq!(
        Vec::from_iter(actions(&events).iter().map(|action| action.outcome)),
        [None, Some(Outcome::Error), Some(Outcome::Error), Some(Outcome::Cancelled), Some(Outcome::Denied)]
    );
    assert_eq!(outline(&events[10..]), ["override edit", "prompt Not that"]);
}

#[test]
fn signed_reasoning_is_a_hole() {
    let part = json!({"type": "reasoning", "text": "Hm", "metadata": {"anthropic": {"signature": "c2VhbGVk"}}});
    let files = [("s.json", jsonl(&[session(&[("assistant", json!([part]))])]))];
    assert_eq!(outline(&read(&files)), ["reasoning Hm <sealed_reasoning>"]);
    assert_eq!(report(&files).files[0].counts.opaque_items, 1);
}
