//! `POST /v1/events`

use axum::{
    Json,
    body::Body,
    extract::{Query, State, rejection::QueryRejection},
};
use futures::StreamExt;
use http::{HeaderMap, header};
use serde::{Deserialize, Serialize};
use whosent_app::server::Site;
use whosent_ledger::{Error, MAX_BODY_BYTES, parse_events};

use super::{Refusal, caller::bearer};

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
    let source = site.ledger.source_for_key(bearer(&headers)?).await?;
    let signed = options.map_err(|_| Refusal::new(400, "the only parameter is signed, which is true or false"))?.signed;
    let body = read(&headers, body).await?;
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

/// A body that announces too many bytes is refused unread.
async fn read(headers: &HeaderMap, body: Body) -> Result<Vec<u8>, Refusal> {
    let too_large = || Refusal::new(413, format!("a request holds at most {} MiB", MAX_BODY_BYTES >> 20));
    if headers.get(header::CONTENT_ENCODING).is_some_and(|encoding| encoding != "identity") {
        return Err(Refusal::new(415, "send the events uncompressed"));
    }
    if axum::body::HttpBody::size_hint(&body).lower() > MAX_BODY_BYTES as u64 {
        return Err(too_large());
    }
    let (mut bytes, mut pieces) = (Vec::new(), body.into_data_stream());
    while let Some(piece) = pieces.next().await {
        bytes.extend_from_slice(&piece.map_err(|_| Refusal::new(400, "the body was cut short"))?);
        if bytes.len() > MAX_BODY_BYTES {
            return Err(too_large());
        }
    }
    Ok(bytes)
}
