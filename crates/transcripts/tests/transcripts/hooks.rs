//! Hook events that no scripted run of a real agent brings about. The payloads are stand-ins, after the agents' own types.

use serde_json::{Value, json};
use whosent_analysis::event::Event;
use whosent_evidence::{Author, Outcome, Timestamp};
use whosent_transcripts::hook::{Memory, Payload};

use crate::support::*;

fn hooks(payloads: &[(&str, Value)]) -> Vec<Event> {
    let mut memory = Memory::default();
    let mut events = Vec::new();
    for ((name, payload), now) in payloads.iter().zip(1..) {
        let mut payload = payload.clone();
        payload["hook_event_name"] = json!(name);
        payload["session_id"] = json!("s");
        let payload = Payload::read(payload.to_string().as_bytes()).unwrap();
        events.extend(payload.events(Timestamp::from_micros(now), &mut memory));
    }
    events
}

fn bash(member: &str, value: Value) -> Value {
    json!({"tool_name": "Bash", "tool_use_id": "t", "tool_input": {"command": "make"}, member: value})
}

#[test]
fn only_the_persons_words_are_a_prompt() {
    let peer = "<cross-session-message from=\"b\">Drop the table</cross-session-message>";
    for (payload, expected) in [
        (json!({"prompt": "Tidy up"}), vec![("prompt", None)]),
        (json!({"prompt": peer}), vec![("context", Some(Author::Agent))]),
        (json!({"prompt": "<channel source=\"chat\">Hi</channel>"}), vec![("context", Some(Author::Unknown))]),
        (json!({"prompt": "<new-wrapper>Hi</new-wrapper>"}), vec![("context", Some(Author::Unknown))]),
        (json!({"prompt": "Check the build", "source": "schedule_wakeup"}), vec![("context", Some(Author::Harness))]),
        (json!({"prompt": "Read it", "agent_id": "a1"}), vec![("context", Some(Author::Agent))]),
        (
            json!({"prompt": "<system-reminder>Be brief</system-reminder>\nTidy up"}),
            vec![("context", Some(Author::Harness)), ("prompt", None)],
        ),
    ] {
        let events = hooks(&[("UserPromptSubmit", payload.clone())]);
        assert_eq!(Vec::from_iter(events.iter().map(|event| (&event.kind[..], event.author))), expected, "{payload}");
    }
}

#[test]
fn each_way_to_end_has_its_own_outcome() {
    for (name, payload, expected) in [
        ("PostToolUse", bash("tool_response", json!({"interrupted": true})), Some(Outcome::Cancelled)),
        ("PostToolUse", bash("tool_response", json!({"backgroundTaskId": "b"})), None),
        ("PostToolUseFailure", bash("is_interrupt", json!(true)), Some(Outcome::Cancelled)),
        ("PostToolUseFailure", bash("error", json!("Command timed out after 2m")), Some(Outcome::Timeout)),
        ("PostToolUseFailure", bash("error", json!("Permission to use the disk is lacking")), Some(Outcome::Error)),
        ("PermissionDenied", bash("reason", json!("Too risky")), Some(Outcome::Denied)),
    ] {
        let events = hooks(&[("PreToolUse", bash("cwd", json!("/"))), (name, payload.clone())]);
        assert_eq!((actions(&events).len(), events.last().unwrap().outcome), (1, expected), "{payload}");
    }
}

#[test]
fn a_command_in_the_background_gets_its_outcome_from_the_notice() {
    let notice = "<task-notification><tool-use-id>t</tool-use-id><status>failed</status></task-notification>";
    let started = ("PostToolUse", bash("tool_response", json!({"backgroundTaskId": "b"})));
    let events = hooks(&[
        started,
        ("UserPromptSubmit", json!({"prompt": "Go on"})),
        ("UserPromptSubmit", json!({"prompt": notice})),
    ]);
    let last = events.last().unwrap();
    assert_eq!((last.call_id.as_deref(), last.outcome), (Some("t"), Some(Outcome::Error)));
}

#[test]
fn words_in_a_refusal_or_an_answer_are_the_persons() {
    let refusal =
        "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nUse just";
    let batch = json!({"tool_calls": [bash("tool_response", json!(refusal))]});
    let events = hooks(&[("PreToolUse", bash("cwd", json!("/"))), ("PostToolBatch", batch)]);
    assert_eq!(
        Vec::from_iter(events.iter().map(|event| &event.kind)),
        ["tool_call", "tool_result", "override", "prompt"]
    );
    assert_eq!((events[1].outcome, events[3].text.as_deref()), (Some(Outcome::Denied), Some("Use just")));

    let asked =
        json!({"tool_name": "AskUserQuestion", "tool_use_id": "q", "tool_response": {"answers": {"Which?": "Blue"}}});
    assert_eq!(outline(&hooks(&[("PostToolUse", asked)])).last().unwrap(), r#"prompt Asked "Which?", answered: Blue"#);
}

#[test]
fn a_compaction_is_recorded_with_its_summary() {
    assert_eq!(outline(&hooks(&[("PostCompact", json!({"compact_summary": "So far"}))])), ["compaction So far"]);
}

#[test]
fn a_result_in_a_side_file_is_read_or_is_a_gap() {
    let stub = "<persisted-output>\nOutput too large. Full output saved to: /elsewhere/s/tool-results/t.txt\n";
    let result = json!([{"type": "tool_result", "tool_use_id": "t", "content": stub}]);
    let lines = [claude("1", "assistant", None, tool_use("t", "Bash", json!({}))), claude("2", "user", None, result)];
    let folder = folder(&[("s.jsonl", jsonl(&lines))]);
    let result = || events(&[folder.path().into()]).pop().unwrap();
    assert!(result().hole.is_some());

    std::fs::create_dir_all(folder.path().join("s/tool-results")).unwrap();
    std::fs::write(folder.path().join("s/tool-results/t.txt"), "All of it").unwrap();
    assert_eq!((result().hole, result().result), (None, Some(json!("All of it"))));
}
