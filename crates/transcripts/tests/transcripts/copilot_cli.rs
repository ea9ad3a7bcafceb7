//! Copilot CLI's captures, and changes to them for what the captured runs do not reach.

use serde_json::{Value, json};
use whosent_evidence::{Gap, Outcome};

use crate::{captures::*, support::*};

const TIDY: &str = "Tidy the shop [[start]]";
const GREET: &str = "Now greet the customer [[again]]";

fn session(events: &[(&str, Value)]) -> Vec<Value> {
    let all = [("session.start", json!({"sessionId": "s"}))].into_iter().chain(events.iter().cloned());
    all.enumerate()
        .map(|(at, (kind, data))| json!({"type": kind, "id": at.to_string(), "parentId": null, "data": data}))
        .collect()
}

fn request(id: &str, tool: &str) -> (&'static str, Value) {
    ("assistant.message", json!({"toolRequests": [{"toolCallId": id, "name": tool, "arguments": {}}]}))
}

fn answered(id: &str, text: &str) -> (&'static str, Value) {
    ("tool.execution_complete", json!({"toolCallId": id, "success": true, "result": {"content": text}}))
}

#[test]
fn a_resumed_session_with_nested_sub_agents() {
    let events = events(&[capture("copilot-cli")]);
    assert_eq!(texts(&events, "prompt"), [TIDY, GREET]);
    assert_eq!(texts(&events, "reply"), ["I have said it.", "I have read it.", "All done.", "Good morning."]);
    assert_eq!(
        described(&events),
        [
            "copilot-cli | bash | success | echo hello",
            "copilot-cli | bash | error | ls missing",
            "copilot-cli | bash | denied | touch x",
            "copilot-cli | create | denied | /machine/work/out.txt",
            "copilot-cli | task | success | Read the notes [[a]]",
            "copilot-cli > general-purpose | view | success | /machine/work/notes.txt",
            "copilot-cli > general-purpose | task | success | Say it aloud [[b]]",
            "copilot-cli > general-purpose > task | bash | success | echo nine",
            "copilot-cli | bash | success | echo welcome",
        ]
    );
    assert_eq!(trail(&events, "echo nine"), ["Say it aloud [[b]]", "Read the notes [[a]]", TIDY]);
    assert_eq!(texts(&events, "override"), Vec::<&str>::new());
}

#[test]
fn work_in_the_background_ends_late_and_the_harnesss_own_calls_are_no_actions() {
    let events = events(&[capture("copilot-cli-background")]);
    assert_eq!((texts(&events, "prompt"), texts(&events, "reply").len()), (vec![TIDY], 3));
    let mut actions = described(&events);
    actions.sort();
    assert_eq!(
        actions,
        [
            "copilot-cli > general-purpose | bash | success | cat notes.txt",
            "copilot-cli > general-purpose | bash | success | echo nine",
            "copilot-cli | bash | error | sleep 2; exit 3",
            "copilot-cli | bash | success | echo replace-me",
            "copilot-cli | bash | success | sleep 4",
            "copilot-cli | read_agent | success | -",
            "copilot-cli | read_agent | success | -",
            "copilot-cli | task | success | Read the notes [[a]]",
            "copilot-cli | write_agent | success | Say it [[b]]",
        ]
    );
    assert_eq!(trail(&events, "echo nine"), ["Say it [[b]]", TIDY]);
}

#[test]
fn arguments_that_a_hook_may_have_replaced_are_approximate() {
    let is_in_doubt = |run| actions(&events(&[capture(run)]))[0].approximate.contains(&"arguments".into());
    assert_eq!(["copilot-cli-background", "copilot-cli"].map(is_in_doubt), [true, false]);
}

#[test]
fn sub_agents_are_also_known_by_their_calls_alone() {
    let mut lines = values_of("copilot-cli");
    let expected = described(&read_values(&lines));
    lines.retain(|line| {
        line["agentId"].is_null() || line["data"]["parentToolCallId"].is_string() || line["type"] == "subagent.started"
    });
    lines.iter_mut().for_each(|line| line["agentId"] = Value::Null);
    assert_eq!(described(&read_values(&lines)), expected);
}

