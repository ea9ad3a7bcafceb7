//! Claude Code sessions, with sub-agents inline (1.0), in sibling files (2.0) or in a `subagents` folder (2.1).

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use whosent_evidence::Kind;

use crate::{
    api::anthropic,
    item::{Address, Agent, Body, Call, Fingerprint, Item, Message, fingerprint},
    json::{first_text, join, owned_at, text_at, texts, time_of},
    naming::{Naming, Place},
};

pub(crate) const PRODUCT: &str = "claude-code";

pub(crate) const DEFAULT_AGENT_TYPE: &str = "general-purpose";

/// How `user` text begins when the harness wrote it.
const NOT_TYPED: [&str; 7] = [
    "<local-command-",
    "<bash-stdout>",
    "<bash-stderr>",
    "<task-notification>",
    "<system-reminder>",
    "<ide_",
    "[Request interrupted by user",
];

#[derive(Default)]
pub(crate) struct Reader {
    /// The `agent-<id>.meta.json` beside the file, or null.
    sidecar: Value,
    naming: Naming,
    seen: HashSet<Fingerprint>,
    declared: HashSet<String>,
    /// An inline sub-agent has no id, so its lines are known by their descent from its first one.
    inline_agent_of: HashMap<String, String>,
    last_inline_agent: Option<String>,
}

pub(crate) fn recognises(line: &Value) -> bool {
    text_at(line, "/sessionId").is_some() && text_at(line, "/uuid").is_some()
}

impl Reader {
    pub fn new(sidecar: Value) -> Self {
        Self { sidecar, ..Self::default() }
    }

    /// Ask before reading the line.
    pub fn is_orphan(&self, line: &Value) -> bool {
        text_at(line, "/parentUuid").is_some_and(|parent| !self.seen.contains(&fingerprint(&[parent])))
    }

    pub fn read(&mut self, line: &Value) -> Vec<Item> {
        // A forked session repeats its origin's lines. They belong to the origin, and are recorded once.
        let session = text_at(line, "/forkedFrom/sessionId").or_else(|| text_at(line, "/sessionId"));
        let (Some(session), Some(uuid)) = (session, text_at(line, "/uuid")) else { return Vec::new() };
        if !self.seen.insert(fingerprint(&[uuid])) {
            return Vec::new();
        }
        let agent_id = self.agent_id(line, uuid);
        let thread = agent_id.as_ref().map_or_else(|| session.to_owned(), |id| format!("{session}/{id}"));
        let mut bodies = Vec::new();
        if self.declared.insert(thread.clone()) {
            bodies.push(Body::Agent(self.describe(session, agent_id.as_deref())));
        }
        let (content, attachment) = (&line["message"]["content"], &line["attachment"]);
        match text_at(line, "/type").unwrap_or_default() {
            "assistant" => {
                bodies.extend(anthropic::assistant(content, text_at(line, "/message/model")).into_iter().map(|body| {
                    match body {
                        Body::Call(call) => Body::Call(among_agents(call)),
                        other => other,
                    }
                }))
            }
            "user" => read_user(line, session, &mut bodies),
            // What a person types while the agent is at work.
            "attachment" if attachment["type"] == "queued_command" => {
                bodies.extend(told(attachment, &attachment["prompt"]))
            }
            "attachment" | "progress" | "system" => {}
            word => bodies.push(Body::unknown(PRODUCT, word, line)),
        }
        self.naming
            .items(Place { thread: &thread, scope: session, mark: uuid, time: time_of(&line["timestamp"]) }, bodies)
    }

    fn agent_id(&mut self, line: &Value, uuid: &str) -> Option<String> {
        if line["isSidechain"] != true {
            return None;
        }
        owned_at(line, "/agentId").or_else(|| {
            // A parent that was never written leaves only the order of the file to go by.
            let inherited = text_at(line, "/parentUuid")
                .and_then(|parent| self.inline_agent_of.get(parent).or(self.last_inline_agent.as_ref()));
            let agent = inherited.cloned().unwrap_or_else(|| uuid.to_owned());
            self.inline_agent_of.insert(uuid.to_owned(), agent.clone());
            self.last_inline_agent = Some(agent.clone());
            Some(agent)
        })
    }

    fn describe(&self, session: &str, agent_id: Option<&str>) -> Agent {
        let main = Agent { product: PRODUCT, session: Some(session.into()), ..Agent::default() };
        let Some(agent_id) = agent_id else { return main };
        let within_session = |pointer| text_at(&self.sidecar, pointer).map(|id| format!("{session}/{id}"));
        Agent {
            parent: within_session("/parentAgentId").or_else(|| Some(session.into())),
            started_by: within_session("/toolUseId"),
            name: text_at(&self.sidecar, "/agentType").map(|kind| crate::survey::numbered(kind, agent_id)),
            ..main
        }
    }
}

/// Tells the calls that start or address an agent from the others.
pub(crate) fn among_agents(call: Call) -> Call {
    let member = |names: &[&str]| first_text(&call.arguments, names);
    let (kind, message, addressee) = match call.tool.as_str() {
        "Agent" | "Task" => {
            (Kind::SpawnAgent, member(&["prompt"]), member(&["subagent_type"]).or(Some(DEFAULT_AGENT_TYPE.into())))
        }
        "SendMessage" => (Kind::SendMessage, member(&["message", "content"]), member(&["to", "recipient"])),
        _ => return call,
    };
    Call { kind, message: message.map(Message::Readable), addressee, ..call }
}

fn read_user(line: &Value, session: &str, bodies: &mut Vec<Body>) {
    let content = &line["message"]["content"];
    let results: Vec<Body> = anthropic::results(content).collect();
    if let ([Body::Result(output)], Some(child)) = (&results[..], text_at(line, "/toolUseResult/agentId")) {
        let agent = Address::Thread(format!("{session}/{child}"));
        bodies.extend(output.call_id.clone().map(|call_id| Body::Reached { call_id, agent, name: None }));
    }
    bodies.extend(results.into_iter().chain(told(line, content)));
}

/// Other sessions, background tasks, compaction and the harness also write as `user`.
fn told(line: &Value, content: &Value) -> impl Iterator<Item = Body> + use<> {
    let is_summary = line["isCompactSummary"] == true;
    let is_a_persons =
        !is_summary && line["isMeta"] != true && text_at(line, "/origin/kind").is_none_or(|kind| kind == "human");
    let (typed, given): (Vec<&str>, Vec<&str>) = texts(content).partition(|text| is_a_persons && is_typed(text));
    let kind = if is_summary { Kind::Compaction } else { Kind::Context };
    Body::note(kind, join(given.into_iter()), None)
        .into_iter()
        .chain(Body::prompt(join(typed.into_iter()).map(as_typed)))
}

pub(crate) fn is_typed(text: &str) -> bool {
    !NOT_TYPED.iter().any(|start| text.trim_start().starts_with(start))
}

fn as_typed(text: String) -> String {
    let tagged = |tag: &str| Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0);
    let command = tagged("command-name").filter(|_| text.starts_with("<command-"));
    command
        .map(|name| format!("{name} {}", tagged("command-args").unwrap_or_default()).trim().to_owned())
        .unwrap_or(text)
}
