//! The two records of a call: one before it is forwarded, and one of how it ended.

use std::time::Duration;

use axum::body::Bytes;
use futures::{StreamExt, TryStreamExt, stream::BoxStream};
use http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use serde_json::{Value, json};
use whosent_app::server::Site;
use whosent_evidence::{Authorisation, Hash, Kind, Outcome, Person, directive, event::Event};
use whosent_identity::{Admitted, random_id, root_cause};
use whosent_ledger::{Error, Ledger, Receipt, Source, Upstream};

use crate::http::Refusal;

const MAX_RESULT_BYTES: usize = 32 << 20;

/// A request that has been admitted, on its way to one upstream.
pub struct Passage {
    pub site: Site,
    pub upstream: Upstream,
    pub caller: Admitted,
    pub session: Option<String>,
}

#[derive(Clone, Default)]
pub struct Call {
    pub tool: String,
    /// The model's own id for it.
    pub id: Option<String>,
    /// The agent's own id for its session, which the header comes before.
    pub session: Option<String>,
    /// Where the request names one outright.
    pub resource: Option<String>,
    pub arguments: Option<Value>,
}

/// A call that is on record and may run. Nothing else gets a tool's credential.
pub struct Recorded {
    source: Source,
    result: Event,
    tool: String,
    receipt: Receipt,
}

/// Why a call has no result from its tool.
#[derive(Debug)]
pub struct Failure {
    pub outcome: Outcome,
    pub text: String,
}

pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: BoxStream<'static, Result<Bytes, Failure>>,
}

impl Passage {
    /// The inner error says why the system refused the call, which is on record too.
    pub async fn record(&self, call: Call) -> Result<Result<Recorded, String>, Refusal> {
        let refuses = self.site.authority.gateway_rules(&self.upstream.system).await?.refuses_undirected;
        let tool = call.tool.clone();
        let event = Event { id: Some(random_id()?), ..call.into_event(&self.upstream, self.session.clone()) };
        let mandate = self.site.authority.mandate_for(&self.caller, (&event, Some(&self.upstream.name))).await?;
        let source = Source::gateway(mandate, &self.upstream.name, refuses);
        let result = Event {
            kind: Kind::ToolResult.to_string(),
            caused_by: event.id.clone(),
            session: event.session.clone(),
            tool: event.tool.clone(),
            resource: event.resource.clone(),
            ..Event::default()
        };
        let receipt = self.site.ledger.record(&source, vec![event]).await?.pop().unwrap_or_default();
        if refuses && receipt.authorisation != Some(Authorisation::Authorised) {
            let reason = receipt.breach.map_or("no directive covers it", directive::Breach::meaning);
            return Ok(Err(format!("the call is refused: {reason} (record {})", receipt.index)));
        }
        Ok(Ok(Recorded { source, result, tool, receipt }))
    }

    /// With no `outcome` the tool's answer did not say how the call ended.
    pub async fn finish(&self, call: Recorded, outcome: Option<Outcome>, text: Option<String>, result: Option<Value>) {
        let event = Event { outcome, text, result, ..call.result };
        // The call has run, so its answer still goes to the agent. The log then shows its outcome as unknown.
        if let Err(error) = self.site.ledger.record(&call.source, vec![event]).await {
            tracing::error!("the outcome of record {} was not written: {error}", call.receipt.index);
        }
    }

    pub async fn fail(&self, call: Recorded, failure: &Failure) {
        self.finish(call, Some(failure.outcome), Some(format!("The call failed: {}.", failure.text)), None).await;
    }

