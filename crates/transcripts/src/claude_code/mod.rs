//! Claude Code sessions, with sub-agents inline (1.0), in sibling files (2.0) or in a `subagents` folder (2.1), and the
//! output of `claude -p --output-format stream-json`.

pub(crate) mod fork;
pub(crate) mod lineage;
pub(crate) mod results;

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use lineage::{SubAgent, lineage};
use serde_json::Value;
use whosent_evidence::{Author, Kind, Outcome};

use crate::{
    api::anthropic,
    authorship::{self, Stated},
    item::{Address, Agent, Body, Call, Fingerprint, Item, Message, fingerprint},
    json::{first_of, first_text, join, list, owned_at, text_at, texts, time_of, unpacked},
    naming::{Naming, Place},
    survey::numbered,
};

pub(crate) const PRODUCT: &str = "claude-code";
pub(crate) const DEFAULT_AGENT_TYPE: &str = "general-purpose";
pub(crate) const STOPPED: &str = "Interrupted the agent.";

/// Lines that carry nothing that an agent was told or did, or that repeat other lines.
const BOOKKEEPING: [&str; 34] = [
    "agent-color",
    "agent-name",
    "agent-setting",
    "ai-title",
    "api-request",
    "api-request-blob",
    "api-request-route",
    "api-request-shape",
    "atis-latch",
    "attachment",
    "attribution-snapshot",
    "auth_status",
    "bridge-session",
    "call-started",
    "content-replacement",
    "cost-state",
    "custom-title",
    "file-history-delta",
    "file-history-snapshot",
    "last-prompt",
    "mode",
    "permission-mode",
    "pr-link",
    "progress",
    "queue-operation",
    "rate_limit_event",
    "stream_event",
    "summary",
    "system",
    "tag",
    "tool_progress",
    "tool_use_summary",
    "tools-used",
    "worktree-state",
];

#[derive(Default)]
pub(crate) struct Reader {
    /// The folder that the transcript is in.
    folder: PathBuf,
    /// That of the last line that named one.
    session: Option<String>,
    /// The session of each line that a fork has copied.
    origins: HashMap<String, String>,
    naming: Naming,
    seen: HashSet<Fingerprint>,
    declared: HashSet<String>,
    /// An inline sub-agent has no id, so its lines are known by their descent from its first one.
    inline_agent_of: HashMap<String, String>,
    last_inline_agent: Option<String>,
    /// The calls that asked the person something. No other tool's result is taken for their answer.
    questions: HashSet<String>,
}

/// Other products write the same envelope around messages of another shape.
pub(crate) fn recognises(line: &Value) -> bool {
    session_of(line).is_some() && text_at(line, "/uuid").is_some() && is_message(line)
}

/// A session that was sent to the background starts with a copy of its origin's lines, which nothing marks.
pub(crate) fn may_be_copy(line: &Value) -> bool {
    line["sessionKind"] == "bg"
}

fn session_of(line: &Value) -> Option<&str> {
    // A forked session repeats its origin's lines. They belong to the origin, and are recorded once.
    ["/forkedFrom/sessionId", "/sessionId", "/session_id"].iter().find_map(|pointer| text_at(line, pointer))
}

fn is_message(line: &Value) -> bool {
    matches!(text_at(line, "/type"), Some("user" | "assistant")) && !line["message"]["content"].is_null()
}

impl Reader {
    /// `session` is for the lines before the first that names one.
    pub fn new(transcript: &Path, session: Option<String>) -> Self {
        Self { folder: transcript.parent().unwrap_or(Path::new("")).into(), session, ..Self::default() }
    }

    pub fn knowing(self, origins: HashMap<String, String>) -> Self {
        Self { origins, ..self }
    }

    pub fn first_session(line: &Value) -> Option<String> {
        session_of(line).map(Into::into)
    }

    /// Ask before reading the line.
    pub fn is_orphan(&self, line: &Value) -> bool {
        text_at(line, "/parentUuid").is_some_and(|parent| !self.seen.contains(&fingerprint(&[parent])))
    }

