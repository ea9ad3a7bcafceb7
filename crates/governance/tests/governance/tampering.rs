use serde_json::json;
use sqlx::{AssertSqlSafe, Row};
use whosent_evidence::verify::verify;
use whosent_governance::BundleOptions;
use whosent_log::{ADMIN_LOG, Error};

use crate::{
    contents::{files, tables},
    support::*,
};

const TARGET: i64 = 3;

/// Records 1 to 5, of which the target has every part that a source can give and every search column.
async fn five_records(database: Database) -> World {
    let world = World::new(database).await;
    let full = json!({"kind": "tool_call", "caused_by": "p", "session": "s", "agents": ["main"], "tool": "pay",
        "outcome": "ok", "person": {"subject": "ada"}, "text": "t", "arguments": 1, "note": 1, "transport": "AAAA"});
    let reply = json!({"kind": "reply"});
    world.send(json!([{"kind": "prompt", "id": "p"}, reply, full, reply, reply])).await;
    assert_eq!(world.faults().await, []);
    world
}

async fn first_fault(world: &World) -> Option<i64> {
    world.faults().await.first()?.index.map(u64::cast_signed)
}

async fn damaged_logs(world: &World) -> Vec<String> {
    let checks = whosent_log::check::run(&world.another_handle().await.unwrap(), |_, _| ()).await.unwrap();
    checks.into_iter().filter(|log| !log.faults.is_empty()).map(|log| log.name).collect()
}

/// Changes the byte at that percentage of the value's length. Doing it again changes it back.
async fn flip(world: &World, column: &str, percent: usize) {
    let mut bytes: Vec<u8> = world.sql(&format!("SELECT {column} FROM records WHERE {}", row(TARGET))).await[0].get(0);
    let at = (bytes.len() - 1) * percent / 100;
    bytes[at] ^= 1;
    let update = sqlx::query(AssertSqlSafe(format!("UPDATE records SET {column} = $1 WHERE {}", row(TARGET))));
    update.bind(bytes).execute(&mut world.connect().await).await.unwrap();
}

async fn one_changed_byte_fails_the_check_at_its_record(database: Database) {
    let world = five_records(database).await;
    for column in ["facts", "person", "summary", "digest", "detail", "transport", "header", "signature", "hashes"] {
        for percent in [0, 25, 50, 75, 100] {
            flip(&world, column, percent).await;
            assert_eq!(first_fault(&world).await, Some(TARGET), "{column} at {percent}%");
            flip(&world, column, percent).await;
        }
    }
    assert_eq!(world.faults().await, []);
}

async fn one_changed_byte_fails_the_exported_bundle_at_its_record(database: Database) {
    let world = five_records(database).await;
    // A header ends with the commitment to a part that no reader is shown, so only its signature tells of that change.
    let seen_by_readers = [("facts", 100), ("person", 100), ("summary", 100), ("header", 0)];
    for (column, percent) in seen_by_readers.into_iter().chain([("header", 100), ("signature", 100)]) {
        flip(&world, column, percent).await;
        let reader = world.reader().await;
        let verdict = verify(&bundle(&reader, filter(&[]), BundleOptions::default()).await, pinned(reader.head()));
        assert_eq!(verdict.failures[0].index, Some(3), "{column}");
        assert_eq!(world.record(3).await.is_damaged(), seen_by_readers.contains(&(column, percent)), "{column}");
        flip(&world, column, percent).await;
    }
}

async fn a_changed_search_column_or_a_lost_part_fails_the_check_at_its_record(database: Database) {
    let world = five_records(database).await;
    world.sql(&format!("CREATE TABLE kept AS SELECT * FROM records WHERE {}", row(TARGET))).await;
    let texts = ["kind", "subject", "session", "agents", "tool", "outcome", "attribution", "authorisation"];
    let changes = (texts.map(|column| (column, format!("{column} || 'x'"))).into_iter())
        .chain(["recorded", "occurred", "cause"].map(|column| (column, format!("{column} + 1"))))
        .chain(["subject", "facts", "person", "summary", "detail"].map(|column| (column, "NULL".into())))
        .chain([("proof", "detail".into()), ("digest", "detail".into())]);
    for (column, value) in changes {
        world.sql(&format!("UPDATE records SET {column} = {value} WHERE {}", row(TARGET))).await;
        assert_eq!(first_fault(&world).await, Some(TARGET), "{column} = {value}");
        world.sql(&format!("UPDATE records SET {column} = (SELECT {column} FROM kept) WHERE {}", row(TARGET))).await;
    }
    assert_eq!(world.faults().await, []);
}

async fn a_deleted_row_fails_the_check_and_the_bundle_at_its_record(database: Database) {
    let world = five_records(database).await;
    for index in [5, 3, 0] {
        world.sql(&format!("DELETE FROM records WHERE {}", row(index))).await;
        assert_eq!(first_fault(&world).await, Some(index));
        let reader = world.reader().await;
        let verdict = verify(&bundle(&reader, filter(&[]), BundleOptions::default()).await, pinned(reader.head()));
        assert_eq!(verdict.failures[0].index, Some(index.cast_unsigned()));
    }
}

