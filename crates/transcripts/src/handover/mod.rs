//! Writes sessions in forms that need no provider to be read. `docs/specification/handover.md` specifies them.

mod document;
mod markdown;
mod messages;

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;
use strum::{Display, EnumString};
use whosent_analysis::{
    gaps,
    session::{Session, Step},
};
use whosent_evidence::{Hole, Kind};

use crate::{Error, Options, Plan, Report};

#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Form {
    Json,
    Markdown,
    /// A `messages` array for Chat Completions.
    Chat,
    Anthropic,
}

impl Form {
    pub const KNOWN: &str = "it must be json, markdown, chat or anthropic";

    pub fn write(self, sessions: &[Session]) -> String {
        let value = match self {
            Self::Markdown => return markdown::write(sessions),
            Self::Json => serde_json::to_string_pretty(&document::Document::of(sessions)),
            Self::Chat => serde_json::to_string_pretty(&messages::chat(sessions)),
            Self::Anthropic => serde_json::to_string_pretty(&messages::anthropic(sessions)),
        };
        value.unwrap_or_default() + "\n"
    }
}

/// The sessions in some files, or only the one named. They are held in memory.
pub fn sessions(plan: Plan, only: Option<&str>, progress: &dyn Fn(u64)) -> Result<(Vec<Session>, Report), Error> {
    let mut all = BTreeMap::<String, (Vec<Step>, HashMap<String, u64>)>::new();
    let report = plan.read(&Options::default(), progress, |event| {
        let id = event.session.clone().unwrap_or_default();
        if only.is_none_or(|only| only == id) {
            let (steps, numbers) = all.entry(id).or_default();
            let number = steps.len() as u64 + 1;
            let cause = event.caused_by.as_ref().and_then(|id| numbers.get(id)).copied();
            numbers.extend(event.id.clone().map(|id| (id, number)));
            steps.push(Step::of_event(event, number, cause));
        }
        true
    })?;
    let mut sessions: Vec<Session> =
        all.into_iter().map(|(id, (steps, _))| Session::assemble(id, interleaved(steps))).collect();
    sessions.sort_by_key(|session| session.steps.iter().find_map(|step| step.time));
    Ok((sessions, report))
}

/// Agents are interleaved by time. A step without one stays after the step before it.
fn interleaved(steps: Vec<Step>) -> Vec<Step> {
    let mut latest = None;
    let timed = |step: Step| {
        latest = step.time.or(latest);
        (latest, step)
    };
    let mut steps: Vec<_> = steps.into_iter().map(timed).collect();
    steps.sort_by_key(|(time, _)| *time);
    steps.into_iter().map(|(_, step)| step).collect()
}

/// What stands for a hole in a text. Each hole gets exactly one.
fn marker(hole: Hole) -> String {
    format!("[HOLE {}: {} {}]", hole.gap, gaps::description(hole.gap), gaps::custody(hole))
}

fn markers(step: &Step) -> impl Iterator<Item = String> {
    let withheld = step.withheld.iter().map(|why| format!("[NOT SHOWN: {why}]"));
    // A result has the corrections of its call, which shows them.
    let corrections = step.corrections.iter().filter(|_| !step.is(Kind::ToolResult));
    let corrections = corrections.map(|correction| format!("[{correction}]").replace(char::is_control, " "));
    step.hole.map(marker).into_iter().chain(withheld).chain(corrections)
}

fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| format!("{value:#}"), Into::into)
}

/// What a step is, in a few words that follow its agent's name.
fn caption(step: &Step) -> &'static str {
    match step.kind.parse().unwrap_or(Kind::Other) {
        Kind::Prompt => "is told",
        Kind::Context => "is given",
        Kind::Reply => "says",
        Kind::Reasoning => "reasons",
        Kind::Compaction => "has its history compacted",
        Kind::ToolCall => "calls",
        Kind::SpawnAgent => "starts",
        Kind::SendMessage => "sends a message to",
        Kind::FollowupTask => "gives a further task to",
        Kind::ToolResult => "gets the result of a call that is not here",
        Kind::Gap => "has a gap in its record",
        Kind::Approval => "gets a person's approval",
        Kind::Override => "is overridden by a person",
        Kind::Stop => "is stopped by a person",
        Kind::UseStart | Kind::UseEnd | Kind::ReferenceDatabase | Kind::Match | Kind::Verification => {
            "logs a step of an identification"
        }
        _ => "has an item of an unknown type",
    }
}
