//! An erasure that comes between a span's acknowledgement and its record.

use serde_json::json;
use whosent_governance::{Postponed, erasure};
use whosent_identity::Viewer;
use whosent_log::{TracePiece, ingest::pending_spans};
use whosent_testkit::on_both_engines;

use crate::support::*;

async fn an_erasure_waits_for_the_persons_spans_and_takes_their_records_too(database: Database) {
    let world = World::new(database).await;
    let ledger = &world.ledger;
    let prompt = |subject: &str| json!({"kind": "prompt", "person": {"subject": subject}, "text": "Go on"});
    let first = world.add(prompt("ada@corp.example")).await;
    world.add(prompt("bo@corp.example")).await;
    let piece =
        TracePiece { trace: "t".into(), has_root: false, spans: vec![json!({"user.email": "ada@corp.example"})] };
    pending_spans::add(ledger, &world.source, vec![piece]).await.unwrap();
    assert!(world.erase_person("bo@corp.example").await.unwrap().is_complete);

    let erased = world.erase_person("ada@corp.example").await.unwrap();
    assert_eq!((erased.is_complete, erased.postponed), (false, vec![Postponed::Telemetry]));
    assert_eq!(world.parts_of(first).await, "facts");

    // This stands in for the server's job, which records a silent trace and then lets it go.
    world.set_clock("2026-01-01T00:11:00Z");
    let late = world.add(prompt("ada@corp.example")).await;
    let trace = pending_spans::find(ledger, &world.source, "t").await.unwrap().unwrap();
    pending_spans::release(ledger, &trace).await.unwrap();
    erasure::finish(ledger).await.unwrap();
    assert_eq!(world.parts_of(late).await, "facts");
    assert!(erasure::queued(ledger, &Viewer::operator(), SYSTEM).await.unwrap().is_empty());
}

on_both_engines!(an_erasure_waits_for_the_persons_spans_and_takes_their_records_too);
