//! What a caller may come back for in a later request. Each is a ticket under that caller's key, so that any server
//! finds it, and no other caller does.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use whosent_evidence::Timestamp;
use whosent_log::{Error, Ticket, tickets};

use super::{Request, message::comparable};
use crate::{call::Recorded, context::ProxyContext};

const CALL_LIFETIME: TimeDelta = TimeDelta::days(1);
const TASK_LIFETIME: TimeDelta = TimeDelta::days(30);
/// Calls that share one ticket.
const MAX_ALIKE: usize = 100;

/// The calls under one of the agent's ids whose result may come on a resumed stream, each with the upstream's id for it.
#[derive(Default, Serialize, Deserialize)]
struct Resumable(Vec<(Value, Recorded)>);

/// The calls that go on when their request is repeated with input.
#[derive(Default, Serialize, Deserialize)]
struct AwaitingInput(Vec<Recorded>);

/// A request of the upstream's to the agent.
#[derive(Serialize, Deserialize)]
pub struct Question {
    pub method: String,
    pub during: Option<Recorded>,
}

#[derive(Serialize, Deserialize)]
pub struct Task {
    pub call: Recorded,
    pub stage: Stage,
}

/// How much of a task's end is on record.
#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
pub enum Stage {
    Running,
    Status,
    Result,
}

impl Ticket for Resumable {
    const KIND: &str = "resumable";
}

impl Ticket for AwaitingInput {
    const KIND: &str = "awaiting";
}

impl Ticket for Question {
    const KIND: &str = "question";
}

impl Ticket for Task {
    const KIND: &str = "task";
}

/// Those of one caller, in the session of one request.
#[derive(Clone, Copy)]
pub struct Pending<'a> {
    pub context: &'a ProxyContext,
    pub request: &'a Request,
}

impl Pending<'_> {
    pub async fn keep_resumable(self, call: &Recorded) -> Result<(), Error> {
        let add = |stored: &mut Option<Resumable>| {
            let Resumable(calls) = stored.get_or_insert_default();
            calls.drain(..calls.len().saturating_sub(MAX_ALIKE));
            calls.push((self.request.sent_id().clone(), call.clone()));
        };
        tickets::change(&self.context.state.ledger, &self.key_of_id(self.request.id()), self.after(CALL_LIFETIME), add)
            .await
    }

    /// Those that have no result on record, the newest last.
    pub async fn resumable(self, id: &Value) -> Result<Vec<(Value, Recorded)>, Error> {
        Ok(tickets::find::<Resumable>(&self.context.state.ledger, &self.key_of_id(id)).await?.unwrap_or_default().0)
    }

    /// Whoever takes it records its result.
    pub async fn take_resumable(self, id: &Value, sent_id: &Value) -> Result<Option<Recorded>, Error> {
        let take = |stored: &mut Option<Resumable>| {
            let taken = stored.as_mut()?.0.extract_if(.., |(sent, _)| sent == sent_id).next();
            stored.take_if(|Resumable(calls)| calls.is_empty());
            taken.map(|(_, call)| call)
        };
        tickets::change(&self.context.state.ledger, &self.key_of_id(id), self.after(CALL_LIFETIME), take).await
    }

    pub async fn await_input(self, call: &Recorded, state: &Value) -> Result<(), Error> {
        let add = |stored: &mut Option<AwaitingInput>| {
            let AwaitingInput(calls) = stored.get_or_insert_default();
            calls.drain(..calls.len().saturating_sub(MAX_ALIKE));
            calls.push(call.clone());
        };
        tickets::change(&self.context.state.ledger, &self.key_of_repeat(state), self.after(CALL_LIFETIME), add).await
    }

    /// The call that this request repeats. It goes on once, so that a replay cannot run a tool uncounted.
    pub async fn take_awaiting(self) -> Result<Option<Recorded>, Error> {
        let take = |stored: &mut Option<AwaitingInput>| {
            let newest = stored.as_mut()?.0.pop();
            stored.take_if(|AwaitingInput(calls)| calls.is_empty());
            newest
        };
        let key = self.key_of_repeat(&self.request.params()["requestState"]);
        tickets::change(&self.context.state.ledger, &key, self.after(CALL_LIFETIME), take).await
    }

    pub async fn keep_question(self, id: &Value, question: &Question) -> Result<(), Error> {
        tickets::keep(&self.context.state.ledger, &self.key_of_id(id), question, self.after(CALL_LIFETIME)).await
    }

    pub async fn take_question(self) -> Result<Option<Question>, Error> {
        tickets::redeem(&self.context.state.ledger, &self.key_of_id(self.request.id())).await
    }

    pub async fn keep_task(self, id: &str, call: &Recorded) -> Result<(), Error> {
        let task = Task { call: call.clone(), stage: Stage::Running };
        tickets::keep(&self.context.state.ledger, &self.context.key_of(id.into()), &task, self.after(TASK_LIFETIME))
            .await
    }

    pub async fn task(self, id: &str) -> Result<Option<Task>, Error> {
        tickets::find(&self.context.state.ledger, &self.context.key_of(id.into())).await
    }

    /// Returns the task's call to the one request that takes it to that stage.
    pub async fn advance_task(self, id: &str, stage: Stage) -> Result<Option<Recorded>, Error> {
        let advance = |stored: &mut Option<Task>| {
            let task = stored.as_mut().filter(|task| task.stage < stage)?;
            task.stage = stage;
            Some(task.call.clone())
        };
        tickets::change(&self.context.state.ledger, &self.context.key_of(id.into()), self.after(TASK_LIFETIME), advance)
            .await
    }

    /// Names the caller and the session.
    pub fn place(self) -> String {
        self.key_of_id(&Value::Null)
    }

    fn key_of_id(self, id: &Value) -> String {
        self.context.key_of(json!([self.request.session(), comparable(id)]))
    }

    fn key_of_repeat(self, state: &Value) -> String {
        let params = self.request.params();
        let same = json!([self.request.rpc_method(), params["name"], params["uri"], params["arguments"], state]);
        self.context.key_of(whosent_evidence::json::canonical(&same).map_or(same, Value::from))
    }

    fn after(self, lifetime: TimeDelta) -> Timestamp {
        self.context.state.ledger.now().plus(lifetime)
    }
}
