//! Holds spans until their trace can be read, and records the traces that have ended without it.

use std::collections::BTreeMap;

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use tokio::sync::{Semaphore, SemaphorePermit};
use whosent_analysis::event::Event;
use whosent_log::{
    Error, HeldTrace, Ledger, PendingTrace, Source, TracePiece,
    ingest::{self, pending_spans},
};
use whosent_transcripts::otlp::{self, Span, read_trace};

use super::{blocking, logs};

/// Other systems' events wait for each commit.
const EVENTS_PER_COMMIT: usize = 1000;
const LARGE_TRACE_BYTES: u64 = 1 << 20;
/// A trace is read whole, which takes up to ten times its size, so the large ones wait their turn.
static LARGE_TRACES: Semaphore = Semaphore::const_new(1);

pub(super) async fn hold(ledger: &Ledger, source: &Source, spans: Vec<Span>) -> Result<Vec<HeldTrace>, Error> {
    let mut by_trace = BTreeMap::<String, Vec<Span>>::new();
    spans.into_iter().for_each(|span| by_trace.entry(span.trace.clone()).or_default().push(span));
    let pieces = by_trace.into_iter().map(|(trace, spans)| piece(trace, spans.iter().any(Span::is_root), &spans));
    pending_spans::add(ledger, source, pieces.collect()).await
}

/// Records those of the traces that can be read by now. They have just grown.
pub(super) async fn record(ledger: &Ledger, source: &Source, mut traces: Vec<HeldTrace>) -> Result<(), Error> {
    traces.retain(pending_spans::is_to_be_read);
    let mut events = Vec::new();
    for trace in &traces {
        let turn = turn_for(trace).await?;
        if let Some(pending) = pending_spans::pieces_of(ledger, trace.key).await? {
            events.extend(blocking(move || read_trace(held(&pending), false)).await?);
        }
        if events.len() >= EVENTS_PER_COMMIT || turn.is_some() {
            record_events(ledger, source, std::mem::take(&mut events)).await?;
        }
    }
    record_events(ledger, source, events).await?;
    for trace in &traces {
        pending_spans::note_reading(ledger, trace).await?;
    }
    Ok(())
}

/// Records the spans whose parents never came, and those that came late to a large trace. Returns how many traces it did.
pub async fn record_due_traces(ledger: &Ledger) -> Result<usize, Error> {
    let mut done = 0;
    for trace in pending_spans::due(ledger).await? {
        match record_due(ledger, &trace).await {
            Ok(()) => done += 1,
            // The trace stays, and holds up no other trace.
            Err(error) => {
                tracing::error!("a trace was not recorded, and will be tried again: {error}");
                pending_spans::postpone(ledger, &trace).await?;
            }
        }
    }
    Ok(done)
}

async fn record_due(ledger: &Ledger, trace: &HeldTrace) -> Result<(), Error> {
    let _turn = turn_for(trace).await?;
    let has_ended = pending_spans::has_ended(ledger, trace);
    let pending = pending_spans::pieces_of(ledger, trace.key).await?;
    let pending = pending.ok_or_else(|| Error::Damaged("none of its spans decrypts".into()))?;
    let read = move || {
        let waiting: Vec<logs::Waiting> = held(&pending).into_iter().flatten().collect();
        let events = if waiting.is_empty() { read_trace(held(&pending), has_ended) } else { Vec::new() };
        (pending, waiting, events)
    };
    let (pending, waiting, mut events) = blocking(read).await?;
    events.extend(logs::events_after_waiting(ledger, &pending.source, waiting).await?);
    record_events(ledger, &pending.source, events).await?;
    if has_ended {
        pending_spans::release(ledger, &pending).await
    } else {
        pending_spans::note_reading(ledger, trace).await
    }
}

async fn turn_for(trace: &HeldTrace) -> Result<Option<SemaphorePermit<'static>>, Error> {
    Ok(if trace.size > LARGE_TRACE_BYTES { Some(LARGE_TRACES.acquire().await.map_err(Error::internal)?) } else { None })
}

async fn record_events(ledger: &Ledger, source: &Source, events: Vec<Event>) -> Result<(), Error> {
    let mut events = events.into_iter();
    while events.len() > 0 {
        ingest::record(ledger, source, events.by_ref().take(EVENTS_PER_COMMIT).collect()).await?;
    }
    Ok(())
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
