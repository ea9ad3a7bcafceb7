//! `GET /v1/findings`

use axum::{
    Json,
    extract::{RawQuery, State},
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use whosent_evidence::Timestamp;
use whosent_governance::findings;
use whosent_service::{AppState, http::ApiError};

use super::caller::Caller;

const PER_PAGE: usize = 100;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Asked {
    system: Option<String>,
    /// `open`, `accepted`, `closed` or `incident`
    status: Option<String>,
    cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Findings {
    findings: Vec<Finding>,
    /// The cursor of the next page.
    next: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Finding {
    system: String,
    /// Of the record that opened it.
    index: u64,
    rule: String,
    title: &'static str,
    /// The tool, model or source that it is about.
    subject: Option<String>,
    severity: String,
    status: String,
    owner: Option<String>,
    due: Timestamp,
    count: u64,
    first: Timestamp,
    last: Timestamp,
    /// The indexes of a few of its records.
    examples: Vec<u64>,
    incident: Option<u64>,
}

/// List findings
#[utoipa::path(
    get, path = "/v1/findings",
    params(Asked),
    responses((status = 200, description = "By system, and in each the newest first", body = Findings))
)]
pub async fn list_findings(
    State(state): State<AppState>,
    Caller(viewer): Caller,
    RawQuery(query): RawQuery,
) -> Result<Json<Findings>, ApiError> {
    let invalid = |problem: &str| ApiError::new(400, problem);
    let asked: Asked =
        serde_urlencoded::from_str(&query.unwrap_or_default()).map_err(|error| invalid(&error.to_string()))?;
    let [system, status, cursor] =
        [asked.system, asked.status, asked.cursor].map(|value| value.filter(|text| !text.is_empty()));
    let status = status
        .map(|word| word.parse())
        .transpose()
        .map_err(|_| invalid("status: it is open, accepted, closed or incident"))?;
    let read_cursor = |text: &str| {
        text.split_once('/').and_then(|(system, index)| Some((system.to_owned(), index.parse::<u64>().ok()?)))
    };
    let after = cursor
        .map(|text| read_cursor(&text).ok_or_else(|| invalid("cursor: it is not one that was given out")))
        .transpose()?;
    let mut all = whosent_service::findings::list(&state.ledger, &viewer, system.as_deref(), status).await?;
    if let Some((system, last)) = after {
        all.retain(|(reader, index, _)| reader.head().name > system || (reader.head().name == system && *index < last));
    }
    let last = all.get(PER_PAGE - 1).filter(|_| all.len() > PER_PAGE);
    let next = last.map(|(reader, index, _)| format!("{}/{index}", reader.head().name));
    let mut page = Vec::new();
    for (reader, index, finding) in all.into_iter().take(PER_PAGE) {
        page.push(Finding {
            system: reader.head().name.clone(),
            index,
            rule: finding.rule.to_string(),
            title: finding.rule.title(),
            subject: findings::subject(&reader, &finding).await?,
            severity: finding.severity.to_string(),
            status: finding.status.to_string(),
            owner: finding.owner,
            due: finding.due,
            count: finding.seen.count,
            first: finding.seen.first,
            last: finding.seen.last,
            examples: finding.seen.examples,
            incident: finding.incident,
        });
    }
    Ok(Json(Findings { findings: page, next }))
}
