//! Transcripts that the real programs wrote.

use std::{collections::BTreeMap, fs, path::PathBuf};

use serde_json::{Value, json};
use whosent_analysis::event::Event;
use whosent_evidence::{Gap, Outcome};
use whosent_testkit::shared;

use crate::support::*;

/// Each sample with its counts.
pub fn all() -> Option<BTreeMap<PathBuf, Value>> {
    let path = shared("data/transcripts/expected.json")?;
    let expected: BTreeMap<String, Value> = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    assert_eq!(expected.len(), 32);
    Some(expected.into_iter().map(|(file, counts)| (path.with_file_name(file), counts)).collect())
}

fn sample(path: &str) -> Option<Vec<Event>> {
    Some(events(&[shared(&format!("data/transcripts/{path}"))?]))
}

#[test]
fn each_file_alone_gives_its_expected_counts_and_calls() {
    for (file, counts) in all().unwrap_or_default() {
        let paths = [file];
        let report = inspected(&paths).report;
        assert_eq!((json!(report.files[0].counts), report.files[0].damaged_lines), (counts.clone(), 0), "{paths:?}");
        assert_eq!(actions(&events(&paths)).len(), counts["tool_calls"], "{paths:?}");
    }
}

#[test]
fn findings_go_by_values_and_by_ids_that_resolve() {
    use Gap::*;
    for (path, expected) in [
        ("openai-responses/previous-id-chain.jsonl", &[][..]),
        ("anthropic-messages/compaction.jsonl", &[]),
        ("claude-code/compaction-2.1.143.jsonl", &[]),
        ("codex/compaction-0.130.jsonl", &[OpaqueCompaction]),
        ("openai-responses/compaction.json", &[OpaqueCompaction]),
        ("anthropic-messages/web-search.jsonl", &[SealedReasoning, HostedSearch, SealedReasoning, HostedSearch]),
        ("gemini/generate-web-search.jsonl", &[HostedSearch, HostedSearch]),
        ("gemini/interactions-stateful-turn2.json", &[SealedReasoning]),
        ("otlp/adk-tempo-batches.json", &[]),
    ] {
        let Some(file) = shared(&format!("data/transcripts/{path}")) else { return };
        let [session] = &inspected(&[file]).sessions[..] else { panic!("{path} is one session") };
        assert_eq!(Vec::from_iter(session.findings.iter().map(|finding| finding.about.gap)), expected, "{path}");
    }
}

#[test]
fn sealed_and_readable_delegation_rate_differently() {
    let session =
        |name: &str| Some(inspected(&[shared(&format!("data/transcripts/codex/{name}"))?]).sessions.remove(0));
    let Some((sealed, readable)) = session("GENERATED-v2-encrypted-0.177").zip(session("v1-subagents-0.123")) else {
        return;
    };
    assert_eq!([&json!(sealed.ratings)["audit"], &json!(readable.ratings)["audit"]], ["fail", "pass"]);
    let messages = sealed.findings.iter().filter(|finding| finding.about.gap == Gap::SealedDelegation);
    assert_eq!(Vec::from_iter(messages.map(|finding| finding.has_both_ends)), [Some(true); 3]);
}

#[test]
fn every_action_leads_back_to_a_prompt_of_the_main_agent() {
    for folder in ["claude-code", "codex"] {
        let Some(events) = sample(folder) else { return };
        for action in actions(&events) {
            let path = walk_back(&events, action);
            let first = path.last().unwrap();
            let hops = path.len() - 1;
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
