use std::collections::BTreeSet;

use base64::{Engine, prelude::BASE64_STANDARD};
use futures::future::join_all;
use serde_json::{Value, json};
use whosent_analysis::event::Event;
use whosent_evidence::{Attribution, Authorisation, Header, Kind, merkle::leaf_hash, signing_message};
use whosent_identity::{Viewer, sources};
use whosent_log::{Error, ingest, parse_events};

use crate::support::*;

async fn a_receipt_is_the_signed_header_of_the_stored_record(database: Database) {
    let world = World::new(database).await;
    let call = json!({"kind": "tool_call", "id": "a", "tool": "refund", "person": {"subject": "ada"}, "text": "Pay"});
    let receipts = world.send(json!([call, {"kind": "reply"}])).await;
    let seen: Vec<_> = receipts.iter().map(|it| (it.id.as_deref(), it.index, it.duplicate)).collect();
    assert_eq!(seen, [(Some("a"), 1, false), (None, 2, false)]);

    let key = BASE64_STANDARD.decode(world.reader().await.head().key.splitn(3, '+').last().unwrap()).unwrap();
    let key = ed25519_dalek::VerifyingKey::try_from(&key[1..]).unwrap();
    for receipt in &receipts {
        assert_eq!(world.record(receipt.index).await.leaf_hash, leaf_hash(receipt.signed.header().as_bytes()));
        let signature = BASE64_STANDARD.decode(receipt.signed.signature()).unwrap();
        let signature = ed25519_dalek::Signature::from_slice(&signature).unwrap();
        assert!(key.verify_strict(&signing_message(&receipt.signed.header()), &signature).is_ok());
    }
    let record = world.record(1).await.into_record();
    let facts = record.facts.unwrap();
    assert_eq!((facts.attribution, facts.authorisation), (Some(Attribution::Asserted), Some(Authorisation::Unknown)));
    assert_eq!((facts.source.unwrap(), facts.tool.unwrap()), ("app".into(), "refund".into()));
    assert_eq!((record.person.unwrap().subject, record.summary.unwrap().text), ("ada".into(), "Pay".into()));
    assert_eq!(world.faults().await, []);
}

async fn an_event_sent_again_gets_its_first_receipt(database: Database) {
    let world = World::new(database).await;
    let event = json!({"kind": "prompt", "id": "a", "text": "Hello"});
    let first = world.send(json!([event, event])).await;
    world.set_clock("2026-02-01");
    let again = world.send(event.clone()).await;
    for repeated in [&first[1], &again[0]] {
        assert_eq!((repeated.index, repeated.duplicate, &repeated.signed), (1, true, &first[0].signed));
    }
    assert_eq!(world.size().await, 2);

    let other = source(&world.ledger, SYSTEM, "other", None).await;
    assert!(!world.send_from(&other, event).await.unwrap()[0].duplicate, "each source has its own ids");
}

async fn an_id_with_other_content_is_a_conflict_and_nothing_of_the_request_is_stored(database: Database) {
    let world = World::new(database).await;
    let event = |id: &str, text: &str| json!({"kind": "prompt", "id": id, "text": text});
    world.send(event("a", "one")).await;
    for request in [json!([event("b", "new"), event("a", "two")]), json!([event("b", "one"), event("b", "two")])] {
        let error = world.send_from(&world.source, request).await.unwrap_err();
        assert!(matches!(&error, Error::Conflict(text) if text.starts_with("event 2, field \"id\"")), "{error:?}");
    }
    let receipt = &world.send(event("b", "third")).await[0];
    assert_eq!((receipt.index, receipt.duplicate), (2, false));
}

async fn a_refused_request_does_not_harm_those_that_wait_with_it(database: Database) {
    let world = World::new(database).await;
    world.send(json!({"kind": "prompt", "id": "taken"})).await;
    let request = |n: u32| json!([{"kind": "reply"}, {"kind": "reply", "id": (n % 2 == 1).then_some("taken")}]);
    let answers = join_all((0..20).map(|n| world.send_from(&world.source, request(n)))).await;
    assert_eq!(Vec::from_iter(answers.iter().map(Result::is_ok)), [true, false].repeat(10));
    assert_eq!((world.size().await, world.faults().await), (22, vec![]));
}