async fn a_settled_event_is_known_again_and_one_that_left_the_index_fails_the_check(database: Database) {
    let world = five_records(database).await;
    let is_duplicate = async |id: &str| world.send(json!({"kind": "prompt", "id": id})).await[0].duplicate;
    world.sql("UPDATE event_index SET is_settled = 1").await;
    assert!(is_duplicate("p").await && !is_duplicate("q").await && is_duplicate("q").await);
    // As if their keys began alike.
    world.sql("INSERT INTO event_index SELECT log, is_settled, prefix, 6 FROM event_index WHERE idx = 1").await;
    assert_eq!(world.send(json!({"kind": "prompt", "id": "p"})).await[0].index, 1);
    assert_eq!(world.faults().await, []);
    world.sql("DELETE FROM event_index WHERE idx = 1").await;
    assert_eq!(first_fault(&world).await, Some(1));
}

async fn a_row_outside_the_checkpoint_fails_the_check(database: Database) {
    let world = five_records(database).await;
    let columns = "kind, recorded, occurred, header, signature, hashes";
    for index in [6, -1] {
        let copy = format!("SELECT log, {index}, {columns} FROM records WHERE {}", row(TARGET));
        world.sql(&format!("INSERT INTO records (log, idx, {columns}) {copy}")).await;
        assert_eq!(damaged_logs(&world).await, [SYSTEM], "{index}");
        world.sql(&format!("DELETE FROM records WHERE {}", row(index))).await;
    }
}

async fn a_system_that_was_deleted_whole_fails_the_check(database: Database) {
    let world = five_records(database).await;
    world.sql("DELETE FROM sources").await;
    world.sql("DELETE FROM names").await;
    world.sql(&format!("DELETE FROM records WHERE log = (SELECT id FROM logs WHERE name = '{SYSTEM}')")).await;
    world.sql(&format!("DELETE FROM logs WHERE name = '{SYSTEM}'")).await;
    assert_eq!(damaged_logs(&world).await, [ADMIN_LOG]);
}

async fn an_altered_head_fails_the_check_and_nothing_is_signed_on_top_of_it(database: Database) {
    let world = five_records(database).await;
    world.sql(&format!("CREATE TABLE kept AS SELECT * FROM logs WHERE name = '{SYSTEM}'")).await;
    let of_admin = |column: &str| format!("(SELECT {column} FROM logs WHERE name = '{ADMIN_LOG}')");
    for (column, value) in [
        ("checkpoint", "'broken'".to_owned()),
        ("checkpoint", format!("replace(checkpoint, '\n6\n', '\n{}\n')", u64::MAX)),
        ("checkpoint", of_admin("checkpoint")),
        ("frontier", of_admin("frontier")),
        ("first_key", of_admin("first_key")),
    ] {
        world.sql(&format!("UPDATE logs SET {column} = {value} WHERE name = '{SYSTEM}'")).await;
        assert_eq!(damaged_logs(&world).await, [SYSTEM], "{value}");
        assert_refused!(world.send_from(&world.source, json!({"kind": "reply"})).await, Error::Damaged(_));
        world.sql(&format!("UPDATE logs SET {column} = (SELECT {column} FROM kept) WHERE name = '{SYSTEM}'")).await;
    }
    assert_eq!(world.send(json!({"kind": "reply"})).await[0].index, 6);

    world.sql(&format!("UPDATE logs SET checkpoint = 'broken' WHERE name = '{ADMIN_LOG}'")).await;
    assert_eq!(damaged_logs(&world).await, [ADMIN_LOG]);
}

async fn whoever_reads_the_database_finds_no_text_in_it(database: Database) {
    let world = World::new(database).await;
    let index = world.add(json!({"kind": "prompt", "session": "visible", "text": "My zeppelin has a leak"})).await;
    let stored = [files(&world), tables(&world).await].concat();
    assert!(stored.contains("visible") && !stored.contains("zeppelin"));
    assert_eq!(world.record(index).await.summary.as_ref().unwrap().text, "My zeppelin has a leak");
}

async fn an_altered_header_cannot_pass_the_detail_off_as_a_part_that_auditors_read(database: Database) {
    let world = World::new(database).await;
    for part in ["summary", "proof"] {
        let index = world.add(json!({"kind": "tool_call", "note": "zeppelin"})).await;
        let header = world.record(index).await.header.text().unwrap().replace("\"detail\"", &format!("\"{part}\""));
        let update = format!("UPDATE records SET header = $1, {part} = detail WHERE {}", row(index as i64));
        sqlx::query(AssertSqlSafe(update)).bind(header.into_bytes()).execute(&mut world.connect().await).await.unwrap();
        let shown = world.record(index).await;
        assert!(shown.header.parts.contains_key(part) && shown.is_damaged(), "{part}");
        let exported = bundle(&world.reader().await, filter(&[]), BundleOptions::default()).await;
        assert!(!format!("{shown:?}{}", String::from_utf8_lossy(&exported)).contains("zeppelin"), "{part}");
    }
}

whosent_testkit::on_both_engines!(
    whoever_reads_the_database_finds_no_text_in_it,
    an_altered_header_cannot_pass_the_detail_off_as_a_part_that_auditors_read,
    one_changed_byte_fails_the_check_at_its_record,
    one_changed_byte_fails_the_exported_bundle_at_its_record,
    a_changed_search_column_or_a_lost_part_fails_the_check_at_its_record,
    a_deleted_row_fails_the_check_and_the_bundle_at_its_record,
    a_settled_event_is_known_again_and_one_that_left_the_index_fails_the_check,
    a_row_outside_the_checkpoint_fails_the_check,
    a_system_that_was_deleted_whole_fails_the_check,
    an_altered_head_fails_the_check_and_nothing_is_signed_on_top_of_it,
);
