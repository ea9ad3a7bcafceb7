//! OpenTelemetry: takes an export by any of OTLP's protocols, and records what it completes.

mod answer;
pub mod grpc;
pub mod http;
mod logs;

mod traces;

use std::io::Read;

use axum::body::Bytes;
use indexmap::IndexMap;
pub use traces::record_due_traces;
use whosent_identity::sources;
use whosent_log::{Capture, Error, Ledger, Share, Source, ingest::unread};
use whosent_service::http::{ApiError, bearer};
use whosent_transcripts::{
    Unread,
    otlp::{
        self,
        export::{Chunks, Encoding, ExportError, Signal},
    },
};

const MAX_UNPACKED_BYTES: usize = 64 << 20;
const UNPACKED_PER_STEP: u64 = 256 << 10;
/// A chunk is in memory as a document, as spans, and as what is stored of those.
const COPIES_OF_A_CHUNK: usize = 3;

/// How an export was sent.
#[derive(Clone, Copy)]
struct Form {
    signal: Signal,
    encoding: Encoding,
    is_packed: bool,
}

async fn source_of(ledger: &Ledger, headers: &::http::HeaderMap) -> Result<Source, ApiError> {
    Ok(sources::for_key(ledger, bearer(headers)?).await?.capturing(Capture::Telemetry)?)
}

/// Returns what was not understood, which is counted for the source. `room` is held until all is stored.
async fn record(
    ledger: &Ledger,
    source: &Source,
    sent: Bytes,
    mut room: Share,
    form: Form,
) -> Result<Unread, ApiError> {
    let (chunks, mut room) = blocking(move || (chunks_of(sent, form, &mut room), room)).await?;
    let mut chunks = chunks?;
    let mut unread = Unread::default();
    let mut held = IndexMap::new();
    let mut largest = 0;
    loop {
        let read = move || {
            let next = chunks.next(&mut unread);
            let next = next.map(|(document, bytes)| {
                (otlp::spans(&document, &mut unread), otlp::logs(&document, &mut unread), bytes)
            });
            (chunks, unread, next)
        };
        let next;
        (chunks, unread, next) = blocking(read).await?;
        let Some((spans, logs, bytes)) = next else { break };
        room.grow(COPIES_OF_A_CHUNK * bytes.saturating_sub(largest))?;
        largest = largest.max(bytes);
        logs::record(ledger, source, logs.records, logs.threads).await?;
        let grown = traces::hold(ledger, source, spans.into_iter().chain(logs.spans).collect()).await?;
        held.extend(grown.into_iter().map(|trace| (trace.key, trace)));
    }
    drop(chunks);
    // Only now, since a trace can be spread over the whole export.
    traces::record(ledger, source, held.into_values().collect()).await?;
    unread::count(ledger, source, &unread.0).await?;
    Ok(unread)
}

fn chunks_of(sent: Bytes, form: Form, room: &mut Share) -> Result<Chunks, ApiError> {
    let export = if form.is_packed { unpacked(&sent, room)?.into() } else { sent };
    Chunks::of(export, form.signal, form.encoding).map_err(|error| {
        ApiError::new(if matches!(error, ExportError::TooManyPieces) { 413 } else { 400 }, error.to_string())
    })
}

fn unpacked(sent: &[u8], room: &mut Share) -> Result<Vec<u8>, ApiError> {
    let mut decoder = flate2::read::MultiGzDecoder::new(sent);
    let mut bytes = Vec::new();
    loop {
        match decoder.by_ref().take(UNPACKED_PER_STEP).read_to_end(&mut bytes) {
            Ok(_) if bytes.len() > MAX_UNPACKED_BYTES => {
                return Err(ApiError::new(413, "a request unpacks to at most 64 MiB"));
            }
            Ok(0) => return Ok(bytes),
            Ok(more) => room.grow(2 * more)?,
            Err(_) => return Err(ApiError::new(400, "the body is not gzip")),
        }
    }
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.map_err(|cause| Error::Internal(cause.to_string()))
}
