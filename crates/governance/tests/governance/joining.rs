//! Which reports are of one action, and what retention, erasure and holds make of such a group.

use serde_json::{Value, json};
use whosent_governance::{Erasing, Extent, erasure, holds};
use whosent_identity::{Viewer, sources};
use whosent_log::{Capture, ingest::unread};

use crate::{contents::dump, support::*};

fn call(person: &str, session: Option<&str>, tool: &str) -> Value {
    json!({"kind": "tool_call", "person": {"subject": person}, "session": session, "call_id": "call_0", "tool": tool})
}

fn with(mut event: Value, member: &str, value: Value) -> Value {
    event[member] = value;
    event
}

async fn actions(world: &World, terms: &[(&str, &str)]) -> Vec<u64> {
    listed(&world.reader().await, &filter(&[&[("kind", "action")], terms].concat())).await
}

async fn another_persons_call_id_hides_nothing(database: Database) {
    let world = World::new(database).await;
    let other = source(&world.ledger, SYSTEM, "other", None).await;
    for session in [None, Some("shared")] {
        world.send(call("ada", session, "read")).await;
        world.send_from(&other, call("bo", session, "drop_table")).await.unwrap();
    }
    assert_eq!(actions(&world, &[]).await, [4, 3, 2, 1]);
    assert_eq!(actions(&world, &[("person", "bo"), ("tool", "drop_table")]).await, [4, 2]);
}

async fn another_persons_result_gives_a_call_no_outcome(database: Database) {
    let world = World::new(database).await;
    let other = source(&world.ledger, SYSTEM, "other", Some("bo")).await;
    world.send(call("ada", Some("s"), "pay")).await;
    let result = json!({"kind": "tool_result", "session": "s", "call_id": "call_0", "outcome": "denied"});
    world.send_from(&other, result).await.unwrap();
    assert_eq!(world.record(1).await.outcome(), None);
}

async fn two_sources_without_a_session_report_two_calls(database: Database) {
    let world = World::new(database).await;
    let other = source(&world.ledger, SYSTEM, "other", None).await;
    world.send(call("ada", None, "read")).await;
    world.send_from(&other, call("ada", None, "read")).await.unwrap();
    assert_eq!(actions(&world, &[]).await, [2, 1]);
}

async fn a_later_report_fills_in_the_outcome_and_the_chain(database: Database) {
    let world = World::new(database).await;
    let other = source(&world.ledger, SYSTEM, "other", None).await;
    let vague = with(call("ada", Some("s"), "pay"), "approximate", json!(["agents"]));
    world.send(with(vague, "agents", json!(["main", "b"]))).await;
    let full = with(call("ada", Some("s"), "pay"), "agents", json!(["main", "a", "b"]));
    world.send_from(&other, with(full, "outcome", "denied".into())).await.unwrap();

    let record = world.record(1).await;
    assert_eq!(record.outcome(), Some("denied"));
    assert_eq!(record.facts.as_ref().unwrap().agents, ["main", "a", "b"]);
    assert_eq!(actions(&world, &[("outcome", "denied"), ("agent", "a")]).await, [1]);
    assert_eq!(world.faults().await, []);
}

async fn a_result_that_comes_before_its_call_is_its_result(database: Database) {
    let world = World::new(database).await;
    world.send(json!({"kind": "tool_result", "session": "s", "call_id": "call_0", "outcome": "timeout"})).await;
    world.send(call("ada", Some("s"), "pay")).await;
    assert_eq!(actions(&world, &[("outcome", "timeout")]).await, [2]);
    assert_eq!(world.faults().await, []);
}

async fn erasing_a_record_erases_its_other_reports_and_not_its_result(database: Database) {
    let world = World::new(database).await;
    let other = source(&world.ledger, SYSTEM, "other", None).await;
    world.send(call("ada", Some("s"), "pay")).await;
    let fuller = with(call("ada", Some("s"), "pay"), "resource", "zeppelin".into());
    world.send_from(&other, with(fuller, "text", "Buy the airship".into())).await.unwrap();
    world.send(json!({"kind": "tool_result", "session": "s", "call_id": "call_0", "text": "Paid"})).await;
    assert_eq!(world.record(1).await.summary.as_ref().unwrap().text, "Buy the airship");

    let erased =
        erasure::erase(&world.ledger, &Viewer::operator(), SYSTEM, Erasing::Records(vec![1]), "Asked").await.unwrap();
    let stored = dump(&world).await;
    assert!(!stored.contains("zeppelin") && !stored.contains("airship"));
    assert_eq!((erased.records, &world.record(3).await.summary.as_ref().unwrap().text[..]), (2, "Paid"));
    assert_eq!(world.faults().await, []);
}

async fn erasing_a_person_erases_their_reports_that_name_nobody(database: Database) {
    let world = World::new(database).await;
    let other = source(&world.ledger, SYSTEM, "ada-laptop", None).await;
    let nameless = |id, text| json!({"kind": "tool_call", "session": "s", "call_id": id, "tool": "pay", "text": text});
    world.send(json!([nameless("call_0", "Buy the airship"), nameless("call_1", "Not hers")])).await;
    world.send_from(&other, call("ada", Some("s"), "pay")).await.unwrap();
    unread::count(&world.ledger, &other, &[("a line".into(), 1)].into()).await.unwrap();

    let ada = Erasing::Person { subject: "ada".into(), issuer: None };
    erasure::erase(&world.ledger, &Viewer::operator(), SYSTEM, ada, "Asked").await.unwrap();
    let stored = dump(&world).await;
    assert_eq!((stored.contains("airship"), stored.contains("Not hers")), (false, true));
    assert_eq!(world.reader().await.unread().await.unwrap(), []);
    assert_eq!(world.faults().await, []);
}

