//! Faults that users have reported in real transcripts, one test for each.

use std::io::Write;

use serde_json::{Value, json};
use whosent_transcripts::{Options, Plan, crumb::Trust};

use crate::{support::*, traces::*};

const SEALED: &str = "gAAAAABtpUdHYqQ7PaxxdRRsh1l1MmxS9RKj4jUpOsQz0Zx8";

fn prompt(uuid: &str, text: &str) -> String {
    claude(uuid, "user", None, json!(text)).to_string()
}

/// What is read of `middle` between two sound lines, and the lines that are reported.
fn around(middle: impl AsRef<[u8]>) -> (Vec<String>, Vec<u64>) {
    let bytes =
        [prompt("a", "before").as_bytes(), b"\n", middle.as_ref(), b"\n", prompt("z", "after").as_bytes(), b"\n"]
            .concat();
    let files = [("s.jsonl", bytes)];
    let mut lines = outline(&read(&files));
    let damage = report(&files).files.remove(0).damage;
    assert_eq!(lines.extract_if(.., |line| line.ends_with("<damaged_line>")).count(), damage.len());
    assert_eq!((lines.remove(0), lines.pop().unwrap()), ("prompt before".into(), "prompt after".into()));
    (lines, damage.iter().map(|damage| damage.line).collect())
}

fn child_of_parent(copy: &[Value], own: &[Value]) -> Vec<String> {
    let parent = rollout(json!({"id": "parent"}), &[user("Go"), call("c1", "spawn_agent", json!({"message": "Test"}))]);
    let source = json!({"subagent": {"thread_spawn": {"parent_thread_id": "parent"}}});
    let mut child = rollout(json!({"id": "child", "source": source}), own);
    child.splice(1..1, copy.iter().cloned());
    let events = read(&[("child.jsonl", jsonl(&child)), ("parent.jsonl", jsonl(&parent))]);
    actions(&events).iter().map(|event| format!("{} {}", event.agents.len(), event.tool.as_ref().unwrap())).collect()
}

#[test]
fn a_torn_write_loses_only_the_torn_record() {
    assert_eq!(
        around(format!("{}{}", &prompt("b", "lost")[..60], prompt("c", "saved"))),
        (vec!["prompt saved".into()], vec![2])
    );
}

#[test]
fn invalid_utf8_spoils_one_character() {
    let mut line = prompt("b", "cut €").into_bytes();
    line.retain(|&byte| byte != 0xac);
    assert_eq!(around(line), (vec!["prompt cut \u{fffd}".into()], vec![2]));
}

#[test]
fn nul_bytes_are_reported_and_read_past() {
    assert_eq!(around([0; 700]), (vec![], vec![2]));
}

#[test]
fn a_lone_surrogate_becomes_the_replacement_character() {
    assert_eq!(around(prompt("b", "HALF").replace("HALF", "\\ud83d")), (vec!["prompt \u{fffd}".into()], vec![2]));
}

#[test]
fn only_a_line_feed_ends_a_line() {
    assert_eq!(around(prompt("b", "a\u{2028}b\u{2029}c")), (vec!["prompt a\u{2028}b\u{2029}c".into()], vec![]));
}

#[test]
fn a_giant_line_is_a_gap_and_an_inline_image_a_marker() {
    let mut packed = zstd::Encoder::new(Vec::new(), 1).unwrap();
    let image = json!([{"type": "image", "source": {"type": "base64", "data": "QUJD".repeat(1000)}}]);
    writeln!(packed, "{}", claude("a", "user", None, image)).unwrap();
    (0..129).for_each(|_| packed.write_all(&vec![b'x'; 1 << 20]).unwrap());
    writeln!(packed, "\n{}", prompt("z", "after")).unwrap();
    let gap = "gap Line 2 of the transcript: longer than 128 MiB; skipped. <damaged_line>";
    assert_eq!(outline(&read(&[("s", packed.finish().unwrap())])), ["prompt [image]", "prompt after", gap]);
}

#[test]
fn copied_history_with_new_times_is_counted_once() {
    let mut copy =
        rollout(json!({"id": "parent"}), &[user("Go"), call("c1", "spawn_agent", json!({"message": "Test"}))]);
    copy.iter_mut().for_each(|line| line["timestamp"] = json!("2026-12-02T00:00:00Z"));
    assert_eq!(child_of_parent(&copy, &[user("Test"), call("c2", "shell", json!({}))]), ["1 spawn_agent", "2 shell"]);
}

#[test]
fn a_parent_named_only_under_thread_spawn_is_found() {
    assert_eq!(child_of_parent(&[], &[call("c2", "shell", json!({}))]), ["1 spawn_agent", "2 shell"]);
}

#[test]
fn a_line_written_twice_is_read_once() {
    assert_eq!(around(format!("{0}\n{0}", prompt("b", "twice"))), (vec!["prompt twice".into()], vec![]));
}

#[test]
fn lines_that_only_look_alike_are_both_read() {
    let thought =
        |uuid| claude(uuid, "assistant", None, json!([{"type": "thinking", "thinking": "", "signature": SEALED}]));
    assert_eq!(around(format!("{}\n{}", thought("b"), thought("c"))).0, ["reasoning <sealed_reasoning>"; 2]);
}

#[test]
fn a_dangling_parent_is_flagged_and_the_order_followed() {
    let mut orphan = claude("b", "assistant", None, tool_use("t", "Read", json!({})));
    orphan["parentUuid"] = json!("never-written");
    let files = [("s.jsonl", jsonl(&[claude("a", "user", None, json!("Go")), orphan]))];
    let events = read(&files);
    let file = report(&files).files.remove(0);
    assert_eq!((&events[1].caused_by, file.dangling_parents, file.damaged_lines), (&events[0].id, vec![2], 0));
}

