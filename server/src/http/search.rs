//! `GET /v1/search`

use axum::{
    Json,
    extract::{RawQuery, State},
};
use chrono_tz::UTC;
use serde::Serialize;
use utoipa::ToSchema;
use whosent_governance::read::search::Search;
use whosent_service::{AppState, Query, http::ApiError};

use super::{answers::Record, api::Filters, caller::Caller, systems::DEFAULT_LIMIT};

#[derive(Serialize, ToSchema)]
pub struct Matches {
    records: Vec<Match>,
    /// The cursor of the next page.
    next: Option<String>,
    /// The systems whose free text is closed, and was searched only as far as the caller has opened it.
    closed_text: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct Match {
    system: String,
    #[serde(flatten)]
    record: Record,
}

/// Search the records of all systems that the caller may read
#[utoipa::path(
    get, path = "/v1/search",
    params(
        ("system" = Option<String>, Query, description = "Only this one. The filters person, about and token need it, and so does text"),
        Filters,
        ("limit" = Option<u64>, Query, minimum = 1, maximum = 1000),
        ("cursor" = Option<String>, Query),
        ("text" = Option<String>, Query, pattern = "^include$", description = "Also the free text that is read only on record")
    ),
    responses((status = 200, description = "Newest first, by the time they occurred", body = Matches))
)]
pub async fn search(
    State(state): State<AppState>,
    Caller(viewer): Caller,
    RawQuery(query): RawQuery,
) -> Result<Json<Matches>, ApiError> {
    let query = Query::parse(&query.unwrap_or_default(), UTC, &["system", "limit", "cursor", "text"])?;
    let search = Search {
        system: query.value("system"),
        filter: &query.filter,
        with_text: query.wants_text()?,
        after: query.value("cursor").map(str::parse).transpose()?,
        limit: query.number("limit")?.map_or(DEFAULT_LIMIT, Into::into),
    };
    let found = search.run(&state.ledger, &viewer).await?;
    Ok(Json(Matches {
        records: found.records.into_iter().map(|(system, record)| Match { system, record: record.into() }).collect(),
        next: found.next.map(|cursor| cursor.to_string()),
        closed_text: found.closed.into_iter().map(|(system, _)| system).collect(),
    }))
}
