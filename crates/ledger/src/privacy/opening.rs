//! Reads a record's guarded parts under a grant. The read is on record before anything is returned.

use std::collections::BTreeMap;

use sqlx::{AnyConnection, Row};
use whosent_analysis::{Absence, PartState, Record};
use whosent_evidence::{Facts, Kind, Part, PartName, Timestamp};

use super::{Extent, Grant, GrantState, Policy};
use crate::{
    Error, Ledger, Readable, Viewer,
    access::Scope,
    entry::Entry,
    persons::Selection,
    store::{
        Sql,
        records::{Fetch, Stored, index_of},
        sql,
    },
    writing::Writing,
};

const GUARDED: [PartName; 2] = [PartName::Digest, PartName::Detail];
const MAX_OPENINGS_LISTED: u64 = 200;

/// One viewer's, each with its record.
pub(crate) struct GrantsInForce {
    scope: Scope,
    grants: Vec<(u64, Grant)>,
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
        let log = self.counting_reader(by, system).await?.head().id;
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
        let identities = self.identities_of(by).await?.into_iter().collect();
        self.openings_of(Selection { identities, ..Selection::default() }.condition(0)).await
    }

    /// `whose` is a condition on the records that were opened.
    pub(super) async fn openings_of(&self, whose: Sql) -> Result<Vec<Opening>, Error> {
        let select = sql!(
            "SELECT logs.id, logs.name, request, MAX(time) AS time, COUNT(DISTINCT opened) AS count FROM openings
             JOIN logs ON logs.id = openings.log
             WHERE EXISTS (SELECT 1 FROM records WHERE records.log = openings.log AND records.idx = opened AND "
        );
        let select = select.then(whose).then(sql!(") GROUP BY 1, 2, 3 ORDER BY 4 DESC LIMIT ?", MAX_OPENINGS_LISTED));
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

    pub(crate) async fn grants_in_force(
        &self,
        connection: &mut AnyConnection,
        (log, system): (i64, &str),
        by: &Viewer,
    ) -> Result<GrantsInForce, Error> {
        let mut found = GrantsInForce { scope: by.respond_scope(system), grants: Vec::new() };
        if by.responds_in(system) {
            for (index, grant) in self.cases::<Grant>(connection, log).await? {
                if by.name() == Some(&grant.holder) && grant.state(self.now()) == GrantState::Active {
                    found.grants.push((index, grant));
                }
            }
        }
        Ok(found)
    }
}

impl GrantsInForce {
    /// A grant counts only while its holder is a responder for the record's time, and opens nothing that is restricted.
    pub fn covering(&self, record: &Record) -> Option<(u64, Timestamp)> {
        let covers = |grant: &Grant| grant.request.extent.covers(record, grant.person.as_ref());
        let (index, grant) = self.grants.iter().find(|(_, grant)| covers(grant))?;
        let applies = self.scope.contains(record.header.occurred) && !is_restricted(record);
        grant.until.filter(|_| applies).map(|until| (*index, until))
    }

    pub fn has(&self, request: u64) -> bool {
        self.grants.iter().any(|(index, _)| *index == request)
    }
}

pub(super) fn is_restricted(record: &Record) -> bool {
    record.parts.values().any(|state| *state == PartState::Absent(Absence::Restricted))
}

impl Writing {
    /// A grant of the viewer's that covers each of those records whose text is still closed.
    pub(crate) async fn grant_for_all(&mut self, by: &Viewer, records: &[Readable]) -> Result<u64, Error> {
        let (log, system) = (self.log_id(), self.subject().name.clone());
        let GrantsInForce { scope, grants } =
            self.ledger.grants_in_force(&mut self.transaction, (log, &system), by).await?;
        let is_closed =
            |record: &&Readable| record.part(PartName::Summary) == Some(PartState::Absent(Absence::Unopened));
        let covers_all = |grant: &Grant| {
            records.iter().filter(is_closed).all(|record| {
                scope.contains(record.header.occurred) && grant.request.extent.covers(record, grant.person.as_ref())
            })
        };
        let found = grants.iter().find(|(_, grant)| covers_all(grant)).map(|(index, _)| *index);
        found.ok_or_else(|| {
            Error::Forbidden("this system's free text is read only under a grant that covers the whole session".into())
        })
    }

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
        let stored = stored.filter(|stored| stored.is_row_of(record, self.subject(), keys));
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
