//! A reverse proxy to the configured upstreams. It takes the person from the token alone, and records a call before
//! it forwards it.

mod call;
mod context;
mod events;
mod functions;
mod mcp;
mod rate;
mod reply;
pub mod sandbox;
mod scrub;

use std::{sync::Arc, time::Instant};

use axum::{
    Extension, Json,
    body::{Body, Bytes},
    extract::{Path, State},
    response::{IntoResponse, Response},
};
use http::{HeaderMap, HeaderValue, Method, header::WWW_AUTHENTICATE};
pub use mcp::{discover, refresh_tools};
use serde_json::{Value, json};
use whosent_identity::{
    Resource, Target, ToolAccess, Upstream,
    settings::{self, rules},
};
use whosent_service::{
    AppState,
    http::{ApiError, bearer, read_body},
};

use crate::{
    call::Call,
    context::{NOT_ALLOWED, ProxyContext},
    rate::{Pace, Rates},
    sandbox::Sandbox,
};

const MAX_REQUEST_BYTES: usize = 4 << 20;
/// Joins the gateway's records to those that the agent's other sources send.
const SESSION_HEADER: &str = "whosent-session";

type Place = Path<(String, String)>;

/// What this server's requests have in common.
pub struct Gateway {
    processes: mcp::Processes,
    running: mcp::Running,
    rates: Rates,
}

enum Request {
    Mcp(mcp::Request),
    Function(functions::Request),
}

impl Gateway {
    pub fn new(sandbox: Sandbox) -> Self {
        Self { processes: mcp::Processes::new(sandbox), running: mcp::Running::default(), rates: Rates::default() }
    }
}

/// Handles each request to `/gateway/{system}/{upstream}`.
pub async fn proxy(
    State(state): State<AppState>,
    Extension(gateway): Extension<Arc<Gateway>>,
    Path((system, name)): Place,
    method: Method,
    headers: HeaderMap,
    body: Body,
) -> Response {
    let metadata = format!("{}/.well-known/oauth-protected-resource/gateway/{system}/{name}", state.address);
    let error = if bearer(&headers).is_ok() { "error=\"invalid_token\", " } else { "" };
    let passed = admit_and_forward(state, gateway, (&system, &name), method, headers, body).await;
    passed.unwrap_or_else(|refusal| {
        let mut response = refusal.into_response();
        if let (Some(challenge), Ok(fuller)) = (
            response.headers_mut().get_mut(WWW_AUTHENTICATE),
            HeaderValue::try_from(format!("Bearer {error}resource_metadata=\"{}\"", metadata.replace(['"', '\\'], ""))),
        ) {
            *challenge = fuller;
        }
        response
    })
}

/// RFC 9728. It answers for any name, and so tells nobody which upstreams exist.
pub async fn metadata(State(state): State<AppState>, Path((system, name)): Place) -> Json<Value> {
    Json(json!({
        "resource": state.authority.url_of(&Resource { system, upstream: Some(name) }),
        "authorization_servers": [state.address],
        "bearer_methods_supported": ["header"],
    }))
}

async fn admit_and_forward(
    state: AppState,
    gateway: Arc<Gateway>,
    (system, name): (&str, &str),
    method: Method,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, ApiError> {
    let admitted = match state.authority.admit(bearer(&headers)?, Some(system), Some(name)).await {
        Ok(caller) => Ok(caller),
        Err(whosent_identity::Error::BadToken { reason, genuine: Some(agents) }) => Err((reason, agents)),
        Err(other) => return Err(other.into()),
    };
    let upstream = settings::find::<Upstream>(&state.ledger, &Upstream::key_of(system, name)).await?;
    let request = match &upstream {
        Some(upstream) => Request::read(upstream, method, &headers, body).await,
        None => Err(ApiError::new(404, "the gateway has no such upstream")),
    };
    let session = headers.get(SESSION_HEADER).and_then(|value| value.to_str().ok()).map(str::to_owned);
    let rules = rules::of_system(&state.ledger, system).await?;
    let caller = match admitted {
        Ok(caller) => caller,
        Err((reason, agents)) => {
            if let Some((upstream, call)) = upstream.zip(request.ok().and_then(Request::into_call))
                && gateway.rates.count(&rules, json!({"refused": agents}), Instant::now()) != Pace::Beyond
            {
                call.record_refused_token(&state.ledger, &upstream, session, agents, &reason).await?;
            }
            return Err(ApiError::new(401, format!("the token is refused: {reason}")));
        }
    };
    let request = request?;
    let upstream = upstream.ok_or_else(|| ApiError::new(404, "the gateway has no such upstream"))?;
    let reach = state.authority.reach_of(&caller, &upstream).await?;
    let context = ProxyContext { state, upstream, rules, caller, reach, session };
    match (gateway.rates.count(&context.rules, context.principal(), Instant::now()), request) {
        (Pace::Within, Request::Function(request)) => functions::forward(context, request).await,
        (Pace::Within, Request::Mcp(request)) if context.reach == ToolAccess::NONE => {
            refuse(&context, request.call, ApiError::new(403, NOT_ALLOWED)).await
        }
        (Pace::Within, Request::Mcp(request)) => mcp::forward(context, gateway, request).await,
        (pace, request) => {
            let reason = format!("the caller has sent over {} requests in a minute", context.rules.rate());
            refuse(&context, request.into_call().filter(|_| pace == Pace::FirstBeyond), ApiError::new(429, reason))
                .await
        }
    }
}

async fn refuse(context: &ProxyContext, call: Option<Call>, refusal: ApiError) -> Result<Response, ApiError> {
    Err(match call {
        Some(call) => ApiError::new(refusal.status(), context.deny(call, refusal.detail()).await?.0),
        None => refusal,
    })
}

impl Request {
    async fn read(upstream: &Upstream, method: Method, headers: &HeaderMap, body: Body) -> Result<Self, ApiError> {
        let body = Bytes::from(read_body(headers, body, MAX_REQUEST_BYTES).await?);
        match upstream.target {
            Target::Functions(_) if method == Method::POST => functions::Request::read(&body).map(Self::Function),
            Target::Functions(_) => Err(ApiError::new(405, "a function call is sent by POST")),
            Target::Mcp(_) | Target::Command(_) => mcp::Request::read(method, headers, body).map(Self::Mcp),
        }
    }

    fn into_call(self) -> Option<Call> {
        match self {
            Self::Mcp(request) => request.call,
            Self::Function(request) => Some(request.call),
        }
    }
}

/// A repeated key is refused, since the tool might read another value than the one that was recorded.
fn strict_json(bytes: &[u8], what: &str) -> Result<Value, ApiError> {
    let invalid = |problem: &dyn std::fmt::Display| ApiError::new(400, format!("{what} is not sound JSON: {problem}"));
    let text = str::from_utf8(bytes).map_err(|problem| invalid(&problem))?;
    whosent_evidence::json::check_input(text)
        .and_then(|()| serde_json::from_str(text))
        .map_err(|problem| invalid(&problem))
}
