//! The one way out. A [`Reader`] is a viewer's access to one log, and only it makes a [`Readable`].

mod bundle;
mod export;
mod list;
mod overview;
mod series;
mod trail;

use std::{collections::BTreeMap, ops::Deref};

pub use bundle::{BundleOptions, Headers};
pub use export::{Export, ExportFormat};
pub use list::{Page, Suggestions};
pub use overview::Overview;
pub use series::{Bucket, Step};
pub use trail::Trail;
use whosent_evidence::{
    Absence, Hash, Header, PartName, PartState, Period, Record, bundle::RecordLine, merkle::leaf_hash,
};

use crate::{
    Error, Filter, Head, Ledger, Viewer,
    access::Scope,
    store::{
        Sql,
        records::{Fetch, OPEN_PARTS, Stored, is_encrypted},
        sql,
    },
};

/// One log as it stood at one checkpoint, limited to what one viewer may read. Records added later are not seen.
#[derive(Clone)]
pub struct Reader {
    ledger: Ledger,
    viewer: Viewer,
    head: Head,
    scope: Scope,
}

/// A record with no more than the viewer may read.
#[derive(Clone, Debug)]
pub struct Readable {
    record: Record,
    line: RecordLine,
}

/// Why a record is being shown.
#[derive(Clone, Copy, PartialEq)]
enum Need {
    Asked,
    /// It lies in a bundle's run, which fails unless it discloses what was written in the period.
    InRun,
    /// A record in scope refers to it.
    ReliedOn,
}

impl Ledger {
    pub async fn reader(&self, viewer: &Viewer, log: &str) -> Result<Reader, Error> {
        viewer.require_role_in(log)?;
        let head = Head::named(&mut *self.0.database.read().await?, log).await?;
        self.reader_of(viewer, head)
            .ok_or_else(|| Error::Forbidden("the admin role reads no records of a system".into()))
    }

    /// One for each log that the viewer may read, by name.
    pub async fn readers(&self, viewer: &Viewer) -> Result<Vec<Reader>, Error> {
        let mut heads = Head::all(&mut *self.0.database.read().await?).await?;
        heads.retain(|name, _| !viewer.read_scope(name).periods().is_empty());
        heads.into_values().filter_map(|head| head.map(|head| self.reader_of(viewer, head)).transpose()).collect()
    }

    fn reader_of(&self, viewer: &Viewer, head: Head) -> Option<Reader> {
        let scope = viewer.read_scope(&head.name);
        (!scope.periods().is_empty()).then(|| Reader { ledger: self.clone(), viewer: viewer.clone(), head, scope })
    }
}

impl Reader {
    pub fn head(&self) -> &Head {
        &self.head
    }

    /// The periods of records that the viewer's roles cover.
    pub fn periods(&self) -> &[Period] {
        self.scope.periods()
    }

    /// The periods of records that the viewer may take away.
    pub fn export_periods(&self) -> Vec<Period> {
        self.viewer.export_scope(&self.head.name).periods().into()
    }

    pub fn may_export(&self) -> bool {
        !self.export_periods().is_empty()
    }

    /// A record outside the viewer's periods comes as its header alone.
    pub async fn record(&self, index: u64) -> Result<Readable, Error> {
        Ok(self.disclose(&self.stored(index).await?, Need::Asked))
    }

    async fn stored(&self, index: u64) -> Result<Stored, Error> {
        if index >= self.head.checkpoint.size {
            return Err(Error::NotFound(format!("the log has no record {index}")));
        }
        self.select(sql!("AND idx = ?", index)).await?.pop().ok_or_else(|| Stored::missing(index))
    }

    async fn select(&self, rest: Sql) -> Result<Vec<Stored>, Error> {
        Stored::select(&mut *self.ledger.0.database.read().await?, self.head.id, Fetch::OpenParts, rest).await
    }

    /// `AND ...` for the records that match and occurred in the viewer's periods. Every list, count and export uses it.
    fn matching(&self, filter: &Filter) -> Sql {
        let scope = self.scope.within(filter.period);
        let periods = Sql::join(scope.periods().iter().map(|&period| occurred_in(period)), " OR ");
        // The sum keeps a planner from choosing the index by position over one that gives the order asked for.
        sql!("AND idx + 0 < ? AND (", self.head.checkpoint.size)
            .then(periods.unwrap_or(sql!("1 = 0")))
            .then(sql!(")"))
            .then(filter.conditions())
    }

    /// The rule of access within a log. It goes by the signed header, never by the search columns.
    fn disclosed_parts(&self, header: &Header, need: Need) -> &'static [PartName] {
        if self.scope.contains(header.occurred) {
            &OPEN_PARTS
        } else if need == Need::ReliedOn || (need == Need::InRun && self.scope.contains(header.recorded)) {
            // Without these, no proof could show that the period is complete, or where a chain leads.
            &PartName::REQUIRED_IN_A_RUN
        } else {
            &[]
        }
    }

    fn disclose(&self, stored: &Stored, need: Need) -> Readable {
        let allowed = Header::parse(&stored.header).map_or(&[][..], |header| self.disclosed_parts(&header, need));
        let line = stored.line(allowed);
        let absence = |name: &str| match name.parse::<PartName>() {
            Ok(PartName::Transport) => Absence::RecipientOnly,
            Ok(name) if is_encrypted(name) => Absence::Privileged,
            Ok(name) if allowed.contains(&name) => Absence::Lost,
            Ok(_) => Absence::OutsidePeriod,
            Err(_) => Absence::Unexplained,
        };
        Readable { record: Record::read(&line, absence).unwrap_or_else(|_| self.unreadable(stored)), line }
    }

    /// Stands in for a record whose header is broken, so that it shows as damaged and hides no other.
    fn unreadable(&self, stored: &Stored) -> Record {
        let header = Header {
            v: Header::VERSION,
            log: self.head.checkpoint.origin.clone(),
            index: stored.index,
            prev: Hash::ZERO,
            kind: stored.columns.kind.clone(),
            recorded: stored.columns.recorded,
            occurred: stored.columns.occurred,
            parts: BTreeMap::new(),
            next_key: None,
        };
        let parts = BTreeMap::from([("header".into(), PartState::Altered)]);
        Record {
            header,
            leaf_hash: leaf_hash(stored.header.as_bytes()),
            facts: None,
            person: None,
            summary: None,
            parts,
        }
    }
}

impl Readable {
    /// The exact bytes that a verifier needs.
    pub fn line(&self) -> &RecordLine {
        &self.line
    }

    pub fn into_record(self) -> Record {
        self.record
    }
}

impl Deref for Readable {
    type Target = Record;

    fn deref(&self) -> &Record {
        &self.record
    }
}

fn occurred_in(period: Period) -> Sql {
    let micros = |end: Option<whosent_evidence::Timestamp>, open: i64| end.map_or(open, |time| time.micros());
    sql!("(occurred >= ? AND occurred < ?)", micros(period.from, i64::MIN), micros(period.to, i64::MAX))
}
