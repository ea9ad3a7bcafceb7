//! The one way out. A [`Reader`] is a viewer's access to one log, and only it makes a [`Readable`].

pub mod access;
pub(crate) mod activity;
pub(crate) mod bundle;
mod contents;
pub mod context;
mod disclosure;
pub(crate) mod export;
pub(crate) mod freshness;
pub(crate) mod integrity;
pub(crate) mod list;
pub(crate) mod overview;
pub(crate) mod own;
mod persons;
mod prefetch;
pub(crate) mod reconcile;
pub(crate) mod reporting;
pub(crate) mod sample;
pub mod search;
pub(crate) mod series;
pub(crate) mod sessions;
pub(crate) mod surroundings;
pub mod texts;
pub mod touched;
pub(crate) mod trail;
mod withheld;
mod words;

use std::{collections::BTreeSet, ops::Deref, sync::Arc};

use whosent_analysis::{Record, figures::Identity};
use whosent_evidence::{Kind, Period};
use whosent_identity::{Scope, Viewer};
use whosent_log::{Error, Keys, Lane, Ledger, heads};
use whosent_store as store;
use whosent_store::{
    Head,
    records::{self, Signed},
    search::Query,
};
use withheld::Withheld;

use crate::{filter::Filter, persons::lookups::Purpose};

/// One log as it stood at one checkpoint, limited to what one viewer may read. Records added later are not seen.
#[derive(Clone)]
pub struct Reader {
    ledger: Ledger,
    viewer: Viewer,
    head: Head,
    scope: Scope,
    /// Whose records alone match, for a viewer who reads without a role.
    only: Option<Vec<Identity>>,
    withheld: Withheld,
    /// Whether its checkpoint is an old one, after which parts may well have been removed.
    is_historic: bool,
    /// The persons that filters have named. Each is on record.
    looked_up: Arc<persons::LookedUp>,
    /// The records that the last words were found in.
    found: Arc<words::LastFound>,
}

/// A record with no more than the viewer may read.
#[derive(Clone, Debug)]
pub struct Readable {
    record: Record,
    removals: BTreeSet<u64>,
}

/// Why a record is being shown.
#[derive(Clone, Copy, PartialEq)]
enum Need {
    Asked,
    /// A record in scope refers to it.
    ReliedOn,
    /// The record bears on a report of the period: a declaration, a policy, or what came of a record in scope.
    Background,
}

impl Reader {
    pub fn head(&self) -> &Head {
        &self.head
    }

    pub(crate) fn viewer(&self) -> &Viewer {
        &self.viewer
    }

    pub(crate) fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// The periods of records that the viewer's roles cover.
    pub fn periods(&self) -> &[Period] {
        self.scope.periods()
    }

    /// The periods of records that the viewer may take away.
    pub fn export_periods(&self) -> Vec<Period> {
        self.viewer.export_scope(&self.head.name).periods().into()
    }

    /// The same, at the log's newest checkpoint.
    pub(crate) async fn refreshed(&self) -> Result<Self, Error> {
        Ok(Self { head: heads::named(&self.ledger, &self.head.name).await?, found: Arc::default(), ..self.clone() })
    }

    /// `scope` is that of some of the viewer's roles.
    pub(crate) fn narrowed_to(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    /// For work that reads much of the log.
    fn in_bulk(&self) -> Self {
        Self { ledger: self.ledger.in_lane(Lane::Bulk), ..self.clone() }
    }

    pub fn may_export(&self) -> bool {
        !self.export_periods().is_empty()
    }

    /// A record outside the viewer's periods comes as its header alone.
    pub async fn record(&self, index: u64) -> Result<Readable, Error> {
        self.listed(&[self.stored(index).await?]).await?.pop().ok_or_else(|| store::Error::missing_record(index).into())
    }

    pub fn covers(&self, record: &Record) -> bool {
        self.scope.contains(record.header.occurred)
    }

    pub(crate) fn is_restricted(&self, index: u64) -> bool {
        self.withheld.restricts_record(index)
    }

    pub fn may_review(&self, record: &Record) -> bool {
        self.viewer.export_scope(&self.head.name).contains(record.header.occurred)
    }

    /// Oldest first, also those that were written after the viewer's periods.
    pub async fn reviews(&self, reviewed: u64) -> Result<Vec<Readable>, Error> {
        let mut reviews = Vec::new();
        if self.covers(&self.record(reviewed).await?.record) {
            for index in self.caused_by(reviewed, Kind::FindingReview).await? {
                reviews.push(self.background(index).await?);
            }
        }
        Ok(reviews)
    }

    pub(crate) async fn background(&self, index: u64) -> Result<Readable, Error> {
        Ok(self.disclose(&self.stored(index).await?, Need::Background))
    }

    /// In the log's order.
    pub(crate) async fn several(&self, indexes: Vec<u64>) -> Result<Vec<Readable>, Error> {
        let known = indexes.into_iter().filter(|&index| index < self.head.checkpoint.size);
        self.listed(&self.rows_at(known.collect()).await?).await
    }

    pub(crate) async fn caused_by(&self, index: u64, kind: Kind) -> Result<Vec<u64>, Error> {
        let mut indexes =
            records::references::caused_by(&mut self.ledger.connection().await?, self.head.id, index, kind).await?;
        indexes.retain(|&index| index < self.head.checkpoint.size);
        Ok(indexes)
    }

    async fn stored(&self, index: u64) -> Result<Signed, Error> {
        if index >= self.head.checkpoint.size {
            return Err(Error::NotFound(format!("the log has no record {index}")));
        }
        self.rows_at(vec![index]).await?.pop().ok_or_else(|| store::Error::missing_record(index).into())
    }

    /// In the log's order.
    async fn rows_at(&self, indexes: Vec<u64>) -> Result<Vec<Signed>, Error> {
        Ok(records::signed_at(&mut self.ledger.connection().await?, self.head.id, indexes).await?)
    }

    /// The records that match and occurred in the viewer's periods. Every list, count and export goes by this.
    pub(crate) async fn query(&self, filter: &Filter) -> Result<Query, Error> {
        let among = Box::pin(self.all_with_words(filter, Purpose::Search)).await?;
        Ok(Query { among, ..self.query_but_words(filter).await? })
    }

    async fn query_but_words(&self, filter: &Filter) -> Result<Query, Error> {
        Ok(Query {
            log: self.head.id,
            size: self.head.checkpoint.size,
            periods: self.scope.within(filter.period).periods().into(),
            senders: self.only.clone(),
            persons: self.selections(filter).await?,
            conditions: filter.conditions(),
            among: None,
        })
    }
}

impl Readable {
    /// The records that account for its parts that are gone.
    pub fn removals(&self) -> &BTreeSet<u64> {
        &self.removals
    }

    /// Whoever can write to the database could otherwise put a guarded part under a header that the reader may open.
    pub(crate) fn is_stored_in(&self, row: &Signed, log: &Head, keys: &Keys) -> bool {
        self.header.log == log.checkpoint.origin && row.header.leaf_hash() == self.leaf_hash && keys.has_signed(row)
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
