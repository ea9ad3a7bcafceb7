//! Reads a record's guarded parts under a grant. The read is on record before anything is returned.

use std::collections::BTreeMap;

use whosent_analysis::{Change, Record};
use whosent_evidence::{Facts, Kind, Part, PartName, Timestamp};
use whosent_identity::Viewer;
use whosent_log::{Entry, Error, Ledger, LogTransaction, cases, policy};
use whosent_store as store;
use whosent_store::{
    LogId,
    openings::NewOpening,
    records::{self, Fetch, counts::GuardedParts},
    search::Selection,
};

use crate::{
    model::{
        extent::Extent,
        grant::{self, Grant},
    },
    permissions, persons,
    read::{Readable, access},
};

const GUARDED: [PartName; 2] = [PartName::Digest, PartName::Detail];
const MAX_OPENINGS_LISTED: u64 = 200;

/// Only a read under a grant makes one.
#[derive(Debug)]
pub struct Opened(BTreeMap<String, Part>);

/// What a grant would give, so that nobody is woken to approve access to nothing.
#[derive(Debug, Default)]
pub struct Remaining {
    pub records: u64,
    pub details: u64,
    pub digests: u64,
    /// When the oldest of those details is due to go, unless it is held.
    pub first_expiry: Option<Timestamp>,
}

/// That someone read a person's guarded data. It does not name them: the person is owed the date and the purpose.
#[derive(Debug)]
pub struct Opening {
    pub system: String,
    /// The record of the request.
    pub request: u64,
    pub time: Timestamp,
    pub records: u64,
    pub reason: String,
    pub broke_glass: bool,
}

impl Opened {
    /// By name, each with its salt, so that a reader can check it against the header.
    pub fn into_parts(self) -> BTreeMap<String, Part> {
        self.0
    }
}

pub async fn remaining(ledger: &Ledger, by: &Viewer, system: &str, extent: &Extent) -> Result<Remaining, Error> {
    permissions::responding(ledger, by, system).await?;
    extent.check()?;
    let reader = access::reader(ledger, by, system).await?.narrowed_to(by.respond_scope(system));
    let query = reader.query(&extent.filter()).await?;
    let mut connection = ledger.connection().await?;
    let GuardedParts { records, details, digests, oldest_detail } =
        records::counts::guarded_parts(&mut connection, &query).await?;
    let policy = policy::in_force(ledger, &mut connection, reader.head().id).await?;
    Ok(Remaining {
        records,
        details,
        digests,
        first_expiry: oldest_detail.map(|oldest| policy.term(PartName::Detail).end(oldest)),
    })
}

/// The viewer's grant that covers the record now, and its end.
pub async fn grant_for(
    ledger: &Ledger,
    by: &Viewer,
    system: &str,
    record: &Record,
) -> Result<Option<(u64, Timestamp)>, Error> {
    let head = permissions::readable_log(ledger, by, system).await?;
    Ok(grant::in_force(ledger, &mut ledger.connection().await?, &head, by).await?.covering(record))
}

pub async fn open_record(ledger: &Ledger, by: &Viewer, system: &str, index: u64) -> Result<Opened, Error> {
    let record = access::reader(ledger, by, system).await?.record(index).await?;
    let mut transaction = LogTransaction::begin(ledger, system).await?;
    let head = transaction.subject().clone();
    // Under the log's lock, so that no read is recorded after the revocation of its grant.
    let grant = grant::in_force(ledger, &mut transaction.database, &head, by).await?.covering(&record);
    let (grant, _) = grant.ok_or_else(|| Error::Forbidden("you hold no grant in force for this record".into()))?;
    let opened = open_parts(&mut transaction, by, &record, grant, &GUARDED).await?;
    transaction.commit().await.map(|()| opened)
}

/// One for each grant under which records in the viewer's own name were opened. Newest first.
pub async fn own_openings(ledger: &Ledger, by: &Viewer) -> Result<Vec<Opening>, Error> {
    openings_of(ledger, None, &Selection::of_senders(persons::identities_of(ledger, by).await?)).await
}

/// With no log, it looks in all of them.
pub(crate) async fn openings_of(
    ledger: &Ledger,
    log: Option<LogId>,
    persons: &Selection,
) -> Result<Vec<Opening>, Error> {
    let mut connection = ledger.connection().await?;
    let mut openings = Vec::new();
    for opened in store::openings::of_persons(&mut connection, log, persons, MAX_OPENINGS_LISTED).await? {
        let Some(Grant { request, .. }) = cases::at(ledger, &mut connection, opened.log, opened.request).await? else {
            continue;
        };
        openings.push(Opening {
            system: opened.system,
            request: opened.request,
            time: opened.last,
            records: opened.records,
            reason: request.reason,
            broke_glass: request.breaks_glass,
        });
    }
    Ok(openings)
}

/// What it returns may leave only after the commit, which records the read.
pub(crate) async fn open_parts(
    transaction: &mut LogTransaction,
    by: &Viewer,
    record: &Readable,
    grant: u64,
    wanted: &[PartName],
) -> Result<Opened, Error> {
    let ledger = transaction.ledger.clone();
    let log = transaction.log_id();
    let index = record.header.index;
    let keys = ledger.keys();
    let stored = records::at(&mut transaction.database, log, [index], Fetch::AllParts).await?.pop();
    let stored = stored.filter(|stored| record.is_stored_in(stored, transaction.subject(), keys));
    let stored = stored.ok_or_else(|| Error::Damaged(format!("record {index} was altered")))?;
    let open = |part: &PartName| Some((part.to_string(), keys.decrypt_part(&stored, *part, &record.header)?));
    let parts: BTreeMap<String, Part> = wanted.iter().filter_map(open).collect();
    if !parts.is_empty() {
        let names = Vec::from_iter(parts.keys().cloned()).join(" and ");
        let deed = format!("read the {names} of record {index}, under request {grant}");
        let mut entry = Entry::own(Kind::Access, Change::Read, by.actor(), &deed, keys)?;
        entry.facts = Facts { opened: Some(index), refs: vec![grant], ..entry.facts };
        let opening = NewOpening {
            index: transaction.push(entry),
            opened: index,
            request: grant,
            time: transaction.log.recorded(),
        };
        store::openings::insert(&mut transaction.database, log, opening).await?;
    }
    Ok(Opened(parts))
}