    /// Tells one caller's `things` at this upstream from any other's.
    pub fn key_of(&self, things: Value) -> Hash {
        let (mandate, upstream) = (&self.caller.mandate, &self.upstream);
        Hash::of(&[json!([upstream, mandate.person().map(Person::identity), mandate.agents(), things])
            .to_string()
            .as_bytes()])
    }

    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.upstream.timeout_seconds)
    }

    pub fn timed_out(&self) -> Failure {
        let text = format!("the upstream did not answer within {} seconds", self.upstream.timeout_seconds);
        Failure { outcome: Outcome::Timeout, text }
    }

    /// Adds the upstream's credential to a request, and sends it.
    pub async fn send(&self, request: reqwest::RequestBuilder, call: Option<&Recorded>) -> Result<Reply, Failure> {
        let call = call.map(|call| (call.tool.as_str(), &call.receipt));
        let (name, value) = self.site.authority.credential_for(&self.upstream, &self.caller, call).await?;
        let credential = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
        let credential = credential.ok_or_else(|| Failure::error("the credential does not fit into a header"))?;
        let broken = |error: reqwest::Error| Failure::error(format!("the upstream failed: {}", root_cause(&error)));
        let response = request.headers(HeaderMap::from_iter([credential])).send().await.map_err(broken)?;
        let status = response.status();
        // Passed on, these would tell the agent that its own token is bad, or lead it round the gateway.
        if status == StatusCode::UNAUTHORIZED || status.is_redirection() {
            return Err(Failure::error(format!("the upstream answered the gateway with {status}")));
        }
        Ok(Reply { status, headers: response.headers().clone(), body: response.bytes_stream().map_err(broken).boxed() })
    }
}

impl Call {
    pub async fn record_refusal(
        self,
        ledger: &Ledger,
        upstream: &Upstream,
        session: Option<String>,
        agents: Vec<String>,
        reason: &str,
    ) -> Result<(), Error> {
        let (outcome, text) = (Some(Outcome::Denied), Some(format!("The gateway refused the token: {reason}.")));
        let event = Event {
            agents,
            outcome,
            text,
            call_id: None,
            ..Self { session: None, ..self }.into_event(upstream, session)
        };
        ledger.record(&Source::gateway_refusing(&upstream.system, &upstream.name), vec![event]).await.map(drop)
    }

    fn into_event(self, upstream: &Upstream, session: Option<String>) -> Event {
        let named = upstream.resource_argument.as_ref().zip(self.arguments.as_ref());
        let named = named.and_then(|(name, arguments)| directive::argument(arguments, name));
        let resource = self.resource.or(named.map(|value| format!("{}/{value}", upstream.name)));
        Event {
            kind: Kind::ToolCall.to_string(),
            call_id: self.id,
            session: session.or(self.session),
            tool: Some(self.tool),
            resource: resource.or_else(|| Some(upstream.name.clone())),
            arguments: self.arguments,
            ..Event::default()
        }
    }
}

impl Failure {
    pub fn error(text: impl Into<String>) -> Self {
        Self { outcome: Outcome::Error, text: text.into() }
    }

    pub fn cancelled() -> Self {
        Self { outcome: Outcome::Cancelled, text: "the agent cancelled it, though the tool may have run".into() }
    }

    pub fn status(&self) -> StatusCode {
        if self.outcome == Outcome::Timeout { StatusCode::GATEWAY_TIMEOUT } else { StatusCode::BAD_GATEWAY }
    }
}

impl From<whosent_identity::Error> for Failure {
    fn from(error: whosent_identity::Error) -> Self {
        Self::error(whosent_app::Problem::from(error).detail)
    }
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self::new(failure.status().as_u16(), failure.text)
    }
}

impl std::error::Error for Failure {}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

impl Reply {
    /// The body, which fails once it passes the limit.
    pub fn bounded(self) -> BoxStream<'static, Result<Bytes, Failure>> {
        let mut read = 0;
        let count = move |piece: Result<Bytes, Failure>| {
            read += piece.as_ref().map_or(0, Bytes::len);
            if read > MAX_RESULT_BYTES { Err(Failure::error("the upstream's answer is over 32 MiB")) } else { piece }
        };
        self.body.map(count).boxed()
    }

    pub async fn whole(self) -> Result<Vec<u8>, Failure> {
        self.bounded().map_ok(Vec::from).try_concat().await
    }
}
