//! Records how a call ended, whether its answer says so or a task does later.

use http::StatusCode;
use serde_json::Value;
use whosent_evidence::Outcome;
use whosent_log::Error;

use super::{
    Message,
    pending::{Pending, Stage},
};
use crate::call::Recorded;

/// `answer` is empty if the upstream sent none that could be read.
pub async fn record_answer(
    pending: Pending<'_>,
    call: &Recorded,
    status: StatusCode,
    answer: &Message,
) -> Result<(), Error> {
    let context = pending.context;
    if !(status.is_success() && answer.has("result")) {
        let (outcome, text) = match status.is_success() && !answer.has("error") {
            true => (None, format!("The upstream answered {status}, with no result of this call.")),
            false => (Some(Outcome::Error), format!("The upstream sent no result: {status}{}.", error_code(answer))),
        };
        context.finish(call, outcome, Some(text), None).await;
        return Ok(());
    }
    let result = answer.inner("result");
    let content = content_of(answer);
    // Revision 2025-11-25 nests a task in the result, and the later one spreads it there.
    let task = if result.is("resultType", "task") { result.clone() } else { result.inner("task") };
    match task.get::<String>("taskId") {
        _ if result.get("isError") == Some(true) => context.finish(call, Some(Outcome::Error), None, content).await,
        _ if result.is("resultType", "input_required") => {
            context.finish(call, None, Some("The tool asked for more input.".into()), content).await;
            pending.await_input(call, &result.get("requestState").unwrap_or_default()).await?;
        }
        Some(id) => {
            context.finish(call, None, Some("The tool began a task.".into()), content).await;
            pending.keep_task(&id, call).await?;
            record_task_status(pending, &task).await?;
        }
        None => context.finish(call, Some(Outcome::Success), None, content).await,
    }
    Ok(())
}

/// Returns whether the task is the caller's.
pub async fn record_task_status(pending: Pending<'_>, status: &Message) -> Result<bool, Error> {
    let id: String = status.get("taskId").unwrap_or_default();
    let Some(task) = pending.task(&id).await? else { return Ok(false) };
    let (outcome, text) = match status.get::<String>("status").unwrap_or_default().as_str() {
        "completed" => (outcome_of(status), "The task was completed.".into()),
        "failed" => (Outcome::Error, format!("The task failed{}.", error_code(status))),
        "cancelled" => (Outcome::Cancelled, "The task was cancelled.".into()),
        _ => return Ok(true),
    };
    let content = content_of(status);
    let stage = if content.is_some() { Stage::Result } else { Stage::Status };
    if task.stage < stage
        && let Some(call) = pending.advance_task(&id, stage).await?
    {
        pending.context.finish(&call, Some(outcome), Some(text), content).await;
    }
    Ok(true)
}

/// For the answer to `tasks/result`, by which revision 2025-11-25 delivers it.
pub async fn record_task_result(pending: Pending<'_>, id: &str, answer: &Message) -> Result<(), Error> {
    if answer.has("error") {
        // The error may be the task's own, or only this request's, so it is no outcome.
        if let Some(task) = pending.task(id).await?.filter(|task| task.stage == Stage::Running) {
            let text = format!("The upstream sent no result of the task{}.", error_code(answer));
            pending.context.finish(&task.call, None, Some(text), None).await;
        }
    } else if answer.has("result")
        && let Some(call) = pending.advance_task(id, Stage::Result).await?
    {
        let text = Some("The task's result was fetched.".into());
        pending.context.finish(&call, Some(outcome_of(answer)), text, content_of(answer)).await;
    }
    Ok(())
}

fn outcome_of(holder: &Message) -> Outcome {
    if holder.inner("result").get("isError") == Some(true) { Outcome::Error } else { Outcome::Success }
}

fn content_of(holder: &Message) -> Option<Value> {
    holder.get("result").or_else(|| holder.get("result").as_ref().map(Message::to_value))
}

fn error_code(holder: &Message) -> String {
    holder.inner("error").get::<i64>("code").map(|code| format!(", error {code}")).unwrap_or_default()
}
