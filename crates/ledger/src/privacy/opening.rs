//! Reads a record's guarded parts under a grant. The read is on record before anything is returned.

use std::collections::BTreeMap;

use sqlx::{AnyConnection, Row};
use whosent_evidence::{Facts, Kind, Part, PartName, Record, Timestamp};

use super::{Extent, Grant, GrantState, Policy};
use crate::{
    Error, Ledger, Viewer,
    entry::Entry,
    filter::is_any_of,
    store::{
        records::{Fetch, Stored, index_of},
        sql,
    },
    writing::Writing,
};

const GUARDED: [PartName; 2] = [PartName::Digest, PartName::Detail];
const MAX_OPENINGS_LISTED: u64 = 200;

/// Only [`Ledger::open_record`] makes one.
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

impl Ledger {
    pub async fn remaining(&self, by: &Viewer, system: &str, extent: &Extent) -> Result<Remaining, Error> {
        self.responding(by, system).await?;
        extent.check()?;
        let reader = self.reader(by, system).await?.narrowed_to(by.respond_scope(system));
        let select = sql!(
            "SELECT COUNT(*) AS records, COUNT(detail) AS details, COUNT(digest) AS digests,
             MIN(CASE WHEN detail IS NOT NULL THEN recorded END) AS oldest FROM records WHERE log = ? ",
            reader.head().id
        );
        let select = select.then(reader.matching(&extent.filter()).await?);
        let mut connection = self.0.database.read().await?;
        let (row, policy): (_, Policy) =
            (select.one(&mut connection).await?, self.policy_in(&mut connection, reader.head().id).await?);
        let oldest = row.try_get::<Option<i64>, _>("oldest")?.map(Timestamp::from_micros);
        Ok(Remaining {
            records: index_of(&row, "records")?,
            details: index_of(&row, "details")?,
            digests: index_of(&row, "digests")?,
            first_expiry: oldest.map(|oldest| policy.term(PartName::Detail).end(oldest)),
        })
    }

    /// The viewer's grant that covers the record now, and its end.
    pub async fn grant_for(
        &self,
        by: &Viewer,
        system: &str,
        record: &Record,
    ) -> Result<Option<(u64, Timestamp)>, Error> {
        let log = self.reader(by, system).await?.head().id;
        self.covering(&mut *self.0.database.read().await?, (log, system), by, record).await
    }

    pub async fn open_record(&self, by: &Viewer, system: &str, index: u64) -> Result<Opened, Error> {
        let record = self.reader(by, system).await?.record(index).await?;
        let mut writing = Writing::begin(self, system).await?;
        let log = writing.log_id();
        // Under the log's lock, so that no read is recorded after the revocation of its grant.
        let grant = self.covering(&mut writing.transaction, (log, system), by, &record).await?;
        let (grant, _) = grant.ok_or_else(|| Error::Forbidden("you hold no grant in force for this record".into()))?;
        let stored =
            Stored::select(&mut writing.transaction, log, Fetch::AllParts, sql!("AND idx = ?", index)).await?.pop();
        // Whoever can write to the database could otherwise put a guarded part under a header that a grant covers.
        let stored = stored.filter(|stored| {
            stored.is_signed_with(&self.0.keys) && stored.header == record.line().header && record.header.index == index
        });
        let stored = stored.ok_or_else(|| Error::Damaged(format!("record {index} was altered")))?;
        let open = |part: &PartName| Some((part.to_string(), stored.decrypt(*part, &record.header, &self.0.keys)?));
        let parts: BTreeMap<String, Part> = GUARDED.iter().filter_map(open).collect();
        if parts.is_empty() {
            return Ok(Opened(parts));
        }
        let deed = format!(
            "read the {} of record {index}, under request {grant}",
            Vec::from_iter(parts.keys().cloned()).join(" and ")
        );
        let mut entry = Entry::own(Kind::Access, "read", by, &deed, &self.0.keys)?;
        entry.facts = Facts { opened: Some(index), refs: vec![grant], ..entry.facts };
        let (read, time) = (writing.push(entry), writing.log.recorded());
        sql!("INSERT INTO openings VALUES (?, ?, ?, ?, ?)", log, read, index, grant, time)
            .run(&mut writing.transaction)
            .await?;
        writing.commit().await.map(|()| Opened(parts))
    }

    /// One for each grant under which records in the viewer's own name were opened. Newest first.
    pub async fn own_openings(&self, by: &Viewer) -> Result<Vec<Opening>, Error> {
        let whose = is_any_of(&self.identities_of(by).await?).unwrap_or(sql!("1 = 0"));
        let select = sql!(
            "SELECT logs.id, logs.name, request, MAX(time) AS time, COUNT(DISTINCT opened) AS count FROM openings
             JOIN logs ON logs.id = openings.log JOIN records ON records.log = openings.log AND records.idx = opened WHERE "
        );
        let select = select.then(whose).then(sql!(" GROUP BY 1, 2, 3 ORDER BY 4 DESC LIMIT ?", MAX_OPENINGS_LISTED));
        let (mut connection, mut openings) = (self.0.database.read().await?, Vec::new());
        for row in select.rows(&mut connection).await? {
            let which = sql!(" AND idx = ?", index_of(&row, "request")?);
            for (_, Grant { request, .. }) in self.cases_where(&mut connection, row.try_get("id")?, which).await? {
                let (system, time) = (row.try_get("name")?, Timestamp::from_micros(row.try_get("time")?));
                openings.push(Opening {
                    system,
                    time,
                    records: index_of(&row, "count")?,
                    reason: request.reason,
                    broke_glass: request.breaks_glass,
                });
            }
        }
        Ok(openings)
    }

    /// A grant counts only while its holder is a responder for the record's time.
    async fn covering(
        &self,
        connection: &mut AnyConnection,
        (log, system): (i64, &str),
        by: &Viewer,
        record: &Record,
    ) -> Result<Option<(u64, Timestamp)>, Error> {
        if !by.respond_scope(system).contains(record.header.occurred) {
            return Ok(None);
        }
        for (index, grant) in self.cases::<Grant>(connection, log).await? {
            let (is_live, extent) = (
                by.name() == Some(&grant.holder) && grant.state(self.now()) == GrantState::Active,
                &grant.request.extent,
            );
            if is_live && extent.covers(record, &extent.aliases(connection).await?) {
                return Ok(grant.until.map(|until| (index, until)));
            }
        }
        Ok(None)
    }
}
