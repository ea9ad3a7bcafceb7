//! Spans that wait for the rest of their trace. They are on disk, encrypted and without secrets, when acknowledged.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::Row;
use whosent_evidence::{Hash, Person, Timestamp};

use super::{Capture, Source};
use crate::{Error, Ledger, store::sql};

/// A trace that has been silent for this long is taken to have ended.
const PATIENCE: TimeDelta = TimeDelta::minutes(10);
const MAX_TRACE_BYTES: u64 = 64 << 20;
const TRACES_PER_TURN: u64 = 64;

/// What one request had of one trace.
pub struct TracePiece {
    pub trace: String,
    pub has_root: bool,
    pub spans: Vec<Value>,
}

pub struct HeldTrace {
    pub source: Source,
    pub spans: Vec<Value>,
    key: Hash,
    newest: Timestamp,
}

#[derive(Serialize, Deserialize)]
struct Sealed {
    source: (String, String, Option<Person>),
    spans: Vec<Value>,
}

impl Ledger {
    /// Returns those of the traces whose root has come. They stay held, for the spans that come later still.
    pub async fn hold_spans(&self, source: &Source, pieces: Vec<TracePiece>) -> Result<Vec<HeldTrace>, Error> {
        let (ledger, from, redactor) = (self.clone(), source.clone(), self.redactor(&source.system).await?);
        let seal = move |TracePiece { trace, has_root, spans }| {
            let key = ledger.0.keys.identify(&["trace", &from.system, &from.name, &trace]);
            let spans = spans.into_iter().map(|span| redactor.value_without_secrets(span)).collect();
            let piece = Sealed { source: (from.system.clone(), from.name.clone(), from.person.clone()), spans };
            Ok((key, u64::from(has_root), ledger.0.keys.seal(&piece, key)?))
        };
        let rows = tokio::task::spawn_blocking(move || pieces.into_iter().map(seal).collect::<Result<Vec<_>, Error>>());
        let (rows, mut keys) = (rows.await.map_err(Error::internal)??, Vec::new());
        let mut transaction = self.0.database.write().await?;
        for (key, has_root, sealed) in rows {
            sql!("INSERT INTO held_spans VALUES (?, ?, ?, ?)", key, has_root, self.now(), sealed)
                .run(&mut transaction)
                .await?;
            keys.push(key);
        }
        transaction.commit().await?;
        let mut rooted = Vec::new();
        for key in keys {
            let root = sql!("SELECT 1 FROM held_spans WHERE trace = ? AND has_root = 1 LIMIT 1", key);
            if root.optional(&mut *self.0.database.read().await?).await?.is_some() {
                rooted.extend(self.held_trace(key).await?);
            }
        }
        Ok(rooted)
    }

    /// Some of those that are silent, or too large to wait for. Record each as it is, and then release it.
    pub async fn ended_traces(&self) -> Result<Vec<HeldTrace>, Error> {
        let select = sql!(
            "SELECT trace FROM held_spans GROUP BY trace HAVING MAX(received) <= ? OR SUM(length(sealed)) > ? LIMIT ?",
            self.now().plus(-PATIENCE),
            MAX_TRACE_BYTES,
            TRACES_PER_TURN
        );
        let (rows, mut ended) = (select.rows(&mut *self.0.database.read().await?).await?, Vec::new());
        for key in rows.iter().filter_map(|row| Hash::from_slice(row.try_get("trace").ok()?)) {
            ended.extend(self.held_trace(key).await?);
        }
        Ok(ended)
    }

    pub async fn release_trace(&self, trace: &HeldTrace) -> Result<(), Error> {
        let mut transaction = self.0.database.write().await?;
        sql!("DELETE FROM held_spans WHERE trace = ? AND received <= ?", trace.key, trace.newest)
            .run(&mut transaction)
            .await?;
        Ok(transaction.commit().await?)
    }

    async fn held_trace(&self, key: Hash) -> Result<Option<HeldTrace>, Error> {
        let select = sql!("SELECT received, sealed FROM held_spans WHERE trace = ? ORDER BY received", key);
        let mut held: Option<HeldTrace> = None;
        for row in select.rows(&mut *self.0.database.read().await?).await? {
            let piece = self.0.keys.unseal(row.try_get("sealed")?, key);
            let Sealed { source: (system, name, person), spans } =
                piece.ok_or_else(|| Error::Damaged("a held span was altered".into()))?;
            let source = Source::named(system, name, person).capturing(Capture::Telemetry)?;
            let spans = held.into_iter().flat_map(|earlier| earlier.spans).chain(spans).collect();
            held = Some(HeldTrace { source, spans, key, newest: Timestamp::from_micros(row.try_get("received")?) });
        }
        Ok(held)
    }
}
