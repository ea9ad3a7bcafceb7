//! Spans that wait for the rest of their trace. They are on disk, encrypted and without secrets, when acknowledged.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};
use whosent_evidence::{Hash, Person, Timestamp};
use whosent_store as store;

use super::source::{Capture, Source};
use crate::{Error, Ledger, masking};

/// A trace that has been silent for this long is taken to have ended.
const SILENCE: TimeDelta = TimeDelta::minutes(10);
const MAX_TRACE_BYTES: u64 = 64 << 20;
const TRACES_PER_TURN: u64 = 64;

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

/// Returns those of the traces whose root has come. They stay held, for the spans that come later still.
pub async fn add(ledger: &Ledger, source: &Source, pieces: Vec<TracePiece>) -> Result<Vec<PendingTrace>, Error> {
    if pieces.is_empty() {
        return Ok(Vec::new());
    }
    let handle = ledger.clone();
    let from = source.clone();
    let redactor = masking::redactor(ledger, &source.system).await?;
    let seal = move |TracePiece { trace, has_root, spans }| {
        let key = trace_key(&handle, &from, &trace);
        let spans: Vec<Value> = spans.into_iter().map(|span| redactor.value_without_secrets(span)).collect();
        let piece = Sealed { source: (from.system.clone(), from.name.clone(), from.person.clone()), spans };
        Ok((key, has_root, handle.keys().seal(&piece, key)?))
    };
    let rows = tokio::task::spawn_blocking(move || pieces.into_iter().map(seal).collect::<Result<Vec<_>, Error>>());
    let rows = rows.await.map_err(Error::internal)??;
    let mut keys = Vec::new();
    let mut transaction = ledger.transaction().await?;
    for (key, has_root, sealed) in rows {
        store::pending_spans::insert(&mut transaction, key, has_root, ledger.now(), sealed).await?;
        keys.push(key);
    }
    transaction.commit().await?;
    let mut rooted = Vec::new();
    for key in keys {
        if store::pending_spans::has_root(&mut ledger.connection().await?, key).await? {
            rooted.extend(pieces_of(ledger, key).await?);
        }
    }
    Ok(rooted)
}

/// Some of those that are silent, or too large to wait for. Record each as it is, and then release it.
pub async fn ended(ledger: &Ledger) -> Result<Vec<PendingTrace>, Error> {
    let silent_since = ledger.now().plus(-SILENCE);
    let keys =
        store::pending_spans::ended(&mut ledger.connection().await?, silent_since, MAX_TRACE_BYTES, TRACES_PER_TURN)
            .await?;
    let mut ended = Vec::new();
    for key in keys {
        match pieces_of(ledger, key).await? {
            Some(trace) => ended.push(trace),
            // None of it decrypts. It stays for `whosent check` to report, and must not fill every turn.
            None => end_silence(ledger, key).await?,
        }
    }
    Ok(ended)
}

pub async fn release(ledger: &Ledger, trace: &PendingTrace) -> Result<(), Error> {
    let mut transaction = ledger.transaction().await?;
    store::pending_spans::delete_until(&mut transaction, trace.key, trace.newest).await?;
    Ok(transaction.commit().await?)
}

/// The trace is tried again after another silence.
pub async fn postpone(ledger: &Ledger, trace: &PendingTrace) -> Result<(), Error> {
    end_silence(ledger, trace.key).await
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

/// An empty piece of today ends its silence, and the others keep their order.
async fn end_silence(ledger: &Ledger, key: Hash) -> Result<(), Error> {
    let mut transaction = ledger.transaction().await?;
    store::pending_spans::touch(&mut transaction, key, ledger.now()).await?;
    Ok(transaction.commit().await?)
}

/// The spans are not parsed here, so that no span can keep the others from being read.
async fn pieces_of(ledger: &Ledger, key: Hash) -> Result<Option<PendingTrace>, Error> {
    let rows = store::pending_spans::pieces(&mut ledger.connection().await?, key).await?;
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
