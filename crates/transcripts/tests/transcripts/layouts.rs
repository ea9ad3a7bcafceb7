//! Layouts that no public sample has, written here from the formats' descriptions.

use serde_json::json;
use whosent_evidence::Outcome;
use whosent_transcripts::{Error, Plan};

use crate::support::*;

#[test]
fn claude_code_siblings_link_by_task_text_and_by_sidecar() {
    let main = [
        claude("u1", "user", None, json!("Audit the repo")),
        claude(
            "u2",
            "assistant",
            None,
            tool_use("t1", "Task", json!({"prompt": "Find keys", "subagent_type": "scout"})),
        ),
    ];
    let child = [
        claude("c1", "user", Some("bbb"), json!("Find keys")),
        claude("c2", "assistant", Some("bbb"), tool_use("t2", "Agent", json!({"prompt": "Look in /etc"}))),
    ];
    let grandchild =
        [claude("g1", "assistant", Some("aaa"), tool_use("t3", "Read", json!({"file_path": "/etc/hosts"})))];
    let sidecar = json!({"agentType": "reader", "toolUseId": "t2", "parentAgentId": "bbb"});
    let warmup = [claude("w1", "user", Some("ccc"), json!("Warmup"))];
    let events = read(&[
        ("agent-aaa.jsonl", jsonl(&grandchild)),
        ("agent-aaa.meta.json", jsonl(&[sidecar])),
        ("agent-bbb.jsonl", jsonl(&child)),
        ("agent-ccc.jsonl", jsonl(&warmup)),
        ("s.jsonl", jsonl(&main)),
    ]);
    let read = events.iter().find(|event| event.resource.as_deref() == Some("/etc/hosts")).unwrap();
    assert_eq!(read.agents, ["claude-code", "scout-bbb", "reader-aaa"]);
    let told: Vec<_> = walk_back(&events, read)[1..].iter().map(|event| event.text.as_deref().unwrap()).collect();
    assert_eq!(told, ["Look in /etc", "Find keys", "Audit the repo"]);
    let warmup = events.iter().find(|event| event.text.as_deref() == Some("Warmup")).unwrap();
    assert_eq!((warmup.agents.len(), &warmup.caused_by), (2, &None));
}

