//! OpenTelemetry: takes an export by any of OTLP's protocols, and records what it completes.

pub mod grpc;
pub mod http;
mod logs;
mod protobuf;
mod traces;

use std::io::Read;

use serde_json::Value;
pub use traces::record_ended_traces;
use whosent_identity::sources;
use whosent_log::{Capture, Error, Ledger, Source, ingest::unread};
use whosent_service::http::{ApiError, bearer};
use whosent_transcripts::{Unread, otlp};

const MAX_UNPACKED_BYTES: u64 = 64 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Signal {
    Traces,
    Logs,
}

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Json,
    Protobuf,
}

async fn source_of(ledger: &Ledger, headers: &::http::HeaderMap) -> Result<Source, ApiError> {
    Ok(sources::for_key(ledger, bearer(headers)?).await?.capturing(Capture::Telemetry)?)
}

/// Returns what was not understood, which is counted for the source.
async fn record(ledger: &Ledger, source: &Source, document: Value) -> Result<Unread, Error> {
    let (spans, logs, unread) = blocking(move || {
        let mut unread = Unread::default();
        let spans = otlp::spans(&document, &mut unread);
        let logs = otlp::logs(&document, &mut unread);
        (spans, logs, unread)
    })
    .await?;
    logs::record(ledger, source, logs.records, logs.threads).await?;
    traces::record(ledger, source, spans.into_iter().chain(logs.spans).collect()).await?;
    unread::count(ledger, source, &unread.0).await?;
    Ok(unread)
}

fn decode(sent: &[u8], signal: Signal, encoding: Encoding, is_packed: bool) -> Result<Value, ApiError> {
    let plain = is_packed.then(|| unpacked(sent)).transpose()?;
    let bytes = plain.as_deref().unwrap_or(sent);
    let document = match encoding {
        Encoding::Protobuf => protobuf::decode(bytes, signal).map_err(|error| error.to_string()),
        Encoding::Json => otlp::parse(bytes).map_err(|error| error.to_string()),
    };
    let document = document.map_err(|problem| ApiError::new(400, format!("the body is not OTLP: {problem:.200}")))?;
    let is_otlp = document.as_object().is_some_and(|members| members.is_empty() || otlp::recognises(&document));
    is_otlp.then_some(document).ok_or_else(|| ApiError::new(400, "the body has no resourceSpans or resourceLogs"))
}

fn unpacked(sent: &[u8]) -> Result<Vec<u8>, ApiError> {
    let mut bytes = Vec::new();
    match flate2::read::MultiGzDecoder::new(sent).take(MAX_UNPACKED_BYTES + 1).read_to_end(&mut bytes) {
        Ok(size) if size as u64 > MAX_UNPACKED_BYTES => Err(ApiError::new(413, "a request unpacks to at most 64 MiB")),
        Ok(_) => Ok(bytes),
        Err(_) => Err(ApiError::new(400, "the body is not gzip")),
    }
}

/// For the sender's log.
fn explanation(unread: &Unread) -> String {
    format!("Whosent did not understand, and so did not record: {unread}")
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.map_err(|cause| Error::Internal(cause.to_string()))
}
