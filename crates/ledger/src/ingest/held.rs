//! Spans that wait for the rest of their trace. They are on disk, encrypted and without secrets, when acknowledged.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};
use sqlx::Row;
use whosent_evidence::{Hash, Person, Timestamp};

use super::{Capture, Source};
use crate::{
    Error, Ledger,
    store::{records::index_of, sql},
};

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

impl Ledger {
    /// Returns those of the traces whose root has come. They stay held, for the spans that come later still.
    pub async fn hold_spans(&self, source: &Source, pieces: Vec<TracePiece>) -> Result<Vec<HeldTrace>, Error> {
        if pieces.is_empty() {
            return Ok(Vec::new());
        }
        let (ledger, from, redactor) = (self.clone(), source.clone(), self.redactor(&source.system).await?);
        let seal = move |TracePiece { trace, has_root, spans }| {
            let key = ledger.trace_key(&from, &trace);
            let spans: Vec<Value> = spans.into_iter().map(|span| redactor.value_without_secrets(span)).collect();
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
                rooted.extend(self.pieces_of(key).await?);
            }
        }
        Ok(rooted)
    }

    /// Some of those that are silent, or too large to wait for. Record each as it is, and then release it.
    pub async fn ended_traces(&self) -> Result<Vec<HeldTrace>, Error> {
        let select = sql!(
            "SELECT trace FROM held_spans GROUP BY trace HAVING MAX(received) <= ? OR SUM(length(sealed)) > ?
             ORDER BY MAX(received) LIMIT ?",
            self.now().plus(-PATIENCE),
            MAX_TRACE_BYTES,
            TRACES_PER_TURN
        );
        let (rows, mut ended) = (select.rows(&mut *self.0.database.read().await?).await?, Vec::new());
        for key in rows.iter().filter_map(|row| Hash::from_slice(row.try_get("trace").ok()?)) {
            match self.pieces_of(key).await? {
                Some(trace) => ended.push(trace),
                // None of it decrypts. It stays for `whosent check` to report, and must not fill every turn.
                None => self.postpone(key).await?,
            }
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

    /// It is tried again after another silence.
    pub async fn postpone_trace(&self, trace: &HeldTrace) -> Result<(), Error> {
        self.postpone(trace.key).await
    }

    pub async fn held_trace(&self, source: &Source, trace: &str) -> Result<Option<HeldTrace>, Error> {
        self.pieces_of(self.trace_key(source, trace)).await
    }

    /// How many traces have been silent for over an hour and are still held. A running server leaves none.
    pub async fn overdue_traces(&self) -> Result<u64, Error> {
        let select = sql!(
            "SELECT COUNT(*) AS count FROM (SELECT trace FROM held_spans GROUP BY trace HAVING MAX(received) <= ?) AS overdue",
            self.now().plus(-TimeDelta::hours(1))
        );
        index_of(&select.one(&mut *self.0.database.read().await?).await?, "count")
    }

    fn trace_key(&self, source: &Source, trace: &str) -> Hash {
        self.0.keys.identify(&["trace", &source.system, &source.name, trace])
    }

    /// An empty piece of today ends its silence, and the others keep their order.
    async fn postpone(&self, key: Hash) -> Result<(), Error> {
        let mut transaction = self.0.database.write().await?;
        sql!("DELETE FROM held_spans WHERE trace = ? AND length(sealed) = 0", key).run(&mut transaction).await?;
        sql!("INSERT INTO held_spans VALUES (?, 0, ?, ?)", key, self.now(), Vec::new()).run(&mut transaction).await?;
        Ok(transaction.commit().await?)
    }

    /// The spans are not parsed here, so that no span can keep the others from being read.
    async fn pieces_of(&self, key: Hash) -> Result<Option<HeldTrace>, Error> {
        let select = sql!("SELECT received, sealed FROM held_spans WHERE trace = ? ORDER BY received", key);
        let (mut sender, mut pieces, mut newest) = (None, Vec::new(), Timestamp::MIN);
        for row in select.rows(&mut *self.0.database.read().await?).await? {
            newest = Timestamp::from_micros(row.try_get("received")?);
            if let Some(Sealed::<Box<RawValue>> { source, spans }) = self.0.keys.unseal(row.try_get("sealed")?, key) {
                sender = Some(source);
                pieces.push(spans.get().to_owned());
            }
        }
        let Some((system, name, person)) = sender else { return Ok(None) };
        Ok(Some(HeldTrace {
            source: Source::named(system, name, person).capturing(Capture::Telemetry)?,
            pieces,
            key,
            newest,
        }))
    }
}
