//! Asks an upstream what it offers, so that the consent page can list its tools before any agent has a token.

use std::time::Duration;

use chrono::TimeDelta;
use futures::{StreamExt, future::join_all};
use http::{HeaderMap, HeaderValue, Method, header::ACCEPT};
use serde_json::{Value, json};
use whosent_identity::{Authority, Credential, Listing, Target, Upstream, settings::catalogue};
use whosent_log::{Ledger, Setting};
use whosent_service::AppState;

use super::{
    Message, Request,
    inspect::list_in,
    request::{REVISION_HEADER, SESSION_HEADER, STATELESS_REVISION},
    send_to,
};
use crate::{
    Gateway,
    reply::{Failure, Reply},
};

const SESSION_REVISION: &str = "2025-11-25";
/// Someone is waiting for a page.
const TIMEOUT: Duration = Duration::from_secs(20);
const FRESH_FOR: TimeDelta = TimeDelta::minutes(1);
const MAX_PAGES: usize = 100;

/// The gateway as an MCP client.
struct Client<'a> {
    gateway: &'a Gateway,
    authority: &'a Authority,
    upstream: &'a Upstream,
    headers: HeaderMap,
    /// What each request of the revision without sessions carries.
    meta: Option<Value>,
    requests: u64,
}

/// Asks the upstreams for the consent page, and returns why any of them listed no tools. An upstream that cannot be
/// asked, or was asked a moment ago, is skipped.
pub async fn refresh_tools(gateway: &Gateway, state: &AppState, upstreams: &[Upstream]) -> Vec<String> {
    let results = join_all(upstreams.iter().map(|upstream| refresh(gateway, state, upstream))).await;
    let problem = |(upstream, result): (&Upstream, Result<(), Failure>)| {
        result.err().map(|failure| format!("The tools of {} could not be listed: {failure}.", upstream.name))
    };
    upstreams.iter().zip(results).filter_map(problem).collect()
}

async fn refresh(gateway: &Gateway, state: &AppState, upstream: &Upstream) -> Result<(), Failure> {
    let asked = catalogue::of_upstream(&state.ledger, upstream).await?.asked;
    let is_fresh = asked.is_some_and(|asked| state.ledger.now() < asked.plus(FRESH_FOR));
    match (&upstream.target, &upstream.credential) {
        _ if is_fresh => Ok(()),
        (Target::Functions(_), _) | (_, Credential::Exchanged { .. }) => Ok(()),
        _ => discover(gateway, &state.ledger, &state.authority, upstream).await,
    }
}

