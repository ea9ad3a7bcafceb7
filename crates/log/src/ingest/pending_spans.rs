//! Spans that wait for the rest of their trace. They are on disk, encrypted and without secrets, when acknowledged.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};
use whosent_evidence::{Hash, Person, Timestamp, json::Size};
use whosent_store as store;
use whosent_store::pending_spans::NewPiece;

use super::source::{Capture, Source};
use crate::{Error, Ledger, masking};

/// A trace that has been silent for this long is taken to have ended.
const SILENCE: TimeDelta = TimeDelta::minutes(10);
const MAX_TRACE_BYTES: u64 = 64 << 20;
/// A trace is read whole for each new piece only up to this size, or the work would grow with its square.
const ALWAYS_READ_BYTES: u64 = 64 << 10;
/// A piece counts as at least this large for each object inside its spans, and for each value. That bounds the memory
/// which reading a trace takes. Real spans have more bytes than this.
const BYTES_PER_OBJECT: usize = 200;
const BYTES_PER_VALUE: usize = 16;
const OBJECTS_OF_A_SPAN: usize = 4;
const TRACES_PER_TURN: u64 = 64;

pub use whosent_store::pending_spans::HeldTrace;

/// What one request had of one trace.
pub struct TracePiece {
    pub trace: String,
    pub has_root: bool,
    pub spans: Vec<Value>,
}

pub struct PendingTrace {
    pub source: Source,
    /// The JSON of each request's spans, in the order of their arrival.
    pub pieces: Vec<String>,
    key: Hash,
    newest: Timestamp,
}

#[derive(Serialize, Deserialize)]
struct Sealed<Spans> {
    source: (String, String, Option<Person>),
    spans: Spans,
}

/// Returns the traces as they then are. They stay held even if their root has come, for the spans that come later still.
pub async fn add(ledger: &Ledger, source: &Source, pieces: Vec<TracePiece>) -> Result<Vec<HeldTrace>, Error> {
    if pieces.is_empty() {
        return Ok(Vec::new());
    }
    let handle = ledger.clone();
    let from = source.clone();
    let redactor = masking::redactor(ledger, &source.system).await?;
    let seal = move |TracePiece { trace, has_root, spans }| {
        let trace = trace_key(&handle, &from, &trace);
        let spans: Vec<Value> = spans.into_iter().map(|span| redactor.value_without_secrets(span)).collect();
        let own_objects = OBJECTS_OF_A_SPAN * spans.len();
        let piece = Sealed { source: (from.system.clone(), from.name.clone(), from.person.clone()), spans };
        let json = serde_json::to_vec(&piece).map_err(Error::internal)?;
        let Size { bytes, objects, values } = Size::with_strings(&json);
        let size = bytes.max(BYTES_PER_OBJECT * objects.saturating_sub(own_objects)).max(BYTES_PER_VALUE * values);
        Ok(NewPiece { trace, has_root, size: size as u64, sealed: handle.keys().encrypt(&json, trace)? })
    };
    let rows = tokio::task::spawn_blocking(move || pieces.into_iter().map(seal).collect::<Result<Vec<_>, Error>>());
    let mut rows = Vec::from_iter(rows.await.map_err(Error::internal)??.into_iter().enumerate());
    // Two requests that locked the same traces in different orders would wait for each other.
    rows.sort_by_key(|(_, piece)| piece.trace.0);
    let mut traces = BTreeMap::new();
    let mut transaction = ledger.transaction().await?;
    for (place, piece) in rows {
        traces.insert(place, store::pending_spans::insert(&mut transaction, piece, ledger.now()).await?);
    }
    transaction.commit().await?;
    Ok(traces.into_values().collect())
}

/// Whether a trace that has just grown is to be recorded now. A large one waits until it has grown by a quarter.
pub fn is_to_be_read(trace: &HeldTrace) -> bool {
    trace.has_root && trace.size <= MAX_TRACE_BYTES && trace.size >= trace.size_read + trace.size_read / 4
}

