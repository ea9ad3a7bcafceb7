//! Holds spans until their trace can be read, and records the traces that have ended without it.

use std::collections::BTreeMap;

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use whosent_log::{
    Error, Ledger, PendingTrace, Source, TracePiece,
    ingest::{self, pending_spans},
};
use whosent_transcripts::otlp::{self, Span, read_trace};

use super::{blocking, logs};

pub(super) async fn record(ledger: &Ledger, source: &Source, spans: Vec<Span>) -> Result<(), Error> {
    let mut by_trace = BTreeMap::<String, Vec<Span>>::new();
    spans.into_iter().for_each(|span| by_trace.entry(span.trace.clone()).or_default().push(span));
    let pieces = by_trace.into_iter().map(|(trace, spans)| piece(trace, spans.iter().any(Span::is_root), &spans));
    let rooted = pending_spans::add(ledger, source, pieces.collect()).await?;
    let events: Vec<_> =
        blocking(move || rooted.iter().flat_map(|trace| read_trace(held(trace), false)).collect()).await?;
    if !events.is_empty() {
        ingest::record(ledger, source, events).await?;
    }
    Ok(())
}

/// Records the spans whose parents never came. Returns how many traces it has let go.
pub async fn record_ended_traces(ledger: &Ledger) -> Result<usize, Error> {
    let mut released = 0;
    for trace in pending_spans::ended(ledger).await? {
        match record_ended(ledger, &trace).await {
            Ok(()) => released += pending_spans::release(ledger, &trace).await.map(|()| 1)?,
            // The trace stays, and holds up no other trace.
            Err(error) => {
                tracing::error!(
                    "a trace for {} was not recorded, and will be tried again: {error}",
                    trace.source.system()
                );
                pending_spans::postpone(ledger, &trace).await?;
            }
        }
    }
    Ok(released)
}

async fn record_ended(ledger: &Ledger, trace: &PendingTrace) -> Result<(), Error> {
    let waiting: Vec<logs::Waiting> = held(trace).into_iter().flatten().collect();
    let spans = held(trace);
    let events = match waiting.is_empty() {
        true => blocking(move || read_trace(spans, true)).await?,
        false => logs::events_after_waiting(ledger, &trace.source, waiting).await?,
    };
    ingest::record(ledger, &trace.source, events).await.map(drop)
}

pub(super) fn piece(trace: String, has_root: bool, items: &[impl Serialize]) -> TracePiece {
    TracePiece { trace, has_root, spans: items.iter().filter_map(|item| serde_json::to_value(item).ok()).collect() }
}

/// What each request brought. What was stored nested too deeply to be read again loses only its depths.
pub(super) fn held<T: DeserializeOwned>(trace: &PendingTrace) -> Vec<Vec<T>> {
    let items = |piece: &String| match otlp::parse(piece.as_bytes()) {
        Ok(Value::Array(items)) => items.into_iter().filter_map(|item| serde_json::from_value(item).ok()).collect(),
        _ => Vec::new(),
    };
    trace.pieces.iter().map(items).collect()
}
