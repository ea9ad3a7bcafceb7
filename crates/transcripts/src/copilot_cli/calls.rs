//! Follows Copilot CLI's calls from the model's request to their end, which for a command may come after its result.

use std::collections::HashMap;

use serde_json::Value;
use whosent_evidence::{Author, Kind, Outcome};

use super::{Placed, on};
use crate::{
    item::{Body, Call, Message, Note, Output},
    json::{first_of, list, owned_at, text_at},
};

const SHELL_TOOLS: [&str; 2] = ["bash", "powershell"];
const READING_TOOLS: [&str; 4] = ["read_bash", "write_bash", "read_powershell", "write_powershell"];

#[derive(Default)]
pub(super) struct Calls {
    /// The thread and the tool of each call that has no result yet, by its id.
    open: HashMap<String, Vec<(String, String)>>,
    /// The thread and the call of each command that is still running, by its shell's id.
    shells: HashMap<String, (String, String)>,
}

impl Calls {
    pub fn start(&mut self, thread: &str, request: &Value, tool: &str, model: Option<&str>) -> Call {
        let call_id = owned_at(request, "/toolCallId");
        if let Some(id) = &call_id {
            self.open.entry(id.clone()).or_default().push((thread.into(), tool.into()));
        }
        let arguments = &request["arguments"];
        let call = Call::of_tool(call_id, tool, arguments.clone(), model);
        let (kind, message, addressee) = match tool {
            "task" => (Kind::SpawnAgent, "/prompt", "/agent_type"),
            "write_agent" => (Kind::SendMessage, "/message", "/agent_id"),
            _ => return call,
        };
        let message = owned_at(arguments, message).map(Message::Readable);
        Call { kind, message, addressee: owned_at(arguments, addressee), ..call }
    }

    /// Whether a model made this call and its request was not read. The harness's own calls name no model.
    pub fn is_missing(&self, thread: &str, start: &Value) -> bool {
        start["model"].is_string() && text_at(start, "/toolCallId").is_some_and(|id| self.caller(thread, id).is_none())
    }

    pub fn end(&mut self, thread: &str, end: &Value) -> Vec<Placed> {
        let content = [&end["result"]["content"], &end["error"]["message"]].into_iter().find(|one| !one.is_null());
        let text = content.and_then(Value::as_str).unwrap_or_default();
        let Some((call_id, (thread, tool))) = owned_at(end, "/toolCallId").and_then(|id| self.close(thread, id)) else {
            // The person or the harness ran the tool, and the model was only given its result.
            return on(thread, (!text.is_empty()).then(|| Body::Note(Note::context(text.into(), Author::Harness))));
        };
        let (shell, reported_code) = shell_report(text);
        let exit_code = end["shellExecution"]["exitCode"].as_i64().or(reported_code);
        let mut outcome = outcome(end);
        let mut earlier = None;
        // For a command, `success` says only that it was started.
        if SHELL_TOOLS.contains(&tool.as_str()) && outcome == Some(Outcome::Success) {
            outcome = exit_code.map(of_exit_code);
            match (shell, outcome) {
                (Some(shell), None) => _ = self.shells.insert(shell.into(), (thread.clone(), call_id.clone())),
                (Some(shell), Some(_)) => _ = self.shells.remove(shell),
                (None, _) => {}
            }
        } else if READING_TOOLS.contains(&tool.as_str()) {
            earlier = self.shell_ended(shell, exit_code);
        }
        let output = Output { call_id: Some(call_id), content: content.cloned(), outcome, ..Output::default() };
        [(thread, Body::Result(output))].into_iter().chain(earlier).collect()
    }

    /// The late outcome of the command that ran in that shell.
    pub fn shell_ended(&mut self, shell: Option<&str>, exit_code: Option<i64>) -> Option<Placed> {
        let outcome = Some(of_exit_code(exit_code?));
        let (thread, call_id) = self.shells.remove(shell?)?;
        Some((thread, Body::Ran { call_id, outcome, arguments: None }))
    }

    /// A new process numbers its shells from the start.
    pub fn forget_shells(&mut self) {
        self.shells.clear();
    }

    /// A program that answers for the person gives the same kinds of result, so only `decisionSource` shows a person.
    pub fn decision(&self, thread: &str, permission: &Value) -> Vec<Placed> {
        let Some(call_id) = text_at(permission, "/toolCallId") else { return Vec::new() };
        let Some(caller) = self.caller(thread, call_id) else { return Vec::new() };
        let kind = text_at(permission, "/result/kind").unwrap_or_default();
        let is_persons = permission["decisionSource"] == "human_response";
        let is_denied = kind.starts_with("denied");
        let feedback = owned_at(permission, "/result/feedback").filter(|_| is_persons);
        let bodies = [
            is_denied.then(|| Body::Ran { call_id: call_id.into(), outcome: Some(Outcome::Denied), arguments: None }),
            (is_persons && is_denied).then(|| Body::refusal(call_id)),
            (is_persons && kind.starts_with("approved")).then(|| Body::approval(call_id)),
            feedback.map(|text| Body::Answer { call_id: call_id.into(), text }),
        ];
        on(caller, bodies.into_iter().flatten())
    }

    /// A hook that runs before a call can replace its arguments, and the file does not say whether it did.
    pub fn hooked(&self, thread: &str, hook: &Value) -> Vec<Placed> {
        let in_doubt = |call: &Value| {
            let call_id = first_of(call, &["id", "toolCallId"]).as_str()?;
            let replaced = Body::Ran { call_id: call_id.into(), outcome: None, arguments: Some(Value::Null) };
            Some((self.caller(thread, call_id)?.to_owned(), replaced))
        };
        let calls = list(&hook["input"]["toolCalls"]).iter().filter(|_| hook["hookType"] == "preToolUse");
        calls.filter_map(in_doubt).collect()
    }

    /// The thread of an open call. Not every event about a sub-agent's call names the sub-agent.
    fn caller(&self, thread: &str, call_id: &str) -> Option<&str> {
        let callers = self.open.get(call_id)?;
        callers.iter().rfind(|(own, _)| own == thread).or(callers.last()).map(|(caller, _)| caller.as_str())
    }

    fn close(&mut self, thread: &str, call_id: String) -> Option<(String, (String, String))> {
        let caller = self.caller(thread, &call_id)?.to_owned();
        let mut callers = self.open.remove(&call_id)?;
        let closed = callers.remove(callers.iter().rposition(|(own, _)| *own == caller)?);
        self.open.extend((!callers.is_empty()).then(|| (call_id.clone(), callers)));
        Some((call_id, closed))
    }
}

fn outcome(end: &Value) -> Option<Outcome> {
    if end["success"].as_bool()? {
        return Some(Outcome::Success);
    }
    let stated = text_at(end, "/error/code").and_then(|code| code.parse().ok());
    stated.filter(|&outcome| outcome != Outcome::Success).or(Some(Outcome::Error))
}

fn of_exit_code(code: i64) -> Outcome {
    if code == 0 { Outcome::Success } else { Outcome::Error }
}

/// The shell's id and the exit code, from the line that the harness puts after a command's output.
fn shell_report(result: &str) -> (Option<&str>, Option<i64>) {
    let last = result.trim_end().lines().next_back().unwrap_or_default();
    let Some(report) = last.strip_prefix('<').and_then(|line| line.strip_suffix('>')) else { return (None, None) };
    let shell = report.split_once("shellId: ").and_then(|(_, rest)| rest.split_whitespace().next());
    (shell, report.rsplit_once(" with exit code ").and_then(|(_, code)| code.parse().ok()))
}
