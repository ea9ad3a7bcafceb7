//! Reads a record's guarded parts under a grant. The read is on record before anything is returned.

use std::collections::BTreeMap;

use sqlx::{AnyConnection, Row};
use whosent_evidence::{Facts, Kind, Part, PartName, Record, Timestamp, figures::Identity};

use super::{Extent, Grant, GrantState, Policy};
use crate::{
    Error, Ledger, Readable, Viewer,
    access::Scope,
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

/// One viewer's, each with its record and the aliases of the person that it is about.
pub(super) struct GrantsInForce {
    scope: Scope,
    grants: Vec<(u64, Vec<Identity>, Grant)>,
}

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
        Ok(self.grants_in_force(&mut *self.0.database.read().await?, (log, system), by).await?.covering(record))
    }

    pub async fn open_record(&self, by: &Viewer, system: &str, index: u64) -> Result<Opened, Error> {
        let record = self.reader(by, system).await?.record(index).await?;
        let mut writing = Writing::begin(self, system).await?;
        let log = writing.log_id();
        // Under the log's lock, so that no read is recorded after the revocation of its grant.
        let grant = self.grants_in_force(&mut writing.transaction, (log, system), by).await?.covering(&record);
        let (grant, _) = grant.ok_or_else(|| Error::Forbidden("you hold no grant in force for this record".into()))?;
        let opened = writing.open(by, &record, grant, &GUARDED).await?;
        writing.commit().await.map(|()| opened)
    }

    /// One for each grant under which records in the viewer's own name were opened. Newest first.
    pub async fn own_openings(&self, by: &Viewer) -> Result<Vec<Opening>, Error> {
        self.openings_of(&self.identities_of(by).await?, None).await
    }

    pub(super) async fn openings_of(&self, identities: &[Identity], log: Option<i64>) -> Result<Vec<Opening>, Error> {
        let whose = sql!("(").then(is_any_of(identities).unwrap_or(sql!("1 = 0"))).then(sql!(")"));
        let whose = whose.then(log.map_or(sql!(""), |log| sql!(" AND logs.id = ?", log)));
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
                    request: index_of(&row, "request")?,
                    time,
                    records: index_of(&row, "count")?,
                    reason: request.reason,
                    broke_glass: request.breaks_glass,
                });
            }
        }
        Ok(openings)
    }

    pub(super) async fn grants_in_force(
        &self,
        connection: &mut AnyConnection,
        (log, system): (i64, &str),
        by: &Viewer,
    ) -> Result<GrantsInForce, Error> {
        let mut found = GrantsInForce { scope: by.respond_scope(system), grants: Vec::new() };
        if by.responds_in(system) {
            for (index, grant) in self.cases::<Grant>(connection, log).await? {
                if by.name() == Some(&grant.holder) && grant.state(self.now()) == GrantState::Active {
                    found.grants.push((index, grant.request.extent.aliases(connection).await?, grant));
                }
            }
        }
        Ok(found)
    }
}

impl GrantsInForce {
    /// A grant counts only while its holder is a responder for the record's time.
    pub fn covering(&self, record: &Record) -> Option<(u64, Timestamp)> {
        let (index, _, grant) =
            self.grants.iter().find(|(_, aliases, grant)| grant.request.extent.covers(record, aliases))?;
        grant.until.filter(|_| self.scope.contains(record.header.occurred)).map(|until| (*index, until))
    }
}

impl Writing {
    /// What it returns may leave only after the commit, which records the read.
    pub(super) async fn open(
        &mut self,
        by: &Viewer,
        record: &Readable,
        grant: u64,
        wanted: &[PartName],
    ) -> Result<Opened, Error> {
        let (ledger, log, index) = (self.ledger.clone(), self.log_id(), record.header.index);
        let (keys, which) = (&ledger.0.keys, sql!("AND idx = ?", index));
        let stored = Stored::select(&mut self.transaction, log, Fetch::AllParts, which).await?.pop();
        // Whoever can write to the database could otherwise put a guarded part under a header that a grant covers.
        let is_of_this_log = record.header.log == self.subject().checkpoint.origin;
        let stored = stored
            .filter(|stored| is_of_this_log && stored.is_signed_with(keys) && stored.header == record.line().header);
        let stored = stored.ok_or_else(|| Error::Damaged(format!("record {index} was altered")))?;
        let open = |part: &PartName| Some((part.to_string(), stored.decrypt(*part, &record.header, keys)?));
        let parts: BTreeMap<String, Part> = wanted.iter().filter_map(open).collect();
        if !parts.is_empty() {
            let names = Vec::from_iter(parts.keys().cloned()).join(" and ");
            let deed = format!("read the {names} of record {index}, under request {grant}");
            let mut entry = Entry::own(Kind::Access, "read", by, &deed, keys)?;
            entry.facts = Facts { opened: Some(index), refs: vec![grant], ..entry.facts };
            let (read, time) = (self.push(entry), self.log.recorded());
            sql!("INSERT INTO openings VALUES (?, ?, ?, ?, ?)", log, read, index, grant, time)
                .run(&mut self.transaction)
                .await?;
        }
        Ok(Opened(parts))
    }
}
