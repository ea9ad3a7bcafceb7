//! Claude Code's own spans. A call's span never fails: the spans below it say whether it was refused or went wrong.

use std::collections::HashMap;

use serde_json::{Map, Value};
use whosent_analysis::event::Event;
use whosent_evidence::{Kind, Outcome};

use super::{
    Span,
    attributes::{flag, person_in},
    log_calls::claude_code_outcome,
    logs,
    threads::Threads,
    trace::{self, called},
    tree::Node,
};
use crate::{
    claude_code::{self, PRODUCT, results},
    hook,
    item::short_name,
    json::text_at,
};

pub(super) const PREFIX: &str = "claude_code.";
pub(super) const TURN: &str = "claude_code.interaction";
const CALL: &str = "claude_code.tool";
const PERMISSION: &str = "claude_code.tool.blocked_on_user";
const EXECUTION: &str = "claude_code.tool.execution";
/// The attributes that hold arguments, each with the argument's own name.
const ARGUMENTS: [(&str, &str); 4] = [
    ("full_command", "command"),
    ("file_path", "file_path"),
    ("subagent_type", "subagent_type"),
    ("skill_name", "skill"),
];

pub(super) fn is_known(name: &str) -> bool {
    [TURN, CALL, PERMISSION, EXECUTION, "claude_code.llm_request", "claude_code.hook"].contains(&name)
}

/// `order` has the nodes by their start.
pub(super) fn events(nodes: &[Node], order: &[usize]) -> Vec<Event> {
    let own = || order.iter().map(|&at| (at, &nodes[at])).filter(|(_, node)| node.span.name.starts_with(PREFIX));
    let mut threads = Threads::default();
    let mut below = HashMap::<(usize, &str), &Span>::new();
    // The sub-agent that each call started, by the call's node.
    let mut started = HashMap::<usize, &str>::new();
    for (_, node) in own() {
        below.extend(node.parent.map(|parent| ((parent, node.span.name.as_str()), &node.span)));
        let above = std::iter::successors(node.parent, |&at| nodes[at].parent).take(2);
        let spawn = above.into_iter().find(|&at| nodes[at].span.name == CALL && is_spawn(&nodes[at].span));
        let spawn = spawn.filter(|&at| agent_id(&nodes[at].span) != agent_id(&node.span));
        let kind = spawn.map(|at| nodes[at].span.text(&["subagent_type"]));
        threads.learn_from_claude_code(&node.span.attributes, kind.flatten());
        started.extend(spawn.zip(agent_id(&node.span)));
    }
    let mut events = Vec::new();
    let mut instructions = HashMap::<Option<&str>, String>::new();
    for (at, node) in own() {
        let span = &node.span;
        let (agents, is_certain) = threads.claude_code_chain(agent_id(span));
        let base = Event {
            session: span.text(&["session.id"]).or_else(|| Some(span.trace.clone())),
            person: person_in(&span.attributes).or_else(|| person_in(&span.resource)),
            agents,
            caused_by: instructions.get(&agent_id(span)).cloned(),
            approximate: logs::approximate(!is_certain),
            ..trace::base(node)
        };
        if span.name == TURN {
            let id = format!("{}/{}", span.trace, short_name(Kind::Prompt.as_str(), &[&span.id, &span.id]));
            let told = logs::told(span.text(&["user_prompt"]), &span.attributes["user_prompt_length"], None);
            let told = logs::numbered(told, &id, &Event { caused_by: None, ..base });
            instructions.extend(told.last().and_then(|last| Some((None, last.id.clone()?))));
            events.extend(told);
        } else if span.name == CALL {
            let call_id = span.text(&["tool_use_id", "gen_ai.tool.call.id"]).unwrap_or_else(|| span.id.clone());
            let id = format!("{}/{call_id}", span.trace);
            let permission = below.get(&(at, PERMISSION)).copied();
            let execution = below.get(&(at, EXECUTION)).copied();
            let child = started.get(&at).copied();
            instructions.extend(child.map(|child| (Some(child), id.clone())));
            let recipient = child.and_then(|child| threads.claude_code_chain(Some(child)).0.pop());
            let call = hook::call(
                PRODUCT,
                Some(call_id.clone()),
                &span.text(&["tool_name"]).unwrap_or("tool".into()),
                arguments(span),
            );
            let link = Event {
                id: Some(format!("{id}/decision")),
                caused_by: Some(id.clone()),
                tool: Some(call.tool.clone()),
                ..base.clone()
            };
            let result = ["output", "content"].iter().find_map(|key| span.attributes.get(key)).cloned();
            let result = result.or_else(|| execution?.attributes.get("error").cloned());
            events.extend(called(
                node,
                call,
                result,
                Event { id: Some(id), recipient, outcome: outcome(permission, execution, &arguments(span)), ..base },
            ));
            let source = permission.and_then(|span| text_at(&span.attributes, "/source"));
            events.extend(source.and_then(|source| results::decision(&call_id, source)?.into_message(link)));
        }
    }
    events
}

fn agent_id(span: &Span) -> Option<&str> {
    text_at(&span.attributes, "/agent_id")
}

fn is_spawn(span: &Span) -> bool {
    let tool = span.text(&["tool_name"]).unwrap_or_default();
    claude_code::among_agents(crate::item::Call::of_tool(None, &tool, Value::Null, None)).kind == Kind::SpawnAgent
}

fn arguments(span: &Span) -> Value {
    let stated = ARGUMENTS.iter().filter_map(|&(key, name)| Some((name.to_owned(), span.attributes.get(key)?.clone())));
    Some(Map::from_iter(stated)).filter(|members| !members.is_empty()).map_or(Value::Null, Value::Object)
}

fn outcome(permission: Option<&Span>, execution: Option<&Span>, arguments: &Value) -> Option<Outcome> {
    if permission.is_some_and(|span| span.attributes["decision"] == "reject") {
        return Some(Outcome::Denied);
    }
    let execution = execution?;
    let has_answered = flag(&execution.attributes["success"]).or(execution.has_failed.then_some(false));
    claude_code_outcome(has_answered, &execution.attributes, arguments)
}
