use serde_json::json;
use whosent_evidence::Gap;
use whosent_governance::{AccessRequest, Extent, erasure, grants, handover, holds};
use whosent_identity::Role;
use whosent_log::{Capture, Error, TracePiece, ingest::pending_spans};

use crate::{contents::*, support::*};

async fn the_list_the_overview_and_the_session_count_the_same_holes(database: Database) {
    let world = World::new(database).await;
    let call = |id: u32, outcome: &str| json!({"kind": "tool_call", "session": "s", "call_id": id, "tool": "t", "outcome": outcome});
    let sealed = json!({"kind": "spawn_agent", "session": "s", "recipient": "b", "transport": "AA"});
    let result = json!({"kind": "tool_result", "session": "s", "call_id": 2});
    world.send(json!([call(1, "error"), call(2, "success"), result, call(3, "denied"), sealed, {"kind": "prompt", "session": "later"}])).await;
    let reader = world.reader().await;
    let session = reader.session("s", whosent_governance::Stretch::First).await.unwrap().0;
    assert_eq!(
        Vec::from_iter(session.holes().map(|(step, hole)| (step.number, hole.gap))),
        [(1, Gap::ResultNotRecorded), (5, Gap::SealedDelegation)]
    );
    assert_eq!((session.steps[1].retry_of, session.agents.len()), (Some(1), 2));
    assert_eq!(listed(&reader, &filter(&[("gap", "any")])).await, [5, 1]);
    let gaps = reader.overview_of(&filter(&[]), chrono_tz::UTC).await.unwrap().gaps;
    assert_eq!(gaps, [(Gap::SealedDelegation, 1), (Gap::ResultNotRecorded, 1)].into());
    let sessions = reader.sessions(&filter(&[("gap", "sealed_delegation")]), 0, 10).await.unwrap();
    assert_eq!(Vec::from_iter(sessions.iter().map(|one| (one.id.as_str(), one.actions, one.holes))), [("s", 4, 2)]);
    assert_eq!(world.faults().await, []);
}

async fn a_hand_over_has_what_roles_and_grants_allow(database: Database) {
    let world = World::new(database).await;
    let call = json!({"kind": "tool_call", "session": "s", "text": "Mail bo@example.com", "arguments": {"to": "bo@example.com"}});
    world.send_from(&world.source.clone().capturing(Capture::Hook).unwrap(), call).await.unwrap();
    let auditor = world.viewer("a", &[role(Role::Auditor)]).await;
    let responder = world.viewer("r", &[role(Role::Responder)]).await;
    let step = handover::hand_over(&world.ledger, &auditor, SYSTEM, "s").await.unwrap().steps.remove(0);
    assert_eq!((step.text.unwrap(), step.arguments, step.withheld.is_some()), ("Mail [email]".into(), None, true));
    assert_refused!(handover::hand_over(&world.ledger, &responder, SYSTEM, "s").await, Error::Forbidden(_));

    let request = AccessRequest {
        extent: Extent::Session("s".into()),
        reason: "r".into(),
        ticket: "t".into(),
        seconds: 60,
        breaks_glass: true,
    };
    grants::request(&world.ledger, &responder, SYSTEM, request).await.unwrap();
    let step = handover::hand_over(&world.ledger, &responder, SYSTEM, "s").await.unwrap().steps.remove(0);
    assert_eq!(
        (step.text.unwrap(), step.arguments),
        ("Mail bo@example.com".into(), Some(json!({"to": "bo@example.com"})))
    );
    let reader = world.reader().await;
    assert_eq!(
        (listed(&reader, &filter(&[("kind", "access")])).await, listed(&reader, &filter(&[("kind", "export")])).await),
        (vec![4], vec![5, 2])
    );
}

async fn a_trace_without_its_root_ends_after_ten_silent_minutes(database: Database) {
    let world = World::new(database).await;
    let piece = TracePiece { trace: "t".into(), has_root: false, spans: vec![json!({"text": "held", "api_key": "k"})] };
    assert!(!pending_spans::is_to_be_read(
        &pending_spans::add(&world.ledger, &world.source, vec![piece]).await.unwrap()[0]
    ));
    assert!(!dump(&world).await.contains("held"));
    world.set_clock("2026-01-01T00:09:59");
    assert!(pending_spans::due(&world.ledger).await.unwrap().is_empty());
    world.set_clock("2026-01-01T00:10:00");
    let due = pending_spans::due(&world.ledger).await.unwrap().remove(0);
    assert!(pending_spans::has_ended(&world.ledger, &due));
    let ended = pending_spans::pieces_of(&world.ledger, due.key).await.unwrap().unwrap();
    let pieces: Vec<serde_json::Value> = ended.pieces.iter().map(|piece| piece.parse().unwrap()).collect();
    assert_eq!(pieces, [json!([{"text": "held", "api_key": "[secret removed]"}])]);
    pending_spans::release(&world.ledger, &ended).await.unwrap();
    assert!(pending_spans::due(&world.ledger).await.unwrap().is_empty());
}

async fn a_hold_on_a_person_covers_the_results_of_their_calls(database: Database) {
    let world = World::new(database).await;
    let call = json!({"kind": "tool_call", "id": 1, "person": {"subject": "u-1"}});
    world.send(json!([call, {"kind": "tool_result", "caused_by": 1, "text": "kept"}])).await;
    let by = whosent_identity::Viewer::operator();
    holds::place(&world.ledger, &by, SYSTEM, Extent::Person("u-1".into()), "r", time("2027-01-01")).await.unwrap();
    let erased =
        erasure::erase(&world.ledger, &by, SYSTEM, whosent_governance::Erasing::Records(vec![2]), "r").await.unwrap();
    assert_eq!((erased.records, erased.postponed.len()), (0, 1));
}

whosent_testkit::on_both_engines!(
    the_list_the_overview_and_the_session_count_the_same_holes,
    a_hand_over_has_what_roles_and_grants_allow,
    a_trace_without_its_root_ends_after_ten_silent_minutes,
    a_hold_on_a_person_covers_the_results_of_their_calls,
);

#[tokio::test]
async fn what_lies_outside_a_readers_period_is_withheld_and_no_hole() {
    let world = World::new(None).await;
    world.set_clock("2026-03-01");
    let step =
        |kind: &str, time: &str| json!({"kind": kind, "session": "s", "call_id": "c", "text": "t", "time": time});
    world.send(step("tool_call", "2026-01-31T23:59:59Z")).await;
    world.send(step("tool_result", "2026-02-01T00:00:01Z")).await;
    let guest = world
        .reader_with("guest", &[role_for(whosent_identity::Role::Auditor, period("2026-01-01", "2026-02-01"))])
        .await;
    let (session, _) = guest.session("s", whosent_governance::Stretch::First).await.unwrap();
    assert_eq!((session.steps.len(), session.holes().count()), (1, 0));
    assert!(session.steps[0].answer.is_none() && guest.withholds_some_of_session("s").await.unwrap());
    let whole = world
        .reader_with("whole", &[role_for(whosent_identity::Role::Auditor, period("2026-01-01", "2026-03-01"))])
        .await;
    assert!(!whole.withholds_some_of_session("s").await.unwrap());
}
