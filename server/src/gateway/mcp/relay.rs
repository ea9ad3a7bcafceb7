//! Forwards one call, streams its answer back, and records the outcome before the agent sees it.

use std::{
    collections::HashMap,
    convert::Infallible,
    sync::{Arc, Mutex},
};

use axum::{
    Json,
    body::{Body, Bytes},
    response::{IntoResponse, Response},
};
use futures::{StreamExt, stream};
use http::{HeaderMap, StatusCode};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use whosent_evidence::{Hash, Outcome};

use super::{
    INTERNAL_ERROR, NOT_DIRECTED, Peers, Request,
    events::{Envelope, Event, Splitter},
    is_stream, locked, passed_on, rpc_error, send,
};
use crate::{
    gateway::call::{Call, Failure, Passage, Recorded, Reply},
    http::Refusal,
};

const EVENTS_IN_FLIGHT: usize = 16;

/// The calls under way on this server, each with the means to cancel it.
#[derive(Default)]
pub struct Running(Mutex<HashMap<Hash, oneshot::Sender<()>>>);

/// What a result says of how its call ended.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Said {
    is_error: Value,
    result_type: Value,
    task: Option<IgnoredAny>,
}

enum Start {
    Whole(Response),
    Stream(StatusCode, HeaderMap),
}

/// The way back to the agent, who may have gone.
struct Answer {
    /// `None` once a stream has begun.
    start: Option<oneshot::Sender<Result<Start, Refusal>>>,
    events: mpsc::Sender<Bytes>,
}

/// The upstream's last word on a call, which the agent has not been sent yet.
enum Ending {
    Whole(StatusCode, HeaderMap, Vec<u8>),
    Event(Envelope, Bytes),
    /// It closed a stream that the agent can resume, so the result will not pass this way.
    Adjourned,
}

pub async fn relay(passage: Passage, peers: Arc<Peers>, request: Request, call: Call) -> Result<Response, Refusal> {
    let ((start, started), (events, mut received)) = (oneshot::channel(), mpsc::channel(EVENTS_IN_FLIGHT));
    let mut answer = Answer { start: Some(start), events };
    // In a task of its own, so that the outcome is recorded even if the agent hangs up.
    tokio::spawn(async move {
        match passage.record(call).await {
            Ok(Ok(recorded)) => run(&passage, &peers, &request, recorded, answer).await,
            Ok(Err(reason)) => answer.end_with(&rpc_error(&request.message["id"], NOT_DIRECTED, &reason)).await,
            Err(refusal) => answer.begin(Err(refusal)),
        }
    });
    Ok(match started.await.map_err(|cause| whosent_ledger::Error::Internal(cause.to_string()))?? {
        Start::Whole(response) => response,
        Start::Stream(status, headers) => {
            let events = stream::poll_fn(move |context| received.poll_recv(context)).map(Ok::<_, Infallible>);
            (status, headers, Body::from_stream(events)).into_response()
        }
    })
}

async fn run(passage: &Passage, peers: &Peers, request: &Request, call: Recorded, mut answer: Answer) {
    let (events, id) = (answer.events.clone(), &request.message["id"]);
    let cancelled = peers.running.add(passage.key_of(json!([request.session(), id])));
    let ending = tokio::select! {
        biased;
        Ok(()) = cancelled => Err(Failure::cancelled()),
        ending = async { watch(send(passage, peers, request, Some(&call)).await?, request, &mut answer).await } => ending,
        () = tokio::time::sleep(passage.timeout()) => Err(passage.timed_out()),
        () = events.closed(), if request.is_stateless() => Err(Failure::cancelled()),
    };
    let ending = match ending {
        Ok(ending) => ending,
        Err(failure) => {
            passage.fail(call, &failure).await;
            return answer.end_with(&rpc_error(id, INTERNAL_ERROR, &failure.text)).await;
        }
    };
    match ending {
        Ending::Whole(status, headers, body) => {
            let message = Envelope::read(&body).filter(|message| message.answers(id) || message.error.is_some());
            finish(passage, call, status, message.unwrap_or_default()).await;
            answer.begin(Ok(Start::Whole((status, headers, body).into_response())));
        }
        Ending::Event(message, event) => {
            finish(passage, call, StatusCode::OK, message).await;
            answer.send(event).await;
        }
        Ending::Adjourned => {}
    }
}

async fn watch(reply: Reply, request: &Request, answer: &mut Answer) -> Result<Ending, Failure> {
    let (status, headers) = (reply.status, passed_on(&reply));
    if !is_stream(&reply) {
        return Ok(Ending::Whole(status, headers, reply.whole().await?));
    }
    answer.begin(Ok(Start::Stream(status, headers)));
    let (mut pieces, mut splitter, mut is_resumable) = (reply.bounded(), Splitter::default(), false);
    while let Some(piece) = pieces.next().await {
        splitter.feed(&piece?);
        while let Some(event) = splitter.next_event() {
            is_resumable |= event.has_id() && !request.is_stateless();
            match event.message().filter(|message| message.answers(&request.message["id"])) {
                Some(message) => return Ok(Ending::Event(message, event.0)),
                None => answer.send(event.0).await,
            }
        }
    }
    is_resumable
        .then_some(Ending::Adjourned)
        .ok_or_else(|| Failure::error("the upstream ended its stream with no result"))
}

async fn finish(passage: &Passage, call: Recorded, status: StatusCode, message: Envelope) {
    let result = message.result.filter(|_| status.is_success());
    let said = result.as_ref().map(|result| serde_json::from_str::<Said>(result.get()).unwrap_or_default());
    let (outcome, text) = match (said, message.error) {
        (Some(said), _) if said.is_error == true => (Some(Outcome::Error), None),
        (Some(said), _) if said.result_type == "input_required" => {
            (None, Some("The tool asked for more input.".into()))
        }
        (Some(said), _) if said.result_type == "task" || said.task.is_some() => {
            (None, Some("The tool began a task, whose end the gateway does not see.".into()))
        }
        (Some(_), _) => (Some(Outcome::Success), None),
        (None, None) if status.is_success() => {
            (None, Some(format!("The upstream answered {status}, with no result of this call.")))
        }
        (None, error) => {
            let code = error.and_then(|error| error.code).map(|code| format!(", error {code}")).unwrap_or_default();
            (Some(Outcome::Error), Some(format!("The upstream sent no result: {status}{code}.")))
        }
    };
    let result = result.map(|result| serde_json::from_str(result.get()).unwrap_or_else(|_| result.get().into()));
    passage.finish(call, outcome, text, result).await;
}

impl Running {
    fn add(&self, key: Hash) -> oneshot::Receiver<()> {
        let ((cancel, cancelled), mut all) = (oneshot::channel(), locked(&self.0));
        all.retain(|_, cancel| !cancel.is_closed());
        all.insert(key, cancel);
        cancelled
    }

    pub fn cancel(&self, key: Hash) {
        let _ = locked(&self.0).remove(&key).map(|cancel| cancel.send(()));
    }
}

impl Answer {
    fn begin(&mut self, start: Result<Start, Refusal>) {
        let _ = self.start.take().map(|agent| agent.send(start));
    }

    async fn send(&self, event: Bytes) {
        let _ = self.events.send(event).await;
    }

    /// With status 200, as some clients read a JSON-RPC error under no other.
    async fn end_with(mut self, error: &Value) {
        match self.start {
            Some(_) => self.begin(Ok(Start::Whole(Json(error).into_response()))),
            None => self.send(Event::of(error).0).await,
        }
    }
}
