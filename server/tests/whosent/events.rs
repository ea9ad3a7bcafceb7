//! `POST /v1/events`

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpStream,
};

use serde_json::{Value, json};
use whosent_testkit::on_both_engines;

use crate::support::*;

fn shop(database: Option<String>) -> (Installation, Server, String) {
    let installation = Installation::new(database);
    let key = installation.ok("source add till --system shop");
    let server = installation.serve();
    (installation, server, key)
}

fn actions(installation: &Installation) -> Vec<std::collections::HashMap<String, String>> {
    csv_rows(&installation.ok("export --system shop --format csv --where kind=action -o -"))
}

async fn what_was_acknowledged_outlives_a_crash(database: Option<String>) {
    let (installation, server, key) = shop(database);
    let event = |n: u32| json!({"kind": "tool_call", "id": format!("e{n}"), "tool": "pay"});
    let answers = futures::future::join_all((0..20).map(|n| server.send(&key, event(n)))).await;
    drop(server);
    assert!(answers.iter().all(|(status, _)| *status == 200), "{answers:?}");
    assert_eq!(actions(&installation).len(), 20);
    installation.ok("check");

    let (_, again) = installation.serve().send(&key, event(7)).await;
    assert_eq!(
        again["receipts"][0],
        json!({"id": "e7", "index": answers[7].1["receipts"][0]["index"], "duplicate": true})
    );
}

on_both_engines!(what_was_acknowledged_outlives_a_crash);

#[tokio::test]
async fn a_malformed_event_is_named_and_its_request_stores_nothing() {
    let (installation, server, key) = shop(None);
    let body = "{\"kind\":\"tool_call\"}\n{\"kind\":\"tool_call\"}\n{\"kind\":\"tool_call\",\"time\":\"yesterday\"}\n";
    let (status, problem) = server.send(&key, body).await;
    assert_eq!((status, &problem["line"], &problem["field"]), (400, &json!(3), &json!("time")), "{problem}");
    assert_eq!(actions(&installation).len(), 0);
}

#[tokio::test]
async fn nesting_is_limited_to_64() {
    let (_installation, server, key) = shop(None);
    let nested = |depth: usize| {
        format!(r#"{{"kind":"tool_call","arguments":{}{}}}"#, "[".repeat(depth - 1), "]".repeat(depth - 1))
    };
    assert_eq!(server.send(&key, nested(64)).await.0, 200);
    for depth in [65, 100_000] {
        let (status, problem) = server.send(&key, nested(depth)).await;
        assert!(status == 400 && problem["detail"].as_str().unwrap().contains("64"), "{problem}");
    }
}

#[test]
fn a_body_over_16_mib_is_refused_before_it_is_sent() {
    let (_installation, server, key) = shop(None);
    let mut connection = TcpStream::connect(server.address.trim_start_matches("http://")).unwrap();
    let length = (16 << 20) + 1;
    write!(
        connection,
        "POST /v1/events HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {key}\r\nContent-Length: {length}\r\n\r\n"
    )
    .unwrap();
    assert_eq!(BufReader::new(connection).lines().next().unwrap().unwrap(), "HTTP/1.1 413 Payload Too Large");
}

#[tokio::test]
async fn every_spelling_of_a_time_means_the_same() {
    let (installation, server, key) = shop(None);
    let spellings = [
        "2026-03-01T09:30:00Z",
        "2026-03-01t09:30:00z",
        "2026-03-01 10:30:00+01:00",
        "2026-03-01T04:00:00.000000000-05:30",
    ];
    let events: Value = spellings.iter().map(|time| json!({"kind": "tool_call", "time": time})).collect();
    assert_eq!(server.send(&key, events).await.0, 200);
    let times: Vec<String> = actions(&installation).into_iter().map(|row| row["occurred"].clone()).collect();
    assert!(
        times.len() == 4 && times[0].contains("09:30:00") && times.iter().all(|time| *time == times[0]),
        "{times:?}"
    );
}

#[tokio::test]
async fn only_a_live_ingest_key_writes_and_it_reads_nothing() {
    let (installation, server, key) = shop(None);
    let event = json!({"kind": "tool_call"});
    assert_eq!(status(server.post("/v1/events").json(&event)).await, 401);
    assert_eq!(server.send(&installation.token("ada", "auditor"), &event).await.0, 401);
    assert_eq!(server.read(&key, "/v1/systems/shop/records").await.0, 401);
    assert_eq!(server.send(&key, &event).await.0, 200);
    installation.ok("source revoke till --system shop");
    assert_eq!(server.send(&key, &event).await.0, 401);
    assert_eq!(actions(&installation).len(), 1);
}

#[tokio::test]
async fn a_signed_receipt_is_the_header_that_the_bundle_holds() {
    let (installation, server, key) = shop(None);
    let (_, body) = answer(server.post("/v1/events?signed=true").bearer_auth(key).body(r#"{"kind":"reply"}"#)).await;
    let receipt = &body["receipts"][0];
    let bundle = installation.ok("export --system shop --format bundle -o -");
    let mut lines = bundle.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    assert!(receipt["header"].is_string());
    assert!(lines.any(|line| line["header"] == receipt["header"] && line["signature"] == receipt["signature"]));
}
