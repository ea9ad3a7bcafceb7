//! Claude Code sessions, with sub-agents inline (1.0), in sibling files (2.0) or in a `subagents` folder (2.1).

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use whosent_evidence::{Kind, Outcome};

use crate::item::{Address, Agent, Body, Call, Item, Message, join, owned_at, text_at, texts, time_at};

const PRODUCT: &str = "claude-code";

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
    seen: HashSet<String>,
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

    pub fn read(&mut self, line: &Value) -> Vec<Item> {
        // A forked session repeats its origin's lines. They belong to the origin, and are recorded once.
        let session = text_at(line, "/forkedFrom/sessionId").or_else(|| text_at(line, "/sessionId"));
        let (Some(session), Some(uuid)) = (session, text_at(line, "/uuid")) else { return Vec::new() };
        if !self.seen.insert(uuid.to_owned()) {
            return Vec::new();
        }
        let agent_id = self.agent_id(line, uuid);
        let thread = agent_id.as_ref().map_or_else(|| session.to_owned(), |id| format!("{session}/{id}"));
        let mut bodies = Vec::new();
        if self.declared.insert(thread.clone()) {
            bodies.push(Body::Agent(self.describe(session, agent_id.as_deref())));
        }
        let id = format!("{session}/{uuid}");
        match text_at(line, "/type") {
            Some("assistant") => read_assistant(line, session, id, &mut bodies),
            Some("user") => read_user(line, session, id, &mut bodies),
            // What a person types while the agent is at work.
            Some("attachment") if line["attachment"]["type"] == "queued_command" && is_typed(&line["attachment"]) => {
                bodies.extend(prompt(&line["attachment"]["prompt"], id));
            }
            _ => {}
        }
        let time = time_at(line, "/timestamp");
        bodies.into_iter().map(|body| Item { thread: thread.clone(), time, body }).collect()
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
            name: text_at(&self.sidecar, "/agentType").map(|kind| format!("{kind}-{agent_id:.7}")),
            ..main
        }
    }
}

fn read_assistant(line: &Value, session: &str, id: String, bodies: &mut Vec<Body>) {
    let (content, model) = (&line["message"]["content"], owned_at(line, "/message/model"));
    bodies.extend(join(texts(content)).map(|text| Body::Reply { id, text, model: model.clone() }));
    for block in content.as_array().into_iter().flatten() {
        if let Some("tool_use" | "server_tool_use" | "mcp_tool_use") = text_at(block, "/type") {
            bodies.extend(call(block, session, model.clone()).map(Body::Call));
        }
        // The provider's own tools answer inside the assistant's message.
        bodies.extend(result(block, session));
    }
}

fn read_user(line: &Value, session: &str, id: String, bodies: &mut Vec<Body>) {
    let content = &line["message"]["content"];
    let results: Vec<Body> =
        content.as_array().into_iter().flatten().filter_map(|block| result(block, session)).collect();
    if let ([Body::Result { call, .. }], Some(child)) = (&results[..], text_at(line, "/toolUseResult/agentId")) {
        let agent = Address::Thread(format!("{session}/{child}"));
        bodies.push(Body::Reached { call: call.clone(), agent, name: None });
    }
    bodies.extend(results);
    if is_typed(line) {
        bodies.extend(prompt(content, id));
    }
}

/// Other sessions, background tasks and compaction also write as `user`.
fn is_typed(line: &Value) -> bool {
    line["isMeta"] != true
        && line["isCompactSummary"] != true
        && text_at(line, "/origin/kind").is_none_or(|kind| kind == "human")
}

fn prompt(content: &Value, id: String) -> Option<Body> {
    let text = join(texts(content).filter(|text| !NOT_TYPED.iter().any(|start| text.trim_start().starts_with(start))))?;
    let tagged = |tag: &str| Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0);
    let command = tagged("command-name").filter(|_| text.starts_with("<command-"));
    let as_typed =
        command.map(|name| format!("{name} {}", tagged("command-args").unwrap_or_default()).trim().to_owned());
    Some(Body::Told { id, message: Message::Readable(as_typed.unwrap_or(text)) })
}

fn call(block: &Value, session: &str, model: Option<String>) -> Option<Call> {
    let (call_id, tool, input) = (text_at(block, "/id")?, text_at(block, "/name")?, &block["input"]);
    let either = |first, second| owned_at(input, first).or_else(|| owned_at(input, second));
    let (kind, message, addressee) = match tool {
        "Agent" | "Task" => (Kind::SpawnAgent, owned_at(input, "/prompt"), owned_at(input, "/subagent_type")),
        "SendMessage" => (Kind::SendMessage, either("/message", "/content"), either("/to", "/recipient")),
        _ => (Kind::ToolCall, None, None),
    };
    Some(Call {
        id: format!("{session}/{call_id}"),
        call_id: call_id.into(),
        kind,
        tool: tool.into(),
        arguments: input.clone(),
        model,
        outcome: None,
        message: message.map(Message::Readable),
        addressee,
    })
}

fn result(block: &Value, session: &str) -> Option<Body> {
    let call = format!("{session}/{}", text_at(block, "/tool_use_id")?);
    let text = join(texts(&block["content"]));
    let refused = |text: &str| text.starts_with("The user doesn't want to") || text.starts_with("Permission to use");
    let outcome = match &text {
        _ if block["content"].get("error_code").is_some() => Outcome::Error,
        _ if block["is_error"] != true => Outcome::Success,
        Some(text) if refused(text) => Outcome::Denied,
        _ => Outcome::Error,
    };
    Some(Body::Result {
        call,
        output: text.map_or_else(|| block["content"].clone(), Value::String),
        outcome: Some(outcome),
    })
}
