//! How a call ended in Claude Code, and what the person had to do with it.

use std::{fs::File, io::Read, path::Path};

use serde_json::Value;
use whosent_evidence::{Gap, Holder, Hole, Kind, Outcome};

use crate::{
    authorship::{self, Stated, tagged},
    item::{Body, Message, Output},
    json::{first_of, join, list, text_at},
};

pub(crate) const QUESTION_TOOL: &str = "AskUserQuestion";
pub(crate) const SIDE_FOLDER: &str = "tool-results";
const MAX_SIDE_FILE_BYTES: u64 = 8 << 20;
const REFUSED_BY_PERSON: [&str; 2] = ["The user doesn't want to", "User rejected tool use"];
const REFUSED: [&str; 5] =
    ["Permission to use", "Permission for this", "Claude requested permissions", "Denied by user", "PreToolUse:"];
const CANCELLED: [&str; 3] = ["[Request interrupted by user", "[Tool call did not complete", "Interrupted by user"];

/// From the text of a call that did not succeed, where no field says more.
pub(crate) fn failure_in(text: &str) -> Outcome {
    let text = text.trim_start().trim_start_matches("<tool_use_error>");
    let starts = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
    let first_line = text.lines().next().unwrap_or_default();
    let has_line =
        |start: &str| text.lines().take(2).chain(text.lines().next_back()).any(|line| line.starts_with(start));
    match () {
        () if starts(&CANCELLED) || text.starts_with("Permission for this action was not settled") => {
            Outcome::Cancelled
        }
        () if starts(&REFUSED_BY_PERSON) || starts(&REFUSED) => Outcome::Denied,
        () if first_line.contains("denied by your permission settings") => Outcome::Denied,
        () if has_line("Command timed out after") || first_line.contains("Request timed out") => Outcome::Timeout,
        () if has_line(CANCELLED[0]) => Outcome::Cancelled,
        () => Outcome::Error,
    }
}

/// From the tool's own result, of a call that did not fail. A command in the background has no outcome yet.
pub(crate) fn outcome_of(structured: &Value) -> Option<Outcome> {
    match () {
        () if structured["interrupted"] == true => Some(Outcome::Cancelled),
        () if structured["timedOutAfterMs"].is_number() => Some(Outcome::Timeout),
        () => structured["backgroundTaskId"].is_null().then_some(Outcome::Success),
    }
}

/// The result, with the outcome that the fields of its line give, and then what the person decided and said.
pub(super) fn read(mut output: Output, line: &Value, is_question: bool) -> Vec<Body> {
    let Some(call_id) = output.call_id.clone() else { return vec![Body::Result(output)] };
    let meta =
        list(&line["tool_result_meta"]).iter().find(|meta| meta["id"] == call_id.as_str()).unwrap_or(&Value::Null);
    let either = |own: &str, streamed: &str| line.get(own).unwrap_or(&meta[streamed]);
    let structured = first_of(line, &["toolUseResult", "tool_use_result"]);
    let permission = either("permissionDecision", "permission_decision");
    let text = output.content.as_ref().and_then(Value::as_str).unwrap_or_default().to_owned();
    let was_allowed = permission["decision"] == "accept";
    output.outcome = match (either("toolDenialKind", "non_execution_kind").as_str(), text_at(line, "/toolCallEnded")) {
        (Some("interrupted" | "cancelled"), _) => Some(Outcome::Cancelled),
        (Some(_), _) | (_, Some("refused")) => Some(Outcome::Denied),
        (_, Some("not_started" | "stopped_before_run" | "stopped_during_run" | "task_stopped")) => {
            Some(Outcome::Cancelled)
        }
        (_, Some("end_unknown")) => None,
        _ if permission["decision"] == "reject" => Some(Outcome::Denied),
        _ if output.outcome == Some(Outcome::Success) => outcome_of(structured),
        // A tool that ran can answer with any words, those of a refusal too.
        _ => Some(failure_in(&text))
            .filter(|&outcome| !was_allowed || outcome != Outcome::Denied)
            .or(Some(Outcome::Error)),
    };
    let is_refused = output.outcome == Some(Outcome::Denied);
    let decision = match text_at(permission, "/source") {
        Some(source) => decision(&call_id, source),
        None => refusal_in(&call_id, &text).filter(|_| is_refused),
    };
    let words =
        if is_question && !is_refused { answers(structured) } else { feedback_in(&text).filter(|_| is_refused) };
    let was_replaced = line.get("executedInput").is_some();
    let replaced =
        was_replaced.then(|| Body::Ran { call_id: call_id.clone(), outcome: None, arguments: Some(Value::Null) });
    let answer = words.map(|text| Body::Answer { call_id, text });
    [Some(Body::Result(output)), replaced, decision, answer].into_iter().flatten().collect()
}

