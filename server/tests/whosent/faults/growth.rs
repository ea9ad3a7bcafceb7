//! Bounds that need no clock: the server's memory, the rows that it writes, and the size of its pages.

use std::io::Write;

use sqlx::{AnyConnection, Connection};
use whosent_identity::{Viewer, systems};

use super::*;

const MEMORY_CAP: u64 = 500_000_000;

fn peak_memory(server: &Server) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.id())).unwrap();
    let line = status.lines().find(|line| line.starts_with("VmHWM:")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap() * 1024
}

async fn export(server: &Server, key: &str, content_type: &str, body: &[u8]) -> u16 {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(body).unwrap();
    let request = server.post("/v1/traces").bearer_auth(key).header("content-type", content_type);
    status(request.header("content-encoding", "gzip").body(packed.finish().unwrap())).await
}

/// Span 1 is an agent's, and the others are its calls.
fn trace(resource: &str, spans: std::ops::Range<u64>) -> Vec<u8> {
    let attribute = |key: &str, text: &str| json!({"key": key, "value": {"stringValue": text}});
    let span = |number: u64| {
        let (operation, parent) = if number == 1 { ("invoke_agent", "") } else { ("execute_tool", "0000000000000001") };
        let attributes = [attribute("gen_ai.operation.name", operation)];
        json!({"traceId": "ab".repeat(16), "spanId": format!("{number:016x}"), "parentSpanId": parent, "attributes": attributes})
    };
    let resource = json!({"attributes": [attribute("service.name", resource)]});
    let spans = Value::from_iter(spans.map(span));
    json!({"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": spans}]}]}).to_string().into()
}

fn field(number: u8, content: &[u8]) -> Vec<u8> {
    let mut bytes = vec![number << 3 | 2];
    prost::encoding::encode_varint(content.len() as u64, &mut bytes);
    [&bytes, content].concat()
}

fn actions(installation: &Installation) -> usize {
    csv_rows(&installation.ok("export --system shop --format csv --where kind=action -o -")).len()
}

