//! Sessions: the list of them, and one as a whole.

use std::collections::BTreeMap;

use sqlx::Row;
use whosent_evidence::{
    Kind, Timestamp,
    session::{Session, Step},
};

use super::{Need, Readable, Reader, list::Order};
use crate::{
    Error, Filter,
    store::{
        Sql,
        records::{GAP, index_of},
        sql,
    },
};

/// A session is read whole, so one id that a source gives to all its events must not exhaust the server.
const MAX_SESSION_RECORDS: u64 = 100_000;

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
        let (matching, in_scope) = (self.matching(filter).await?, self.matching(&Filter::default()).await?);
        let latest = sql!("SELECT session FROM records WHERE log = ? AND session IS NOT NULL ", self.head.id)
            .then(matching)
            .then(sql!(" GROUP BY 1 ORDER BY MAX(occurred) DESC, 1 LIMIT ? OFFSET ?", limit, skip));
        let select = sql!(
            "SELECT session, MAX(occurred) AS newest,
             COALESCE(MIN(CASE WHEN kind = 'prompt' THEN idx END), MIN(idx)) AS opening,
             COUNT(CASE WHEN kind = 'spawn_agent' THEN 1 END) AS delegations,
             COUNT(CASE WHEN authorisation = 'unauthorised' THEN 1 END) AS unauthorised, COUNT("
        );
        let select = (select.then(sql!(GAP)).then(sql!(") AS holes, COUNT(CASE WHEN kind IN ")))
            .then(Sql::list(Kind::ACTIONS.map(Kind::as_str)))
            .then(sql!(" THEN 1 END) AS actions FROM records WHERE log = ? AND session IN (", self.head.id))
            .then(latest)
            .then(sql!(") "))
            .then(in_scope)
            .then(sql!(" GROUP BY 1 ORDER BY 2 DESC, 1"));
        let rows = select.rows(&mut *self.ledger.0.database.read().await?).await?;
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let indexes = rows.iter().map(|row| index_of(row, "opening")).collect::<Result<Vec<_>, _>>()?;
        let openings = self.select(sql!("AND idx IN ").then(Sql::list(indexes.iter().copied()))).await?;
        let openings: BTreeMap<u64, _> = openings.iter().map(|stored| (stored.index, stored)).collect();
        let listed = rows.iter().zip(indexes).filter_map(|(row, index)| Some((row, *openings.get(&index)?))).map(
            |(row, opening)| {
                Ok(ListedSession {
                    id: row.try_get("session")?,
                    last: Timestamp::from_micros(row.try_get("newest")?),
                    actions: index_of(row, "actions")?,
                    delegations: index_of(row, "delegations")?,
                    unauthorised: index_of(row, "unauthorised")?,
                    holes: index_of(row, "holes")?,
                    opening: self.disclose(opening, Need::Asked),
                })
            },
        );
        listed.collect()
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
        disclosed.await.map_err(Error::internal)
    }
}
