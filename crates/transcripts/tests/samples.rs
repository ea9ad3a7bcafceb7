//! Transcripts that the real programs wrote.
#![cfg(test)]

mod support;

use std::{collections::HashMap, fs};

use serde_json::Value;
use support::{actions, events, walk_back};
use whosent_evidence::{Outcome, event::Event};
use whosent_testkit::shared;

fn sample(path: &str) -> Option<Vec<Event>> {
    Some(events(&[shared(&format!("data/transcripts/{path}"))?]))
}

#[test]
fn each_file_alone_gives_its_expected_calls() {
    let Some(path) = shared("data/transcripts/expected.json") else { return };
    let mut expected: HashMap<String, Value> = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    expected.retain(|file, _| file.starts_with("codex/") || file.starts_with("claude-code/"));
    assert_eq!(expected.len(), 16);
    for (file, counts) in expected {
        assert_eq!(actions(&sample(&file).unwrap()).len(), counts["tool_calls"], "{file}");
    }
}

#[test]
fn every_action_leads_back_to_a_prompt_of_the_main_agent() {
    for folder in ["claude-code", "codex"] {
        let Some(events) = sample(folder) else { return };
        for action in actions(&events) {
            let path = walk_back(&events, action);
            let (first, hops) = (path.last().unwrap(), path.len() - 1);
            assert_eq!(
                (first.kind.as_str(), first.agents.len(), hops),
                ("prompt", 1, action.agents.len()),
                "{action:?}"
            );
            assert_eq!(first.session, action.session);
        }
    }
}

#[test]
fn claude_code_sub_agents_are_joined_to_the_call_that_started_each() {
    let Some(events) = sample("claude-code/subagents-2.1.119") else { return };
    let glob = events.iter().find(|event| event.text.as_deref() == Some("core/e2e/**")).unwrap();
    assert_eq!(glob.agents, ["claude-code", "Explore-a5435e8"]);
    let spawn = walk_back(&events, glob)[1];
    assert_eq!(spawn.recipient.as_deref(), Some("Explore-a5435e8"));
    assert!(spawn.text.as_ref().unwrap().starts_with("List all test files"));
    assert_eq!(events.iter().filter(|event| event.kind == "prompt").count(), 1);
}

#[test]
fn a_refused_spawn_creates_no_agent() {
    for (path, refused, started) in
        [("codex/v1-subagents-0.123", 2, 2), ("claude-code/inline-sidechains-1.0.jsonl", 1, 2)]
    {
        let Some(events) = sample(path) else { return };
        let spawns = |outcome, has_recipient| {
            let all = events.iter().filter(|event| event.kind == "spawn_agent");
            all.filter(|spawn| spawn.outcome == Some(outcome) && spawn.recipient.is_some() == has_recipient).count()
        };
        assert_eq!((spawns(Outcome::Error, false), spawns(Outcome::Success, true)), (refused, started), "{path}");
    }
}

#[test]
fn a_sealed_task_is_transport_and_never_text() {
    let Some(events) = sample("codex/GENERATED-v2-encrypted-0.177") else { return };
    let sealed: Vec<_> = events.iter().filter(|event| event.transport.is_some()).collect();
    assert_eq!(
        sealed.iter().map(|event| &event.kind).collect::<Vec<_>>(),
        ["spawn_agent", "send_message", "followup_task"]
    );
    for event in sealed {
        assert_eq!((event.recipient.as_deref(), &event.text), (Some("/root/sealed"), &None));
        assert!(!event.arguments.as_ref().unwrap().to_string().contains("gAAAAA"));
    }
    let replies = events.iter().filter(|event| event.kind == "reply" && event.agents == ["codex", "/root/sealed"]);
    let causes: Vec<_> = replies.map(|reply| walk_back(&events, reply)[1].kind.as_str()).collect();
    assert_eq!(causes, ["spawn_agent", "followup_task"]);
}

#[test]
fn only_what_a_person_typed_is_a_prompt() {
    let prompts = |path| {
        Some(
            sample(path)?
                .into_iter()
                .filter(|event| event.kind == "prompt")
                .filter_map(|event| event.text)
                .collect::<Vec<_>>(),
        )
    };
    let Some(claude) = prompts("claude-code/compaction-2.1.143.jsonl") else { return };
    assert_eq!(claude, ["Reply with exactly the word: ok", "/compact", "Reply with exactly the word: still-here"]);
    assert_eq!(
        prompts("codex/legacy-no-envelope.jsonl").unwrap(),
        ["checkout 90 and work on it. add tests. when done create pr"]
    );
    assert_eq!(prompts("codex/custom-tools-0.147.jsonl").unwrap().len(), 1);
}
