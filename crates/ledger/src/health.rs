//! What an operator watches. Nothing here is the content of a record.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use sqlx::Row;
use whosent_evidence::Timestamp;

use crate::{Error, Ledger, Viewer, is_admin_log, store::sql};

pub struct Health {
    /// What this process has accepted and not yet written.
    pub queued_bytes: u64,
    /// When each scheduled job last ended well.
    pub jobs: BTreeMap<String, Timestamp>,
    /// The open ones.
    pub logs: Vec<LogHealth>,
}

pub struct LogHealth {
    pub name: String,
    pub records: u64,
    pub last_recorded: Timestamp,
    /// The longest of any source's.
    pub ingest_delay: TimeDelta,
    /// The age of the oldest record that no anchor covers. `None` if no service is set up.
    pub anchor_lag: Option<TimeDelta>,
    pub failing_anchors: usize,
    pub queued_erasures: usize,
}

impl Ledger {
    pub async fn health(&self) -> Result<Health, Error> {
        let (operator, mut logs) = (Viewer::operator(), Vec::new());
        for reader in self.readers(&operator).await?.iter().filter(|reader| !reader.head().is_closed()) {
            let (head, integrity) = (reader.head(), reader.integrity().await?);
            let lag = integrity.waiting_since.map(|since| self.now().utc() - since.utc()).unwrap_or_default();
            let erasures = match is_admin_log(&head.name) {
                true => Vec::new(),
                false => self.queued_erasures(&operator, &head.name).await?,
            };
            logs.push(LogHealth {
                name: head.name.clone(),
                records: head.checkpoint.size,
                last_recorded: head.last_recorded,
                ingest_delay: reader.arrivals().await?.iter().map(|source| source.delay).max().unwrap_or_default(),
                anchor_lag: (!integrity.anchors.is_empty()).then_some(lag),
                failing_anchors: integrity.anchors.iter().filter(|anchor| anchor.problem.is_some()).count(),
                queued_erasures: erasures.len(),
            });
        }
        let (select, mut jobs) =
            (sql!("SELECT name, succeeded FROM jobs WHERE succeeded IS NOT NULL"), BTreeMap::new());
        for row in select.rows(&mut *self.0.database.read().await?).await? {
            jobs.insert(row.try_get("name")?, Timestamp::from_micros(row.try_get("succeeded")?));
        }
        Ok(Health { queued_bytes: self.0.queues.waiting_bytes(), jobs, logs })
    }
}
