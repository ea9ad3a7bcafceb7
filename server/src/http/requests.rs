//! `GET /v1/requests/...`: the replies to data subject requests.

use axum::{
    extract::{Path, RawQuery, State},
    response::Response,
};
use chrono_tz::Tz;
use whosent_app::server::{Query, Site};

use super::{Refusal, caller::Caller, systems::attached};
use crate::export::{letter_pdf, letter_with_copy};

/// Fetch the letter that answers a data subject request
#[utoipa::path(
    get, path = "/v1/requests/{index}/letter",
    params(("index" = u64, Path)),
    responses((status = 200, description = "It is marked as a draft while anything is left to do", content_type = "application/pdf"))
)]
pub async fn letter(
    State(site): State<Site>,
    Caller(viewer): Caller,
    Path(index): Path<String>,
) -> Result<Response, Refusal> {
    Ok(attached(letter_pdf(&site.ledger, &viewer, number(&index)?).await?))
}

/// Export a person's own data for their access request, which is itself recorded
#[utoipa::path(
    get, path = "/v1/requests/{index}/export",
    params(("index" = u64, Path), ("zone" = Option<String>, Query)),
    responses((status = 200, description = "The letter, and the records as CSV", content_type = "application/zip"))
)]
pub async fn export(
    State(site): State<Site>,
    Caller(viewer): Caller,
    Path(index): Path<String>,
    RawQuery(query): RawQuery,
) -> Result<Response, Refusal> {
    let zone = Query::parse(&query.unwrap_or_default(), Tz::UTC, &[])?.zone;
    Ok(attached(letter_with_copy(&site.ledger, &viewer, number(&index)?, zone).await?))
}

fn number(index: &str) -> Result<u64, Refusal> {
    index.parse().map_err(|_| Refusal::new(404, "a request is named by its number"))
}