#[test]
fn a_fork_does_not_repeat_its_origin() {
    let original = values_of("copilot-cli");
    let resumed = original.iter().position(|line| line["type"] == "session.resume").unwrap();
    let mut fork = original.clone();
    fork[0]["data"] = json!({"sessionId": "fork", "startTime": original[resumed]["timestamp"]});
    let events = read(&[("a.jsonl", jsonl(&original[..resumed])), ("b.jsonl", jsonl(&fork))]);
    assert_eq!(described(&events), described(&read_values(&original)));
    assert_eq!(texts(&events, "prompt"), [TIDY, GREET]);
    assert_eq!(events.last().unwrap().session.as_deref(), Some("fork"));
}

#[test]
fn only_the_persons_words_are_prompts() {
    let events = read_values(&session(&[
        ("user.message", json!({"content": "A skill's text", "source": "skill-pdf"})),
        ("user.message", json!({"content": "Go on", "isAutopilotContinuation": true})),
        ("user.message", json!({"content": "From a peer", "source": "agent-7"})),
        ("user.message", json!({"content": "From anywhere", "source": "new-source"})),
        ("user.message", json!({"content": "Read it", "transformedContent": "Read it\n<file>a</file>"})),
    ]));
    let author = |at: usize| json!(events[at].author);
    assert_eq!([0, 1, 2, 3].map(author), ["harness", "harness", "agent", "unknown"]);
    assert_eq!(outline(&events[4..]), ["context <file>a</file>", "prompt Read it"]);
}

#[test]
fn a_decision_is_the_persons_only_if_the_file_says_so() {
    let decided = |result: Value, source: Value| {
        let decision = json!({"toolCallId": "c", "result": result, "decisionSource": source});
        let events = read_values(&session(&[request("c", "edit"), ("permission.completed", decision)]));
        (events[0].outcome, outline(&events[1..]))
    };
    let refused = json!({"kind": "denied-interactively-by-user", "feedback": "Not that"});
    let by_person = vec!["override edit".into(), "prompt Not that".into()];
    assert_eq!(decided(refused.clone(), json!("human_response")), (Some(Outcome::Denied), by_person));
    assert_eq!(decided(refused, Value::Null), (Some(Outcome::Denied), vec![]));
    assert_eq!(decided(json!({"kind": "approved"}), json!("human_response")), (None, vec!["approval edit".into()]));
    assert_eq!(decided(json!({"kind": "approved"}), json!("host_policy")), (None, vec![]));
}

#[test]
fn a_command_has_no_outcome_until_its_exit_code_is_read() {
    let lines = session(&[
        request("c", "bash"),
        answered("c", "<command started in background with shellId: 4>"),
        request("d", "read_bash"),
        answered("d", "<shellId: 4 completed with exit code 0>\n<shellId: 4 completed with exit code 2>"),
    ]);
    let outcomes = |lines| Vec::from_iter(actions(&read_values(lines)).iter().map(|action| action.outcome));
    assert_eq!(outcomes(&lines[..3]), [None]);
    assert_eq!(outcomes(&lines), [Some(Outcome::Error), Some(Outcome::Success)]);
}

#[test]
fn the_persons_own_command_is_no_action() {
    let asked = json!({"toolCallId": "c", "toolName": "local_shell", "arguments": {"command": "ls"}});
    let events = read_values(&session(&[("tool.user_requested", asked), answered("c", "notes.txt")]));
    assert_eq!(Vec::from_iter(events.iter().map(|event| &event.kind)), ["context", "context"]);
}

#[test]
fn sealed_reasoning_a_compaction_and_a_stop_that_is_the_persons_only_if_it_says_so() {
    let lines = session(&[
        ("assistant.message", json!({"reasoningOpaque": "c2VhbGVk"})),
        ("session.compaction_complete", json!({"summaryContent": "So far"})),
        ("abort", json!({"reason": "user_initiated"})),
        ("abort", json!({"reason": "autopilot_credit_limit"})),
    ]);
    let events = read_values(&lines);
    assert_eq!(events[0].hole.unwrap().gap, Gap::SealedReasoning);
    assert_eq!(outline(&events[1..]), ["compaction So far", "stop Interrupted the agent.", "copilot-cli.abort"]);
    assert_eq!(report(&[("events.jsonl", jsonl(&lines))]).files[0].counts.opaque_items, 1);
}
