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
        let actions = actions.into_iter().map(whosent_governance::Readable::into_record).collect();
        let place = Place::of(&system).during(period);
        let may_record = reader.may_export();
        Ok(SampleDetails { place, count, word: word.into(), draw, may_record, actions })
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
        let draw = reader.record_sample(period, count, size, word.unwrap_or_default().trim()).await?;
        Ok(request.continue_at(&record_link(
            &Place::of(&system),
            &draw,
            draw.actions.first().copied().unwrap_or_default(),
        )))
    })
    .await
}

/// A record's page, which leads on through the sample.
pub fn record_link(place: &Place, draw: &SampleDraw, index: u64) -> String {
    let indexes: Vec<String> = draw.actions.iter().map(u64::to_string).collect();
    format!("{}?sample={}", place.record(index), indexes.join("."))
}
