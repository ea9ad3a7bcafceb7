//! Decides what may reach an upstream, and records it first.

use http::Method;
use serde_json::{Value, json};
use whosent_log::GivenDirective;
use whosent_service::http::ApiError;

use super::{
    DENIED, INVALID_PARAMS, Running, cancellation,
    message::RELATED_TASK,
    pending::{Pending, Question},
    request::is_spelled,
    rpc_error,
};
use crate::{
    call::{Call, Recorded},
    context::{Denied, Input, NOT_ALLOWED},
    reply::Failure,
};

pub enum Vetted {
    /// With the call that it makes or continues.
    Pass(Option<Recorded>),
    /// The upstream is sent this in its place.
    Replace(Value),
    /// The agent is sent this error.
    Refuse(i32, String),
    /// The message expects no answer, and the upstream has no need of it.
    Drop,
}

pub async fn vet(pending: Pending<'_>, call: Option<Call>, running: &Running) -> Result<Vetted, ApiError> {
    let request = pending.request;
    let related = request.params()["_meta"][RELATED_TASK]["taskId"].as_str();
    if let Some(id) = related
        && pending.task(id).await?.is_none()
    {
        return Ok(match call {
            Some(call) => pending.context.deny(call, "it names a task that is not the caller's").await?.into(),
            None => no_such_task(),
        });
    }
    match (call, request.rpc_method()) {
        (Some(call), _) => vet_call(pending, call).await,
        (None, None) if request.method == Method::POST => vet_answer(pending).await,
        (None, Some("notifications/cancelled")) => vet_cancellation(pending, running).await,
        (None, Some("tasks/get" | "tasks/result" | "tasks/update" | "tasks/cancel")) => vet_task(pending).await,
        (None, Some("notifications/tasks/status")) => {
            let deed = "told the upstream how far it was with one of its requests".into();
            let input = Input { deed, content: request.params().clone(), forms: Vec::new() };
            pending.context.note_input(None, input).await.map(|()| Vetted::Pass(None))
        }
        (None, method) => Ok(vet_housekeeping(pending, method.unwrap_or_default())),
    }
}

async fn vet_call(pending: Pending<'_>, call: Call) -> Result<Vetted, ApiError> {
    let context = pending.context;
    let params = pending.request.params();
    let responses = &params["inputResponses"];
    let state = &params["requestState"];
    if responses.is_null() && state.is_null() {
        return Ok(context.record(call).await?.into());
    }
    let earlier = match pending.take_awaiting().await? {
        Some(earlier) => earlier,
        // A state can hold other arguments than those that are judged, or another person's.
        None if !state.is_null() => {
            let reason =
                "its requestState was not given to the caller for this call, or was used; begin the call again";
            return Ok(context.deny(call, reason).await?.into());
        }
        None => match context.record(call.clone()).await? {
            Ok(recorded) => recorded,
            Err(denied) => return Ok(denied.into()),
        },
    };
    let input = input_of("repeated the call", responses, json!({"inputResponses": responses, "requestState": state}));
    let recorded = context.record_input(earlier.clone(), Some(call), input).await?;
    if !recorded.as_ref().is_ok_and(|recorded| recorded.index == earlier.index) {
        let text = "the input that it was given made another call of it".into();
        context.fail(&earlier, &Failure { text, ..Failure::cancelled() }).await;
    }
    Ok(recorded.into())
}

async fn vet_answer(pending: Pending<'_>) -> Result<Vetted, ApiError> {
    let context = pending.context;
    let message = &pending.request.message;
    let Some(Question { method, during }) = pending.take_question().await? else {
        let is_to_a_ping = message["result"] == json!({});
        return is_to_a_ping.then_some(Vetted::Pass(None)).ok_or_else(|| {
            ApiError::new(400, "the upstream asked the caller nothing under that id, or has had its answer")
        });
    };
    let answer = message.get("result").unwrap_or(&message["error"]);
    let deed = match message.get("result") {
        Some(result) => format!("answered the upstream's request {method:.80}{}", action_in(result)),
        None => format!("answered the upstream's request {method:.80} with an error"),
    };
    let input = Input { deed, content: answer.clone(), forms: forms_in(answer) };
    let Some(call) = during else { return vet_stray_answer(pending, input).await };
    Ok(match context.record_input(call, None, input).await? {
        Ok(_) => Vetted::Pass(None),
        Err(Denied(reason)) => withheld(pending, &reason),
    })
}

/// Nothing says which call asked, so its forms must keep within the limits of every tool in the directive.
async fn vet_stray_answer(pending: Pending<'_>, mut input: Input) -> Result<Vetted, ApiError> {
    const REASON: &str = "it names what the directive does not allow";
    let context = pending.context;
    let goes_beyond = |given: &GivenDirective| {
        let is_admitted = |tool: &String| input.forms.iter().all(|form| context.admits(given, tool, form));
        !given.directive.tools().iter().all(is_admitted)
    };
    let is_withheld =
        !context.rules.allows_undirected && context.caller.delegation.directive().is_some_and(goes_beyond);
    if is_withheld {
        input.deed += &format!(", which the gateway withheld: {REASON}");
    }
    context.note_input(None, input).await?;
    Ok(if is_withheld { withheld(pending, REASON) } else { Vetted::Pass(None) })
}

