//! A system's sessions, the latest first.

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_analysis::Record;
use whosent_evidence::{Period, Timestamp};

#[cfg(feature = "ssr")]
use crate::server::{place_of_query, respond};
use crate::{Problem, links::Place};

#[derive(Clone, Serialize, Deserialize)]
pub struct SessionList {
    pub place: Place,
    pub periods: Vec<Period>,
    pub may_import: bool,
    pub rows: Vec<SessionRow>,
    pub page: u32,
    pub has_more: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SessionRow {
    pub id: String,
    pub last: Timestamp,
    pub actions: u64,
    pub delegations: u64,
    pub unauthorised: u64,
    pub holes: u64,
    pub opening: Record,
}

#[cfg(feature = "ssr")]
impl From<whosent_governance::ListedSession> for SessionRow {
    fn from(listed: whosent_governance::ListedSession) -> Self {
        let whosent_governance::ListedSession { id, last, actions, delegations, unauthorised, holes, opening } = listed;
        Self { id, last, actions, delegations, unauthorised, holes, opening: opening.into_record() }
    }
}

#[server(endpoint = "sessions")]
pub async fn load_sessions(system: String, query: Option<String>) -> Result<SessionList, Problem> {
    const PAGE: u64 = 50;
    respond(|request| async move {
        let (reader, query) = request.reader_and_query(&system, query, &["page"]).await?;
        let page = query.number("page")?.unwrap_or_default();
        let rows = reader.sessions(&query.filter, u64::from(page) * PAGE, PAGE + 1).await?;
        Ok(SessionList {
            place: place_of_query(&system, &query),
            periods: reader.periods().into(),
            may_import: request.viewer().await?.require_importer(&system).is_ok(),
            has_more: rows.len() as u64 > PAGE,
            rows: rows.into_iter().take(PAGE as usize).map(Into::into).collect(),
            page,
        })
    })
    .await
}
