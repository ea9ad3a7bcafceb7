//! Follows a rollout's calls from their start to their end, which may be many lines later or inside a script.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};
use whosent_evidence::{Author, Kind};

use super::ended::{Ended, SCRIPT_TOOL, calls_tools};
use crate::{
    item::{Body, Call, Fingerprint, Note, Output, fingerprint},
    json::{join, list, text_at, unpacked},
};

pub(crate) const QUESTION_TOOL: &str = "request_user_input";

#[derive(Default)]
pub(super) struct Calls {
    /// Those that the model made itself.
    own: HashSet<Fingerprint>,
    /// The commands that were asked for and have not ended. A hook may replace one.
    commands: HashMap<String, String>,
    /// Each script that has no output yet, and whether it has made a call.
    scripts: Vec<(Call, bool)>,
    questions: HashSet<String>,
    /// The call that started each process that is still running, and the process that each later call looks at.
    processes: HashMap<String, String>,
    polls: HashMap<String, String>,
}

impl Calls {
    /// What to record for a call or a result.
    pub fn follow(&mut self, body: Body) -> Vec<Body> {
        match body {
            Body::Call(call) => Vec::from_iter(self.start(call)),
            Body::Result(output) => self.end(output),
            other => vec![other],
        }
    }

    pub fn see(&mut self, ended: Ended) -> Vec<Body> {
        let Ended { call_id, outcome, call, output, command } = ended;
        if let Some(call) = call.filter(|_| self.own.insert(fingerprint(&[&call_id]))) {
            self.scripts.iter_mut().for_each(|(_, has_called)| *has_called = true);
            return vec![Body::Call(call), Body::Result(output)];
        }
        let asked = self.commands.remove(&call_id);
        let replaced = command.filter(|ran| asked.is_some_and(|asked| asked != *ran));
        vec![Body::Ran { call_id, outcome, arguments: replaced.map(|cmd| json!({"cmd": cmd})) }]
    }

    fn start(&mut self, call: Call) -> Option<Body> {
        let Some(id) = call.call_id.clone() else { return Some(Body::Call(call)) };
        self.own.insert(fingerprint(&[&id]));
        self.commands.extend(text_at(&call.arguments, "/cmd").map(|command| (id.clone(), command.into())));
        match call.tool.as_str() {
            QUESTION_TOOL => _ = self.questions.insert(id),
            "write_stdin" => _ = self.polls.insert(id, call.arguments["session_id"].to_string()),
            SCRIPT_TOOL if calls_tools(&call.arguments) => {
                self.scripts.push((call, false));
                return None;
            }
            _ => {}
        }
        Some(Body::Call(call))
    }

    fn end(&mut self, output: Output) -> Vec<Body> {
        let Some(call_id) = output.call_id.clone() else { return vec![Body::Result(output)] };
        let text = output.content.as_ref().and_then(Value::as_str).unwrap_or_default().to_owned();
        let ended = self.scripts.extract_if(.., |(script, _)| script.call_id == output.call_id).next();
        if let Some((script, has_called)) = ended {
            // Where a rollout does not list a script's calls, the script is all that can be recorded of them.
            return match has_called || text.starts_with("Script running") {
                true => vec![script_note(&script.arguments, output.content)],
                false => vec![Body::Call(script), Body::Result(output)],
            };
        }
        let process = text.lines().take(5).find_map(|line| line.strip_prefix("Process running with session ID "));
        let polled = self.polls.remove(&call_id);
        let mut further = Vec::new();
        match (process, polled) {
            (Some(process), None) => _ = self.processes.insert(process.into(), call_id.clone()),
            (None, Some(process)) if text.contains("Process exited") => {
                let started = self.processes.remove(&process);
                further.extend(started.map(|call_id| Body::Ran { call_id, outcome: output.outcome, arguments: None }));
            }
            _ => {}
        }
        further.extend(refusal_in(&call_id, &text));
        let answer =
            Some(text).filter(|_| self.questions.remove(&call_id)).and_then(|text| answers(&text.as_str().into()));
        further.extend(answer.map(|text| Body::Answer { call_id, text }));
        [Body::Result(output)].into_iter().chain(further).collect()
    }

    /// The scripts whose output never came.
    pub fn finish(&mut self) -> Vec<Body> {
        self.scripts
            .drain(..)
            .map(
                |(script, has_called)| {
                    if has_called { script_note(&script.arguments, None) } else { Body::Call(script) }
                },
            )
            .collect()
    }
}

/// A script that only calls tools is no action. It stays on record, with what the model saw of it.
pub(crate) fn script_note(script: &Value, output: Option<Value>) -> Body {
    let text = format!(
        "The agent ran this script, whose calls have records of their own:\n{}",
        script.as_str().unwrap_or_default()
    );
    Body::Note(Note { kind: Kind::Context.to_string(), content: output, ..Note::context(text, Author::Harness) })
}

/// Codex also declines a call when there is nobody to ask. Only these words mean that a person did.
fn refusal_in(call_id: &str, text: &str) -> Option<Body> {
    let line = text.lines().next()?;
    (line.ends_with("rejected by user") || line.contains("Rejected(\\\"rejected by user"))
        .then(|| Body::refusal(call_id))
}

/// What the person answered to the agent's questions.
pub(crate) fn answers(result: &Value) -> Option<String> {
    let answer = |(question, given): (&String, &Value)| {
        let words: Vec<&str> = list(&given["answers"]).iter().filter_map(Value::as_str).collect();
        (!words.is_empty()).then(|| format!("Asked about {question}, answered: {}", words.join(", ")))
    };
    let lines: Vec<String> = unpacked(result)["answers"].as_object()?.iter().filter_map(answer).collect();
    join(lines.iter().map(String::as_str))
}
