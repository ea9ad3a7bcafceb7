//! What an operator watches. Nothing here is the content of a record.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use whosent_evidence::Timestamp;
use whosent_governance::{erasure, forwarding, read::access};
use whosent_identity::Viewer;
use whosent_log::{Error, Ledger, ingest, is_admin_log, jobs};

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
    /// The age of the oldest record that a SIEM has yet to take. `None` if no SIEM gets this log.
    pub siem_lag: Option<TimeDelta>,
}

pub async fn measure(ledger: &Ledger) -> Result<Health, Error> {
    let operator = Viewer::operator();
    let mut logs = Vec::new();
    for reader in access::readers(ledger, &operator).await?.iter().filter(|reader| !reader.head().is_closed()) {
        let head = reader.head();
        let integrity = reader.integrity().await?;
        let lag = integrity.waiting_since.map(|since| ledger.now().utc() - since.utc()).unwrap_or_default();
        let erasures = match is_admin_log(&head.name) {
            true => Vec::new(),
            false => erasure::queued(ledger, &operator, &head.name).await?,
        };
        logs.push(LogHealth {
            name: head.name.clone(),
            records: head.checkpoint.size,
            last_recorded: head.last_recorded,
            ingest_delay: reader.arrivals().await?.iter().map(|source| source.delay).max().unwrap_or_default(),
            anchor_lag: (!integrity.anchors.is_empty()).then_some(lag),
            failing_anchors: integrity.anchors.iter().filter(|anchor| anchor.problem.is_some()).count(),
            queued_erasures: erasures.len(),
            siem_lag: forwarding::progress(ledger, head).await?.iter().map(|siem| siem.lag).max(),
        });
    }
    let jobs = jobs::last_successes(ledger).await?;
    Ok(Health { queued_bytes: ingest::queued_bytes(ledger), jobs, logs })
}
