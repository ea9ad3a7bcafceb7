//! A repeatable sample of actions.

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_analysis::Record;
use whosent_evidence::SampleDraw;

#[cfg(feature = "ssr")]
use crate::server::respond;
use crate::{Problem, links::Place};

#[derive(Clone, Serialize, Deserialize)]
pub struct SampleDetails {
    pub place: Place,
    pub count: u32,
    pub word: String,
    pub draw: SampleDraw,
    pub may_record: bool,
    pub actions: Vec<Record>,
    /// Those of them that someone has reviewed.
    pub reviewed: Vec<u64>,
}

#[server(endpoint = "sample")]
pub async fn load_sample(system: String, query: Option<String>) -> Result<SampleDetails, Problem> {
    respond(|request| async move {
        let (reader, query) = request.reader_and_query(&system, query, &["count", "size", "word"]).await?;
        let count = query.number("count")?.unwrap_or(25);
        let word = query.value("word").unwrap_or_default().trim();
        let period = query.filter.period;
        let size = query
            .value("size")
            .map(|size| size.parse().map_err(|_| Problem::new(400, "size: it must be a number")))
            .transpose()?;
        let whosent_governance::Sample { draw, actions } = reader.sample(period, count as usize, size, word).await?;
        let mut reviewed = Vec::new();
        for &index in &draw.actions {
            reviewed.extend((!reader.reviews(index).await?.is_empty()).then_some(index));
        }
        let actions = actions.into_iter().map(whosent_governance::Readable::into_record).collect();
        let place = Place::of(&system).during(period);
        let may_record = reader.may_export();
        Ok(SampleDetails { place, count, word: word.into(), draw, may_record, actions, reviewed })
    })
    .await
}

/// Returns the page of its first action.
#[server(endpoint = "record-sample")]
pub async fn record_sample(
    system: String,
    from: Option<String>,
    to: Option<String>,
    count: usize,
    size: u64,
    word: Option<String>,
) -> Result<String, Problem> {
    respond(|request| async move {
        let reader = request.reader(&system).await?;
        let period = super::read_period(from, to, request.zone())?;
        let word = word.unwrap_or_default();
        let draw = reader.record_sample(period, count, size, word.trim()).await?;
        let place = Place::of(&system).during(period).with("count", count).with("size", size).with("word", word.trim());
        Ok(request.continue_at(&record_link(&place, &draw, draw.actions.first().copied().unwrap_or_default())))
    })
    .await
}

/// A record's page, which leads on through the sample and back to it. `place` has all that draws it again.
pub fn record_link(place: &Place, draw: &SampleDraw, index: u64) -> String {
    let indexes: Vec<String> = draw.actions.iter().map(u64::to_string).collect();
    let page = place.page("report/sample");
    let drawn = page.split_once('?').map(|(_, query)| ("drawn".into(), query.into()));
    crate::links::with_query(place.record(index), [("sample".into(), indexes.join("."))].into_iter().chain(drawn))
}