async fn number(installation: &Installation, select: &'static str) -> i64 {
    sqlx::any::install_default_drivers();
    let mut database = AnyConnection::connect(&installation.database_url()).await.unwrap();
    sqlx::query_scalar(select).fetch_one(&mut database).await.unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn small_requests_that_swell_are_recorded_or_refused_in_bounded_memory() {
    let installation = Installation::new(None);
    let key = installation.ok("source add app --system shop");
    let server = installation.serve();
    let three =
        async |content_type, body: &[u8]| join_all((0..3).map(|_| export(&server, &key, content_type, body))).await;

    let empty_spans = field(1, &field(2, &field(2, &[]).repeat(2 << 20)));
    assert_eq!(three("application/x-protobuf", &empty_spans).await, [413; 3]);
    let empty_spans =
        format!(r#"{{"resourceSpans":[{{"scopeSpans":[{{"spans":[{}{{}}]}}]}}]}}"#, "{},".repeat(1 << 20));
    assert_eq!(three("application/json", empty_spans.as_bytes()).await, [413; 3]);
    assert_eq!(export(&server, &key, "application/json", &trace(&"x".repeat(1 << 20), 1..5001)).await, 200);
    let event = format!(r#"{{"kind":"tool_call","arguments":[{}0]}}"#, r#"{"a":0},"#.repeat(2_000_000));
    for (status, answer) in join_all((0..3).map(|_| server.send(&key, &event))).await {
        assert!(status == 413 && answer.to_string().contains("300000 JSON objects"), "{answer}");
    }

    assert!(peak_memory(&server) < MEMORY_CAP, "{} bytes", peak_memory(&server));
    assert_eq!(actions(&installation), 4999);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_late_span_does_not_have_its_long_trace_read_and_is_recorded_all_the_same() {
    let installation = Installation::new(None);
    let key = installation.ok("source add app --system shop");
    let server = installation.serve();
    assert_eq!(export(&server, &key, "application/json", &trace("app", 1..1001)).await, 200);
    let read = number(&installation, "SELECT size_read FROM held_traces").await;
    assert_eq!(export(&server, &key, "application/json", &trace("app", 1001..1002)).await, 200);
    assert_eq!((number(&installation, "SELECT size_read FROM held_traces").await, actions(&installation)), (read, 999));

    drop(server);
    number(&installation, "UPDATE held_traces SET last_read = last_read - 601000000 RETURNING 1").await;
    let _server = installation.serve();
    for _ in 0..100 {
        if actions(&installation) == 1000 {
            return;
        }
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
    panic!("the late span was never recorded");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_throttled_sign_in_writes_nothing() {
    let installation = Installation::new(None);
    let server = installation.serve();
    let attempt = async || status(server.form("sign-in", &[("name", "ada"), ("password", "wrong")])).await;
    for _ in 0..10 {
        assert_ne!(attempt().await, 429);
    }
    let counted = "SELECT SUM(attempts) FROM sign_in_attempts";
    let before = number(&installation, counted).await;
    assert_eq!(join_all((0..50).map(|_| attempt())).await, [429; 50]);
    assert_eq!(number(&installation, counted).await, before);
}

#[tokio::test(flavor = "multi_thread")]
async fn no_page_grows_with_the_number_of_systems() {
    let installation = Installation::new(None);
    let server = installation.serve();
    let cookie = server.accept(&installation.ok("user add ada --role admin")).await;
    installation.ok("user add ada --role auditor");
    let ledger = Ledger::open(Options::new(installation.path("data"), None)).await.unwrap();
    let sizes_with = async |more: std::ops::Range<u32>| {
        for number in more {
            systems::add(&ledger, &Viewer::operator(), &format!("system-{number}"), None).await.unwrap();
        }
        let paths = ["/", "/systems/shop", "/systems/shop/records", "/admin", "/admin/agents", "/admin/upstreams"];
        join_all(paths.map(async |path| (path, text(server.get(path).header("cookie", &cookie)).await.len()))).await
    };
    for ((path, before), (_, after)) in sizes_with(100..130).await.into_iter().zip(sizes_with(130..230).await) {
        assert!(after < before + 200, "{path} grew from {before} to {after} bytes");
    }
    assert!(text(server.get("/?system=system-229").header("cookie", &cookie)).await.contains("/systems/system-229"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_long_report_is_worked_out_once_and_a_long_session_comes_in_stretches() {
    let installation = Installation::new(None);
    let key = installation.ok("source add app --system shop");
    let server = installation.serve();
    let cookie = server.accept(&installation.ok("user add ada --role auditor")).await;
    let page = async |path: &str| text(server.get(&format!("/systems/shop/{path}")).header("cookie", &cookie)).await;
    let grow = async || {
        let events = vec![json!({"kind": "tool_call", "tool": "pay", "session": "long"}); 5500];
        assert_eq!(server.send(&key, json!(events)).await.0, 200);
        page("session?session=long").await.len()
    };
    let (short, long) = (grow().await, grow().await);
    assert!(long < short + 100, "the session's page grew from {short} to {long} bytes");

    while page("report").await.contains("<progress") {}
    assert_eq!(server.send(&key, json!({"kind": "tool_call", "tool": "pay"})).await.0, 200);
    let kept = page("report").await;
    assert!(kept.contains("11,000") && kept.contains("size=11002"), "it says how to get newer figures");
    while page("report?size=11002").await.contains("<progress") {}
    assert!(!page("report").await.contains("size=11002"));
}

#[tokio::test(flavor = "multi_thread")]
async fn an_export_goes_no_faster_than_its_reader_and_ends_when_they_leave() {
    let installation = Installation::new(None);
    let key = installation.ok("source add app --system shop");
    let server = installation.serve();
    let cookie = server.accept(&installation.ok("user add ada --role auditor")).await;
    // Far more than the sockets between the two can hold.
    let events = json!(vec![json!({"kind": "reply", "text": "word ".repeat(390)}); 4000]).to_string();
    for _ in 0..4 {
        assert_eq!(server.send(&key, &events).await.0, 200);
    }
    let progress = async || answer(server.post("/api/export-progress").header("cookie", &cookie)).await.1;
    let request = server.get("/v1/systems/shop/export?format=csv").header("cookie", &cookie);
    let mut download = request.send().await.unwrap();
    assert!(download.chunk().await.unwrap().is_some());
    tokio::time::sleep(Duration::from_secs(3)).await;
    let (done, all): (u64, u64) = serde_json::from_value(progress().await).unwrap();
    assert!(done < all, "{done} of {all}");
    drop(download);
    let end = async { while !progress().await.is_null() {} };
    tokio::time::timeout(Duration::from_secs(60), end).await.unwrap();
}
