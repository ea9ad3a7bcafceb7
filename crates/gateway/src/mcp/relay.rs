//! Forwards one request, and streams its answer back. What an answer tells is on record before the agent sees it.

use std::{convert::Infallible, sync::Arc, time::Duration};

use axum::{
    Json,
    body::{Body, Bytes},
    response::{IntoResponse, Response},
};
use futures::{StreamExt, stream};
use http::{HeaderMap, HeaderValue, StatusCode, header::CONTENT_TYPE};
use serde_json::Value;
use tokio::{
    sync::{mpsc, oneshot},
    time::{Instant, timeout},
};
use whosent_evidence::Outcome;
use whosent_identity::settings;
use whosent_service::http::ApiError;

use super::{
    INTERNAL_ERROR, Message, Request, cancellation, ids,
    inspect::{Inspected, Inspector},
    pending::Pending,
    request::protocol_headers,
    rpc_error,
    running::Handle,
    send,
    vet::{Vetted, vet},
};
use crate::{
    Gateway,
    call::Recorded,
    context::ProxyContext,
    events::Event,
    reply::{Failure, Reply},
};

const EVENTS_IN_FLIGHT: usize = 16;
/// Added to the time-out when a tool asks the person something.
const TIME_TO_ANSWER: Duration = Duration::from_secs(10 * 60);
const TIME_TO_CANCEL: Duration = Duration::from_secs(5);

enum Start {
    Whole(Response),
    Stream(StatusCode, HeaderMap),
}

/// The way back to the agent, who may have gone.
struct Answer {
    /// `None` once it has begun.
    start: Option<oneshot::Sender<Result<Start, ApiError>>>,
    events: mpsc::Sender<Bytes>,
}

struct Relay<'a> {
    gateway: &'a Gateway,
    pending: Pending<'a>,
    inspector: Inspector<'a>,
    answer: Answer,
    handle: Arc<Handle>,
    /// Otherwise the call runs on, and its outcome is recorded.
    ends_with_the_agent: bool,
}

pub async fn relay(context: ProxyContext, gateway: Arc<Gateway>, mut request: Request) -> Result<Response, ApiError> {
    let (start, started) = oneshot::channel();
    let (events, mut received) = mpsc::channel(EVENTS_IN_FLIGHT);
    let mut answer = Answer { start: Some(start), events };
    // In a task of its own, so that the outcome is recorded even if the agent hangs up.
    tokio::spawn(async move {
        let call = request.call.take();
        let call = match vet(Pending { context: &context, request: &request }, call, &gateway.running).await {
            Ok(Vetted::Pass(call)) => call,
            Ok(Vetted::Replace(message)) => {
                request = request.in_its_place(message);
                None
            }
            Ok(Vetted::Refuse(code, reason)) => return answer.end_with(&rpc_error(request.id(), code, &reason)).await,
            Ok(Vetted::Drop) => return answer.begin(Ok(Start::Whole(StatusCode::ACCEPTED.into_response()))),
            Err(refusal) => return answer.begin(Err(refusal)),
        };
        if let Err(error) = ids::seal_request(&context, &mut request) {
            return answer.begin(Err(error.into()));
        }
        Relay::new(Pending { context: &context, request: &request }, call, answer, &gateway).run().await;
    });
    Ok(match started.await.map_err(|cause| whosent_log::Error::Internal(cause.to_string()))?? {
        Start::Whole(response) => response,
        Start::Stream(status, headers) => {
            let events = stream::poll_fn(move |context| received.poll_recv(context)).map(Ok::<_, Infallible>);
            (status, headers, Body::from_stream(events)).into_response()
        }
    })
}

impl<'a> Relay<'a> {
    fn new(pending: Pending<'a>, call: Option<Recorded>, answer: Answer, gateway: &'a Gateway) -> Self {
        let Pending { context, request } = pending;
        let handle = Arc::new(Handle::new(pending.place(), request.id(), Instant::now() + context.timeout()));
        if request.expects_answer() && !request.is_subscription() {
            gateway.running.add(&handle);
        }
        let only_asks = call.is_none() && (request.expects_answer() || request.is_subscription());
        let ends_with_the_agent = request.is_stateless() || only_asks;
        Self { gateway, pending, inspector: Inspector::new(pending, call), answer, handle, ends_with_the_agent }
    }

    async fn run(mut self) {
        let Pending { context, request } = self.pending;
        let is_call = self.inspector.call().is_some();
        let Err(failure) = self.exchange().await else { return };
        let has_begun = self.answer.start.is_none();
        if !self.inspector.fail(&failure).await || (has_begun && request.is_subscription()) {
            return;
        }
        // An agent that hung up may mean to resume the stream.
        let may_resume = self.inspector.is_resumable() && !is_call;
        let is_given_up = failure.outcome != Outcome::Error && !may_resume;
        match is_call || has_begun {
            true => self.answer.end_with(&rpc_error(request.id(), INTERNAL_ERROR, &failure.text)).await,
            false => self.answer.begin(Err(failure.into())),
        }
        // In the later revision, the closed stream has said so. A command is told when its answer is dropped.
        if let Some(id) = request.own_id.as_ref().filter(|_| is_given_up && context.upstream.url().is_some()) {
            let notice = request.in_its_place(cancellation(id));
            let _ = timeout(TIME_TO_CANCEL, send(context, self.gateway, &notice, None)).await;
        }
    }

