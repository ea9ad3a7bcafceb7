//! Sessions: the list of them, and one as a whole.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use sqlx::Row;
use whosent_analysis::session::{Session, Step};
use whosent_evidence::{Kind, Timestamp};

use super::{Need, Readable, Reader, list::Order};
use crate::{
    Cursor, Error, Filter,
    store::{Sql, records::index_of, sql},
};

/// A session is read whole, so one id that a source gives to all its events must not exhaust the server.
const MAX_SESSION_RECORDS: u64 = 100_000;
const RECORDS_PER_STEP: u64 = 500;

pub struct ListedSession {
    pub id: String,
    pub last: Timestamp,
    pub actions: u64,
    pub delegations: u64,
    pub unauthorised: u64,
    pub holes: u64,
    /// Its first prompt, or else its first record.
    pub opening: Readable,
}

impl Reader {
    /// Those with a record that matches, the latest first. The figures are of the whole session.
    pub async fn sessions(&self, filter: &Filter, skip: u64, limit: u64) -> Result<Vec<ListedSession>, Error> {
        let in_scope = self.matching(&Filter::default()).await?;
        let latest = self.latest_sessions(filter, skip.saturating_add(limit)).await?;
        let select = sql!(
            "SELECT session, MAX(occurred) AS newest,
             COALESCE(MIN(CASE WHEN kind = 'prompt' THEN idx END), MIN(idx)) AS opening,
             COUNT(CASE WHEN kind = 'spawn_agent' THEN 1 END) AS delegations,
             COUNT(CASE WHEN authorisation = 'unauthorised' THEN 1 END) AS unauthorised,
             COUNT(gap) AS holes, COUNT(CASE WHEN kind IN "
        );
        let select = select
            .then(Sql::list(Kind::ACTIONS.map(Kind::as_str)))
            .then(sql!(" THEN 1 END) AS actions FROM records WHERE log = ? AND session IN ", self.head.id))
            .then(Sql::list(latest.iter().skip(skip as usize).map(String::as_str)))
            .then(sql!(" "))
            .then(in_scope)
            .then(sql!(" GROUP BY 1 ORDER BY 2 DESC, 1"));
        let rows = select.rows(&mut *self.ledger.0.database.read().await?).await?;
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let indexes = rows.iter().map(|row| index_of(row, "opening")).collect::<Result<Vec<_>, _>>()?;
        let openings = self.select(sql!("AND idx IN ").then(Sql::list(indexes.iter().copied()))).await?;
        let openings: BTreeMap<u64, Readable> =
            self.listed(&openings).await?.into_iter().map(|one| (one.header.index, one)).collect();
        let listed = rows.iter().zip(indexes).filter_map(|(row, index)| Some((row, openings.get(&index)?))).map(
            |(row, opening)| {
                Ok(ListedSession {
                    id: row.try_get("session")?,
                    last: Timestamp::from_micros(row.try_get("newest")?),
                    actions: index_of(row, "actions")?,
                    delegations: index_of(row, "delegations")?,
                    unauthorised: index_of(row, "unauthorised")?,
                    holes: index_of(row, "holes")?,
                    opening: opening.clone(),
                })
            },
        );
        listed.collect()
    }

    /// Walks back from the newest record, so that it reads no further than these sessions reach.
    async fn latest_sessions(&self, filter: &Filter, count: u64) -> Result<Vec<String>, Error> {
        let (mut latest, mut seen) = (Vec::new(), HashSet::new());
        for period in self.whereabouts(filter, None, RECORDS_PER_STEP).await? {
            let (mut after, mut just_seen) = (None::<Cursor>, BTreeSet::<String>::new());
            let narrowed = Filter { period: filter.period.intersect(period), ..filter.clone() };
            while (latest.len() as u64) < count {
                // The database passes over the rest of a long session by itself.
                let select = sql!(
                    "SELECT session, occurred, idx FROM records WHERE log = ? AND session || '' NOT IN ",
                    self.head.id
                )
                .then(Sql::list(just_seen.iter().map(String::as_str).chain([""])))
                .then(sql!(" "))
                .then(self.page_of(&narrowed, Order::NewestFirst, after, RECORDS_PER_STEP).await?);
                let rows = select.rows(&mut *self.ledger.0.database.read().await?).await?;
                just_seen.clear();
                for row in &rows {
                    let session: &str = row.try_get("session")?;
                    latest.extend(
                        (just_seen.insert(session.into()) && seen.insert(session.to_owned()))
                            .then(|| session.to_owned()),
                    );
                    after = Some(Cursor {
                        occurred: Timestamp::from_micros(row.try_get("occurred")?),
                        index: index_of(row, "idx")?,
                    });
                }
                if (rows.len() as u64) < RECORDS_PER_STEP {
                    break;
                }
            }
            if latest.len() as u64 >= count {
                break;
            }
        }
        latest.truncate(count as usize);
        Ok(latest)
    }

    pub async fn session(&self, id: &str) -> Result<Session, Error> {
        let records = self.records_of_session(id).await?;
        Ok(Session::assemble(
            id.into(),
            records.into_iter().map(|record| Step::of_record(record.into_record())).collect(),
        ))
    }

    /// Those in the viewer's periods, in the order in which they occurred.
    pub(crate) async fn records_of_session(&self, id: &str) -> Result<Vec<Readable>, Error> {
        let filter = Filter { session: Some(id.into()), ..Filter::default() };
        let rows = self.rows(&filter, Order::OldestFirst, None, MAX_SESSION_RECORDS + 1).await?;
        match rows.len() as u64 {
            0 => return Err(Error::NotFound(format!("there is no session \"{id:.200}\""))),
            1..=MAX_SESSION_RECORDS => {}
            _ => {
                return Err(Error::Invalid(
                    "that session has over 100,000 records; list or export them instead".into(),
                ));
            }
        }
        let reader = self.clone();
        let disclosed = tokio::task::spawn_blocking(move || {
            use rayon::prelude::*;
            rows.par_iter().with_min_len(256).map(|stored| reader.disclose(stored, Need::Asked)).collect()
        });
        self.folded(disclosed.await.map_err(Error::internal)?).await
    }
}
