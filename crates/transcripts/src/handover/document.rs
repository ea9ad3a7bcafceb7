//! The JSON transcript.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Map, Value, json};
use whosent_analysis::{
    gaps::Ratings,
    session::{Session, Step},
};
use whosent_evidence::Kind;

use crate::inspect::Described;

#[derive(Serialize)]
pub(super) struct Document<'a> {
    format: &'static str,
    sessions: Vec<Transcript<'a>>,
}

#[derive(Serialize)]
struct Transcript<'a> {
    id: &'a str,
    persons: BTreeSet<&'a str>,
    lacks_prompt: bool,
    ratings: Ratings,
    agents: Vec<Value>,
    steps: Vec<Map<String, Value>>,
}

impl<'a> Document<'a> {
    pub fn of(sessions: &'a [Session]) -> Self {
        Self { format: "whosent-handover/v1", sessions: sessions.iter().map(transcript).collect() }
    }
}

fn transcript(session: &Session) -> Transcript<'_> {
    let spawns = session.steps.iter().rev().filter(|step| step.is(Kind::SpawnAgent));
    let started_by: BTreeMap<usize, u64> = spawns.filter_map(|step| Some((step.addressee?, step.number))).collect();
    let agent = |(id, agent): (usize, &whosent_analysis::session::Agent)| json!({"id": id, "name": agent.name(), "parent": agent.parent, "started_by": started_by.get(&id)});
    Transcript {
        id: &session.id,
        persons: session.steps.iter().filter_map(|step| Some(step.person.as_ref()?.subject.as_str())).collect(),
        lacks_prompt: session.lacks_prompt(),
        ratings: session.ratings(),
        agents: session.agents.iter().enumerate().map(agent).collect(),
        steps: session.steps.iter().map(step).collect(),
    }
}

fn step(step: &Step) -> Map<String, Value> {
    let result = step.answer.as_deref().map(content);
    let mut members = content(step);
    members.extend(set([
        ("step", step.number.into()),
        ("type", step.kind.as_str().into()),
        ("author", json!(step.author)),
        ("agent", step.agent.into()),
        ("to", step.addressee.into()),
        ("recipient", json!(step.recipient)),
        ("instruction", step.instruction.into()),
        ("retry_of", step.retry_of.into()),
        ("model", json!(step.model)),
        ("tool", json!(step.tool)),
        ("resource", json!(step.resource)),
        ("arguments", json!(step.arguments)),
        ("unauthorised", step.is_unauthorised.then_some(true).into()),
        ("about", json!(Some(&step.about).filter(|all| !all.is_empty()))),
        ("corrections", json!(Some(&step.corrections).filter(|all| !all.is_empty()))),
        ("result", json!(result)),
    ]));
    members
}

/// What a result has too.
fn content(step: &Step) -> Map<String, Value> {
    let members = [
        ("time", json!(step.time)),
        ("text", json!(step.text)),
        ("content", json!(step.result)),
        ("outcome", json!(step.outcome)),
        ("hole", json!(step.hole.map(Described::from))),
        ("not_shown", json!(step.withheld)),
    ];
    set(members).collect()
}

fn set(members: impl IntoIterator<Item = (&'static str, Value)>) -> impl Iterator<Item = (String, Value)> {
    members.into_iter().filter(|(_, value)| !value.is_null()).map(|(name, value)| (name.into(), value))
}
