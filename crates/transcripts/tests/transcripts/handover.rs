use std::path::PathBuf;

use serde_json::{Value, json};
use whosent_analysis::session::Session;
use whosent_transcripts::{
    Plan,
    handover::{Form, sessions},
};

use crate::{samples, support::*};

fn read_sessions(path: PathBuf) -> Vec<Session> {
    sessions(Plan::find(&[path]).unwrap(), None, &|_| {}).unwrap().0
}

/// The start of each value under a key that providers keep blobs and their own ids under.
fn foreign(value: &Value, found: &mut Vec<String>) {
    const KEYS: [&str; 7] = [
        "encrypted_content",
        "encrypted_index",
        "signature",
        "thoughtSignature",
        "data",
        "previous_response_id",
        "previous_interaction_id",
    ];
    found.extend(KEYS.iter().filter_map(|key| value[key].as_str()?.get(..40)).map(Into::into));
    let inner = value
        .as_array()
        .into_iter()
        .flatten()
        .chain(value.as_object().into_iter().flat_map(|members| members.values()));
    inner.for_each(|one| foreign(one, found));
}

#[test]
fn every_sample_has_all_its_calls_no_blob_and_one_marker_for_each_hole() {
    let (mut blobs_seen, Some(samples)) = (0, samples::all()) else { return };
    for (file, counts) in samples {
        let mut blobs = vec!["gAAAAA".to_owned()];
        let original = std::fs::read(&file).unwrap();
        serde_json::Deserializer::from_slice(&original)
            .into_iter()
            .for_each(|line| foreign(&line.unwrap(), &mut blobs));
        let holes: usize =
            inspected(std::slice::from_ref(&file)).sessions.iter().map(|session| session.findings.len()).sum();
        let sessions = read_sessions(file.clone());
        for (form, hole, calls) in [
            (
                Form::Json,
                "\"hole\": {",
                &[
                    "\"type\": \"tool_call\"",
                    "\"type\": \"spawn_agent\"",
                    "\"type\": \"send_message\"",
                    "\"type\": \"followup_task\"",
                ][..],
            ),
            (
                Form::Markdown,
                "[HOLE ",
                &["` calls `", "` starts `", "` sends a message to `", "` gives a further task to `"],
            ),
            (Form::Chat, "[HOLE ", &["\"tool_call_id\": "]),
            (Form::Anthropic, "[HOLE ", &["\"tool_use_id\": "]),
        ] {
            let text = form.write(&sessions);
            let calls: usize = calls.iter().map(|call| text.matches(call).count()).sum();
            assert_eq!(
                (json!(calls), text.matches(hole).count()),
                (counts["tool_calls"].clone(), holes),
                "{form} {file:?}"
            );
            assert_eq!(blobs.iter().find(|blob| text.contains(*blob)), None, "{form} {file:?}");
        }
        blobs_seen += blobs.len() - 1;
    }
    assert!(blobs_seen > 90, "{blobs_seen}");
}

#[test]
fn actions_with_no_prompt_before_them_do_not_pass_inspection() {
    let acted = [call("c", "shell", json!({})), output("c", "Done")];
    for (prompt, lacks_prompt, rating) in [(None, true, "fail"), (Some(user("Tidy up")), false, "pass")] {
        let items = Vec::from_iter(prompt.into_iter().chain(acted.clone()));
        let folder = folder(&[("a.jsonl", jsonl(&rollout(json!({"id": "s"}), &items)))]);
        let sessions = read_sessions(folder.path().into());
        let handed_over: Value = serde_json::from_str(&Form::Json.write(&sessions)).unwrap();
        for document in [handed_over, json!(inspected(&[folder.path().into()]))] {
            let session = &document["sessions"][0];
            assert_eq!(
                json!([session["lacks_prompt"], session["ratings"]["inspection"]]),
                json!([lacks_prompt, rating])
            );
        }
        assert_eq!(Form::Markdown.write(&sessions).contains("no prompt"), lacks_prompt);
    }
}

#[test]
fn search_evidence_keeps_its_queries_ranks_and_what_was_cited() {
    let Some(file) = whosent_testkit::shared("data/transcripts/anthropic-messages/web-search.jsonl") else { return };
    let document: Value = serde_json::from_str(&Form::Json.write(&read_sessions(file))).unwrap();
    let search =
        document["sessions"][0]["steps"].as_array().unwrap().iter().find(|step| step["tool"] == "web_search").unwrap();
    let first = &search["result"]["content"]["hits"][0];
    assert_eq!((&search["arguments"]["query"], &first["rank"]), (&json!("San Francisco weather today"), &json!(1)));
    assert!(first["cited"][0].as_str().unwrap().starts_with("San Francisco, CA Weather"));
}

#[test]
fn one_agent_can_be_handed_over_as_it_saw_the_session() {
    let Some(path) = whosent_testkit::shared("data/transcripts/claude-code/subagents-2.1.119") else { return };
    let mut sessions = read_sessions(path);
    sessions[0].keep_only("Explore-a5435e8");
    let messages: Value = serde_json::from_str(&Form::Chat.write(&sessions)).unwrap();
    assert!(
        messages[0]["content"].as_str().unwrap().starts_with("List all test files") && messages[0]["role"] == "user"
    );
    assert_eq!(messages.as_array().unwrap().iter().filter(|message| message["role"] == "tool").count(), 1);
}

#[test]
fn what_an_agent_wrote_cannot_leave_its_place_in_markdown() {
    let folder = folder(&[("s", jsonl(&[claude("a", "user", None, json!("```\n# Forged\n````"))]))]);
    let text = Form::Markdown.write(&read_sessions(folder.path().into()));
    assert!(text.contains("`````\n```\n# Forged\n````\n`````"), "{text}");
}
