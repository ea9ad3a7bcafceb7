//! Which records are due at which SIEM. Each goes at least once, in its log's order, and with no more than an auditor
//! reads without a further step.

use std::ops::Range;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use whosent_analysis::Change;
use whosent_evidence::{Kind, Timestamp};
use whosent_identity::{Siem, Viewer, settings};
use whosent_log::{Error, Head, Lane, Ledger, LogTransaction, Ticket, heads, tickets};
use whosent_store::records;

use crate::{Readable, read::access};

const RECORDS_PER_BATCH: u64 = 256;
/// After this long without a result, another server may try.
const LEASE: TimeDelta = TimeDelta::minutes(1);
const FIRST_RETRY_SECONDS: i64 = 2;
const LONGEST_RETRY_SECONDS: i64 = 300;

/// How far one log has been forwarded to one SIEM.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Cursor {
    /// The SIEM has taken every record before this one.
    pub next: u64,
    /// Why the last attempt failed, if it did.
    pub problem: Option<String>,
    failures: u32,
    /// When a batch may be taken again.
    due: Option<Timestamp>,
    /// The receiver that the log's own record names.
    announced: Option<String>,
}

impl Ticket for Cursor {
    const KIND: &str = "forwarding";
}

/// Some records of one log, which no other server sends meanwhile.
pub struct Batch {
    ledger: Ledger,
    key: String,
    head: Head,
    indexes: Range<u64>,
}

pub struct Progress {
    pub siem: String,
    pub cursor: Cursor,
    /// The age of the oldest record that the SIEM has not taken.
    pub lag: TimeDelta,
}

/// Those whose next batch may be due.
pub async fn logs_behind(ledger: &Ledger, siem: &Siem) -> Result<Vec<Head>, Error> {
    let heads = Vec::from_iter(heads::all(ledger).await?.into_values().flatten().filter(|head| siem.gets(&head.name)));
    let keys = Vec::from_iter(heads.iter().map(|head| key_of(siem, head)));
    let cursors = tickets::find_all::<Cursor>(ledger, &keys).await?.into_iter().map(Option::unwrap_or_default);
    let behind = heads.into_iter().zip(cursors).filter(|(head, cursor)| cursor.has_due(head, ledger.now()));
    Ok(behind.map(|(head, _)| head).collect())
}

/// `None` if another server has taken it.
pub async fn take(ledger: &Ledger, siem: &Siem, head: Head) -> Result<Option<Batch>, Error> {
    let key = key_of(siem, &head);
    let lease = |cursor: &mut Cursor| {
        cursor.has_due(&head, ledger.now()).then(|| {
            cursor.due = Some(ledger.now().plus(LEASE));
            cursor.clone()
        })
    };
    let Some(cursor) = change(ledger, &key, lease).await? else { return Ok(None) };
    let receiver = Some(siem.receiver.in_words());
    if cursor.announced != receiver {
        announce(ledger, siem, &head).await?;
        change(ledger, &key, |cursor| cursor.announced.clone_from(&receiver)).await?;
    }
    let indexes = cursor.next..head.checkpoint.size.min(cursor.next + RECORDS_PER_BATCH);
    Ok(Some(Batch { ledger: ledger.in_lane(Lane::Bulk), key, head, indexes }))
}

/// For each SIEM that gets that log.
pub async fn progress(ledger: &Ledger, head: &Head) -> Result<Vec<Progress>, Error> {
    let mut all = Vec::new();
    for siem in settings::all::<Siem>(ledger).await?.into_iter().filter(|siem| siem.gets(&head.name)) {
        let cursor = tickets::find::<Cursor>(ledger, &key_of(&siem, head)).await?.unwrap_or_default();
        let oldest = records::recorded(&mut ledger.connection().await?, head.id, cursor.next).await?;
        let lag = oldest.map(|recorded| ledger.now().utc() - recorded.utc()).unwrap_or_default();
        all.push(Progress { siem: siem.name, cursor, lag });
    }
    Ok(all)
}

impl Batch {
    /// Whether more may be waiting behind it.
    pub fn is_full(&self) -> bool {
        self.indexes.end - self.indexes.start == RECORDS_PER_BATCH
    }

    pub async fn records(&self) -> Result<Vec<Readable>, Error> {
        let reader = access::forwarding_reader(&self.ledger, self.head.clone()).await?;
        reader.several(self.indexes.clone().collect()).await
    }

    pub async fn delivered(self) -> Result<(), Error> {
        let advance = |cursor: &mut Cursor| {
            let announced = cursor.announced.take();
            *cursor = Cursor { next: cursor.next.max(self.indexes.end), announced, ..Cursor::default() };
        };
        change(&self.ledger, &self.key, advance).await
    }

    /// The same records are due again after a wait, which grows with each failure.
    pub async fn failed(self, problem: &str) -> Result<(), Error> {
        let postpone = |cursor: &mut Cursor| {
            let wait = (FIRST_RETRY_SECONDS << cursor.failures.min(16)).min(LONGEST_RETRY_SECONDS);
            cursor.due = Some(self.ledger.now().plus(TimeDelta::seconds(wait)));
            cursor.failures = cursor.failures.saturating_add(1);
            cursor.problem = Some(format!("{problem:.300}"));
        };
        change(&self.ledger, &self.key, postpone).await
    }
}

impl Cursor {
    fn has_due(&self, head: &Head, now: Timestamp) -> bool {
        // A turn that lies further off than it can was set by a wrong clock.
        let latest = now.plus(TimeDelta::seconds(LONGEST_RETRY_SECONDS) + LEASE);
        self.next < head.checkpoint.size && self.due.is_none_or(|due| due <= now || latest < due)
    }
}

/// A system's auditors may not read `_admin`, so its own log says that its records leave, before any does.
async fn announce(ledger: &Ledger, siem: &Siem, head: &Head) -> Result<(), Error> {
    let deed = format!("began to forward this log's records to the SIEM {}, {}", siem.name, siem.receiver.in_words());
    let mut transaction = LogTransaction::about(ledger, head).await?;
    transaction.deed(Kind::Export, Change::Ocsf, Viewer::automatic().actor(), &deed, None)?;
    transaction.commit().await
}

async fn change<T>(ledger: &Ledger, key: &str, mut edit: impl FnMut(&mut Cursor) -> T) -> Result<T, Error> {
    tickets::change(ledger, key, Timestamp::MAX, |cursor: &mut Option<Cursor>| edit(cursor.get_or_insert_default()))
        .await
}

fn key_of(siem: &Siem, head: &Head) -> String {
    format!("{} {}", siem.name, head.checkpoint.origin)
}
