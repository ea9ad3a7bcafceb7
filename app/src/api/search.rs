//! The search over all of a reader's systems, and their saved searches.

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_analysis::Record;
#[cfg(feature = "ssr")]
use whosent_governance::{Filter, read::search::Search, saved_searches};
#[cfg(feature = "ssr")]
use whosent_service::Query;

#[cfg(feature = "ssr")]
use crate::server::{Request, place_of_query, respond};
use crate::{Problem, links::Place};

#[derive(Clone, Serialize, Deserialize)]
pub struct Results {
    /// Its system is empty for all of them.
    pub place: Place,
    pub with_text: bool,
    /// Each with its system. `None` before anything is asked.
    pub records: Option<Vec<(String, Record)>>,
    pub is_first_page: bool,
    pub next: Option<String>,
    /// A few of the systems whose free text was left out, each with whether it can be searched on record.
    pub closed: Vec<(String, bool)>,
    pub closed_count: usize,
    /// Each name with its query string.
    pub saved: Vec<(String, String)>,
    pub may_add_rule: bool,
}

#[server(endpoint = "search")]
pub async fn load_search(query: Option<String>) -> Result<Results, Problem> {
    const PAGE: u64 = 50;
    const CLOSED_LISTED: usize = 12;
    respond(|request| async move {
        let by = request.viewer().await?;
        let query = parse(&request, query)?;
        let system = query.value("system").map(str::trim);
        let search = Search {
            system,
            filter: &query.filter,
            with_text: query.wants_text()?,
            after: query.value("cursor").map(str::parse).transpose()?,
            limit: PAGE,
        };
        let saved = saved_searches::list(request.ledger(), &by).await?.into_iter();
        let mut results = Results {
            place: place_of_query(system.unwrap_or_default(), &query).without("system").without("text"),
            with_text: search.with_text,
            records: None,
            is_first_page: search.after.is_none(),
            next: None,
            closed: Vec::new(),
            closed_count: 0,
            saved: saved.map(|one| (one.name, serde_urlencoded::to_string(one.pairs).unwrap_or_default())).collect(),
            may_add_rule: system.is_some_and(|system| by.keeps_incidents(system) && !whosent_log::is_admin_log(system)),
        };
        if query.filter != Filter::default() {
            // A mistyped name must not take the form away.
            let found = search.run(request.ledger(), &by).await.map_err(Problem::from);
            let found = found
                .map_err(|problem| if problem.status == 404 { Problem { status: 400, ..problem } } else { problem })?;
            results.records =
                Some(found.records.into_iter().map(|(system, record)| (system, record.into_record())).collect());
            results.next = found.next.map(|cursor| cursor.to_string());
            results.closed_count = found.closed.len();
            let closed = found.closed.into_iter().take(CLOSED_LISTED);
            results.closed =
                closed.map(|(system, access)| (system, access == whosent_log::TextAccess::OnRecord)).collect();
        }
        Ok(results)
    })
    .await
}

#[server(endpoint = "save-search")]
pub async fn save_search(name: Option<String>, query: Option<String>) -> Result<(), Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        let pairs = parse(&request, query)?.pairs().to_vec();
        Ok(saved_searches::save(request.ledger(), &by, &name.unwrap_or_default(), pairs).await?)
    })
    .await
}

#[server(endpoint = "delete-search")]
pub async fn delete_search(name: String) -> Result<(), Problem> {
    respond(
        |request| async move { Ok(saved_searches::delete(request.ledger(), &request.viewer().await?, &name).await?) },
    )
    .await
}

#[cfg(feature = "ssr")]
fn parse(request: &Request, query: Option<String>) -> Result<Query, Problem> {
    Ok(Query::parse(&query.unwrap_or_default(), request.zone(), &["system", "cursor", "text"])?)
}
