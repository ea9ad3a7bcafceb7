//! OTLP over gRPC, on the server's own port. Both services have one method, with one message each way.

use std::{convert::Infallible, future::ready};

use axum::{
    Router,
    body::{Body, Bytes},
    extract::State,
    response::{IntoResponse, Response},
    routing::post,
};
use http::{HeaderMap, HeaderName, HeaderValue, header::CONTENT_TYPE};
use http_body_util::{BodyExt, Full};
use whosent_log::MAX_BODY_BYTES;
use whosent_service::{
    AppState,
    http::{ApiError, Batch, read_batch},
};

use super::{Encoding, Form, Signal, answer, record, source_of};

const MEDIA_TYPE: &str = "application/grpc";
const STATUS: HeaderName = HeaderName::from_static("grpc-status");

pub fn added_to(router: Router<AppState>) -> Router<AppState> {
    let method = |signal| {
        post(async move |State(state): State<AppState>, headers: HeaderMap, body: Body| {
            export(state, signal, headers, body).await.map_or_else(refused, answered)
        })
    };
    router
        .route("/opentelemetry.proto.collector.trace.v1.TraceService/Export", method(Signal::Traces))
        .route("/opentelemetry.proto.collector.logs.v1.LogsService/Export", method(Signal::Logs))
}

async fn export(state: AppState, signal: Signal, headers: HeaderMap, body: Body) -> Result<Vec<u8>, ApiError> {
    let source = source_of(&state.ledger, &headers).await?;
    let Batch { bytes, room } = read_batch(&source, &headers, body, MAX_BODY_BYTES).await?;
    let sent = Bytes::from(bytes);
    // A message follows a flag for its compression and four bytes of its length.
    let (is_packed, message) = match sent.split_first_chunk::<5>() {
        Some((&[flag, a, b, c, d], message)) if u32::from_be_bytes([a, b, c, d]) as usize == message.len() => {
            (flag == 1, message)
        }
        _ => return Err(ApiError::new(400, "the body is not one gRPC message")),
    };
    let form = Form { signal, encoding: Encoding::Protobuf, is_packed };
    Ok(answer::in_protobuf(&record(&state.ledger, &source, sent.slice_ref(message), room, form).await?))
}

fn answered(message: Vec<u8>) -> Response {
    let framed = [&[0][..], &(message.len() as u32).to_be_bytes(), &message].concat();
    let trailers = HeaderMap::from_iter([(STATUS, HeaderValue::from(0))]);
    let body = Full::new(Bytes::from(framed)).with_trailers(ready(Some(Ok::<_, Infallible>(trailers))));
    ([(CONTENT_TYPE, MEDIA_TYPE)], Body::new(body)).into_response()
}

/// OTLP's senders try again after `UNAVAILABLE`, and not after the others.
fn refused(refusal: ApiError) -> Response {
    let invalid_argument = 3;
    let permission_denied = 7;
    let resource_exhausted = 8;
    let unavailable = 14;
    let unauthenticated = 16;
    let status = match refusal.status() {
        401 => unauthenticated,
        403 => permission_denied,
        413 => resource_exhausted,
        408 | 429 | 500.. => unavailable,
        _ => invalid_argument,
    };
    let message: String =
        refusal.detail().chars().filter(|&letter| matches!(letter, ' '..='~') && letter != '%').collect();
    ([(CONTENT_TYPE, MEDIA_TYPE)], [(STATUS, status.to_string())], [("grpc-message", message)]).into_response()
}
