//! `POST /v1/events`

use axum::{
    Json,
    body::Body,
    extract::{Query, State, rejection::QueryRejection},
};
use http::HeaderMap;
use serde::{Deserialize, Serialize};
use whosent_app::server::Site;
use whosent_ledger::{Error, MAX_BODY_BYTES, Source, parse_events};

use super::{Refusal, bearer, read_body};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Options {
    #[serde(default)]
    signed: bool,
}

#[derive(Serialize)]
pub struct Receipts {
    receipts: Vec<Receipt>,
}

#[derive(Serialize)]
struct Receipt {
    id: Option<String>,
    index: u64,
    duplicate: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    header: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    signature: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

pub async fn record(
    State(site): State<Site>,
    options: Result<Query<Options>, QueryRejection>,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<Receipts>, Refusal> {
    let source = source(&site, bearer(&headers)?).await?;
    let signed = options.map_err(|_| Refusal::new(400, "the only parameter is signed, which is true or false"))?.signed;
    let body = read_body(&headers, body, MAX_BODY_BYTES).await?;
    let events = tokio::task::spawn_blocking(move || parse_events(&body)).await;
    let events = events.map_err(|cause| Error::Internal(cause.to_string()))??;
    let receipts = site.ledger.record(&source, events).await?.into_iter().map(|receipt| Receipt {
        id: receipt.id,
        index: receipt.index,
        duplicate: receipt.duplicate,
        header: signed.then_some(receipt.signed.header),
        signature: signed.then_some(receipt.signed.signature),
        warnings: receipt.warnings,
    });
    Ok(Json(Receipts { receipts: receipts.collect() }))
}

/// An ingest key has no full stop in it, and a token has two.
async fn source(site: &Site, secret: &str) -> Result<Source, Refusal> {
    Ok(match secret.contains('.') {
        true => Source::holder_of(site.authority.admit(secret, None, None).await?.mandate),
        false => site.ledger.source_for_key(secret).await?,
    })
}
