//! Lists of records, a page at a time.

use std::collections::{BTreeMap, BTreeSet};

use chrono::TimeDelta;
use sqlx::Row;
use whosent_evidence::{Period, Timestamp};

use super::{Need, Readable, Reader};
use crate::{
    Cursor, Error, Filter,
    store::{Sql, columns::agents_of, records::index_of, signed::Signed, sql},
};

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

#[derive(Clone, Copy)]
pub(super) enum Order {
    NewestFirst,
    OldestFirst,
}

impl Reader {
    /// Newest first, by the time at which they occurred.
    pub async fn list(&self, filter: &Filter, after: Option<Cursor>, limit: u64) -> Result<Page, Error> {
        if !(1..=MAX_PAGE).contains(&limit) {
            return Err(Error::Invalid(format!("limit: it must be a number from 1 to {MAX_PAGE}")));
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
        let sample = self.page_of(&Filter::default(), Order::NewestFirst, None, SUGGESTION_SAMPLE).await?;
        let select = sql!("SELECT MAX(idx) AS idx, subject, agents, tool FROM (SELECT idx, subject, agents, tool FROM records WHERE log = ? ", self.head.id)
            .then(sample)
            .then(sql!(") AS sample GROUP BY subject, agents, tool ORDER BY 1"));
        let (mut found, mut newest_of_person) = (Suggestions::default(), BTreeMap::<String, u64>::new());
        for row in select.rows(&mut *self.ledger.0.database.read().await?).await? {
            let (index, chain) = (index_of(&row, "idx")?, row.try_get::<Option<&str>, _>("agents")?);
            newest_of_person.extend(row.try_get::<Option<String>, _>("subject")?.map(|subject| (subject, index)));
            found.agents.extend(agents_of(chain.unwrap_or_default()).map(str::to_owned));
            found.tools.extend(row.try_get::<Option<String>, _>("tool")?);
        }
        for stored in self.select(sql!("AND idx IN ").then(Sql::list(newest_of_person.into_values()))).await? {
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
        counter.whereabouts(what, after.map_or(Timestamp::MAX, |after| after.occurred), limit).await
    }

    pub(super) async fn rows(
        &self,
        filter: &Filter,
        order: Order,
        after: Option<Cursor>,
        limit: u64,
    ) -> Result<Vec<Signed>, Error> {
        self.select(self.page_of(filter, order, after, limit).await?).await
    }

    /// `AND ... ORDER BY ... LIMIT ...`
    pub(super) async fn page_of(
        &self,
        filter: &Filter,
        order: Order,
        after: Option<Cursor>,
        limit: u64,
    ) -> Result<Sql, Error> {
        let (beyond, ordered) = match order {
            Order::NewestFirst => (" AND (occurred, idx) < (?, ?)", " ORDER BY occurred DESC, idx DESC LIMIT ?"),
            Order::OldestFirst => (" AND (occurred, idx) > (?, ?)", " ORDER BY occurred, idx LIMIT ?"),
        };
        // The period is narrowed too, since SQLite starts its scan from the period's bound and not from the cursor.
        let mut filter = filter.clone();
        if let Some(after) = after {
            let rest = match order {
                Order::NewestFirst => Period { from: None, to: Some(after.occurred.plus(TimeDelta::microseconds(1))) },
                Order::OldestFirst => Period { from: Some(after.occurred), to: None },
            };
            filter.period = filter.period.intersect(rest);
        }
        let start = after.map_or(sql!(""), |after| sql!(beyond, after.occurred, after.index));
        Ok(self.matching(&filter).await?.then(start).then(sql!(ordered, limit)))
    }
}

/// `rows` hold one more than `limit` if there is a next page.
pub(super) fn cut_to_page(rows: &mut Vec<Signed>, limit: u64) -> Option<Cursor> {
    let has_more = rows.len() as u64 > limit;
    rows.truncate(limit as usize);
    rows.last().filter(|_| has_more).map(|last| Cursor { occurred: last.occurred, index: last.index })
}
