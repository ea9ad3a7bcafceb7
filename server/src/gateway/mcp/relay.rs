//! Forwards one call, streams its answer back, and records the outcome before the agent sees it.

use std::{convert::Infallible, sync::Arc};

use axum::{
    Json,
    body::{Body, Bytes},
    response::{IntoResponse, Response},
};
use futures::{StreamExt, stream};
use http::{HeaderMap, StatusCode};
use serde_json::Value;
use sse_stream::SseStream;
use tokio::sync::{mpsc, oneshot};
use whosent_evidence::Outcome;

use super::{INTERNAL_ERROR, NOT_DIRECTED, Processes, Request, event_of, is_stream, passed_on, rpc_error, send};
use crate::{
    gateway::call::{Call, Failure, Passage, Recorded, Reply},
    http::Refusal,
};

const EVENTS_IN_FLIGHT: usize = 16;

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
    Event(Value, Bytes),
    /// It closed a stream that the agent can resume, so the result will not pass this way.
    Adjourned,
}

pub async fn relay(
    passage: Passage,
    processes: Arc<Processes>,
    request: Request,
    call: Call,
) -> Result<Response, Refusal> {
    let ((start, started), (events, mut received)) = (oneshot::channel(), mpsc::channel(EVENTS_IN_FLIGHT));
    let mut answer = Answer { start: Some(start), events };
    // In a task of its own, so that the outcome is recorded even if the agent hangs up.
    tokio::spawn(async move {
        match passage.record(call).await {
            Ok(Ok(recorded)) => run(&passage, &processes, &request, recorded, answer).await,
            Ok(Err(reason)) => answer.end_with(&rpc_error(&request, NOT_DIRECTED, &reason)).await,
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

async fn run(passage: &Passage, processes: &Processes, request: &Request, call: Recorded, mut answer: Answer) {
    let events = answer.events.clone();
    let ending = tokio::select! {
        ending = async { watch(send(passage, processes, request, Some(&call)).await?, request, &mut answer).await } => ending,
        () = tokio::time::sleep(passage.timeout()) => Err(passage.timed_out()),
        () = events.closed(), if request.is_stateless() => {
            Err(Failure { outcome: Outcome::Cancelled, text: "the agent closed the stream".into() })
        }
    };
    let ending = match ending {
        Ok(ending) => ending,
        Err(failure) => {
            passage.fail(call, &failure).await;
            return answer.end_with(&rpc_error(request, INTERNAL_ERROR, &failure.text)).await;
        }
    };
    match ending {
        Ending::Whole(status, headers, body) => {
            finish(passage, call, status, serde_json::from_slice(&body).unwrap_or_default()).await;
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
    let (mut events, mut is_resumable) = (SseStream::from_bytes_stream(reply.bounded()), false);
    while let Some(event) = events.next().await {
        let event = event.map_err(|problem| Failure::error(format!("the upstream's stream broke off: {problem}")))?;
        let message: Value = event.data.as_deref().and_then(|data| serde_json::from_str(data).ok()).unwrap_or_default();
        is_resumable |= event.id.is_some() && !request.is_stateless();
        if message.get("method").is_none() && message.get("id").is_some_and(|id| *id == request.message["id"]) {
            return Ok(Ending::Event(message, event.into()));
        }
        answer.send(event.into()).await;
    }
    is_resumable
        .then_some(Ending::Adjourned)
        .ok_or_else(|| Failure::error("the upstream ended its stream with no result"))
}

async fn finish(passage: &Passage, call: Recorded, status: StatusCode, mut message: Value) {
    let result = message.get_mut("result").map(Value::take).filter(|_| status.is_success());
    let (outcome, text) = match &result {
        Some(result) if result["isError"] == true => (Some(Outcome::Error), None),
        Some(result) if result["resultType"] == "input_required" => {
            (None, Some("The tool asked for more input.".into()))
        }
        Some(result) if result["resultType"] == "task" || result["task"].is_object() => {
            (None, Some("The tool began a task, whose end the gateway does not see.".into()))
        }
        Some(_) => (Some(Outcome::Success), None),
        None if status == StatusCode::ACCEPTED => (None, Some("The upstream took the call and sent no result.".into())),
        None => {
            let code = message["error"]["code"].as_i64().map(|code| format!(", error {code}")).unwrap_or_default();
            (Some(Outcome::Error), Some(format!("The upstream sent no result: {status}{code}.")))
        }
    };
    passage.finish(call, outcome, text, result).await;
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
            None => self.send(event_of(error)).await,
        }
    }
}
