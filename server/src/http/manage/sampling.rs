//! An auditor's two tests of a log: a sample of its actions, and a comparison with a source's own list.

use axum::{Json, extract::State};
use http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use whosent_evidence::{Hash, SampleDraw};
use whosent_governance::{Claim, DayDifference, read::access};
use whosent_service::AppState;

use super::{
    Answer, Creation,
    input::{At, Body, Span, System, Writer},
};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewSample {
    period: Span,
    count: usize,
    /// Of the checkpoint that seeds it. It is the newest by default.
    size: Option<u64>,
    /// The auditor's own part of the seed.
    #[serde(default)]
    word: String,
}

#[derive(Serialize, ToSchema)]
pub struct Sample {
    size: u64,
    root: Hash,
    /// How many actions it was drawn from.
    population: u64,
    /// The indexes of the actions that were drawn.
    actions: Vec<u64>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Comparison {
    source: String,
    period: Span,
    list: SourceList,
}

/// The text of the source's own list, as the page takes it.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum SourceList {
    Ids(String),
    DailyCounts(String),
}

#[derive(Serialize, ToSchema)]
pub struct Reconciliation {
    agrees: bool,
    /// How many records the log holds from the source in the period.
    records: u64,
    /// The ids that only the source has.
    not_recorded: Vec<String>,
    /// The indexes of the records whose ids the source lacks.
    not_at_source: Vec<u64>,
    /// How many records came with no id to compare.
    without_id: u64,
    /// How many of the ids belong to records of another time, or to records whose facts are gone.
    elsewhere: u64,
    /// The days whose counts differ.
    days: Vec<Day>,
}

#[derive(Serialize, ToSchema)]
struct Day {
    day: String,
    at_source: u64,
    recorded: u64,
}

/// Draw a sample of actions, on record
#[utoipa::path(post, path = "/v1/systems/{system}/samples", params(System), request_body = NewSample, responses((status = 201, description = "It is recorded", body = Sample)))]
pub async fn draw_sample(
    State(state): State<AppState>,
    Writer(by): Writer,
    At(at): At<System>,
    Body(new): Body<NewSample>,
) -> Creation<Sample> {
    let reader = access::reader(&state.ledger, &by, &at.system).await?;
    let size = new.size.unwrap_or(reader.head().checkpoint.size);
    let SampleDraw { size, root, population, actions, .. } =
        reader.record_sample(new.period.read()?.0, new.count, size, new.word.trim()).await?;
    Ok((StatusCode::CREATED, Json(Sample { size, root, population, actions })))
}

/// Compare the log with a source's own list
#[utoipa::path(post, path = "/v1/systems/{system}/reconciliations", params(System), request_body = Comparison, responses((status = 200, description = "The differences", body = Reconciliation)))]
pub async fn reconcile(
    State(state): State<AppState>,
    Writer(by): Writer,
    At(at): At<System>,
    Body(asked): Body<Comparison>,
) -> Answer<Reconciliation> {
    let reader = access::reader(&state.ledger, &by, &at.system).await?;
    let (period, zone) = asked.period.read()?;
    let claim = match &asked.list {
        SourceList::Ids(text) => Claim::ids(text),
        SourceList::DailyCounts(text) => Claim::daily_counts(text),
    }?;
    let found = reader.reconcile(asked.source.trim(), period, zone, &claim).await?;
    let day = |DayDifference { day, at_source, recorded }| Day { day: day.to_string(), at_source, recorded };
    Ok(Json(Reconciliation {
        agrees: found.agrees(),
        records: found.records,
        not_recorded: found.not_recorded,
        not_at_source: found.not_at_source.into_iter().map(|(index, _)| index).collect(),
        without_id: found.without_id,
        elsewhere: found.elsewhere,
        days: found.days.into_iter().map(day).collect(),
    }))
}