async fn erasing_a_person_erases_a_nameless_message_that_is_only_ciphertext(database: Database) {
    let world = World::new(database).await;
    let other = source(&world.ledger, SYSTEM, "other", Some("ada")).await;
    let message = json!({"kind": "send_message", "session": "s", "call_id": "call_0", "recipient": "worker"});
    world.send(with(message.clone(), "transport", "AAAA".into())).await;
    world.send_from(&other, message).await.unwrap();

    let ada = Erasing::Person { subject: "ada".into(), issuer: None };
    erasure::erase(&world.ledger, &Viewer::operator(), SYSTEM, ada, "Asked").await.unwrap();
    assert!(world.sql("SELECT idx FROM records WHERE transport IS NOT NULL").await.is_empty());
}

async fn importing_a_fork_again_brings_back_nothing_that_was_erased(database: Database) {
    let world = World::new(database).await;
    let import = sources::for_import(&world.ledger, &Viewer::operator(), SYSTEM, None).await.unwrap();
    let line = |session: &str| {
        json!({"kind": "prompt", "id": format!("{session}/u1"), "session": session, "agents": ["claude-code"],
            "time": "2025-12-01T10:00:00Z", "text": "Buy the airship", "person": {"subject": "ada"}})
    };
    let files = json!([line("origin"), line("fork")]);
    world.send_from(&import, files.clone()).await.unwrap();
    assert_eq!(listed(&world.reader().await, &filter(&[("kind", "prompt")])).await, [1]);

    let ada = Erasing::Person { subject: "ada".into(), issuer: None };
    erasure::erase(&world.ledger, &Viewer::operator(), SYSTEM, ada, "Asked").await.unwrap();
    world.send_from(&import, files).await.unwrap();
    assert!(!dump(&world).await.contains("airship"));
}

async fn a_report_cannot_take_another_persons_name_once_it_has_joined(database: Database) {
    let world = World::new(database).await;
    let hook = source(&world.ledger, SYSTEM, "hook", None).await.capturing(Capture::Hook).unwrap();
    world.send(call("bo", Some("s"), "pay")).await;
    let nameless = json!({"kind": "tool_call", "id": 1, "session": "s", "call_id": "call_0", "tool": "pay"});
    let adas = with(with(call("ada", Some("s"), "pay"), "id", 1.into()), "text", "Her words".into());
    world.send_from(&hook, json!([nameless, adas])).await.unwrap();
    assert_eq!((world.size().await, world.record(1).await.summary.clone()), (3, None));
}

async fn a_hold_covers_a_result_that_could_not_join_its_call(database: Database) {
    let world = World::new(database).await;
    let result = json!({"kind": "tool_result", "caused_by": 1, "person": {"subject": "bo"}, "text": "Kept"});
    world.send(json!([with(call("ada", Some("s"), "pay"), "id", 1.into()), result])).await;
    let by = Viewer::operator();
    holds::place(&world.ledger, &by, SYSTEM, Extent::Person("ada".into()), "A case", time("2027-01-01")).await.unwrap();
    let erased = erasure::erase(&world.ledger, &by, SYSTEM, Erasing::Records(vec![2]), "Asked").await.unwrap();
    assert_eq!((erased.records, erased.postponed.len()), (0, 1));
}

async fn a_hold_on_a_person_covers_a_report_that_names_nobody(database: Database) {
    let world = World::new(database).await;
    let other = source(&world.ledger, SYSTEM, "other", None).await;
    world.send(call("ada", Some("s"), "pay")).await;
    let nameless = json!({"kind": "tool_call", "session": "s", "call_id": "call_0", "tool": "pay", "text": "Kept"});
    world.send_from(&other, nameless).await.unwrap();
    let by = Viewer::operator();
    holds::place(&world.ledger, &by, SYSTEM, Extent::Person("ada".into()), "A case", time("2027-01-01")).await.unwrap();
    let erased = erasure::erase(&world.ledger, &by, SYSTEM, Erasing::Records(vec![2]), "Asked").await.unwrap();
    assert_eq!((erased.records, erased.postponed.len()), (0, 1));
}

whosent_testkit::on_both_engines!(
    another_persons_call_id_hides_nothing,
    another_persons_result_gives_a_call_no_outcome,
    two_sources_without_a_session_report_two_calls,
    a_later_report_fills_in_the_outcome_and_the_chain,
    a_result_that_comes_before_its_call_is_its_result,
    erasing_a_record_erases_its_other_reports_and_not_its_result,
    erasing_a_person_erases_their_reports_that_name_nobody,
    erasing_a_person_erases_a_nameless_message_that_is_only_ciphertext,
    importing_a_fork_again_brings_back_nothing_that_was_erased,
    a_report_cannot_take_another_persons_name_once_it_has_joined,
    a_hold_covers_a_result_that_could_not_join_its_call,
    a_hold_on_a_person_covers_a_report_that_names_nobody,
);