#[test]
fn a_repeated_ordinal_drops_nothing() {
    let mut lines = rollout(json!({"id": "t"}), &[user("one"), user("two")]);
    lines.iter_mut().for_each(|line| line["ordinal"] = json!(1));
    assert_eq!(outline(&read(&[("r", jsonl(&lines))])), ["prompt one", "prompt two"]);
}

#[test]
fn a_compressed_rollout_is_read_and_its_twin_adds_nothing() {
    let plain = jsonl(&rollout(json!({"id": "t"}), &[user("one")]));
    let packed = ("r.jsonl.zst", zstd::encode_all(&plain[..], 0).unwrap());
    assert_eq!(outline(&read(std::slice::from_ref(&packed))), ["prompt one"]);
    assert_eq!(outline(&read(&[packed, ("r.jsonl", plain)])), ["prompt one"]);
}

fn task_labelled_encrypted(value: &str) -> Vec<String> {
    let header =
        json!({"type": "input_text", "text": "Message Type: NEW_TASK\nTask name: /root/a\nSender: /root\nPayload:\n"});
    let item = json!({"type": "agent_message", "content": [header, {"type": "encrypted_content", "encrypted_content": value}]});
    outline(&read(&[("r", jsonl(&rollout(json!({"id": "t", "parent_thread_id": "p"}), &[item])))]))
}

#[test]
fn words_that_are_labelled_as_encrypted_are_shown() {
    assert_eq!(task_labelled_encrypted("Run the tests"), ["context Run the tests"]);
}

#[test]
fn ciphertext_is_never_the_task() {
    assert_eq!(task_labelled_encrypted(SEALED), ["context <sealed_delegation>"]);
}

#[test]
fn an_unknown_type_is_kept_as_that() {
    let lines = [codex("session_meta", json!({"id": "t"})), codex("hologram", json!({"a": 1}))];
    let events = read(&[("r", jsonl(&lines))]);
    assert_eq!((events[0].kind.as_str(), &events[0].result), ("codex.hologram", &Some(json!({"a": 1}))));
}

#[test]
fn an_otlp_integer_may_be_a_string_or_a_number() {
    for (time, id) in [(json!("1796117400000000000"), json!("25")), (json!(1796117400000000000_u64), json!(25))] {
        let mut tool = span("01", "", json!({"gen_ai.operation.name": "execute_tool"}));
        tool["startTimeUnixNano"] = time;
        tool["attributes"]
            .as_array_mut()
            .unwrap()
            .push(json!({"key": "gen_ai.tool.call.arguments", "value": {"intValue": id}}));
        let event = read(&[("t", jsonl(&[export(&[tool])]))]).remove(0);
        assert_eq!((event.time.unwrap().brief(), event.arguments), ("2026-12-01T09:30:00Z".into(), Some(json!(25))));
    }
}

#[test]
fn otlp_ids_in_base64_and_hex_are_the_same_ids() {
    let mut tool = span("02", "", json!({"gen_ai.operation.name": "execute_tool"}));
    tool["traceId"] = json!("qqqqqqqqqqqqqqqqqqqqqg==");
    tool["parentSpanId"] = json!("AQEBAQEBAQE=");
    let events = read(&[("t", jsonl(&[export(&[tool]), export(&[agent("01", "", "planner", "Go")])]))]);
    assert_eq!((&events[1].agents, &events[1].caused_by), (&vec!["planner".into()], &events[0].id));
}

#[test]
fn a_line_that_is_still_being_written_is_no_gap_on_record() {
    let folder = folder(&[("s.jsonl", format!("{}\n{}", prompt("a", "one"), &prompt("b", "two")[..50]).into_bytes())]);
    let paths = [folder.path().into()];
    let mut recorded = Vec::new();
    let options = Options { for_the_record: Some(Trust::default()), ..Options::default() };
    let take = |event| {
        recorded.push(event);
        true
    };
    Plan::find(&paths).unwrap().read(&options, &|_| {}, take).unwrap();
    assert_eq!((recorded.len(), events(&paths).len()), (1, 2));
}

#[test]
fn a_file_as_windows_saves_it_reads_the_same() {
    let document = json!({"type": "message", "stop_reason": "end_turn", "content": [{"type": "text", "text": "안녕"}]});
    let indented = format!("\u{feff}{document:#}\n").replace('\n', "\r\n");
    let wide = indented.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [indented.into_bytes(), wide, format!("[\n{document},\n{document}\n]").into_bytes()] {
        assert_eq!(outline(&read(&[("r.json", bytes)])), ["reply 안녕"]);
    }
}

#[test]
fn a_sub_agent_whose_first_line_is_lost_is_not_taken_for_its_parent() {
    let parent = rollout(json!({"id": "parent"}), &[user("Go"), call("c1", "spawn_agent", json!({"message": "Test"}))]);
    let own = jsonl(&[codex("response_item", call("c2", "shell", json!({})))]);
    let child = [b"{\"timestamp\":\"20\n".to_vec(), jsonl(&parent), own].concat();
    let events = read(&[("rollout-019dbc03-79ee-7ee0-b40b-26920c74c524.jsonl", child), ("z.jsonl", jsonl(&parent))]);
    let depths = Vec::from_iter(actions(&events).iter().map(|event| (event.tool.clone().unwrap(), event.agents.len())));
    assert_eq!(depths, [("spawn_agent".into(), 1), ("shell".into(), 2)]);
}