    /// The error names the type of a line that is passed over because it is not understood.
    pub fn read(&mut self, line: &Value) -> Result<Vec<Item>, String> {
        let origin = text_at(line, "/uuid").and_then(|uuid| self.origins.get(uuid)).map(String::as_str);
        self.session = origin.or(session_of(line)).map(Into::into).or(self.session.take());
        let session = self.session.clone().unwrap_or_default();
        let word = text_at(line, "/type").unwrap_or("none");
        let mark = match text_at(line, "/uuid") {
            Some(uuid) => uuid.to_owned(),
            None if is_message(line) => crate::item::short_name("line", &[&line.to_string()]),
            None if BOOKKEEPING.contains(&word) || word == "result" => return Ok(Vec::new()),
            None => return Err(word.into()),
        };
        if !self.seen.insert(fingerprint(&[&mark])) {
            return Ok(Vec::new());
        }
        let agent_id = self.agent_id(line, &mark);
        let thread = agent_id.as_ref().map_or_else(|| session.clone(), |id| format!("{session}/{id}"));
        let mut items = self.declare(line, &session, agent_id.as_deref());
        let bodies = match word {
            "assistant" if is_message(line) => self.read_assistant(line),
            "user" if is_message(line) => self.read_user(line, &session, agent_id.is_some()),
            "attachment" => read_attachment(&line["attachment"]),
            "system" => Vec::from_iter(read_system(line, &session)),
            "result" => list(&line["permission_denials"]).iter().filter_map(denial).collect(),
            _ if BOOKKEEPING.contains(&word) => Vec::new(),
            _ => vec![Body::unknown(PRODUCT, word, line)],
        };
        let place = Place { thread: &thread, scope: &session, mark: &mark, time: time_of(&line["timestamp"]) };
        items.extend(self.naming.items(place, bodies));
        Ok(items)
    }

