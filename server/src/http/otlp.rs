//! `POST /v1/traces` and `POST /v1/logs`: OTLP over HTTP, in protobuf or JSON, with or without gzip.

use std::{collections::BTreeMap, io::Read};

use axum::{
    body::Body,
    extract::State,
    response::{IntoResponse, Response},
};
use http::{
    HeaderMap,
    header::{CONTENT_ENCODING, CONTENT_TYPE},
};
use opentelemetry_proto::tonic::collector::{logs::v1::ExportLogsServiceRequest, trace::v1::ExportTraceServiceRequest};
use serde::Serialize;
use serde_json::Value;
use whosent_app::server::Site;
use whosent_evidence::event::Event;
use whosent_ledger::{Capture, Error, HeldTrace, Ledger, MAX_BODY_BYTES, Source, TracePiece};
use whosent_transcripts::otlp::{self, Reader, Span};

use super::{Refusal, bearer, body::Batch, read_batch};

const PROTOBUF: &str = "application/x-protobuf";
const MAX_UNPACKED_BYTES: u64 = 64 << 20;

struct Export {
    source: Source,
    document: Value,
    is_protobuf: bool,
    _batch: Batch,
}

/// Record OpenTelemetry traces
#[utoipa::path(
    post, path = "/v1/traces",
    request_body(
        description = "OTLP, with or without gzip",
        content((Object = "application/json"), ("application/x-protobuf"))
    ),
    responses(
        (status = 200, description = "All were accepted", content((Object = "application/json"), ("application/x-protobuf")))
    )
)]
pub async fn traces(State(site): State<Site>, headers: HeaderMap, body: Body) -> Result<Response, Refusal> {
    let export = Export::read::<ExportTraceServiceRequest>(&site, headers, body).await?;
    let mut by_trace = BTreeMap::<String, Vec<Span>>::new();
    otlp::spans(&export.document)
        .into_iter()
        .for_each(|span| by_trace.entry(span.trace.clone()).or_default().push(span));
    let piece = |(trace, spans): (String, Vec<Span>)| TracePiece {
        trace,
        has_root: spans.iter().any(Span::is_root),
        spans: spans.iter().filter_map(|span| serde_json::to_value(span).ok()).collect(),
    };
    let rooted = site.ledger.hold_spans(&export.source, by_trace.into_iter().map(piece).collect()).await?;
    let events = rooted.iter().flat_map(|trace| Reader::default().add(spans_of(trace))).collect();
    export.record(&site.ledger, events).await
}

/// Record OpenTelemetry logs
#[utoipa::path(
    post, path = "/v1/logs",
    request_body(
        description = "OTLP, with or without gzip",
        content((Object = "application/json"), ("application/x-protobuf"))
    ),
    responses(
        (status = 200, description = "All were accepted", content((Object = "application/json"), ("application/x-protobuf")))
    )
)]
pub async fn logs(State(site): State<Site>, headers: HeaderMap, body: Body) -> Result<Response, Refusal> {
    let export = Export::read::<ExportLogsServiceRequest>(&site, headers, body).await?;
    export.record(&site.ledger, otlp::log_events(&export.document)).await
}

/// Records the spans whose parents never came. Returns how many traces it has let go.
pub async fn record_ended_traces(ledger: &Ledger) -> Result<usize, Error> {
    let ended = ledger.ended_traces().await?;
    for trace in &ended {
        let mut reader = Reader::default();
        let events = reader.add(spans_of(trace)).into_iter().chain(reader.finish()).collect();
        ledger.record(&trace.source, events).await?;
        ledger.release_trace(trace).await?;
    }
    Ok(ended.len())
}

fn spans_of(trace: &HeldTrace) -> Vec<Span> {
    trace.spans.iter().filter_map(|span| serde::Deserialize::deserialize(span).ok()).collect()
}

impl Export {
    async fn read<Message>(site: &Site, mut headers: HeaderMap, body: Body) -> Result<Self, Refusal>
    where
        Message: prost::Message + Default + Serialize,
    {
        let source = site.ledger.source_for_key(bearer(&headers)?).await?.capturing(Capture::Telemetry)?;
        let is_protobuf =
            headers.get(CONTENT_TYPE).is_some_and(|named| named.to_str().is_ok_and(|text| text.contains("protobuf")));
        let is_packed =
            headers.get(CONTENT_ENCODING).is_some_and(|named| named.as_bytes().eq_ignore_ascii_case(b"gzip"));
        if is_packed {
            headers.remove(CONTENT_ENCODING);
        }
        let sent = read_batch(&headers, body, MAX_BODY_BYTES).await?;
        let decoding = tokio::task::spawn_blocking(move || {
            let plain = is_packed.then(|| unpacked(&sent)).transpose()?;
            let bytes = plain.as_deref().unwrap_or(&sent);
            let document = match is_protobuf {
                true => {
                    Message::decode(bytes).map_err(|error| error.to_string()).map(|message| serde_json::json!(message))
                }
                false => serde_json::from_slice(bytes).map_err(|error| error.to_string()),
            };
            document
                .map(|document| (document, sent))
                .map_err(|problem| Refusal::new(400, format!("the body is not OTLP: {problem:.200}")))
        });
        let (document, _batch): (Value, Batch) =
            decoding.await.map_err(|cause| Error::Internal(cause.to_string()))??;
        let is_otlp = document.as_object().is_some_and(|members| members.is_empty() || otlp::recognises(&document));
        is_otlp
            .then_some(Self { source, document, is_protobuf, _batch })
            .ok_or_else(|| Refusal::new(400, "the body has no resourceSpans or resourceLogs"))
    }

    /// An empty message says that all was accepted.
    async fn record(&self, ledger: &Ledger, events: Vec<Event>) -> Result<Response, Refusal> {
        ledger.record(&self.source, events).await?;
        let (media_type, body) = if self.is_protobuf { (PROTOBUF, "") } else { ("application/json", "{}") };
        Ok(([(CONTENT_TYPE, media_type)], body).into_response())
    }
}

fn unpacked(sent: &[u8]) -> Result<Vec<u8>, Refusal> {
    let mut bytes = Vec::new();
    match flate2::read::MultiGzDecoder::new(sent).take(MAX_UNPACKED_BYTES + 1).read_to_end(&mut bytes) {
        Ok(size) if size as u64 > MAX_UNPACKED_BYTES => Err(Refusal::new(413, "a request unpacks to at most 64 MiB")),
        Ok(_) => Ok(bytes),
        Err(_) => Err(Refusal::new(400, "the body is not gzip")),
    }
}
