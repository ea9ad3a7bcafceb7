//! Sessions: the list of them, and one as a whole.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use whosent_analysis::session::{Session, Step};
use whosent_evidence::Timestamp;
use whosent_log::Error;
use whosent_store::records::{
    self,
    counts::SessionCounts,
    lists::{Order, Slice},
};

use super::{Need, Readable, Reader};
use crate::filter::Filter;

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
    /// The session's first prompt, or else its first record.
    pub opening: Readable,
}

impl Reader {
    /// Those with a record that matches, the latest first. The figures are of the whole session.
    pub async fn sessions(&self, filter: &Filter, skip: u64, limit: u64) -> Result<Vec<ListedSession>, Error> {
        let in_scope = self.query(&Filter::default()).await?;
        let latest = self.latest_sessions(filter, skip.saturating_add(limit)).await?;
        let ids = latest.get(skip as usize..).unwrap_or_default();
        let sessions = records::counts::sessions(&mut self.ledger.connection().await?, &in_scope, ids).await?;
        let openings = self.rows_at(sessions.iter().map(|session| session.opening).collect()).await?;
        let mut openings: BTreeMap<u64, Readable> =
            self.listed(&openings).await?.into_iter().map(|one| (one.header.index, one)).collect();
        let listed = |SessionCounts { id, last, opening, actions, delegations, unauthorised, holes }| {
            Some(ListedSession {
                id,
                last,
                actions,
                delegations,
                unauthorised,
                holes,
                opening: openings.remove(&opening)?,
            })
        };
        Ok(sessions.into_iter().filter_map(listed).collect())
    }

    /// Walks back from the newest record, so that it reads no further than these sessions reach.
    async fn latest_sessions(&self, filter: &Filter, count: u64) -> Result<Vec<String>, Error> {
        let mut latest = Vec::new();
        let mut seen = HashSet::new();
        for period in self.whereabouts(filter, None, RECORDS_PER_STEP).await? {
            let mut after = None;
            let mut just_seen = BTreeSet::<String>::new();
            let narrowed = Filter { period: filter.period.intersect(period), ..filter.clone() };
            let query = self.query(&narrowed).await?;
            while (latest.len() as u64) < count {
                // The database passes over the rest of a long session by itself.
                let slice = Slice { order: Order::NewestFirst, after, limit: RECORDS_PER_STEP };
                let rows =
                    records::lists::sessions(&mut self.ledger.connection().await?, &query, slice, &just_seen).await?;
                just_seen.clear();
                for (session, position) in &rows {
                    latest.extend(
                        (just_seen.insert(session.clone()) && seen.insert(session.clone())).then(|| session.clone()),
                    );
                    after = Some(*position);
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