async fn a_source_cannot_write_a_kind_of_the_ledgers_own(database: Database) {
    let world = World::new(database).await;
    let events = ["prompt", " Removal"].map(|kind| Event { kind: kind.into(), ..Event::default() });
    assert_refused!(ingest::record(&world.ledger, &world.source, events.into()).await, Error::Invalid(_));
    assert_eq!(world.size().await, 1);

    assert_eq!(world.send(json!({"kind": "daydream"})).await[0].warnings.len(), 1);
    let record = world.record(1).await.into_record();
    assert!(record.header.is(Kind::Other));
    assert_eq!(record.facts.unwrap().source_kind.unwrap(), "daydream");
}

async fn a_persons_key_names_that_person_and_no_other(database: Database) {
    let world = World::new(database).await;
    let laptop = source(&world.ledger, SYSTEM, "laptop", Some("ada")).await;
    let other = json!([{"kind": "prompt"}, {"kind": "prompt", "person": {"subject": "bob"}}]);
    assert_refused!(world.send_from(&laptop, other).await, Error::Forbidden(_));
    world.send_from(&laptop, json!({"kind": "prompt"})).await.unwrap();
    assert_eq!((world.size().await, world.record(1).await.into_record().person.unwrap().subject), (2, "ada".into()));
}

async fn an_import_is_graded_as_such_and_a_grown_transcript_is_no_conflict(database: Database) {
    let world = World::new(database).await;
    let import = sources::for_import(&world.ledger, &Viewer::operator(), SYSTEM, Some("ada")).await.unwrap();
    world.send_from(&import, json!({"kind": "tool_call", "id": "a", "person": {"subject": "ada"}})).await.unwrap();
    for is_repeated in [false, true] {
        let grown = json!({"kind": "tool_call", "id": "a", "outcome": "denied"});
        assert_eq!(world.send_from(&import, grown).await.unwrap()[0].duplicate, is_repeated);
    }
    assert_eq!((world.size().await, world.record(1).await.outcome()), (3, Some("denied")));
    assert_eq!(world.record(1).await.into_record().facts.unwrap().attribution, Some(Attribution::Imported));
}

async fn writers_on_two_handles_never_fork_the_log(database: Database) {
    let world = World::new(database).await;
    let handles = [world.ledger.clone(), world.another_handle().await.unwrap()];
    let writers = (0..16).map(|writer| {
        let ledger = handles[writer % 2].clone();
        let source = world.source.clone();
        tokio::spawn(async move {
            let mut receipts = Vec::new();
            for turn in 0..10 {
                // Every writer also sends the same second event, which only one of them may store.
                let events = json!([{"kind": "reply"}, {"kind": "prompt", "id": turn}]).to_string();
                receipts
                    .extend(ingest::record(&ledger, &source, parse_events(events.as_bytes()).unwrap()).await.unwrap());
            }
            receipts
        })
    });
    let receipts: Vec<_> = join_all(writers).await.into_iter().flat_map(Result::unwrap).collect();
    let mut new: Vec<u64> = receipts.iter().filter(|it| !it.duplicate).map(|it| it.index).collect();
    new.sort_unstable();
    assert_eq!(new, Vec::from_iter(1..=170));

    let stored = world.reader().await.list(&filter(&[]), None, 1000).await.unwrap().records;
    let stored: BTreeSet<_> = stored.iter().map(|record| (record.header.index, record.leaf_hash.0)).collect();
    assert!(
        receipts
            .iter()
            .all(|receipt| stored.contains(&(receipt.index, leaf_hash(receipt.signed.header().as_bytes()).0)))
    );
    assert_eq!(world.faults().await, []);
}

