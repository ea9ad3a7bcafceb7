//! Follows each of Gemini CLI's calls through the lines that repeat it, and tells how it ended.

use std::collections::HashMap;

use serde_json::Value;
use whosent_evidence::{Kind, Outcome};

use crate::{
    item::{Address, Body, Call, Fingerprint, Message, Output, fingerprint},
    json::{is_filled, one_or_many, owned_at, text_at},
};

const SHELL_TOOL: &str = "run_shell_command";
const AGENT_TOOL: &str = "invoke_agent";
const REFUSED_BY_PERSON: &str = "[Operation Cancelled] Reason: User denied execution.";
/// By a policy, by a hook, or for want of someone to ask.
const REFUSED: [&str; 3] = ["Tool execution denied by policy", "Tool execution blocked:", "Tool execution for \""];

#[derive(Default)]
pub(super) struct Calls {
    /// By the fingerprint of its id.
    known: HashMap<Fingerprint, State>,
}

enum State {
    /// With the fingerprint of the arguments that the model gave.
    Open(Fingerprint),
    Ended,
}

impl Calls {
    /// The call, unless an earlier line had it.
    pub fn start(&mut self, call: &Value, model: Option<&str>) -> Option<Body> {
        let id = text_at(call, "/id")?;
        let key = fingerprint(&[id]);
        // A call never goes back to being scheduled, so the provider has then used its id again.
        let is_new = |state: &State| matches!(state, State::Ended) && call["status"] == "scheduled";
        if !self.known.get(&key).is_none_or(is_new) {
            return None;
        }
        self.known.insert(key, State::Open(arguments_of(call)));
        let tool = text_at(call, "/name").unwrap_or("tool");
        let mut started = Call::of_tool(Some(id.into()), tool, call["args"].clone(), model);
        if tool == AGENT_TOOL {
            started.kind = Kind::SpawnAgent;
            started.message = owned_at(call, "/args/prompt").map(Message::Readable);
            started.addressee = owned_at(call, "/args/agent_name");
        }
        Some(Body::Call(started))
    }

    /// The result and what goes with it, from the first line in which the call has ended.
    pub fn end(&mut self, call: &Value) -> Vec<Body> {
        let has_ended = matches!(text_at(call, "/status"), Some("success" | "error" | "cancelled"));
        let Some(call_id) = owned_at(call, "/id").filter(|_| has_ended) else { return Vec::new() };
        let Some(State::Open(asked)) = self.known.insert(fingerprint(&[&call_id]), State::Ended) else {
            return Vec::new();
        };
        let response = response_of(call);
        let error = text_at(response, "/error");
        let reached = owned_at(call, "/agentId").map(|thread| Body::Reached {
            call_id: call_id.clone(),
            agent: Address::Thread(thread),
            name: None,
        });
        // A hook or the person can edit a call before it runs.
        let replaced = (asked != arguments_of(call)).then(|| Body::Ran {
            call_id: call_id.clone(),
            outcome: None,
            arguments: Some(call["args"].clone()),
        });
        let is_refused = call["status"] == "cancelled" && error == Some(REFUSED_BY_PERSON);
        let refusal = is_refused.then(|| Body::refusal(&call_id));
        let outcome = if is_refused { Some(Outcome::Denied) } else { outcome(call, response) };
        let content =
            [&response["error"], &response["output"], response].into_iter().find(|one| !one.is_null()).cloned();
        let result = Body::Result(Output { call_id: Some(call_id), content, outcome, ..Output::default() });
        [reached, replaced, Some(result), refusal].into_iter().flatten().collect()
    }
}

fn arguments_of(call: &Value) -> Fingerprint {
    fingerprint(&[&call["args"].to_string()])
}

/// A history that was written again gives a call the results of its whole turn.
fn response_of(call: &Value) -> &Value {
    let mut responses = one_or_many(&call["result"]).iter().map(|part| &part["functionResponse"]);
    let own = responses.find(|one| one["id"] == call["id"] || (is_filled(one) && one["id"].is_null()));
    own.map_or(&Value::Null, |one| &one["response"])
}

/// The status `success` says only that the tool answered. A command or a sub-agent may still have failed.
fn outcome(call: &Value, response: &Value) -> Option<Outcome> {
    let error = text_at(response, "/error").unwrap_or_default();
    let output = text_at(response, "/output").unwrap_or_default();
    match (text_at(call, "/status")?, text_at(call, "/name")) {
        ("cancelled", _) => Some(Outcome::Cancelled),
        ("error", _) if REFUSED.iter().any(|start| error.starts_with(start)) => Some(Outcome::Denied),
        ("error", _) => Some(Outcome::Error),
        _ if is_filled(&response["error"]) => Some(Outcome::Error),
        (_, Some(SHELL_TOOL)) => of_command(output),
        (_, Some(AGENT_TOOL)) => Some(of_sub_agent(output)),
        _ => Some(Outcome::Success),
    }
}

/// The harness reports on a command in lines after its output, and leaves the exit code out if it is 0.
fn of_command(result: &str) -> Option<Outcome> {
    let result = result.trim_start_matches("<untrusted_context>").trim_start();
    let result = result.rsplit_once("\n</untrusted_context>").map_or(result, |(inside, _)| inside);
    if result.starts_with("Command was automatically cancelled") {
        return Some(Outcome::Timeout);
    }
    if result.starts_with("Command was cancelled") {
        return Some(Outcome::Cancelled);
    }
    let is_report = |line: &&str| {
        ["Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: "].iter().any(|key| line.starts_with(key))
    };
    let report: Vec<&str> = result.lines().rev().take_while(is_report).collect();
    let is_failure = |line: &&str| {
        let value = line.strip_prefix("Exit Code: ").or(line.strip_prefix("Signal: "));
        value.is_some_and(|value| !["0", "(none)"].contains(&value))
    };
    if report.iter().any(is_failure) {
        return Some(Outcome::Error);
    }
    // A command in the background has no report, and a result that was shortened or summarised may have lost it.
    (!report.is_empty()).then_some(Outcome::Success)
}

fn of_sub_agent(result: &str) -> Outcome {
    match result.lines().take(3).find_map(|line| line.strip_prefix("Termination Reason: ")) {
        None | Some("GOAL") => Outcome::Success,
        Some("TIMEOUT") => Outcome::Timeout,
        Some("ABORTED") => Outcome::Cancelled,
        Some(_) => Outcome::Error,
    }
}
