//! Telemetry that is broken or unknown costs only itself, and is counted.

use std::time::Duration;

use serde_json::{Value, json};
use sqlx::{AnyConnection, Connection};
use whosent_identity::sources;
use whosent_log::{Ledger, Options, TracePiece, ingest::pending_spans};
use whosent_testkit::on_both_engines;
use whosent_transcripts::{Unread, otlp};

use crate::support::*;

fn span(trace: u8, parent: &str, attributes: &[(&str, &str)]) -> Value {
    let attribute = |(key, text): &(&str, &str)| json!({"key": key, "value": {"stringValue": text}});
    json!({"traceId": format!("{trace:032x}"), "spanId": "01".repeat(8), "parentSpanId": parent,
        "attributes": Value::from_iter(attributes.iter().map(attribute))})
}

fn tool(trace: u8, parent: &str, name: &str) -> Value {
    span(trace, parent, &[("gen_ai.operation.name", "execute_tool"), ("gen_ai.tool.name", name)])
}

fn export(spans: &[Value]) -> Value {
    json!({"resourceSpans": [{"scopeSpans": [{"scope": {"name": "home-made"}, "spans": spans}]}]})
}

fn tools(installation: &Installation) -> Vec<String> {
    let rows = csv_rows(&installation.ok("export --system shop --format csv --where kind=action -o -"));
    let mut tools = Vec::from_iter(rows.iter().map(|row| row["tool"].clone()));
    tools.sort();
    tools
}

/// A protobuf field that holds bytes.
fn field(number: u32, bytes: &[u8]) -> Vec<u8> {
    let mut encoded = Vec::new();
    prost::encoding::bytes::encode(number, &bytes.to_vec(), &mut encoded);
    encoded
}

async fn what_is_not_understood_is_told_to_the_sender_and_shown(database: Option<String>) {
    let installation = Installation::new(database);
    let key = installation.ok("source add app --system shop");
    let server = installation.serve();
    let body = export(&[tool(1, "", "pay"), span(2, "", &[("my.tool", "refund")]), json!({"name": "no ids"})]);
    for _ in 0..2 {
        let (status, said) = answer(server.post("/v1/traces").bearer_auth(&key).json(&body)).await;
        assert_eq!((status, &said["partialSuccess"]["rejectedSpans"]), (200, &json!("2")));
        assert!(said["partialSuccess"]["errorMessage"].as_str().unwrap().contains("home-made"), "{said}");
    }
    assert_eq!(tools(&installation), ["pay"]);

    let cookie = server.accept(&installation.ok("user add ines --role auditor")).await;
    let page = text(server.get("/systems/shop/sources").header("cookie", cookie)).await;
    assert!(page.contains("It sent 4 items") && page.contains("a span from home-made in no known"), "{page}");
    let cookie = server.accept(&installation.ok("user add bo --role member --system shop")).await;
    let page = server.get("/systems/shop/sources").header("cookie", cookie).send().await.unwrap();
    assert!(!page.text().await.unwrap().contains("home-made"));
}

#[tokio::test]
async fn half_an_emoji_costs_only_itself() {
    let installation = Installation::new(None);
    let key = installation.ok("source add app --system shop");
    let server = installation.serve();
    let as_json = export(&[tool(1, "", "cut HALF"), tool(2, "", "pay")]).to_string().replace("HALF", "\\ud83d");
    assert_eq!(answer(server.post("/v1/traces").bearer_auth(&key).body(as_json)).await, (200, json!({})));

    let attribute = |key: &str, text: &[u8]| field(9, &[field(1, key.as_bytes()), field(2, &field(1, text))].concat());
    let kind = attribute("gen_ai.operation.name", b"execute_tool");
    let span = [field(1, &[3; 16]), field(2, &[1; 8]), kind, attribute("gen_ai.tool.name", b"torn \xf0\x9f")];
    let as_protobuf = field(1, &field(2, &field(2, &span.concat())));
    let request = server.post("/v1/traces").bearer_auth(&key).header("content-type", "application/x-protobuf");
    assert_eq!(status(request.body(as_protobuf)).await, 200);
    assert_eq!(tools(&installation), ["cut \u{fffd}", "pay", "torn \u{fffd}"]);
}

/// The first release held spans as this test does, and then could not read one that was nested so deeply.
async fn a_held_span_of_any_depth_is_recorded_and_holds_up_no_other(database: Option<String>) {
    let installation = Installation::new(database.clone());
    let key = installation.ok("source add app --system shop");
    let ledger = Ledger::open(Options::new(installation.path("data"), database)).await.unwrap();
    let source = sources::for_key(&ledger, &key).await.unwrap();
    for (trace, depth, name) in [(1, 124, "deep"), (2, 0, "plain")] {
        let spans = otlp::spans(&export(&[tool(trace, &"02".repeat(8), name)]), &mut Unread::default());
        let mut span = serde_json::to_value(&spans[0]).unwrap();
        span["attributes"]["gen_ai.input.messages"] = (0..depth).fold(json!([]), |inner, _| json!([inner]));
        let piece = TracePiece { trace: spans[0].trace.clone(), has_root: false, spans: vec![span] };
        pending_spans::add(&ledger, &source, vec![piece]).await.unwrap();
    }
    sqlx::any::install_default_drivers();
    let mut connection = AnyConnection::connect(&installation.database_url()).await.unwrap();
    sqlx::query("UPDATE held_traces SET received = received - 7200000000").execute(&mut connection).await.unwrap();
    assert!(installation.ok("check").contains("Not recorded yet: 2 traces"));

    let _server = installation.serve();
    for _ in (0..300).take_while(|_| installation.ok("check").contains("Not recorded yet")) {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    assert_eq!(tools(&installation), ["deep", "plain"]);
}

on_both_engines!(
    what_is_not_understood_is_told_to_the_sender_and_shown,
    a_held_span_of_any_depth_is_recorded_and_holds_up_no_other,
);
