//! The members of OTLP's protobuf that Whosent reads, turned into OTLP's JSON.
//!
//! A decoder of the whole schema refuses a batch for one string that was cut inside a character. So texts are bytes
//! here, and each span and log record is decoded alone.

use base64::{Engine, prelude::BASE64_STANDARD};
use prost::{Message, Oneof};
use serde_json::{Value, json};

/// Past the depth at which prost gives up.
const MAX_DEPTH: usize = 128;

#[derive(Message)]
struct Scope {
    #[prost(bytes = "vec", tag = "1")]
    name: Vec<u8>,
}

#[derive(Message)]
struct Span {
    #[prost(bytes = "vec", tag = "1")]
    trace_id: Vec<u8>,
    #[prost(bytes = "vec", tag = "2")]
    span_id: Vec<u8>,
    #[prost(bytes = "vec", tag = "4")]
    parent_span_id: Vec<u8>,
    #[prost(bytes = "vec", tag = "5")]
    name: Vec<u8>,
    #[prost(fixed64, tag = "7")]
    start: u64,
    #[prost(fixed64, tag = "8")]
    end: u64,
    #[prost(message, repeated, tag = "9")]
    attributes: Vec<Pair>,
    #[prost(message, repeated, tag = "11")]
    events: Vec<SpanEvent>,
    #[prost(message, optional, tag = "15")]
    status: Option<Status>,
}

#[derive(Message)]
struct SpanEvent {
    #[prost(bytes = "vec", tag = "2")]
    name: Vec<u8>,
    #[prost(message, repeated, tag = "3")]
    attributes: Vec<Pair>,
}

#[derive(Message)]
struct Status {
    #[prost(int32, tag = "3")]
    code: i32,
}

#[derive(Message)]
struct LogRecord {
    #[prost(fixed64, tag = "1")]
    time: u64,
    #[prost(message, optional, tag = "5")]
    body: Option<Any>,
    #[prost(message, repeated, tag = "6")]
    attributes: Vec<Pair>,
    #[prost(bytes = "vec", tag = "9")]
    trace_id: Vec<u8>,
    #[prost(bytes = "vec", tag = "10")]
    span_id: Vec<u8>,
    #[prost(fixed64, tag = "11")]
    observed: u64,
    #[prost(bytes = "vec", tag = "12")]
    event_name: Vec<u8>,
}

/// A resource, or a value that is a map.
#[derive(Message)]
struct Pairs {
    #[prost(message, repeated, tag = "1")]
    pairs: Vec<Pair>,
}

#[derive(Message)]
struct Pair {
    #[prost(bytes = "vec", tag = "1")]
    key: Vec<u8>,
    #[prost(message, optional, tag = "2")]
    value: Option<Any>,
}

#[derive(Message)]
struct List {
    #[prost(message, repeated, tag = "1")]
    values: Vec<Any>,
}

#[derive(Message)]
struct Any {
    #[prost(oneof = "Kind", tags = "1, 2, 3, 4, 5, 6, 7")]
    kind: Option<Kind>,
}

#[derive(Oneof)]
enum Kind {
    #[prost(bytes, tag = "1")]
    Text(Vec<u8>),
    #[prost(bool, tag = "2")]
    Flag(bool),
    #[prost(int64, tag = "3")]
    Integer(i64),
    #[prost(double, tag = "4")]
    Double(f64),
    #[prost(message, tag = "5")]
    List(List),
    #[prost(message, tag = "6")]
    Map(Pairs),
    #[prost(bytes, tag = "7")]
    Bytes(Vec<u8>),
}

/// A message's type, as far as it tells where further messages lie in it.
#[derive(Clone, Copy)]
pub(super) enum Shape {
    Span,
    LogRecord,
    Scope,
    /// Also a resource.
    Pairs,
    SpanEvent,
    Pair,
    List,
    Any,
}

/// Takes a span, a log record, a scope or a resource.
pub(super) fn decode(bytes: &[u8], shape: Shape) -> Option<Value> {
    match shape {
        Shape::Span => span(bytes),
        Shape::LogRecord => log_record(bytes),
        Shape::Scope => Some(json!({"name": text(&Scope::decode(bytes).ok()?.name)})),
        _ => Some(json!({"attributes": pairs(Pairs::decode(bytes).ok()?.pairs)})),
    }
}

/// How many messages decoding it would make. One takes two bytes here, and some hundred in memory.
pub(super) fn count_messages(bytes: &[u8], shape: Shape) -> usize {
    count_to_depth(bytes, shape, MAX_DEPTH)
}

fn count_to_depth(bytes: &[u8], shape: Shape, depth: usize) -> usize {
    let count = |(number, bytes): (u32, &[u8])| {
        let inner = match (shape, number) {
            _ if depth == 0 => return 0,
            (Shape::Span, 9) | (Shape::SpanEvent, 3) | (Shape::LogRecord, 6) | (Shape::Pairs, 1) => Shape::Pair,
            (Shape::Span, 11) => Shape::SpanEvent,
            (Shape::LogRecord, 5) | (Shape::Pair, 2) | (Shape::List, 1) => Shape::Any,
            (Shape::Any, 5) => Shape::List,
            (Shape::Any, 6) => Shape::Pairs,
            _ => return 0,
        };
        count_to_depth(bytes, inner, depth - 1)
    };
    1 + super::wire::fields(bytes).flatten().map(count).sum::<usize>()
}

fn span(bytes: &[u8]) -> Option<Value> {
    let span = Span::decode(bytes).ok()?;
    let event = |event: SpanEvent| json!({"name": text(&event.name), "attributes": pairs(event.attributes)});
    Some(json!({
        "traceId": hex::encode(span.trace_id),
        "spanId": hex::encode(span.span_id),
        "parentSpanId": hex::encode(span.parent_span_id),
        "name": text(&span.name),
        "startTimeUnixNano": span.start,
        "endTimeUnixNano": span.end,
        "attributes": pairs(span.attributes),
        "events": Value::from_iter(span.events.into_iter().map(event)),
        "status": {"code": span.status.map(|status| status.code)},
    }))
}

fn log_record(bytes: &[u8]) -> Option<Value> {
    let record = LogRecord::decode(bytes).ok()?;
    Some(json!({
        "timeUnixNano": record.time,
        "observedTimeUnixNano": record.observed,
        "body": record.body.map(any),
        "attributes": pairs(record.attributes),
        "traceId": hex::encode(record.trace_id),
        "spanId": hex::encode(record.span_id),
        "eventName": text(&record.event_name),
    }))
}

fn pairs(all: Vec<Pair>) -> Value {
    all.into_iter().map(|pair| json!({"key": text(&pair.key), "value": pair.value.map(any)})).collect()
}

fn any(value: Any) -> Value {
    match value.kind {
        Some(Kind::Text(bytes)) => json!({"stringValue": text(&bytes)}),
        Some(Kind::Flag(flag)) => json!({"boolValue": flag}),
        Some(Kind::Integer(number)) => json!({"intValue": number}),
        Some(Kind::Double(number)) => json!({"doubleValue": number}),
        Some(Kind::List(list)) => json!({"arrayValue": {"values": Value::from_iter(list.values.into_iter().map(any))}}),
        Some(Kind::Map(map)) => json!({"kvlistValue": {"values": pairs(map.pairs)}}),
        Some(Kind::Bytes(bytes)) => json!({"bytesValue": BASE64_STANDARD.encode(bytes)}),
        None => Value::Null,
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
