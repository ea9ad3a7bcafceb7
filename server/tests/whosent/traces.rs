//! OTLP over HTTP, in JSON. The browser tests send protobuf, with the real SDK.

use std::io::Write;

use serde_json::{Value, json};
use whosent_testkit::on_both_engines;

use crate::support::*;

fn export(id: &str, parent: &str, attributes: &[(&str, &str)]) -> Vec<u8> {
    let attributes =
        Value::from_iter(attributes.iter().map(|(key, text)| json!({"key": key, "value": {"stringValue": text}})));
    let span = json!({"traceId": "ab".repeat(16), "spanId": id.repeat(8), "parentSpanId": parent.repeat(8), "attributes": attributes});
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    write!(packed, "{}", json!({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]})).unwrap();
    packed.finish().unwrap()
}

async fn a_span_waits_through_a_crash_for_its_parent(database: Option<String>) {
    let installation = Installation::new(database);
    let key = installation.ok("source add app --system shop");
    let tool = |id| export(id, "01", &[("gen_ai.operation.name", "execute_tool")]);
    let root = export(
        "01",
        "",
        &[("gen_ai.operation.name", "invoke_agent"), ("gen_ai.agent.name", "planner"), ("user.id", "u-7")],
    );
    for (body, expected) in
        [(tool("02"), 200), (root.clone(), 200), (root, 200), (tool("03"), 200), (b"plain".into(), 400)]
    {
        let server = installation.serve();
        assert_eq!(
            status(server.post("/v1/traces").bearer_auth(&key).header("content-encoding", "gzip").body(body)).await,
            expected
        );
    }
    let rows = csv_rows(&installation.ok("export --system shop --format csv --where kind=action -o -"));
    assert_eq!(Vec::from_iter(rows.iter().map(|row| [&row["person"], &row["agent_chain"]])), [["u-7", "planner"]; 2]);
}

on_both_engines!(a_span_waits_through_a_crash_for_its_parent);