/// The tool waits for an answer, and so is told that none will come.
fn withheld(pending: Pending<'_>, reason: &str) -> Vetted {
    Vetted::Replace(rpc_error(pending.request.id(), DENIED, &format!("the gateway withheld the answer: {reason}")))
}

/// The upstream knows the request by another id, so it is never sent the agent's own notice.
async fn vet_cancellation(pending: Pending<'_>, running: &Running) -> Result<Vetted, ApiError> {
    let id = &pending.request.params()["requestId"];
    // The request's own task records how it ended, and tells the upstream.
    if running.cancel(&pending.place(), id) {
        return Ok(Vetted::Drop);
    }
    let Some((sent_id, call)) = pending.resumable(id).await?.pop() else { return Ok(Vetted::Drop) };
    pending.context.fail(&call, &Failure::cancelled()).await;
    Ok(Vetted::Replace(cancellation(&sent_id)))
}

async fn vet_task(pending: Pending<'_>) -> Result<Vetted, ApiError> {
    let Pending { context, request } = pending;
    let params = request.params();
    let Some(task) = pending.task(params["taskId"].as_str().unwrap_or_default()).await? else {
        return Ok(no_such_task());
    };
    match request.rpc_method() {
        Some("tasks/cancel") => {
            let input = Input { deed: "asked to cancel the task".into(), content: params.clone(), forms: Vec::new() };
            context.note_input(Some(&task.call), input).await?;
        }
        Some("tasks/update") => {
            let responses = &params["inputResponses"];
            let input = input_of("updated the task", responses, json!({"inputResponses": responses}));
            if let Err(denied) = context.record_input(task.call, None, input).await? {
                return Ok(denied.into());
            }
        }
        _ if !context.reach.includes(&task.call.tool) => return Ok(Vetted::Refuse(DENIED, NOT_ALLOWED.into())),
        _ => {}
    }
    Ok(Vetted::Pass(None))
}

/// The names of resources and prompts are for those who may use them. What tells more needs the directive too.
fn vet_housekeeping(pending: Pending<'_>, method: &str) -> Vetted {
    let context = pending.context;
    let params = pending.request.params();
    let needed = match method {
        "prompts/list" => Some("prompts/get"),
        "completion/complete" if params["ref"]["type"] == "ref/prompt" => Some("prompts/get"),
        "completion/complete" => Some("resources/read"),
        "subscriptions/listen" => params["notifications"].get("resourceSubscriptions").map(|_| "resources/read"),
        method => method.starts_with("resources/").then_some("resources/read"),
    };
    match needed {
        Some(tool) if !context.reach.includes(tool) => Vetted::Refuse(DENIED, NOT_ALLOWED.into()),
        Some(tool) if !method.ends_with("/list") && !context.is_directed_to(tool) => {
            Vetted::Refuse(DENIED, format!("this needs {tool}, which the directive does not name"))
        }
        _ => Vetted::Pass(None),
    }
}

/// `responses` has an answer under the name of each question.
fn input_of(deed: &str, responses: &Value, content: Value) -> Input {
    let answers: Vec<&Value> = responses.as_object().into_iter().flat_map(|responses| responses.values()).collect();
    let deed = match answers.as_slice() {
        [] => format!("{deed}, as the tool asked"),
        [only] => format!("{deed} with an answer to the tool's question{}", action_in(only)),
        several => format!("{deed} with {} answers to the tool's questions", several.len()),
    };
    Input { deed, content, forms: answers.into_iter().flat_map(forms_in).collect() }
}

/// What was filled in, if it answers an elicitation. Some readers of JSON take a name in any letter case.
fn forms_in(answer: &Value) -> Vec<Value> {
    let members = |wanted: &'static str| {
        answer.as_object().into_iter().flatten().filter(move |(name, _)| is_spelled(name, wanted))
    };
    let is_elicited = members("action").next().is_some();
    members("content").filter(|_| is_elicited).map(|(_, form)| form.clone()).collect()
}

fn action_in(answer: &Value) -> String {
    let known = ["accept", "decline", "cancel"].into_iter().find(|action| answer["action"] == *action);
    known.map(|action| format!(" ({action})")).unwrap_or_default()
}

/// Another caller's task gets the same answer as one that never was.
fn no_such_task() -> Vetted {
    Vetted::Refuse(INVALID_PARAMS, "the caller has no such task".into())
}

impl From<Denied> for Vetted {
    fn from(Denied(reason): Denied) -> Self {
        Self::Refuse(DENIED, reason)
    }
}

impl From<Result<Recorded, Denied>> for Vetted {
    fn from(recorded: Result<Recorded, Denied>) -> Self {
        recorded.map_or_else(Self::from, |recorded| Self::Pass(Some(recorded)))
    }
}
