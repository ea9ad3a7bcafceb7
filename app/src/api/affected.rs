//! What the system did about one person, on what input, and who oversaw it. It serves Article 86 of the AI Act.

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_analysis::Record;
use whosent_evidence::Period;

#[cfg(feature = "ssr")]
use crate::server::{place_of_query, respond};
use crate::{Problem, api::namesakes::Namesake, links::Place};

#[derive(Clone, Serialize, Deserialize)]
pub struct Affected {
    pub place: Place,
    pub periods: Vec<Period>,
    pub may_export: bool,
    pub offers_text: bool,
    pub responds: bool,
    pub namesakes: Vec<Namesake>,
    pub pseudonyms: Vec<String>,
    pub records: u64,
    /// The latest first.
    pub sessions: Vec<SessionRecords>,
    pub next: Option<String>,
}

/// One session's records that bear on the person, the oldest first.
#[derive(Clone, Serialize, Deserialize)]
pub struct SessionRecords {
    pub session: Option<String>,
    pub records: Vec<Record>,
}

#[server(endpoint = "affected")]
pub async fn load_affected(system: String, query: Option<String>) -> Result<Affected, Problem> {
    const RECORDS_PER_PAGE: u64 = 200;
    respond(|request| async move {
        let (reader, query) = request.reader_and_query(&system, query, &["cursor"]).await?;
        let filter = &query.filter;
        if filter.about.is_none() || filter.person.is_some() {
            return Err(Problem::new(400, "name an affected person with about, and no sender"));
        }
        let people = reader.people(filter).await?;
        let pseudonyms: Vec<String> = people.iter().flat_map(|person| person.pseudonyms.clone()).collect();
        let cursor = query.value("cursor").map(str::parse).transpose()?;
        let page = reader.list(filter, cursor, RECORDS_PER_PAGE).await?;
        if page.records.is_empty() {
            return Err(Problem::new(404, "no record that you may read is about that person"));
        }
        let namesakes = Namesake::all(&reader, filter).await?;
        let records = if namesakes.is_empty() { page.records } else { Vec::new() };
        let sessions = whosent_service::affected::group_by_session(&reader, records, &pseudonyms).await?;
        let sessions =
            sessions.into_iter().map(|one| SessionRecords { session: one.session, records: one.records }).collect();
        Ok(Affected {
            place: place_of_query(&system, &query),
            periods: reader.periods().into(),
            may_export: reader.may_export(),
            offers_text: reader.text_access() == whosent_log::TextAccess::OnRecord,
            responds: request.viewer().await?.responds_in(&system),
            namesakes,
            pseudonyms,
            records: reader.count(filter).await?,
            sessions,
            next: page.next.map(|cursor| cursor.to_string()),
        })
    })
    .await
}
