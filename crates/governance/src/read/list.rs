//! Lists of records, a page at a time.

use std::collections::{BTreeMap, BTreeSet};

use whosent_evidence::{Period, Timestamp};
use whosent_log::Error;
use whosent_store::records::{
    self, Signed,
    lists::{Combination, Order, Position, Slice},
};

use super::{Need, Readable, Reader, search};
use crate::filter::{Cursor, Filter};

const MAX_PAGE: u64 = 1000;
/// Suggestions come from this many of the newest records, so that they cost the same in a log of any size.
const SUGGESTION_SAMPLE: u64 = 500;

pub struct Page {
    pub records: Vec<Readable>,
    /// `None` on the last page.
    pub next: Option<Cursor>,
}

/// Values to offer in a filter.
#[derive(Debug, Default)]
pub struct Suggestions {
    /// Subjects, each with its label.
    pub persons: BTreeMap<String, String>,
    pub agents: BTreeSet<String>,
    pub tools: BTreeSet<String>,
}

impl Reader {
    /// Newest first, by the time at which they occurred.
    pub async fn list(&self, filter: &Filter, after: Option<Cursor>, limit: u64) -> Result<Page, Error> {
        require_page_size(limit)?;
        if filter.words.is_some() {
            let after = after.map(|after| after.rank_in(&self.head.name));
            let (matches, last) = Box::pin(search::page(std::slice::from_ref(self), filter, after, limit)).await?;
            return Ok(Page {
                records: matches.into_iter().map(|(_, record)| record).collect(),
                next: last.map(Into::into),
            });
        }
        let mut rows = Vec::new();
        for period in self.whereabouts(filter, after, limit + 1).await? {
            let narrowed = Filter { period: filter.period.intersect(period), ..filter.clone() };
            rows.extend(self.rows(&narrowed, Order::NewestFirst, after, limit + 1 - rows.len() as u64).await?);
            if rows.len() as u64 > limit {
                break;
            }
        }
        let next = cut_to_page(&mut rows, limit);
        Ok(Page { records: self.listed(&rows).await?, next })
    }

    pub async fn suggestions(&self) -> Result<Suggestions, Error> {
        let query = self.query(&Filter::default()).await?;
        let sample = Slice { order: Order::NewestFirst, after: None, limit: SUGGESTION_SAMPLE };
        let combinations = records::lists::combinations(&mut self.ledger.connection().await?, &query, sample).await?;
        let mut found = Suggestions::default();
        let mut newest_of_person = BTreeMap::<String, u64>::new();
        for Combination { index, subject, agents, tool } in combinations {
            newest_of_person.extend(subject.map(|subject| (subject, index)));
            found.agents.extend(agents);
            found.tools.extend(tool);
        }
        for stored in self.rows_at(newest_of_person.into_values().collect()).await? {
            let person = self.disclose(&stored, Need::Asked).into_record().person;
            found.persons.extend(person.map(|person| (person.subject.clone(), person.label().to_owned())));
        }
        Ok(found)
    }

    /// The periods to search, newest first. Without them, a rare value that has no index would take a scan of the log.
    pub(super) async fn whereabouts(
        &self,
        filter: &Filter,
        after: Option<Cursor>,
        limit: u64,
    ) -> Result<Vec<Period>, Error> {
        let is_indexed = self.only.is_some() || filter.is_narrow() || filter.tool.is_some();
        let tallied = filter.tallied();
        let Some(what) = tallied.first().filter(|what| !is_indexed && !what.values.is_empty()) else {
            return Ok(vec![Period::ALL]);
        };
        let counter = self.counter(&Filter { period: filter.period, ..Filter::default() }).await?;
        Ok(counter.whereabouts(what, after.map_or(Timestamp::MAX, |after| after.0.occurred), limit).await?)
    }

    pub(super) async fn rows(
        &self,
        filter: &Filter,
        order: Order,
        after: Option<Cursor>,
        limit: u64,
    ) -> Result<Vec<Signed>, Error> {
        let query = self.query(filter).await?;
        let slice = Slice { order, after: after.map(|cursor| cursor.0), limit };
        Ok(records::lists::slice(&mut self.ledger.connection().await?, &query, slice).await?)
    }
}

/// `rows` hold one more than `limit` if there is a next page.
pub(super) fn cut_to_page(rows: &mut Vec<Signed>, limit: u64) -> Option<Cursor> {
    let has_more = rows.len() as u64 > limit;
    rows.truncate(limit as usize);
    rows.last().filter(|_| has_more).map(|last| Cursor(Position { occurred: last.occurred, index: last.index }))
}

pub(super) fn require_page_size(limit: u64) -> Result<(), Error> {
    let fits = (1..=MAX_PAGE).contains(&limit);
    fits.then_some(()).ok_or_else(|| Error::Invalid(format!("limit: it must be a number from 1 to {MAX_PAGE}")))
}
