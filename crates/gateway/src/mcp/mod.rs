//! MCP over Streamable HTTP, revisions 2025-11-25 and 2026-07-28. Versions are the upstream's affair.
//!
//! An upstream with a stored credential sees all callers as one. So the gateway keeps each one's sessions, tasks and
//! unfinished calls apart.

mod command;
mod discovery;
mod ids;
mod inspect;
mod message;
mod outcome;
mod pending;
mod process;
mod relay;
mod request;
mod roots;
mod running;
mod stdio;
mod vet;

use std::sync::Arc;

use axum::{
    Json,
    response::{IntoResponse, Response},
};
pub use discovery::{discover, refresh_tools};
use http::{Method, StatusCode, header::CONTENT_TYPE};
pub use message::Message;
pub use request::Request;
pub use running::Running;
use serde_json::{Value, json};
pub use stdio::Processes;
use whosent_identity::Authority;
use whosent_service::http::ApiError;

use super::{
    Gateway,
    call::Recorded,
    context::ProxyContext,
    reply::{Failure, Reply},
};

const HEADER_MISMATCH: i32 = -32020;
const INVALID_PARAMS: i32 = -32602;
const INTERNAL_ERROR: i32 = -32603;
/// Outside the range that JSON-RPC and MCP reserve.
const DENIED: i32 = 403;

pub async fn forward(context: ProxyContext, gateway: Arc<Gateway>, mut request: Request) -> Result<Response, ApiError> {
    if let Some(header) = request.mismatched_header() {
        let error = rpc_error(request.id(), HEADER_MISMATCH, &format!("the header {header} does not match the body"));
        return Ok((StatusCode::BAD_REQUEST, Json(error)).into_response());
    }
    if ids::open_session(&context, &mut request).is_none() {
        let refusal = ApiError::new(404, "the caller has no such session; begin a new one");
        return super::refuse(&context, request.call, refusal).await;
    }
    relay::relay(context, gateway, request).await
}

async fn send(
    context: &ProxyContext,
    gateway: &Gateway,
    request: &Request,
    call: Option<&Recorded>,
) -> Result<Reply, Failure> {
    match context.upstream.url() {
        Some(url) => send_to(url, &context.state.authority, request, context.credential(call).await?).await,
        None => {
            let owner = context.principal().to_string();
            let caller = context.key_of(Value::Null);
            gateway.processes.send(&context.upstream, (&owner, &caller), request).await
        }
    }
}

async fn send_to(
    url: &str,
    authority: &Authority,
    request: &Request,
    credential: (String, String),
) -> Result<Reply, Failure> {
    let mut sent = authority.http()?.request(request.method.clone(), url).headers(request.headers.clone());
    if request.method == Method::POST {
        sent = sent.header(CONTENT_TYPE, "application/json").body(request.body.clone());
    }
    Reply::to(sent, credential).await
}

fn rpc_error(id: &Value, code: i32, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}

fn cancellation(id: &Value) -> Value {
    json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}})
}
