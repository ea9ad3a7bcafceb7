//! Looks at each message of an upstream before the agent does: records what it tells, and keeps back what is not the
//! caller's.

use http::{Method, StatusCode};
use serde_json::Value;
use whosent_identity::{Listing, ToolAccess, settings::catalogue};
use whosent_log::Error;

use super::{
    Message, ids,
    outcome::{record_answer, record_task_result, record_task_status},
    pending::{Pending, Question},
};
use crate::{call::Recorded, reply::Failure};

/// Follows the answer to one request.
pub struct Inspector<'a> {
    pending: Pending<'a>,
    /// Until its end is on record.
    call: Option<Recorded>,
    is_resumable: bool,
}

pub enum Inspected {
    Unchanged,
    Changed(Message),
    Withheld,
}

impl<'a> Inspector<'a> {
    pub fn new(pending: Pending<'a>, call: Option<Recorded>) -> Self {
        Self { pending, call, is_resumable: false }
    }

    pub fn call(&self) -> Option<&Recorded> {
        self.call.as_ref()
    }

    pub fn is_resumable(&self) -> bool {
        self.is_resumable
    }

    /// Call it before the agent has an event's id, with which it can fetch the result on another stream.
    pub async fn allow_resuming(&mut self) -> Result<(), Error> {
        if let Some(call) = self.call.as_ref().filter(|_| !self.is_resumable) {
            self.pending.keep_resumable(call).await?;
        }
        self.is_resumable = true;
        Ok(())
    }

    /// For the upstream's last word on the request.
    pub async fn answer(&mut self, status: StatusCode, message: &Message) -> Result<Inspected, Failure> {
        let Pending { request, .. } = self.pending;
        let inspected = match self.call.take() {
            None => self.result(message).await?,
            Some(call) => {
                let is_on_record = self.is_resumable
                    && matches!(self.pending.take_resumable(request.id(), request.sent_id()).await, Ok(None));
                if !is_on_record {
                    record_answer(self.pending, &call, status, message).await?;
                }
                Inspected::Unchanged
            }
        };
        let needs_its_id = request.own_id.is_some() && message.answers(request.sent_id());
        Ok(if needs_its_id { inspected.under(request.id(), message) } else { inspected })
    }

    /// Returns whether the request was still open. Its result may have come on a resumed stream. One that comes there
    /// later is recorded too.
    pub async fn fail(&mut self, failure: &Failure) -> bool {
        let (Some(call), Pending { context, request }) = (self.call.take(), self.pending) else { return true };
        let lacks_it = |open: Vec<(Value, Recorded)>| open.iter().all(|(sent, _)| sent != request.sent_id());
        if self.is_resumable && self.pending.resumable(request.id()).await.is_ok_and(lacks_it) {
            return false;
        }
        context.fail(&call, failure).await;
        true
    }

    /// For any other.
    pub async fn message(&self, message: &Message, is_stray: bool) -> Result<Inspected, Failure> {
        let pending = self.pending;
        match (message.get::<String>("method"), message.id()) {
            (Some(method), Some(id)) if method != "ping" => {
                let task = match self.task_behind(&message.inner("params")) {
                    Some(task_id) => pending.task(&task_id).await?,
                    None => None,
                };
                let is_the_calls = !is_stray && method != "roots/list";
                let during = task.map(|task| task.call).or_else(|| self.call.clone().filter(|_| is_the_calls));
                pending.keep_question(&id, &Question { method, during }).await?;
            }
            (Some(method), None) if method.starts_with("notifications/tasks") => {
                if !record_task_status(pending, &message.inner("params")).await? {
                    return Ok(Inspected::Withheld);
                }
            }
            (Some(_), _) => {}
            (None, Some(id)) if pending.request.method == Method::GET => return self.resumed(message, &id).await,
            (None, _) => return Ok(Inspected::Withheld),
        }
        Ok(Inspected::Unchanged)
    }

    /// For the answer to an earlier request.
    async fn resumed(&self, message: &Message, sent_id: &Value) -> Result<Inspected, Failure> {
        let pending = self.pending;
        let Some(id) = ids::open_request(pending.context, pending.request, sent_id) else {
            return Ok(Inspected::Withheld);
        };
        let inspected = match pending.take_resumable(&id, sent_id).await? {
            Some(call) => {
                record_answer(pending, &call, StatusCode::OK, message).await.map(|()| Inspected::Unchanged)?
            }
            None => self.result(message).await?,
        };
        Ok(inspected.under(&id, message))
    }

    /// The inspector goes by what the result holds, since on a resumed stream nothing says what was asked.
    async fn result(&self, message: &Message) -> Result<Inspected, Failure> {
        let pending = self.pending;
        let mut result = message.inner("result");
        if result.has("taskId") {
            record_task_status(pending, &result).await?;
        } else if let Some(task) = self.task_behind(&result) {
            record_task_result(pending, &task, message).await?;
        }
        let is_changed = self.keep_own_tasks(&mut result).await? | self.note_listing(&mut result).await?;
        if !is_changed {
            return Ok(Inspected::Unchanged);
        }
        if result.has("cacheScope") {
            result.set("cacheScope", &"private");
        }
        let mut changed = message.clone();
        changed.set("result", &result);
        Ok(Inspected::Changed(changed))
    }

    fn task_behind(&self, members: &Message) -> Option<String> {
        let request = self.pending.request;
        let fetched = request.params()["taskId"].as_str().filter(|_| request.rpc_method() == Some("tasks/result"));
        fetched.map(str::to_owned).or_else(|| members.related_task())
    }

    /// Returns whether it changed the result.
    async fn keep_own_tasks(&self, result: &mut Message) -> Result<bool, Failure> {
        if !result.has("tasks") {
            return Ok(false);
        }
        let mut own = Vec::new();
        for task in list_in(result, "tasks")? {
            if record_task_status(self.pending, &task).await? {
                own.push(task);
            }
        }
        result.set("tasks", &own);
        Ok(true)
    }

    /// Returns whether it changed the result.
    async fn note_listing(&self, result: &mut Message) -> Result<bool, Failure> {
        if !result.has("tools") && !result.has("prompts") {
            return Ok(false);
        }
        let context = self.pending.context;
        let mut tools = list_in(result, "tools")?;
        let prompts = list_in(result, "prompts")?;
        let listing = Listing {
            tools: tools.iter().map(Message::to_value).collect(),
            prompts: prompts.iter().map(Message::to_value).collect(),
            ..Listing::default()
        };
        let noted =
            catalogue::note_listing(&context.state.ledger, &context.upstream, &listing).await.map_err(Failure::from);
        noted.map_err(|cause| Failure::error(format!("the upstream's list cannot be recorded: {cause}")))?;
        if context.reach == ToolAccess::All || tools.is_empty() {
            return Ok(false);
        }
        tools.retain(|tool| context.reach.includes(&tool.get::<String>("name").unwrap_or_default()));
        result.set("tools", &tools);
        Ok(true)
    }
}

impl Inspected {
    /// With the agent's own id for its request.
    fn under(self, id: &Value, original: &Message) -> Self {
        let mut message = match self {
            Self::Unchanged => original.clone(),
            Self::Changed(message) => message,
            Self::Withheld => return self,
        };
        message.set("id", id);
        Self::Changed(message)
    }
}

/// Empty if there is no such member.
pub fn list_in(result: &Message, name: &str) -> Result<Vec<Message>, Failure> {
    match result.get(name) {
        None if result.has(name) => Err(Failure::error(format!("the upstream's {name} are not a list of objects"))),
        list => Ok(list.unwrap_or_default()),
    }
}