    fn agent_id(&mut self, line: &Value, uuid: &str) -> Option<String> {
        if let Some(call) = text_at(line, "/parent_tool_use_id") {
            // Older streams name a sub-agent only by the call that started it, whose start all calls share.
            return owned_at(line, "/agent_id").or_else(|| Some(fingerprint(&[call]).to_string()));
        }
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

    /// The line's agent if it is new, and those above it, whose own transcripts may not be among the files.
    fn declare(&mut self, line: &Value, session: &str, agent_id: Option<&str>) -> Vec<Item> {
        let within = |id: &str| format!("{session}/{id}");
        if !self.declared.insert(agent_id.map_or_else(|| session.into(), within)) {
            return Vec::new();
        }
        let main = Agent {
            product: PRODUCT,
            session: Some(session.into()),
            may_be_copy: may_be_copy(line),
            ..Agent::default()
        };
        let item = |thread, agent| Item { thread, time: None, id: String::new(), body: Body::Agent(agent) };
        let Some(id) = agent_id else { return vec![item(session.into(), main)] };
        let describe = |one: SubAgent, is_placed| {
            let agent = Agent {
                parent: Some(one.parent.as_deref().map_or_else(|| session.into(), within)),
                started_by: one.started_by.as_deref().map(within),
                name: one.kind.map(|kind| numbered(&kind, &one.id)),
                is_placed,
                ..main.clone()
            };
            item(within(&one.id), agent)
        };
        let known: Vec<Item> = lineage(&self.folder, id).into_iter().map(|one| describe(one, true)).collect();
        if !known.is_empty() {
            return known;
        }
        let kind = owned_at(line, "/subagent_type");
        let started_by = owned_at(line, "/parent_tool_use_id");
        vec![describe(SubAgent { id: id.into(), kind, parent: None, started_by }, false)]
    }

    fn read_assistant(&mut self, line: &Value) -> Vec<Body> {
        let content = &line["message"]["content"];
        let model = text_at(line, "/message/model");
        // The harness writes its own errors in the model's role.
        if model == Some("<synthetic>") || line["isApiErrorMessage"] == true {
            return Vec::from_iter(Body::note(Kind::Context, join(texts(content)), None));
        }
        let told_apart = |body| match body {
            Body::Call(call) => {
                self.questions.extend(call.call_id.clone().filter(|_| call.tool == results::QUESTION_TOOL));
                Body::Call(among_agents(call))
            }
            other => other,
        };
        anthropic::assistant(content, model).into_iter().map(told_apart).collect()
    }

    fn read_user(&mut self, line: &Value, session: &str, is_sub_agent: bool) -> Vec<Body> {
        let content = &line["message"]["content"];
        let mut bodies = Vec::new();
        let outputs: Vec<_> = anthropic::results(content).collect();
        let started = text_at(first_of(line, &["toolUseResult", "tool_use_result"]), "/agentId");
        if let ([output], Some(child)) = (&outputs[..], started) {
            let agent = Address::Thread(format!("{session}/{child}"));
            bodies.extend(output.call_id.clone().map(|call_id| Body::Reached { call_id, agent, name: None }));
        }
        for output in outputs {
            let is_question = output.call_id.as_ref().is_some_and(|id| self.questions.remove(id));
            let output = results::with_side_file(output, &self.session_folder(session));
            bodies.extend(results::read(output, line, is_question));
        }
        if line["isCompactSummary"] == true {
            bodies.extend(Body::note(Kind::Compaction, join(texts(content)), None));
            return bodies;
        }
        let is_interrupted = texts(content).any(|text| text.starts_with("[Request interrupted by user"));
        bodies.extend(told(line, content));
        // A sub-agent is also interrupted by the agent above it.
        bodies.extend(Body::note(Kind::Stop, (is_interrupted && !is_sub_agent).then(|| STOPPED.into()), None));
        bodies
    }

    fn session_folder(&self, session: &str) -> PathBuf {
        let above = self.folder.ancestors().find(|folder| folder.file_name().is_some_and(|name| name == session));
        above.map_or_else(|| self.folder.join(Path::new(session).file_name().unwrap_or_default()), Into::into)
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

fn read_attachment(attachment: &Value) -> Vec<Body> {
    match text_at(attachment, "/type") {
        // What arrives while the agent is at work.
        Some("queued_command") => told(attachment, &attachment["prompt"]),
        Some("hook_success") => {
            let arguments = unpacked(&attachment["stdout"]).pointer("/hookSpecificOutput/updatedInput").cloned();
            let call_id = owned_at(attachment, "/toolUseID").filter(|_| arguments.is_some());
            Vec::from_iter(call_id.map(|call_id| Body::Ran { call_id, outcome: None, arguments }))
        }
        _ => Vec::new(),
    }
}

/// Only the stream has these.
fn read_system(line: &Value, session: &str) -> Option<Body> {
    let call_id = owned_at(line, "/tool_use_id")?;
    match text_at(line, "/subtype")? {
        "permission_denied" => denial(line),
        "task_started" if line["task_type"] == "local_agent" => {
            let agent = Address::Thread(format!("{session}/{}", text_at(line, "/task_id")?));
            Some(Body::Reached { call_id, agent, name: None })
        }
        "task_notification" => {
            Some(Body::Ran { call_id, outcome: results::status(text_at(line, "/status")?), arguments: None })
        }
        _ => None,
    }
}

fn denial(named: &Value) -> Option<Body> {
    Some(Body::Ran { call_id: owned_at(named, "/tool_use_id")?, outcome: Some(Outcome::Denied), arguments: None })
}

/// Other sessions, background tasks, timers and the harness also write as `user`.
fn told(line: &Value, content: &Value) -> Vec<Body> {
    let is_set = |names: &[&str]| names.iter().any(|name| line[name] == true);
    let stated = match text_at(line, "/origin/kind") {
        Some("peer" | "coordinator" | "observer") => Stated::Other(Author::Agent),
        Some("task-notification" | "auto-continuation") => Stated::Other(Author::Harness),
        Some(kind) if kind != "human" => Stated::Other(Author::Unknown),
        _ if is_set(&["isMeta", "isSynthetic", "textNotTyped"]) || line["commandMode"] == "task-notification" => {
            Stated::Other(Author::Harness)
        }
        Some(_) => Stated::Person,
        None => text_at(line, "/promptSource").map_or(Stated::Nothing, stated_by_source),
    };
    let mut bodies = authorship::messages(texts(content).map(|text| (text, stated)));
    // The person can also write to a sub-agent.
    if line["origin"]["kind"] == "human"
        && let Some(Body::Told(Message::Readable(text))) = bodies.pop_if(|body| matches!(body, Body::Told(_)))
    {
        bodies.push(Body::Typed(text));
    }
    bodies.extend(texts(content).filter_map(results::notification));
    bodies
}

/// By a transcript's `promptSource`, or a hook's `source`.
pub(crate) fn stated_by_source(source: &str) -> Stated {
    match source {
        "user" | "typed" | "queued" => Stated::Person,
        "system" | "loop_wakeup" | "schedule_wakeup" => Stated::Other(Author::Harness),
        "poll_event" => Stated::Other(Author::Unknown),
        _ => Stated::Nothing,
    }
}
