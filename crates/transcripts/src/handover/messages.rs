//! Sessions as one `messages` array, in which each call is followed at once by its result.

use serde_json::{Value, json};
use whosent_analysis::session::{Session, Step};
use whosent_evidence::Kind;

use super::{as_text, caption, markers};

const MAX_TOOL_NAME: usize = 64;

enum Turn {
    System(String),
    User(String),
    Assistant(String),
    Call { id: String, name: String, input: Value, result: String, has_failed: bool },
}

pub(super) fn chat(sessions: &[Session]) -> Vec<Value> {
    let messages = |turn| match turn {
        Turn::System(text) => vec![json!({"role": "system", "content": text})],
        Turn::User(text) => vec![json!({"role": "user", "content": text})],
        Turn::Assistant(text) => vec![json!({"role": "assistant", "content": text})],
        Turn::Call { id, name, input, result, .. } => {
            let call =
                json!({"id": id, "type": "function", "function": {"name": name, "arguments": input.to_string()}});
            vec![
                json!({"role": "assistant", "content": null, "tool_calls": [call]}),
                json!({"role": "tool", "tool_call_id": id, "content": result}),
            ]
        }
    };
    turns(sessions).into_iter().flat_map(messages).collect()
}

/// The roles alternate and the user begins, as the API wants. The array has no place for a system prompt.
pub(super) fn anthropic(sessions: &[Session]) -> Vec<Value> {
    let text = |text: String| json!({"type": "text", "text": text});
    let blocks = |turn| match turn {
        Turn::System(given) => vec![("user", text(format!("[Instructions]\n{given}")))],
        Turn::User(said) => vec![("user", text(said))],
        Turn::Assistant(said) => vec![("assistant", text(said))],
        Turn::Call { id, name, input, result, has_failed } => vec![
            ("assistant", json!({"type": "tool_use", "id": id, "name": name, "input": input})),
            ("user", json!({"type": "tool_result", "tool_use_id": id, "content": result, "is_error": has_failed})),
        ],
    };
    let mut all: Vec<(&str, Value)> = turns(sessions).into_iter().flat_map(blocks).collect();
    if all.first().is_some_and(|(role, _)| *role != "user") {
        all.insert(0, ("user", text("[The record starts here.]".into())));
    }
    let message = |run: &[(&str, Value)]| json!({"role": run[0].0, "content": Vec::from_iter(run.iter().map(|(_, block)| block))});
    all.chunk_by(|one, next| one.0 == next.0).map(message).collect()
}

fn turns(sessions: &[Session]) -> Vec<Turn> {
    let mut turns = Vec::new();
    for session in sessions {
        turns.extend((sessions.len() > 1).then(|| Turn::User(format!("[Session {}]", session.id))));
        let top = session.steps.iter().map(|step| step.agent).min().unwrap_or_default();
        for step in &session.steps {
            let agent = &session.agents[step.agent];
            let id = format!("call_{}", turns.len());
            let name = agent.name();
            let is_plain =
                step.agent == top && [Kind::Prompt, Kind::Reply, Kind::Context].into_iter().any(|kind| step.is(kind));
            let heading = (!is_plain).then(|| format!("[{name} {}]", caption(step)));
            let text = joined(heading.into_iter().chain(step.text.clone()).chain(body(step)));
            match step.kind.parse().unwrap_or(Kind::Other) {
                kind if kind.is_action() => {
                    turns.extend((step.agent != top).then(|| Turn::Assistant(format!("[{name} makes this call.]"))));
                    turns.push(call(step, id));
                }
                Kind::Context if is_plain && step.result.is_none() && step.hole.is_none() => {
                    turns.push(Turn::System(text))
                }
                Kind::Reply | Kind::Reasoning => turns.push(Turn::Assistant(text)),
                _ => turns.push(Turn::User(text)),
            }
        }
    }
    turns
}

fn call(step: &Step, id: String) -> Turn {
    let mut input = match step.arguments.clone() {
        Some(Value::Object(members)) => members,
        other => other.into_iter().map(|value| ("input".into(), value)).collect(),
    };
    if step.arguments.is_none() {
        let known = [("recipient", &step.recipient), ("resource", &step.resource), ("text", &step.text)];
        input.extend(known.into_iter().filter_map(|(name, value)| Some((name.into(), value.clone()?.into()))));
    }
    let name = step.tool.as_deref().unwrap_or(&step.kind).chars().take(MAX_TOOL_NAME);
    let name = name.map(|letter| if letter.is_ascii_alphanumeric() || letter == '-' { letter } else { '_' }).collect();
    let answer = step.answer.iter().flat_map(|answer| answer.text.clone().into_iter().chain(body(answer)));
    Turn::Call {
        id,
        name,
        input: input.into(),
        result: joined(markers(step).chain(answer)),
        has_failed: step.has_failed(),
    }
}

fn body(step: &Step) -> impl Iterator<Item = String> {
    step.result.iter().map(as_text).chain(markers(step))
}

/// Neither API takes an empty text.
fn joined(lines: impl Iterator<Item = String>) -> String {
    lines
        .filter(|line| !line.trim().is_empty())
        .reduce(|all, line| format!("{all}\n{line}"))
        .unwrap_or("[empty]".into())
}
