//! `POST /v1/traces` and `POST /v1/logs`: OTLP over HTTP, in protobuf or JSON, with or without gzip.

use axum::{
    Json,
    body::Body,
    extract::State,
    response::{IntoResponse, Response},
};
use http::{
    HeaderMap,
    header::{CONTENT_ENCODING, CONTENT_TYPE},
};
use serde_json::json;
use whosent_log::MAX_BODY_BYTES;
use whosent_service::{
    AppState,
    http::{ApiError, Batch, read_batch},
};

use super::{
    Encoding, Form, Signal,
    answer::{self, explanation},
    record, source_of,
};

/// Record OpenTelemetry traces
#[utoipa::path(
    post, path = "/v1/traces",
    request_body(
        description = "OTLP, with or without gzip",
        content((Object = "application/json"), ("application/x-protobuf"))
    ),
    responses(
        (status = 200, description = "It is on disk. `partialSuccess` counts what was not understood", content((Object = "application/json"), ("application/x-protobuf")))
    )
)]
pub async fn traces(State(state): State<AppState>, headers: HeaderMap, body: Body) -> Result<Response, ApiError> {
    export(state, Signal::Traces, headers, body).await
}

/// Record OpenTelemetry logs
#[utoipa::path(
    post, path = "/v1/logs",
    request_body(
        description = "OTLP, with or without gzip",
        content((Object = "application/json"), ("application/x-protobuf"))
    ),
    responses(
        (status = 200, description = "It is on disk. `partialSuccess` counts what was not understood", content((Object = "application/json"), ("application/x-protobuf")))
    )
)]
pub async fn logs(State(state): State<AppState>, headers: HeaderMap, body: Body) -> Result<Response, ApiError> {
    export(state, Signal::Logs, headers, body).await
}

async fn export(state: AppState, signal: Signal, mut headers: HeaderMap, body: Body) -> Result<Response, ApiError> {
    let source = source_of(&state.ledger, &headers).await?;
    let is_protobuf =
        headers.get(CONTENT_TYPE).is_some_and(|named| named.to_str().is_ok_and(|text| text.contains("protobuf")));
    let encoding = if is_protobuf { Encoding::Protobuf } else { Encoding::Json };
    let is_packed = headers.get(CONTENT_ENCODING).is_some_and(|named| named.as_bytes().eq_ignore_ascii_case(b"gzip"));
    if is_packed {
        headers.remove(CONTENT_ENCODING);
    }
    let Batch { bytes, room } = read_batch(&source, &headers, body, MAX_BODY_BYTES).await?;
    let unread = record(&state.ledger, &source, bytes.into(), room, Form { signal, encoding, is_packed }).await?;
    let rejected = if signal == Signal::Traces { "rejectedSpans" } else { "rejectedLogRecords" };
    Ok(match (encoding, unread.total()) {
        (Encoding::Protobuf, _) => {
            ([(CONTENT_TYPE, "application/x-protobuf")], answer::in_protobuf(&unread)).into_response()
        }
        (Encoding::Json, 0) => Json(json!({})).into_response(),
        (Encoding::Json, count) => {
            Json(json!({"partialSuccess": {rejected: count.to_string(), "errorMessage": explanation(&unread)}}))
                .into_response()
        }
    })
}