#[test]
fn copied_history_without_a_boundary_is_not_the_childs() {
    let history = [
        user("Fix the build"),
        call("c1", "exec_command", json!({"cmd": "make"})),
        output("c1", "Process exited with code 2\nOutput:\nExit code: 0"),
        call("c2", "spawn_agent", json!({"message": "Run the tests", "fork_context": true})),
        output("c2", r#"{"agent_id":"child","nickname":"Noether"}"#),
    ];
    let parent = rollout(json!({"id": "parent"}), &history);
    let spawn = json!({"subagent": {"thread_spawn": {"parent_thread_id": "parent"}}});
    let mut child = rollout(
        json!({"id": "child", "source": spawn}),
        &[user("Run the tests"), call("c1", "exec_command", json!({"cmd": "make test"}))],
    );
    child.splice(1..1, parent.clone());

    let events = read(&[("a-child.jsonl", jsonl(&child)), ("b-parent.jsonl", jsonl(&parent))]);
    let calls: Vec<_> =
        actions(&events).iter().map(|e| (e.agents.join(">"), e.text.clone().unwrap(), e.outcome)).collect();
    assert_eq!(
        calls,
        [
            ("codex".into(), "make".into(), Some(Outcome::Error)),
            ("codex".into(), "Run the tests".into(), Some(Outcome::Success)),
            ("codex>Noether".into(), "make test".into(), None),
        ]
    );
    assert_eq!(events.len(), 6);

    let alone = [("child.jsonl", jsonl(&child))];
    assert!(read(&alone).is_empty() && report(&alone).skipped[0].reason.contains("give the two together"));
}

#[test]
fn the_typescript_cli_and_compressed_rollouts_are_read() {
    let items = [user("List files"), call("c1", "shell", json!({"command": ["ls", "-l"]}))];
    let document =
        json!({"session": {"id": "old", "timestamp": "2025-04-20T10:00:00.000Z", "instructions": ""}, "items": items});
    let compressed = zstd::encode_all(&jsonl(&rollout(json!({"id": "new"}), &items))[..], 0).unwrap();
    let events = read(&[("a.json", serde_json::to_vec_pretty(&document).unwrap()), ("b.jsonl.zst", compressed)]);
    let calls: Vec<_> =
        actions(&events).iter().map(|e| (e.session.as_deref().unwrap(), e.text.as_deref().unwrap())).collect();
    assert_eq!(calls, [("old", "ls -l"), ("new", "ls -l")]);
    assert_eq!(events[0].time.unwrap().to_string(), "2025-04-20T10:00:00.000000Z");
}

#[test]
fn a_reused_call_id_is_a_new_call_and_an_mcp_message_is_a_tool_call() {
    let mut mcp = call("c0", "send_message", json!({"message": "hello"}));
    mcp["namespace"] = json!("mcp__chat");
    let events = read(&[("r.jsonl", jsonl(&rollout(json!({"id": "t"}), &[call("c0", "shell", json!({})), mcp])))]);
    let calls: Vec<_> =
        events.iter().map(|e| (e.kind.as_str(), e.id.as_deref().unwrap(), e.tool.as_deref().unwrap())).collect();
    assert_eq!(calls, [("tool_call", "t/c0", "shell"), ("tool_call", "t/c0#2", "mcp__chat.send_message")]);
}

#[test]
fn damage_is_reported_by_line_and_loses_nothing_else() {
    let prompt = |uuid: &str, text: &str| claude(uuid, "user", None, json!(text)).to_string();
    let bytes = [
        format!("\u{feff}{}\r\n\r\n", prompt("1", "saved on\u{2028}Windows")).into_bytes(),
        format!("{}{}\n", &prompt("2", "lost")[..40], prompt("3", "after a tear")).into_bytes(),
        format!("\0\0\0{}\n", prompt("4", "after zeros")).into_bytes(),
        format!("{}\n", prompt("5", "half HALF, whole \\ud83d")).replace("HALF", "\\ud83d").into_bytes(),
        b"{\"type\":\"user\",\"text\":\"\xe2\x82\n".to_vec(),
        format!("{0}\n{0}\n{{\"type\":\"new-type\"}}\n", prompt("7", "written twice")).into_bytes(),
    ];
    let folder = folder(&[("s.jsonl", bytes.concat())]);
    let texts: Vec<_> = events(&[folder.path().into()])
        .into_iter()
        .filter(|event| event.hole.is_none())
        .filter_map(|event| event.text)
        .collect();
    assert_eq!(
        texts,
        ["saved on\u{2028}Windows", "after a tear", "after zeros", "half \u{fffd}, whole \\ud83d", "written twice"]
    );
    let files = inspected(&[folder.path().into()]).report.files;
    assert_eq!(files[0].damage.iter().map(|damage| damage.line).collect::<Vec<_>>(), [3, 4, 5, 6]);
}

#[test]
fn a_time_that_cannot_be_read_is_reported() {
    let mut undated = claude("2", "user", None, json!("second"));
    undated["timestamp"] = json!("16/12/2025");
    let folder = folder(&[("s.jsonl", jsonl(&[claude("1", "user", None, json!("first")), undated]))]);
    let files = inspected(&[folder.path().into()]).report.files;
    assert!(matches!(&files[0].damage[..], [damage] if damage.line == 2 && damage.problem.contains("timestamp")));
}

#[test]
fn an_unknown_file_is_an_error_when_named_and_skipped_in_a_folder() {
    let folder = folder(&[("notes.txt", b"hello".to_vec())]);
    assert!(matches!(Plan::find(&[folder.path().join("notes.txt")]), Err(Error::UnknownFormat(_))));
    assert!(matches!(Plan::find(&[folder.path().join("absent")]), Err(Error::Unreadable { .. })));
    let skipped = inspected(&[folder.path().into()]).report.skipped;
    assert!(skipped[0].reason.contains("Claude Code") && skipped[0].reason.contains("Codex"));
}