async fn a_future_time_is_clamped_and_kept_as_a_claim(database: Database) {
    let world = World::new(database).await;
    let at = |time: &str| json!({"kind": "reply", "time": time});
    world.send(json!([at("2030-01-01T00:00:00Z"), at("2025-06-01T02:00:00+02:00")])).await;
    for (index, occurred, claimed) in [(1, "2026-01-01", Some("2030-01-01")), (2, "2025-06-01", None)] {
        let record = world.record(index).await.into_record();
        assert_eq!((record.header.occurred, record.facts.unwrap().claimed_time), (time(occurred), claimed.map(time)));
    }
}

async fn a_clock_that_is_set_back_does_not_turn_the_log_back(database: Database) {
    let world = World::new(database).await;
    world.set_clock("2025-01-01");
    let receipts = world.send(json!({"kind": "reply"})).await;
    assert_eq!(Header::parse(&receipts[0].signed.header()).unwrap().recorded, time("2026-01-01"));
    assert_eq!(world.faults().await, []);
}

async fn awkward_text_is_stored_signed_and_found(database: Database) {
    let world = World::new(database).await;
    for name in ["a\0b", "x\u{1f}y", "100% 'sure'? $1 \\", &"한".repeat(341), &"\0".repeat(1024)] {
        // A person's own subject would be masked in the other members.
        let subject = format!("p{}", name.chars().skip(1).collect::<String>());
        let event = json!({"kind": "tool_call", "tool": name, "session": name, "agents": [name], "text": name,
            "person": {"subject": subject}});
        let index = world.send(event).await[0].index;
        assert_eq!(world.record(index).await.into_record().facts.unwrap().tool.unwrap(), name);
        let all = filter(&[("tool", name), ("session", name), ("agent", name), ("person", &subject)]);
        assert_eq!(listed(&world.reader().await, &all).await, [index]);
    }
    assert_eq!(world.faults().await, []);
}

async fn a_request_larger_than_any_one_statement_is_stored_once(database: Database) {
    let world = World::new(database).await;
    assert_eq!(world.send(json!([])).await, []);
    let events: Value = (0..1100).map(|n| json!({"kind": "tool_call", "id": n, "call_id": n})).collect();
    world.send(events.clone()).await;
    assert!(world.send(events).await.iter().zip(1..).all(|(it, index)| it.duplicate && it.index == index));
    assert_eq!((world.size().await, world.faults().await), (1101, vec![]));
}

async fn the_largest_event_that_a_source_can_send_leaves_the_log_checkable(database: Database) {
    let world = World::new(database).await;
    for filler in ["\"", "\u{1}"] {
        let name = filler.repeat(1 << 10);
        let long = filler.repeat(1 << 20);
        let event = json!({"kind": "send_message", "id": name, "agents": vec![&name; 64], "transport": long,
            "text": filler.repeat(300_000), "arguments": [u64::MAX, i64::MIN, f64::MAX]});
        world.send(event).await;
    }
    assert_eq!(world.faults().await, []);
}

whosent_testkit::on_both_engines!(
    the_largest_event_that_a_source_can_send_leaves_the_log_checkable,
    a_receipt_is_the_signed_header_of_the_stored_record,
    an_event_sent_again_gets_its_first_receipt,
    an_id_with_other_content_is_a_conflict_and_nothing_of_the_request_is_stored,
    a_refused_request_does_not_harm_those_that_wait_with_it,
    a_source_cannot_write_a_kind_of_the_ledgers_own,
    a_persons_key_names_that_person_and_no_other,
    an_import_is_graded_as_such_and_a_grown_transcript_is_no_conflict,
    writers_on_two_handles_never_fork_the_log,
    a_future_time_is_clamped_and_kept_as_a_claim,
    a_clock_that_is_set_back_does_not_turn_the_log_back,
    awkward_text_is_stored_signed_and_found,
    a_request_larger_than_any_one_statement_is_stored_once,
);
