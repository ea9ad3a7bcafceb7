//! The members of OTLP's protobuf that Whosent reads, turned into OTLP's JSON.
//!
//! A decoder of the whole schema refuses a batch for one string that was cut inside a character. So texts are bytes
//! here, and each span and log record is decoded alone.

use base64::{Engine, prelude::BASE64_STANDARD};
use prost::{DecodeError, Message, Oneof};
use serde_json::{Value, json};
use whosent_transcripts::Unread;

use super::{Signal, explanation};

/// Traces and logs number the members of their three outer messages alike.
#[derive(Message)]
struct Export {
    #[prost(message, repeated, tag = "1")]
    resources: Vec<Group>,
}

/// A resource with its scopes, or a scope with its spans or log records.
#[derive(Message)]
struct Group {
    #[prost(bytes = "vec", tag = "1")]
    owner: Vec<u8>,
    #[prost(bytes = "vec", repeated, tag = "2")]
    members: Vec<Vec<u8>>,
}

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

#[derive(Message)]
struct Answer {
    #[prost(message, optional, tag = "1")]
    partial_success: Option<PartialSuccess>,
}

#[derive(Message)]
struct PartialSuccess {
    #[prost(uint64, tag = "1")]
    rejected: u64,
    #[prost(string, tag = "2")]
    error_message: String,
}

/// A span or a log record that cannot be decoded becomes `null`, which the reader counts.
pub(super) fn decode(bytes: &[u8], signal: Signal) -> Result<Value, DecodeError> {
    let (resources, scopes, items) = match signal {
        Signal::Traces => ("resourceSpans", "scopeSpans", "spans"),
        Signal::Logs => ("resourceLogs", "scopeLogs", "logRecords"),
    };
    let item = if signal == Signal::Traces { span } else { log_record };
    let scope = |bytes: &Vec<u8>| {
        let Group { owner, members } = Group::decode(&bytes[..])?;
        let mut scope = json!({"scope": {"name": text(&Scope::decode(&owner[..]).unwrap_or_default().name)}});
        scope[items] = members.iter().map(|bytes| item(bytes).unwrap_or_default()).collect();
        Ok(scope)
    };
    let resource = |Group { owner, members }| {
        let mut group = json!({"resource": {"attributes": pairs(Pairs::decode(&owner[..])?.pairs)}});
        group[scopes] = members.iter().map(scope).collect::<Result<_, DecodeError>>()?;
        Ok(group)
    };
    let mut document = json!({});
    document[resources] =
        Export::decode(bytes)?.resources.into_iter().map(resource).collect::<Result<_, DecodeError>>()?;
    Ok(document)
}

/// An empty message says that all was understood.
pub(super) fn answer(unread: &Unread) -> Vec<u8> {
    let partial = || PartialSuccess { rejected: unread.total(), error_message: explanation(unread) };
    Answer { partial_success: (unread.total() > 0).then(partial) }.encode_to_vec()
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
