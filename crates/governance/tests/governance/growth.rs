//! Erasure and retention cost what their own records cost, and give the room back.

use serde_json::{Value, json};
use sqlx::{Executor, Row};
use whosent_governance::{
    Erasing,
    erasure::{self, word_filters},
    retention,
};
use whosent_identity::Viewer;

use crate::{contents::*, support::*};

const SUBJECT: &str = "joerg@leaver.example";
const BLOCK: usize = 128;

/// One block for each way in which a text can name him, between blocks that do not.
fn history() -> Value {
    let plain = json!({"kind": "tool_call", "person": {"subject": "bob"}, "text": "Looked up the open invoices"});
    let mentions = [
        json!({"text": "Ask Jörg Straßer"}),
        json!({"text": "for STRASSER, JOERG"}),
        json!({"resource": "/home/joerg.strasser/notes"}),
        json!({"resource": "crm?q=J%C3%B6rg+Stra%C3%9Fer"}),
        json!({"arguments": {"to": "Joerg@Leaver.example"}}),
        json!({"arguments": r#"{"name":"J\u00f6rg Stra\u00dfer"}"#}),
        json!({"session": "jorg-strasser-1"}),
        json!({"person": {"subject": SUBJECT, "name": "Jörg Straßer"}}),
    ];
    let blocks = |mention: Value| {
        let mut events = vec![plain.clone(); 2 * BLOCK];
        events[BLOCK + 5].as_object_mut().unwrap().extend(mention.as_object().unwrap().clone());
        events
    };
    mentions.into_iter().flat_map(blocks).collect()
}

async fn world_with_history(database: Database) -> World {
    let world = World::new(database).await;
    world.change_policy(|policy| policy.keeps_arguments = true).await;
    // In two goes, since a name that is known is masked.
    let Value::Array(mut events) = history() else { panic!() };
    let his = events.split_off(14 * BLOCK);
    world.send(json!(events)).await;
    world.send(json!(his)).await;
    world
}

async fn reached(world: &World) -> (u64, u64, u64) {
    let erasing = Erasing::Person { subject: SUBJECT.into(), issuer: None };
    let preview = erasure::preview(&world.ledger, &Viewer::operator(), SYSTEM, erasing).await.unwrap();
    (preview.targeted, preview.mentioning, preview.candidates)
}

async fn build_filters(world: &World) {
    while word_filters::build_some(&world.ledger).await.unwrap() > 0 {}
}

async fn word_filters_hide_no_mention_and_spare_the_other_blocks(database: Database) {
    let world = world_with_history(database).await;
    let unfiltered = reached(&world).await;
    assert_eq!(unfiltered, (1, 1, 6));
    build_filters(&world).await;
    assert_eq!(reached(&world).await, unfiltered);

    // A mention that was away while its filter was built is found only if its block is read.
    let mention = row(2 + BLOCK as i64 + 5);
    world.sql(&format!("CREATE TABLE away AS SELECT summary FROM records WHERE {mention}")).await;
    world.sql(&format!("UPDATE records SET summary = NULL WHERE {mention}")).await;
    world.sql("UPDATE word_filters SET sealed = NULL").await;
    build_filters(&world).await;
    world.sql(&format!("UPDATE records SET summary = (SELECT summary FROM away) WHERE {mention}")).await;
    assert_eq!(reached(&world).await, (1, 1, 5));
    world.sql("UPDATE word_filters SET sealed = substr(sealed, 2) WHERE block = 1").await;
    assert_eq!(reached(&world).await, unfiltered, "a block whose filter is damaged is read");
}

async fn an_erasure_discards_the_filters_that_knew_the_person(database: Database) {
    let world = world_with_history(database).await;
    build_filters(&world).await;
    let erased = world.erase_person(SUBJECT).await.unwrap();
    world.erase_candidates(&erased).await;
    let unbuilt = world.sql("SELECT block FROM word_filters WHERE sealed IS NULL ORDER BY block").await;
    assert_eq!(Vec::from_iter(unbuilt.iter().map(|row| row.get::<i64, _>(0))), [1, 3, 5, 7, 9, 11, 13, 15]);
}

async fn a_command_masks_its_reason_without_loading_every_name(database: Database) {
    let world = World::new(database).await;
    let mut events = vec![json!({"kind": "reply", "person": {"subject": "bob"}}); 40 * BLOCK];
    events[5]["person"] = json!({"subject": "u-1", "name": "Jörg Straßer"});
    events[9 * BLOCK]["about"] = json!([{"subject": "c-1", "name": "Quilla Vexley"}]);
    world.send(json!(events)).await;
    build_filters(&world).await;
    world.send(json!({"kind": "reply", "person": {"subject": "u-2", "name": "Odile Newcomer"}})).await;
    let command = world.another_handle().await.unwrap();
    let reason = "J. Straßer, Vexley, Quilla and Odile Newcomer asked for Anna Other";
    let erased =
        erasure::erase(&command, &Viewer::operator(), SYSTEM, Erasing::Records(vec![300]), reason).await.unwrap();
    assert_eq!(erased.reason, "[name], [name] and [name] asked for Anna Other");
    assert!(!whosent_log::masking::has_names_loaded(&command, world.reader().await.head()));
}

whosent_testkit::on_both_engines!(
    a_command_masks_its_reason_without_loading_every_name,
    word_filters_hide_no_mention_and_spare_the_other_blocks,
    an_erasure_discards_the_filters_that_knew_the_person
);

/// A backup is a long read.
#[tokio::test(flavor = "multi_thread")]
async fn an_erasure_during_a_long_read_holds_up_no_writer_and_finishes_after_it() {
    let world = world_with_history(None).await;
    let mut reading = world.connect().await;
    reading.execute("BEGIN; SELECT COUNT(*) FROM records").await.unwrap();
    let write = async {
        loop {
            world.send(json!({"kind": "reply"})).await;
            tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        }
    };
    let erased = tokio::select! { erased = world.erase_person(SUBJECT) => erased.unwrap(), () = write => panic!() };
    assert!(erased.is_unfinished && files(&world).contains(SUBJECT));

    reading.execute("COMMIT").await.unwrap();
    world.set_clock("2026-01-02");
    erasure::finish(&world.ledger).await.unwrap();
    assert!(!files(&world).contains(SUBJECT));
    assert_eq!(erasure::queued(&world.ledger, &Viewer::operator(), SYSTEM).await.unwrap().len(), 0);
}

#[tokio::test]
async fn retention_frees_four_fifths_of_the_bytes_that_it_removes() {
    let world = World::new(None).await;
    let text = "Compare each open invoice with its purchase order and the goods received. ".repeat(3);
    let event = |number| json!({"kind": "tool_call", "id": number, "person": {"subject": "bob"}, "tool": "lookup", "text": text});
    world.send((0..4000).map(event).collect()).await;
    let in_use = async || {
        let select = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
        world.sql(select).await[0].get::<i64, _>(0) as usize
    };
    let parts: usize = stored_parts(&world).await.values().map(Vec::len).sum();
    let before = in_use().await;
    world.set_clock("2028-06-01");
    retention::run(&world.ledger, false).await.unwrap().pop().unwrap().unwrap();
    let freed = before - in_use().await;
    assert!(freed >= parts * 4 / 5, "{freed} of {parts} bytes");
    assert_eq!(world.faults().await, []);
}