/// Whether it is silent, or too large to wait for. Such a trace is recorded as it is, and then released.
pub fn has_ended(ledger: &Ledger, trace: &HeldTrace) -> bool {
    trace.received <= ledger.now().plus(-SILENCE) || trace.size > MAX_TRACE_BYTES
}

/// Call it once the events of a trace that has not ended are on record.
pub async fn note_reading(ledger: &Ledger, trace: &HeldTrace) -> Result<(), Error> {
    if trace.size > ALWAYS_READ_BYTES {
        let mut transaction = ledger.transaction().await?;
        store::pending_spans::note_reading(&mut transaction, trace, ledger.now()).await?;
        transaction.commit().await?;
    }
    Ok(())
}

/// Some of the traces that have ended, or whose late spans have waited long enough.
pub async fn due(ledger: &Ledger) -> Result<Vec<HeldTrace>, Error> {
    let since = ledger.now().plus(-SILENCE);
    Ok(store::pending_spans::due(&mut ledger.connection().await?, since, MAX_TRACE_BYTES, TRACES_PER_TURN).await?)
}

pub async fn release(ledger: &Ledger, trace: &PendingTrace) -> Result<(), Error> {
    let mut transaction = ledger.transaction().await?;
    store::pending_spans::delete_until(&mut transaction, trace.key, trace.newest).await?;
    Ok(transaction.commit().await?)
}

/// The trace is tried again after another silence.
pub async fn postpone(ledger: &Ledger, trace: &HeldTrace) -> Result<(), Error> {
    let mut transaction = ledger.transaction().await?;
    store::pending_spans::touch(&mut transaction, trace.key, ledger.now()).await?;
    Ok(transaction.commit().await?)
}

pub async fn find(ledger: &Ledger, source: &Source, trace: &str) -> Result<Option<PendingTrace>, Error> {
    pieces_of(ledger, trace_key(ledger, source, trace)).await
}

/// Whether a piece that had come for that system by then still waits, and `is_sought` holds for it. That is given the
/// person whose key sent the piece, and its JSON.
pub async fn has_any(
    ledger: &Ledger,
    system: &str,
    until: Timestamp,
    is_sought: impl Fn(Option<&Person>, &str) -> bool,
) -> Result<bool, Error> {
    let mut is_found = false;
    let judge = |key: Hash, sealed: &[u8]| {
        if !is_found
            && let Some(Sealed::<Box<RawValue>> { source: (own, _, person), spans }) = ledger.keys().unseal(sealed, key)
        {
            is_found = own == system && is_sought(person.as_ref(), spans.get());
        }
    };
    store::pending_spans::each_until(&mut ledger.connection().await?, until, judge).await?;
    Ok(is_found)
}

/// How many traces have been silent for over an hour and are still held. A running server leaves none.
pub async fn count_overdue(ledger: &Ledger) -> Result<u64, Error> {
    Ok(store::pending_spans::count_silent(&mut ledger.connection().await?, ledger.now().plus(-TimeDelta::hours(1)))
        .await?)
}

fn trace_key(ledger: &Ledger, source: &Source, trace: &str) -> Hash {
    ledger.keys().identify(&["trace", &source.system, &source.name, trace])
}

/// `None` if nothing of it decrypts. The spans are not parsed here, so that no span can keep the others from being read.
pub async fn pieces_of(ledger: &Ledger, key: Hash) -> Result<Option<PendingTrace>, Error> {
    let rows = store::pending_spans::pieces(&mut ledger.connection().await?, key, MAX_TRACE_BYTES).await?;
    let mut sender = None;
    let mut pieces = Vec::new();
    let mut newest = Timestamp::MIN;
    for (received, sealed) in rows {
        newest = received;
        if let Some(Sealed::<Box<RawValue>> { source, spans }) = ledger.keys().unseal(&sealed, key) {
            sender = Some(source);
            pieces.push(spans.get().to_owned());
        }
    }
    let Some((system, name, person)) = sender else { return Ok(None) };
    Ok(Some(PendingTrace {
        source: Source::named(system, name, person).capturing(Capture::Telemetry)?,
        pieces,
        key,
        newest,
    }))
}