    async fn exchange(&mut self) -> Result<(), Failure> {
        let Pending { context, request } = self.pending;
        let reply = self.unless_stopped(send(context, self.gateway, request, self.inspector.call())).await??;
        let status = reply.status;
        let headers = self.passed_on(&reply);
        if reply.is_stream() {
            self.answer.begin(Ok(Start::Stream(status, headers)));
            return self.stream(reply).await;
        }
        let body = self.unless_stopped(reply.whole()).await??;
        let message = Message::read_rpc(&body);
        // A client might read it all the same, and learn what no record shows.
        if message.is_none() && status.is_success() && !body.trim_ascii().is_empty() && request.expects_answer() {
            return Err(Failure::error("the upstream's answer is not a JSON-RPC message"));
        }
        let is_its_own = |one: &Message| one.answers(request.sent_id()) || !one.has("result");
        let message = Some(message.unwrap_or_default()).filter(is_its_own);
        let message = message.ok_or_else(|| Failure::error("the upstream answered another request"))?;
        let body = match self.inspector.answer(status, &message).await? {
            Inspected::Unchanged => body,
            Inspected::Changed(message) => message.to_line().into(),
            Inspected::Withheld => Bytes::new(),
        };
        self.answer.begin(Ok(Start::Whole((status, headers, body).into_response())));
        Ok(())
    }

    async fn stream(&mut self, reply: Reply) -> Result<(), Failure> {
        let Pending { context, request } = self.pending;
        if request.is_subscription() {
            let token_left = context.caller.delegation.expires().utc() - context.state.ledger.now().utc();
            self.handle.set_deadline(Instant::now() + token_left.to_std().unwrap_or_default());
        }
        let mut events = reply.events();
        while let Some(event) = self.unless_stopped(events.next()).await?.transpose()? {
            if event.has_id() && request.session().is_some() {
                self.inspector.allow_resuming().await?;
            }
            let data = event.data();
            let message = Message::read_rpc(&data);
            let is_last =
                request.expects_answer() && message.as_ref().is_some_and(|one| one.answers(request.sent_id()));
            let inspected = match message {
                Some(message) if is_last => self.inspector.answer(StatusCode::OK, &message).await?,
                Some(message) => self.inspect(&message, event.is_stray()).await?,
                None if data.trim_ascii().is_empty() => Inspected::Unchanged,
                None => Inspected::Withheld,
            };
            let event = match inspected {
                Inspected::Unchanged => event,
                Inspected::Changed(message) => event.carrying(&message.to_line()),
                Inspected::Withheld => continue,
            };
            if is_last {
                self.answer.send(event).await;
                return Ok(());
            }
            self.unless_stopped(self.answer.send(event)).await?;
        }
        match self.inspector.is_resumable() || !request.expects_answer() {
            true => Ok(()),
            false => Err(Failure::error("the upstream ended its stream with no result")),
        }
    }

    async fn inspect(&self, message: &Message, is_stray: bool) -> Result<Inspected, Failure> {
        let Pending { context, request } = self.pending;
        if request.is_subscription() {
            self.require_standing().await?;
        }
        // Any call in the session may be the one that waits for the person.
        if message.is("method", "elicitation/create") {
            self.gateway.running.extend(&self.pending.place(), Instant::now() + TIME_TO_ANSWER + context.timeout());
        }
        self.inspector.message(message, is_stray).await
    }

    /// A subscription ends with the token that opened it, and with the caller's right to the upstream.
    async fn require_standing(&self) -> Result<(), Failure> {
        let ProxyContext { state, caller, upstream, reach, .. } = self.pending.context;
        let caller = state.authority.readmit(caller, upstream).await?;
        let key = whosent_log::Setting::key(upstream);
        let is_unchanged = match settings::find(&state.ledger, &key).await? {
            Some(upstream) => state.authority.reach_of(&caller, &upstream).await? == *reach,
            None => false,
        };
        is_unchanged.then_some(()).ok_or_else(|| Failure::error("the caller's rights have changed"))
    }

    /// Only waiting is broken off, and never the writing of a record.
    async fn unless_stopped<T>(&self, work: impl Future<Output = T>) -> Result<T, Failure> {
        tokio::select! {
            biased;
            () = self.handle.until_cancelled() => Err(Failure::cancelled()),
            () = self.handle.until_late() => Err(Failure::timed_out(&self.pending.context.upstream)),
            done = work => Ok(done),
            () = self.answer.events.closed(), if self.ends_with_the_agent => Err(Failure::cancelled()),
        }
    }

    fn passed_on(&self, reply: &Reply) -> HeaderMap {
        let mut headers = protocol_headers(&reply.headers, &["allow", "retry-after"]);
        ids::seal_session(self.pending.context, self.pending.request, &mut headers);
        // What an upstream sends must never be a page or a script of this origin.
        let media_type = if reply.is_stream() { "text/event-stream" } else { "application/json" };
        headers.insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
        headers.insert("x-accel-buffering", HeaderValue::from_static("no"));
        headers
    }
}

impl Answer {
    fn begin(&mut self, start: Result<Start, ApiError>) {
        let _ = self.start.take().map(|agent| agent.send(start));
    }

    async fn send(&self, event: Event) {
        let _ = self.events.send(event.0).await;
    }

    /// With status 200, as some clients read a JSON-RPC error under no other.
    async fn end_with(mut self, error: &Value) {
        match self.start {
            Some(_) => self.begin(Ok(Start::Whole(Json(error).into_response()))),
            None => self.send(Event::of(error)).await,
        }
    }
}
