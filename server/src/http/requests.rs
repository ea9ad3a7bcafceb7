//! `GET /v1/requests/...`: the replies to data subject requests.

use axum::{
    extract::{Path, RawQuery, State},
    response::Response,
};
use chrono_tz::Tz;
use whosent_service::{
    AppState, Query,
    export::{letter_pdf, letter_with_copy},
    http::ApiError,
};

use super::{caller::Caller, systems::attached};

/// Fetch the letter that answers a data subject request
#[utoipa::path(
    get, path = "/v1/requests/{index}/letter",
    params(("index" = u64, Path)),
    responses((status = 200, description = "It is marked as a draft while anything is left to do", content_type = "application/pdf"))
)]
pub async fn letter(
    State(state): State<AppState>,
    Caller(viewer): Caller,
    Path(index): Path<String>,
) -> Result<Response, ApiError> {
    Ok(attached(letter_pdf(&state.ledger, &viewer, number(&index)?).await?))
}

/// Export a person's own data for their access request, which is itself recorded
#[utoipa::path(
    get, path = "/v1/requests/{index}/export",
    params(("index" = u64, Path), ("zone" = Option<String>, Query)),
    responses((status = 200, description = "The letter, and the records as CSV", content_type = "application/zip"))
)]
pub async fn export_request(
    State(state): State<AppState>,
    Caller(viewer): Caller,
    Path(index): Path<String>,
    RawQuery(query): RawQuery,
) -> Result<Response, ApiError> {
    let zone = Query::parse(&query.unwrap_or_default(), Tz::UTC, &[])?.zone;
    Ok(attached(letter_with_copy(&state.ledger, &viewer, number(&index)?, zone).await?))
}

fn number(index: &str) -> Result<u64, ApiError> {
    index.parse().map_err(|_| ApiError::new(404, "a request is named by its number"))
}
