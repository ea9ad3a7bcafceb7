//! Sessions: the list of them, and one as a whole.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use whosent_analysis::session::{Session, Step};
use whosent_evidence::{Period, Timestamp};
use whosent_identity::Scope;
use whosent_log::Error;
use whosent_store::records::{
    self, Signed,
    counts::SessionCounts,
    lists::{Order, Position, Slice},
};

use super::{Need, Readable, Reader};
use crate::{Cursor, filter::Filter};

/// A hand-over reads a session whole, so one id that a source gives to all its events must not exhaust the server.
const MAX_SESSION_RECORDS: u64 = 100_000;
const RECORDS_PER_STEP: u64 = 500;
/// A page shows a session whole up to the first of these sizes, and a longer one in stretches of the second.
const SHOWN_WHOLE: u64 = 3000;
const RECORDS_PER_STRETCH: u64 = 1000;

/// Which stretch of a long session is wanted, by the index of a record in it.
#[derive(Clone, Copy)]
pub enum Stretch {
    First,
    From(u64),
    Before(u64),
    Last,
}

/// Where a stretch lies in its session.
pub struct SessionPart {
    /// In the whole session.
    pub records: u64,
    pub first: u64,
    pub is_start: bool,
    /// The first record of the next stretch.
    pub next: Option<u64>,
}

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

    /// The whole session, or that stretch of a long one.
    pub async fn session(&self, id: &str, stretch: Stretch) -> Result<(Session, Option<SessionPart>), Error> {
        let assemble = |records: Vec<Readable>| {
            Session::assemble(
                id.into(),
                records.into_iter().map(|record| Step::of_record(record.into_record())).collect(),
            )
        };
        let filter = Filter { session: Some(id.into()), ..Filter::default() };
        let records = self.count(&filter).await?;
        if records <= SHOWN_WHOLE {
            return Ok((assemble(self.records_of_session(id).await?), None));
        }
        let mut rows = self.stretch(&filter, stretch).await?;
        let next = rows.split_off(rows.len().min(RECORDS_PER_STRETCH as usize)).first().map(|row| row.index);
        let first = rows.first().map_or(0, |row| row.index);
        let start = self.rows(&filter, Order::OldestFirst, None, 1).await?;
        let part = SessionPart { records, first, is_start: start.iter().all(|row| row.index == first), next };
        Ok((assemble(self.with_related(id, &rows).await?), Some(part)))
    }

    /// Whether the session has records outside the viewer's periods. The caller has read some of its others.
    pub async fn withholds_some_of_session(&self, id: &str) -> Result<bool, Error> {
        if self.periods() == [Period::ALL] {
            return Ok(false);
        }
        let filter = Filter { session: Some(id.into()), ..Filter::default() };
        Ok(self.clone().narrowed_to(Scope::always()).count(&filter).await? > self.count(&filter).await?)
    }

    /// In the order in which they occurred, and with one more than a stretch has if the session goes on.
    async fn stretch(&self, filter: &Filter, stretch: Stretch) -> Result<Vec<Signed>, Error> {
        let just_before =
            |row: &Signed| Cursor(Position { occurred: row.occurred, index: row.index.saturating_sub(1) });
        let ending_at = async |end: Option<Cursor>| {
            self.rows(filter, Order::NewestFirst, end, RECORDS_PER_STRETCH)
                .await
                .map(|rows| rows.last().map(just_before))
        };
        let after = match stretch {
            Stretch::First => None,
            Stretch::From(index) => Some(just_before(&self.stored(index).await?)),
            Stretch::Before(index) => {
                let end = Cursor(Position { occurred: self.stored(index).await?.occurred, index });
                ending_at(Some(end)).await?
            }
            Stretch::Last => ending_at(None).await?,
        };
        self.rows(filter, Order::OldestFirst, after, RECORDS_PER_STRETCH + 1).await
    }

    /// Adds the session's records that these join or follow from. Without them, a call at the edge of a stretch would
    /// seem to have no result, or another instruction.
    async fn with_related(&self, id: &str, rows: &[Signed]) -> Result<Vec<Readable>, Error> {
        let mut all = self.listed(rows).await?;
        let reports = all.iter().flat_map(|one| &one.reports).map(|report| report.index);
        let causes = all.iter().filter_map(|one| one.facts.as_ref()?.refs.first().copied());
        let mut related: BTreeSet<u64> = reports.chain(causes).collect();
        rows.iter().for_each(|row| _ = related.remove(&row.index));
        let is_in_session =
            |one: &Readable| one.facts.as_ref().is_some_and(|facts| facts.session.as_deref() == Some(id));
        all.extend(self.several(Vec::from_iter(related)).await?.into_iter().filter(is_in_session));
        all.sort_by_key(|one| (one.header.occurred, one.header.index));
        Ok(all)
    }

    /// Hands over those in the viewer's periods, a stretch at a time.
    pub(super) async fn each_step_of_session(&self, id: &str, mut take: impl FnMut(&[Readable])) -> Result<(), Error> {
        let filter = Filter { session: Some(id.into()), ..Filter::default() };
        let mut after = None;
        loop {
            let rows = self.rows(&filter, Order::OldestFirst, after, RECORDS_PER_STRETCH).await?;
            let Some(last) = rows.last() else { return after.map(drop).ok_or_else(|| no_such_session(id)) };
            after = Some(Cursor(Position { occurred: last.occurred, index: last.index }));
            take(&self.listed(&rows).await?);
        }
    }

    /// Those in the viewer's periods, in the order in which they occurred.
    pub(crate) async fn records_of_session(&self, id: &str) -> Result<Vec<Readable>, Error> {
        let filter = Filter { session: Some(id.into()), ..Filter::default() };
        let rows = self.rows(&filter, Order::OldestFirst, None, MAX_SESSION_RECORDS + 1).await?;
        match rows.len() as u64 {
            0 => return Err(no_such_session(id)),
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

fn no_such_session(id: &str) -> Error {
    Error::NotFound(format!("there is no session \"{id:.200}\""))
}