/// Only these sources of a decision are a person. A rule, a mode or a hook is none, whatever the refusal is called.
pub(crate) fn decision(call_id: &str, source: &str) -> Option<Body> {
    match source {
        "user_temporary" => Some(Body::approval(call_id)),
        "user_permanent" => {
            let text = "Allowed calls of this kind, now or earlier in the session.";
            Some(Body::Decision { call_id: call_id.into(), kind: Kind::Approval, text })
        }
        "user_reject" | "user_abort" => Some(Body::refusal(call_id)),
        _ => None,
    }
}

pub(crate) fn refusal_in(call_id: &str, text: &str) -> Option<Body> {
    REFUSED_BY_PERSON.iter().any(|start| text.starts_with(start)).then(|| Body::refusal(call_id))
}

/// What the person typed when they refused a call.
pub(crate) fn feedback_in(text: &str) -> Option<String> {
    let words = text.split_once("the user said:").filter(|_| failure_in(text) == Outcome::Denied)?.1.trim();
    authorship::messages([(words, Stated::Person)]).into_iter().find_map(|body| match body {
        Body::Told(Message::Readable(text)) => Some(text),
        _ => None,
    })
}

pub(crate) fn answers(structured: &Value) -> Option<String> {
    let answer = |(question, answer): (&String, &Value)| {
        format!("Asked \"{question}\", answered: {}", answer.as_str().map_or_else(|| answer.to_string(), Into::into))
    };
    let lines: Vec<String> = structured["answers"].as_object()?.iter().map(answer).collect();
    join(lines.iter().map(String::as_str).chain(text_at(structured, "/response")))
}

/// The late outcome of a call that went on in the background.
pub(crate) fn notification(text: &str) -> Option<Body> {
    let text = Some(text.trim_start()).filter(|text| text.starts_with("<task-notification>"))?;
    Some(Body::Ran {
        call_id: tagged(text, "tool-use-id")?.into(),
        outcome: status(tagged(text, "status")?),
        arguments: None,
    })
}

pub(super) fn status(word: &str) -> Option<Outcome> {
    if ["killed", "stopped"].contains(&word) { Some(Outcome::Cancelled) } else { word.parse().ok() }
}

/// A long result is kept in the session's folder, and the transcript has only its start.
pub(crate) fn with_side_file(output: Output, session_folder: &Path) -> Output {
    let text = output.content.as_ref().and_then(Value::as_str).filter(|text| text.starts_with("<persisted-output>"));
    let Some(named) = text.and_then(|text| text.split_once("saved to: ")?.1.lines().next()) else { return output };
    match side_file(session_folder, named) {
        Some(whole) => Output { content: Some(whole.into()), ..output },
        None => Output { hole: Some(Hole::new(Gap::ResultNotRecorded, Holder::Nobody)), ..output },
    }
}

/// Only the last piece of `named` counts, and no link is followed: a transcript must not have any other file read.
pub(crate) fn side_file(session_folder: &Path, named: &str) -> Option<String> {
    let folder = session_folder.join(SIDE_FOLDER);
    let path = folder.join(named.trim().rsplit(['/', '\\']).next()?);
    let is_plain = folder.symlink_metadata().ok()?.is_dir() && path.symlink_metadata().ok()?.is_file();
    let mut bytes = Vec::new();
    File::open(Some(path).filter(|_| is_plain)?).ok()?.take(MAX_SIDE_FILE_BYTES).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
