//! MCP over Streamable HTTP, revisions 2025-11-25 and 2026-07-28. Sessions and versions are the upstream's affair.

mod command;
mod events;
mod relay;
mod request;
mod stdio;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::{
    Json,
    body::Body,
    response::{IntoResponse, Response},
};
use events::Event;
use futures::{StreamExt, stream};
use http::{HeaderMap, Method, StatusCode, header::CONTENT_TYPE};
pub use request::Request;
use serde_json::{Value, json};
use stdio::Processes;
use tokio::time::{Instant, sleep_until, timeout_at};

use super::call::{Failure, Passage, Recorded, Reply};
use crate::http::Refusal;

const HEADER_MISMATCH: i32 = -32020;
const INTERNAL_ERROR: i32 = -32603;
/// Outside the range that JSON-RPC and MCP reserve.
const NOT_DIRECTED: i32 = 403;

/// What this server's requests have in common.
#[derive(Default)]
pub struct Peers {
    processes: Processes,
    running: relay::Running,
}

pub async fn forward(passage: Passage, peers: Arc<Peers>, mut request: Request) -> Result<Response, Refusal> {
    if let Some(header) = request.mismatched_header() {
        let error =
            rpc_error(&request.message["id"], HEADER_MISMATCH, &format!("the header {header} does not match the body"));
        return Ok((StatusCode::BAD_REQUEST, Json(error)).into_response());
    }
    if let Some(id) = request.cancelled_id() {
        peers.running.cancel(passage.key_of(json!([request.session(), id])));
    }
    match request.call.take() {
        Some(call) => relay::relay(passage, peers, request, call).await,
        None => Ok(pipe(&passage, &peers, &request).await?),
    }
}

/// A subscription ends with the token that opened it.
async fn pipe(passage: &Passage, peers: &Peers, request: &Request) -> Result<Response, Failure> {
    let deadline = Instant::now() + passage.timeout();
    let reply = timeout_at(deadline, send(passage, peers, request, None)).await.map_err(|_| passage.timed_out())??;
    let token_left = passage.caller.mandate.expires().utc() - passage.site.ledger.now().utc();
    let end =
        if request.is_subscription() { Instant::now() + token_left.to_std().unwrap_or_default() } else { deadline };
    let error = (is_stream(&reply) && request.expects_answer() && !request.is_subscription())
        .then(|| Event::of(rpc_error(&request.message["id"], INTERNAL_ERROR, &passage.timed_out().text)).0);
    let if_late = stream::iter(error).filter(move |_| std::future::ready(end <= Instant::now())).map(Ok);
    let (status, headers) = (reply.status, passed_on(&reply));
    Ok((status, headers, Body::from_stream(reply.body.take_until(sleep_until(end)).chain(if_late))).into_response())
}

async fn send(passage: &Passage, peers: &Peers, request: &Request, call: Option<&Recorded>) -> Result<Reply, Failure> {
    let Some(url) = passage.upstream.url() else { return peers.processes.send(passage, request).await };
    let mut sent = passage.site.authority.http()?.request(request.method.clone(), url).headers(request.headers.clone());
    if request.method == Method::POST {
        sent = sent.header(CONTENT_TYPE, "application/json").body(request.body.clone());
    }
    passage.send(sent, call).await
}

fn passed_on(reply: &Reply) -> HeaderMap {
    let mut headers = request::protocol_headers(&reply.headers, &["allow", "retry-after"]);
    // What an upstream sends must never be a page or a script of this origin.
    let media_type = if is_stream(reply) { "text/event-stream" } else { "application/json" };
    headers.insert(CONTENT_TYPE, http::HeaderValue::from_static(media_type));
    headers.insert("x-accel-buffering", http::HeaderValue::from_static("no"));
    headers
}

fn is_stream(reply: &Reply) -> bool {
    reply.headers.get(CONTENT_TYPE).is_some_and(|media_type| media_type.as_bytes().starts_with(b"text/event-stream"))
}

fn rpc_error(id: &Value, code: i32, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
