//! A reverse proxy to the configured upstreams. It takes the person from the token alone, and records a call before
//! it forwards it.

mod call;
mod events;
mod functions;
mod mcp;
mod passage;
mod rate;
mod reply;
pub mod sandbox;
mod scrub;

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Instant,
};

use axum::{
    Extension, Json,
    body::{Body, Bytes},
    extract::{Path, State},
    response::{IntoResponse, Response},
};
use call::Call;
use http::{HeaderMap, HeaderValue, Method, header::WWW_AUTHENTICATE};
pub use mcp::{discover, discovery};
use passage::{NOT_ALLOWED, Passage};
use rate::{Pace, Rates};
use sandbox::Sandbox;
use serde_json::{Value, json};
use whosent_app::server::Site;
use whosent_identity::Resource;
use whosent_ledger::{Reach, Target, Upstream};

use crate::http::{Refusal, bearer, read_body};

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

pub async fn pass(
    State(site): State<Site>,
    Extension(gateway): Extension<Arc<Gateway>>,
    Path((system, name)): Place,
    method: Method,
    headers: HeaderMap,
    body: Body,
) -> Response {
    let metadata = format!("{}/.well-known/oauth-protected-resource/gateway/{system}/{name}", site.address);
    let error = if bearer(&headers).is_ok() { "error=\"invalid_token\", " } else { "" };
    let passed = admit_and_forward(site, gateway, (&system, &name), method, headers, body).await;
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
pub async fn metadata(State(site): State<Site>, Path((system, name)): Place) -> Json<Value> {
    Json(json!({
        "resource": site.authority.url_of(&Resource { system, upstream: Some(name) }),
        "authorization_servers": [site.address],
        "bearer_methods_supported": ["header"],
    }))
}

async fn admit_and_forward(
    site: Site,
    gateway: Arc<Gateway>,
    (system, name): (&str, &str),
    method: Method,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Refusal> {
    let admitted = match site.authority.admit(bearer(&headers)?, Some(system), Some(name)).await {
        Ok(caller) => Ok(caller),
        Err(whosent_identity::Error::BadToken { reason, genuine: Some(agents) }) => Err((reason, agents)),
        Err(other) => return Err(other.into()),
    };
    let upstream = site.ledger.setting::<Upstream>(&Upstream::key_of(system, name)).await?;
    let request = match &upstream {
        Some(upstream) => Request::read(upstream, method, &headers, body).await,
        None => Err(Refusal::new(404, "the gateway has no such upstream")),
    };
    let session = headers.get(SESSION_HEADER).and_then(|value| value.to_str().ok()).map(str::to_owned);
    let rules = site.ledger.gateway_rules(system).await?;
    let caller = match admitted {
        Ok(caller) => caller,
        Err((reason, agents)) => {
            if let Some((upstream, call)) = upstream.zip(request.ok().and_then(Request::into_call))
                && gateway.rates.count(&rules, json!({"refused": agents}), Instant::now()) != Pace::Beyond
            {
                call.record_refused_token(&site.ledger, &upstream, session, agents, &reason).await?;
            }
            return Err(Refusal::new(401, format!("the token is refused: {reason}")));
        }
    };
    let (request, upstream) =
        (request?, upstream.ok_or_else(|| Refusal::new(404, "the gateway has no such upstream"))?);
    let reach = site.authority.reach_of(&caller, &upstream).await?;
    let passage = Passage { site, upstream, rules, caller, reach, session };
    match (gateway.rates.count(&passage.rules, passage.principal(), Instant::now()), request) {
        (Pace::Within, Request::Function(request)) => functions::forward(passage, request).await,
        (Pace::Within, Request::Mcp(request)) if passage.reach == Reach::NONE => {
            refuse(&passage, request.call, Refusal::new(403, NOT_ALLOWED)).await
        }
        (Pace::Within, Request::Mcp(request)) => mcp::forward(passage, gateway, request).await,
        (pace, request) => {
            let reason = format!("the caller has sent over {} requests in a minute", passage.rules.rate());
            refuse(&passage, request.into_call().filter(|_| pace == Pace::FirstBeyond), Refusal::new(429, reason)).await
        }
    }
}

async fn refuse(passage: &Passage, call: Option<Call>, refusal: Refusal) -> Result<Response, Refusal> {
    Err(match call {
        Some(call) => Refusal::new(refusal.status(), passage.deny(call, refusal.detail()).await?.0),
        None => refusal,
    })
}

impl Request {
    async fn read(upstream: &Upstream, method: Method, headers: &HeaderMap, body: Body) -> Result<Self, Refusal> {
        let body = Bytes::from(read_body(headers, body, MAX_REQUEST_BYTES).await?);
        match upstream.target {
            Target::Functions(_) if method == Method::POST => functions::Request::read(&body).map(Self::Function),
            Target::Functions(_) => Err(Refusal::new(405, "a function call is sent by POST")),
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
fn strict_json(bytes: &[u8], what: &str) -> Result<Value, Refusal> {
    let invalid = |problem: &dyn std::fmt::Display| Refusal::new(400, format!("{what} is not sound JSON: {problem}"));
    let text = str::from_utf8(bytes).map_err(|problem| invalid(&problem))?;
    whosent_evidence::json::check_input(text)
        .and_then(|()| serde_json::from_str(text))
        .map_err(|problem| invalid(&problem))
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
