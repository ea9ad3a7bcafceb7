use serde_json::{Value, json};
use whosent_evidence::{Facts, Kind};

use crate::support::*;

fn call(id: &str, amount: u32) -> Value {
    json!({"kind": "tool_call", "id": id, "session": "s", "call_id": "c", "tool": "pay", "arguments": {"sum": amount}})
}

async fn facts(world: &World, index: u64) -> Facts {
    world.record(index).await.into_record().facts.unwrap()
}

async fn a_second_source_adds_a_sighting_and_no_action(database: Database) {
    let world = World::new(database).await;
    let hook = source(&world.ledger, SYSTEM, "hook", None).await;
    world.send(call("a", 5)).await;
    let mut fuller = call("b", 5);
    fuller["outcome"] = "success".into();
    world.send_from(&hook, fuller).await.unwrap();

    assert!(world.record(2).await.header.is(Kind::DuplicateReport));
    let sighting = facts(&world, 2).await;
    assert_eq!((sighting.refs, sighting.contradicts), (vec![1], vec![]));
    assert_eq!(listed(&world.reader().await, &filter(&[("kind", "action")])).await, [1]);
    assert_eq!(world.faults().await, []);
}

async fn a_sighting_that_contradicts_is_kept_and_flagged(database: Database) {
    let world = World::new(database).await;
    let hook = source(&world.ledger, SYSTEM, "hook", None).await;
    world.send(call("a", 5)).await;
    let mut other = call("b", 500);
    other["tool"] = "refund".into();
    let receipts = world.send_from(&hook, other).await.unwrap();
    assert_eq!(receipts[0].warnings, ["record 1 reports this call otherwise, in: tool, arguments"]);
    assert_eq!(facts(&world, 2).await.contradicts, ["tool", "arguments"]);
    assert_eq!(facts(&world, 1).await.contradicts, ["arguments", "tool"]);
    let signed = world.stored(world.reader().await.head().id, 1).await.record_without_summary().unwrap();
    assert_eq!(signed.facts.unwrap().tool.unwrap(), "pay");
}

async fn a_result_is_linked_to_the_call_of_its_own_session(database: Database) {
    let world = World::new(database).await;
    let result = |session: &str| json!({"kind": "tool_result", "session": session, "call_id": "c"});
    world.send(json!([call("a", 5), result("s")])).await;
    world.send(json!([result("s"), result("another")])).await;
    for (index, refs) in [(2, vec![1]), (3, vec![1]), (4, vec![])] {
        assert_eq!(facts(&world, index).await.refs, refs);
    }
    let (effects, more) = world.reader().await.effects(1).await.unwrap();
    assert_eq!((indexes(&effects), more), (vec![2, 3], false));
}

async fn a_call_id_that_one_source_uses_again_is_another_call(database: Database) {
    let world = World::new(database).await;
    world.send(call("a", 5)).await;
    world.send(call("b", 6)).await;
    world.send(json!({"kind": "tool_result", "session": "s", "call_id": "c"})).await;
    assert!(world.record(2).await.header.is_action());
    assert_eq!(facts(&world, 3).await.refs, [2]);
}

async fn a_trail_leads_from_a_sub_agents_call_back_to_the_prompt(database: Database) {
    let world = World::new(database).await;
    world.send(json!([{"kind": "prompt", "id": "p"}, {"kind": "spawn_agent", "id": "s", "caused_by": "p"}])).await;
    let calls = json!([{"kind": "tool_call", "caused_by": "s"}, {"kind": "tool_call", "caused_by": "unheard of"}]);
    let receipts = world.send(calls).await;
    assert_eq!((receipts[0].warnings.len(), receipts[1].warnings.len()), (0, 1));
    let reader = world.reader().await;
    assert_eq!(indexes(&reader.trail(3).await.unwrap().causes), [2, 1]);
    assert!(reader.trail(4).await.unwrap().causes.is_empty());
}

async fn what_a_sighting_caused_points_at_the_action_itself(database: Database) {
    let world = World::new(database).await;
    let hook = source(&world.ledger, SYSTEM, "hook", None).await;
    let reply = json!({"kind": "reply", "caused_by": "b"});
    world.send(call("a", 5)).await;
    world.send_from(&hook, json!([call("b", 5), reply])).await.unwrap();
    world.send_from(&hook, reply).await.unwrap();
    assert_eq!((facts(&world, 3).await.refs, facts(&world, 4).await.refs), (vec![1], vec![1]));
}

async fn nothing_is_linked_across_systems(database: Database) {
    let world = World::new(database).await;
    let other = world.add_system("payroll").await;
    world.send_from(&other, call("a", 5)).await.unwrap();
    let receipt = &world.send(call("a", 6)).await[0];
    assert_eq!((receipt.duplicate, receipt.warnings.len()), (false, 0));
    assert!(world.record(1).await.header.is_action());
}

whosent_testkit::on_both_engines!(
    a_second_source_adds_a_sighting_and_no_action,
    a_sighting_that_contradicts_is_kept_and_flagged,
    a_result_is_linked_to_the_call_of_its_own_session,
    a_call_id_that_one_source_uses_again_is_another_call,
    a_trail_leads_from_a_sub_agents_call_back_to_the_prompt,
    what_a_sighting_caused_points_at_the_action_itself,
    nothing_is_linked_across_systems,
);
