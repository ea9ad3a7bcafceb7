//! OpenCode keeps a call and its result in one part, whose state changes as the call goes on.

use serde_json::Value;
use whosent_evidence::{Kind, Outcome};

use crate::{
    item::{Address, Body, Call, Message, Output},
    json::{owned_at, text_at},
    survey::numbered_by_end,
};

const SHELL_TOOL: &str = "bash";
const AGENT_TOOL: &str = "task";
/// `opencode run` has nobody to ask, and refuses with the second of these too. So they do not show a person.
const REFUSED: [&str; 2] = ["The user has specified a rule which prevents", "The user rejected permission"];
/// Only a person gives a reason.
const REFUSED_WITH_REASON: &str =
    "The user rejected permission to use this specific tool call with the following feedback: ";

/// The call, and the agent that it reached. A pending call does not have its arguments yet.
pub(super) fn start(part: &Value, model: Option<&str>) -> Vec<Body> {
    let state = &part["state"];
    if state["status"] == "pending" {
        return Vec::new();
    }
    let tool = text_at(part, "/tool").unwrap_or("tool");
    let call_id = owned_at(part, "/callID");
    let call = Call::of_tool(call_id.clone(), tool, state["input"].clone(), model);
    if tool != AGENT_TOOL {
        return vec![Body::Call(call)];
    }
    let addressee = owned_at(state, "/input/subagent_type");
    let reached = call_id.zip(owned_at(state, "/metadata/sessionId")).map(|(call_id, thread)| Body::Reached {
        call_id,
        name: addressee.as_deref().map(|kind| numbered_by_end(kind, &thread)),
        agent: Address::Thread(thread),
    });
    let message = owned_at(state, "/input/prompt").map(Message::Readable);
    [Body::Call(Call { kind: Kind::SpawnAgent, message, addressee, ..call })].into_iter().chain(reached).collect()
}

/// The result, and then what the person decided and said.
pub(super) fn end(part: &Value) -> Vec<Body> {
    let state = &part["state"];
    let error = text_at(state, "/error").unwrap_or_default();
    let (content, outcome) = match text_at(state, "/status") {
        Some("completed") => (&state["output"], of_completed(text_at(part, "/tool"), state)),
        Some("error") => (&state["error"], Some(of_failed(error, state))),
        _ => return Vec::new(),
    };
    let call_id = owned_at(part, "/callID");
    let reason = call_id.clone().zip(error.strip_prefix(REFUSED_WITH_REASON));
    let content = Some(content.clone()).filter(|content| !content.is_null());
    let mut bodies = vec![Body::Result(Output { call_id, content, outcome, ..Output::default() })];
    if let Some((call_id, text)) = reason {
        bodies.extend([Body::refusal(&call_id), Body::Answer { call_id, text: text.into() }]);
    }
    bodies
}

/// `completed` says only that the tool answered.
fn of_completed(tool: Option<&str>, state: &Value) -> Option<Outcome> {
    match tool {
        Some(SHELL_TOOL) => of_command(state),
        // OpenCode puts this in the place of a call that names no tool or has unusable arguments.
        Some("invalid") => Some(Outcome::Error),
        _ => Some(Outcome::Success),
    }
}

fn of_command(state: &Value) -> Option<Outcome> {
    if let Some(code) = state["metadata"]["exit"].as_i64() {
        return Some(if code == 0 { Outcome::Success } else { Outcome::Error });
    }
    // The harness says in a tag after the output why there is no exit code.
    let (_, notice) = text_at(state, "/output")?.rsplit_once("<shell_metadata>")?;
    if notice.contains("terminated command after exceeding timeout") {
        return Some(Outcome::Timeout);
    }
    notice.contains("User aborted the command").then_some(Outcome::Cancelled)
}

fn of_failed(error: &str, state: &Value) -> Outcome {
    // Older versions write the exception's name before its message.
    let error = error.trim_start_matches("Error: ");
    if REFUSED.iter().any(|start| error.starts_with(start)) {
        Outcome::Denied
    } else if state["metadata"]["interrupted"] == true || error == "Tool execution aborted" {
        Outcome::Cancelled
    } else {
        Outcome::Error
    }
}
