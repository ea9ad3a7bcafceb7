//! A system's records, filtered and a page at a time.

use std::collections::BTreeMap;

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_analysis::Record;
use whosent_evidence::Period;

#[cfg(feature = "ssr")]
use crate::server::{place_of_query, respond};
use crate::{Problem, api::namesakes::Namesake, links::Place};

#[derive(Clone, Serialize, Deserialize)]
pub struct RecordList {
    pub place: Place,
    pub periods: Vec<Period>,
    pub may_export: bool,
    pub offers_text: bool,
    pub has_closed_text: bool,
    pub namesakes: Vec<Namesake>,
    /// `None` if counting would take too long.
    pub matching: Option<u64>,
    pub follows_aliases: bool,
    pub records: Vec<Record>,
    pub is_first_page: bool,
    pub next: Option<String>,
    /// By filter: values that were seen lately, each with a label.
    pub suggestions: BTreeMap<String, Vec<(String, Option<String>)>>,
}

#[server(endpoint = "records")]
pub async fn load_records(system: String, query: Option<String>) -> Result<RecordList, Problem> {
    const PAGE: u64 = 50;
    const MOST_READ_TO_COUNT: u64 = 200_000;
    respond(|request| async move {
        let (reader, query) = request.reader_and_query(&system, query, &["cursor"]).await?;
        let cursor = query.value("cursor").map(str::parse).transpose()?;
        let page = reader.list(&query.filter, cursor, PAGE).await?;
        let seen = reader.suggestions().await?;
        Ok(RecordList {
            place: place_of_query(&system, &query),
            periods: reader.periods().into(),
            may_export: reader.may_export(),
            offers_text: reader.text_access() == whosent_log::TextAccess::OnRecord,
            has_closed_text: reader.text_access() != whosent_log::TextAccess::Open,
            namesakes: Namesake::all(&reader, &query.filter).await?,
            matching: match (cursor, page.next) {
                (None, None) => Some(page.records.len() as u64),
                _ => reader.count_within(&query.filter, MOST_READ_TO_COUNT).await?,
            },
            follows_aliases: reader.follows_aliases(&query.filter).await?,
            records: page.records.into_iter().map(whosent_governance::Readable::into_record).collect(),
            is_first_page: cursor.is_none(),
            next: page.next.map(|cursor| cursor.to_string()),
            suggestions: BTreeMap::from([
                ("person".into(), seen.persons.into_iter().map(|(subject, name)| (subject, Some(name))).collect()),
                ("agent".into(), seen.agents.into_iter().map(|agent| (agent, None)).collect()),
                ("tool".into(), seen.tools.into_iter().map(|tool| (tool, None)).collect()),
            ]),
        })
    })
    .await
}
