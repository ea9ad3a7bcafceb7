//! Requests that swell when they are read, long traces and large exports.

use std::{io::Write, time::Instant};

use anyhow::{Result, ensure};
use flate2::{Compression, write::GzEncoder};
use reqwest::{RequestBuilder, StatusCode, header::CONTENT_ENCODING};
use serde_json::{Value, json};

use super::print_peak_memory;
use crate::bench::{
    events::TEXT,
    results::{Figure, Row, percentile},
    subject::{SYSTEM, Subject},
};

const SPANS_PER_REQUEST: u64 = 5000;
const SPANS_PER_TRACE: u64 = 20;
const LATE_SPANS: u64 = 20;
/// Just within what a request may unpack to.
const LARGEST_EXPORT: u64 = 62_000_000;

/// At a million records, these are 4 MB of empty spans, 5,000 spans under 1 MiB, and 16 MB of small objects.
pub async fn swelling_requests(subject: &Subject, records: u64) -> Result<()> {
    let spans = records * 4 / 3;
    let empty = export(subject, "", &vec!["{}".into(); spans as usize])?;
    three_at_once(&format!("{spans} empty spans"), empty).await?;
    let spans = records / 200;
    let attribute = attribute("service.name", &"x".repeat(1 << 20)).to_string();
    let shared = export(subject, &attribute, &Vec::from_iter((0..spans).map(|number| span(1, number, ""))))?;
    three_at_once(&format!("An attribute of 1 MiB over {spans} spans"), shared).await?;
    let objects = (2 * records).min(2_000_000);
    let arguments = vec![r#"{"a":0}"#; objects as usize].join(",");
    let event = format!(r#"{{"kind":"tool_call","tool":"lookup","arguments":[{arguments}]}}"#);
    let request = subject.post("/v1/events").bearer_auth(subject.ingest_key.expose()).body(event);
    three_at_once(&format!("Arguments of {objects} objects"), request).await?;
    print_peak_memory(subject)
}

async fn three_at_once(what: &str, request: RequestBuilder) -> Result<()> {
    let start = Instant::now();
    let copies = (0..3).filter_map(|_| request.try_clone()).map(RequestBuilder::send);
    let statuses = Vec::from_iter(futures::future::try_join_all(copies).await?.iter().map(reqwest::Response::status));
    ensure!(!statuses.iter().any(StatusCode::is_server_error), "the server answered {statuses:?}");
    Row::new(format!("{what}, three at once, answered {statuses:?}"), Figure::Time(start.elapsed())).print()
}

pub async fn late_span(subject: &Subject, spans: u64) -> Result<()> {
    for first in (0..spans).step_by(SPANS_PER_REQUEST as usize) {
        let some = (first..spans.min(first + SPANS_PER_REQUEST)).map(|number| span(1, number, ""));
        export(subject, "", &Vec::from_iter(some))?.send().await?.error_for_status()?;
    }
    let median_time = async |trace: u64, first: u64| -> Result<Figure> {
        let mut times = Vec::new();
        for number in first..first + LATE_SPANS {
            let request = export(subject, "", &[span(trace, number, "")])?;
            let start = Instant::now();
            request.send().await?.error_for_status()?;
            times.push(start.elapsed());
        }
        Ok(Figure::Time(percentile(times, 50)))
    };
    let work = format!("One more span on a trace of {spans}, beside one on a new trace");
    Row::new(work, median_time(1, spans).await?).beside(median_time(2, 0).await?).print()?;
    print_peak_memory(subject)
}

pub async fn large_export(subject: &Subject, bytes: u64) -> Result<()> {
    let bytes = bytes.min(LARGEST_EXPORT);
    let text = TEXT.repeat(4);
    let count = bytes / span(1, 1, &text).len() as u64;
    let spans = (0..count).map(|number| span(1 + number / SPANS_PER_TRACE, number % SPANS_PER_TRACE, &text));
    let request = export(subject, "", &Vec::from_iter(spans))?;
    let start = Instant::now();
    request.send().await?.error_for_status()?;
    let time = Figure::Time(start.elapsed());
    let records = subject.size_of(SYSTEM).await?;
    ensure!(records > count - count / 10, "{count} spans gave {records} records");
    Row::new(format!("An export of {count} spans in {} MB", bytes / 1_000_000), time).print()?;
    print_peak_memory(subject)
}

fn export(subject: &Subject, resource: &str, spans: &[String]) -> Result<RequestBuilder> {
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    let spans = spans.join(",");
    write!(
        packed,
        r#"{{"resourceSpans":[{{"resource":{{"attributes":[{resource}]}},"scopeSpans":[{{"spans":[{spans}]}}]}}]}}"#
    )?;
    let request = subject.post("/v1/traces").bearer_auth(subject.ingest_key.expose());
    Ok(request.header(CONTENT_ENCODING, "gzip").body(packed.finish()?))
}

/// Number 0 is the agent's own span, and the others are its calls.
fn span(trace: u64, number: u64, arguments: &str) -> String {
    let id = |number: u64| format!("{:016x}", number + 1);
    let (parent, attributes) = match number {
        0 => (
            String::new(),
            [("gen_ai.operation.name", "invoke_agent"), ("gen_ai.agent.name", "planner"), ("user.id", "u-7")],
        ),
        _ => (
            id(0),
            [
                ("gen_ai.operation.name", "execute_tool"),
                ("gen_ai.tool.name", "lookup"),
                ("gen_ai.tool.call.arguments", arguments),
            ],
        ),
    };
    let attributes = attributes.map(|(key, text)| attribute(key, text));
    json!({"traceId": format!("{trace:032x}"), "spanId": id(number), "parentSpanId": parent, "attributes": attributes})
        .to_string()
}

fn attribute(key: &str, text: &str) -> Value {
    json!({"key": key, "value": {"stringValue": text}})
}