/// What it lists for the first time, or otherwise than before, goes on record.
pub async fn discover(
    gateway: &Gateway,
    ledger: &Ledger,
    authority: &Authority,
    upstream: &Upstream,
) -> Result<(), Failure> {
    if matches!(upstream.target, Target::Functions(_)) {
        return Err(Failure::error("an upstream of functions cannot list them"));
    }
    let headers = HeaderMap::from_iter([(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"))]);
    let mut client = Client { gateway, authority, upstream, headers, meta: None, requests: 0 };
    let limit = TIMEOUT.min(Duration::from_secs(upstream.timeout_seconds));
    let listing = tokio::time::timeout(limit, client.listing()).await;
    let _ = tokio::time::timeout(limit / 10, client.end_session()).await;
    let listing = listing.map_err(|_| Failure::error("the upstream did not list its tools in time"))??;
    Ok(catalogue::note_listing(ledger, upstream, &listing).await?)
}

impl Client<'_> {
    async fn listing(&mut self) -> Result<Listing, Failure> {
        let offers = match self.begin_session().await {
            Ok(offers) => offers,
            Err(failure) => self.begin_without_session().await.map_err(|_| failure)?,
        };
        let mut listing = Listing { has_resources: offers.has("resources"), is_whole: true, ..Listing::default() };
        for (name, definitions) in [("tools", &mut listing.tools), ("prompts", &mut listing.prompts)] {
            if offers.has(name) {
                *definitions = self.all(name).await?;
            }
        }
        Ok(listing)
    }

    /// Returns the upstream's capabilities.
    async fn begin_session(&mut self) -> Result<Message, Failure> {
        let params =
            json!({"protocolVersion": SESSION_REVISION, "capabilities": capabilities(), "clientInfo": about()});
        let result = self.ask("initialize", params).await?;
        let revision = result.get::<String>("protocolVersion").and_then(|revision| revision.parse().ok());
        self.headers.insert(REVISION_HEADER, revision.unwrap_or(HeaderValue::from_static(SESSION_REVISION)));
        let initialized = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
        self.send(&Request::own(self.headers.clone(), initialized)).await?;
        Ok(result.inner("capabilities"))
    }

    async fn begin_without_session(&mut self) -> Result<Message, Failure> {
        self.end_session().await;
        self.headers.insert(REVISION_HEADER, HeaderValue::from_static(STATELESS_REVISION));
        self.meta = Some(json!({
            "io.modelcontextprotocol/protocolVersion": STATELESS_REVISION,
            "io.modelcontextprotocol/clientCapabilities": capabilities(),
            "io.modelcontextprotocol/clientInfo": about(),
        }));
        Ok(self.ask("server/discover", json!({})).await?.inner("capabilities"))
    }

    async fn all(&mut self, name: &str) -> Result<Vec<Value>, Failure> {
        let mut all = Vec::new();
        let mut params = json!({});
        for _ in 0..MAX_PAGES {
            let page = self.ask(&format!("{name}/list"), params).await?;
            all.extend(list_in(&page, name)?.iter().map(Message::to_value));
            let Some(cursor) = page.get::<String>("nextCursor") else { return Ok(all) };
            params = json!({"cursor": cursor});
        }
        Err(Failure::error(format!("the upstream's {name} fill over {MAX_PAGES} pages")))
    }

    /// Returns the result.
    async fn ask(&mut self, method: &str, mut params: Value) -> Result<Message, Failure> {
        let mut headers = self.headers.clone();
        if let Some((meta, method)) = self.meta.as_ref().zip(method.parse().ok()) {
            params["_meta"] = meta.clone();
            headers.insert("mcp-method", method);
        }
        self.requests += 1;
        let request =
            Request::own(headers, json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params}));
        let reply = self.send(&request).await?;
        reply.headers.get(SESSION_HEADER).inspect(|&id| _ = self.headers.insert(SESSION_HEADER, id.clone()));
        let status = reply.status;
        let answer = answer_in(reply, request.id()).await?;
        answer.get("result").ok_or_else(|| {
            let said = answer.inner("error").get::<String>("message").unwrap_or_else(|| status.to_string());
            Failure::error(format!("{method} failed: {said:.200}"))
        })
    }

    async fn end_session(&mut self) {
        if self.headers.contains_key(SESSION_HEADER) || self.upstream.url().is_none() {
            let _ =
                self.send(&Request { method: Method::DELETE, ..Request::own(self.headers.clone(), Value::Null) }).await;
            self.headers.remove(SESSION_HEADER);
        }
    }

    async fn send(&self, request: &Request) -> Result<Reply, Failure> {
        let Some(url) = self.upstream.url() else {
            return self.gateway.processes.send(self.upstream, ("the gateway", &self.upstream.key()), request).await;
        };
        let credential = self.authority.credential_for_listing(self.upstream)?;
        let credential = credential.ok_or_else(|| Failure::error("the upstream answers only for an agent's token"))?;
        // Unlike a call, a listing can be asked for twice.
        match send_to(url, self.authority, request, credential.clone()).await {
            Err(_) => send_to(url, self.authority, request, credential).await,
            reply => reply,
        }
    }
}

/// Empty if there is none.
async fn answer_in(reply: Reply, id: &Value) -> Result<Message, Failure> {
    if !reply.is_stream() {
        return Ok(Message::read(&reply.whole().await?).unwrap_or_default());
    }
    let mut events = reply.events();
    while let Some(event) = events.next().await {
        if let Some(answer) = Message::read(&event?.data()).filter(|message| message.answers(id)) {
            return Ok(answer);
        }
    }
    Ok(Message::default())
}

/// Some servers list a tool only to a client that could serve it.
fn capabilities() -> Value {
    json!({"roots": {}, "sampling": {}, "elicitation": {"form": {}, "url": {}}})
}

fn about() -> Value {
    json!({"name": "whosent", "version": env!("CARGO_PKG_VERSION")})
}
