//! Codex rollouts: with an envelope, without one, and the single document of the TypeScript CLI.

use std::{collections::HashMap, path::Path};

use serde_json::Value;
use whosent_evidence::{Kind, Outcome, Timestamp};

use crate::item::{Address, Agent, Body, Call, Item, Message, join, owned_at, text_at, texts, time_at};

const PRODUCT: &str = "codex";

/// How `user` text begins when the harness wrote it.
const NOT_TYPED: [&str; 8] = [
    "<environment_context>",
    "<user_instructions>",
    "# AGENTS.md instructions for ",
    "<subagent_notification>",
    "<turn_aborted>",
    "<skill>",
    "<recommended_plugins>",
    "<hook_prompt",
];

/// What a rollout's first record says. Later ones of its kind are copies of an ancestor's.
#[derive(Clone, Default)]
pub(crate) struct Head {
    pub thread: String,
    pub agent: Agent,
    pub forked_from: Option<String>,
    /// Lines with a lower ordinal are context that the agent was given.
    pub own_lines_from: Option<u64>,
    pub time: Option<Timestamp>,
}

pub(crate) struct Reader {
    head: Head,
    declared: bool,
    /// Whether the file repeats another thread's history with nothing to say where that ends.
    pub has_unmarked_copy: bool,
    time: Option<Timestamp>,
    model: Option<String>,
    times_used: HashMap<String, u32>,
    /// The newest call under each of the model's ids, which some providers use again.
    calls: HashMap<String, (String, Kind)>,
}

impl Head {
    pub fn read(line: &Value) -> Option<Self> {
        let meta = match text_at(line, "/type") {
            Some("session_meta") => &line["payload"],
            None if line["items"].is_array() => &line["session"],
            None if line.get("timestamp").is_some() && line.get("instructions").is_some() => line,
            _ => return None,
        };
        let spawn = &meta["source"]["subagent"]["thread_spawn"];
        let either = |pointer| owned_at(meta, pointer).or_else(|| owned_at(spawn, pointer));
        let agent = Agent {
            product: PRODUCT,
            parent: either("/parent_thread_id"),
            session: owned_at(meta, "/session_id"),
            name: either("/agent_path")
                .or_else(|| either("/agent_nickname"))
                .or_else(|| owned_at(meta, "/source/subagent")),
            path: either("/agent_path"),
            started_by: None,
        };
        Some(Self {
            thread: owned_at(meta, "/id")?,
            agent,
            forked_from: owned_at(meta, "/forked_from_id"),
            own_lines_from: meta["subagent_history_start_ordinal"].as_u64(),
            time: time_at(meta, "/timestamp"),
        })
    }

    /// From a name like `rollout-<time>-<thread id>.jsonl`.
    pub fn named(path: &Path) -> Self {
        let stem = path.file_prefix().unwrap_or_default().to_string_lossy();
        let thread = stem.strip_prefix("rollout-").and_then(|rest| rest.get("2026-12-01T09-30-00-".len()..));
        let agent = Agent { product: PRODUCT, ..Agent::default() };
        Self { thread: thread.unwrap_or(&stem).to_owned(), agent, ..Self::default() }
    }

    /// The thread whose history this one may repeat.
    pub fn origin(&self) -> Option<&str> {
        self.forked_from.as_deref().or(self.agent.parent.as_deref())
    }
}

pub(crate) fn recognises(line: &Value) -> bool {
    matches!(text_at(line, "/type"), Some("response_item" | "event_msg" | "turn_context"))
        && line["payload"].is_object()
}

impl Reader {
    pub fn new(head: Head) -> Self {
        let (times_used, calls) = (HashMap::new(), HashMap::new());
        Self { time: head.time, head, declared: false, has_unmarked_copy: false, model: None, times_used, calls }
    }

    pub fn read(&mut self, line: &Value) -> Vec<Item> {
        let mut bodies = Vec::new();
        if !std::mem::replace(&mut self.declared, true) {
            bodies.push(Body::Agent(self.head.agent.clone()));
        }
        self.time = time_at(line, "/timestamp").or(self.time);
        let payload = &line["payload"];
        let inherited = line["ordinal"].as_u64().zip(self.head.own_lines_from).is_some_and(|(at, own)| at < own);
        match text_at(line, "/type") {
            Some("turn_context") => self.model = owned_at(payload, "/model"),
            _ if inherited => {}
            Some("session_meta") => {
                self.has_unmarked_copy |= payload["id"] != self.head.thread && self.head.own_lines_from.is_none();
            }
            Some("response_item") => self.read_item(payload, &mut bodies),
            Some("event_msg") => bodies.extend(self.reached(payload)),
            Some("inter_agent_communication") => bodies.extend(self.communication(payload)),
            Some(_) if payload.is_null() => self.read_item(line, &mut bodies),
            Some(_) => {}
            None => line["items"].as_array().into_iter().flatten().for_each(|item| self.read_item(item, &mut bodies)),
        }
        bodies.into_iter().map(|body| Item { thread: self.head.thread.clone(), time: self.time, body }).collect()
    }

    fn read_item(&mut self, item: &Value, bodies: &mut Vec<Body>) {
        match (text_at(item, "/type").unwrap_or_default(), text_at(item, "/role")) {
            ("message", Some("user")) => {
                let typed = |text: &&str| !NOT_TYPED.iter().any(|start| text.trim_start().starts_with(start));
                bodies
                    .extend(join(texts(&item["content"]).filter(typed)).map(|text| self.told(Message::Readable(text))));
            }
            ("message", Some("assistant")) => {
                bodies.extend(join(texts(&item["content"])).and_then(|text| self.reply(text)))
            }
            ("agent_message", _) => bodies.extend(self.received_task(item)),
            (kind, _) if kind.ends_with("_call") => bodies.push(Body::Call(self.call(kind, item))),
            (kind, _) if kind.ends_with("_output") => self.read_output(item, bodies),
            _ => {}
        }
    }

    fn reply(&mut self, text: String) -> Option<Body> {
        // Before June 2026 a message from another agent was written as JSON inside an assistant message.
        match serde_json::from_str::<Value>(&text) {
            Ok(message) if ["author", "recipient", "trigger_turn"].iter().all(|key| message.get(key).is_some()) => {
                self.communication(&message)
            }
            _ => Some(Body::Reply { id: self.timed_id("reply"), text, model: self.model.clone() }),
        }
    }

    fn communication(&mut self, message: &Value) -> Option<Body> {
        let text = owned_at(message, "/content").or_else(|| owned_at(message, "/encrypted_content"))?;
        (message["trigger_turn"] == true && self.head.agent.parent.is_some()).then(|| self.told(Message::judge(text)))
    }

    /// A message or a final answer does not replace the task that the agent is working on.
    fn received_task(&mut self, item: &Value) -> Option<Body> {
        let text = join(texts(&item["content"])).filter(|text| text.starts_with("Message Type: NEW_TASK"))?;
        let sealed = item["content"].as_array()?.iter().find_map(|part| owned_at(part, "/encrypted_content"));
        let body = sealed.or_else(|| Some(text.split_once("Payload:\n")?.1.to_owned()))?;
        Some(self.told(Message::judge(body)))
    }

    fn told(&mut self, message: Message) -> Body {
        Body::Told { id: self.timed_id("prompt"), message }
    }

    fn call(&mut self, item_type: &str, item: &Value) -> Call {
        let name = text_at(item, "/name").unwrap_or(item_type.trim_end_matches("_call"));
        let mut arguments = match ["arguments", "input", "action"].iter().find_map(|key| item.get(key)) {
            Some(Value::String(text)) if item.get("input").is_none() => {
                serde_json::from_str(text).unwrap_or_else(|_| text.as_str().into())
            }
            other => other.cloned().unwrap_or_default(),
        };
        // An MCP server may have a `send_message` of its own, which addresses no agent.
        let foreign =
            text_at(item, "/namespace").filter(|space| *space != "collaboration" && !space.starts_with("multi_agent"));
        let kind = match name {
            _ if foreign.is_some() => Kind::ToolCall,
            "spawn_agent" => Kind::SpawnAgent,
            "send_message" | "send_input" => Kind::SendMessage,
            "followup_task" => Kind::FollowupTask,
            _ => Kind::ToolCall,
        };
        let message = owned_at(&arguments, "/message").filter(|_| kind.is_agent_message()).map(Message::judge);
        if let (Some(Message::Sealed(_)), Some(members)) = (&message, arguments.as_object_mut()) {
            members.remove("message");
        }
        let given_id = owned_at(item, "/call_id").or_else(|| owned_at(item, "/id"));
        let id = match &given_id {
            Some(given) => self.unique_id(given),
            None => self.timed_id(name),
        };
        let call_id = given_id.unwrap_or_else(|| id.clone());
        self.calls.insert(call_id.clone(), (id.clone(), kind));
        let hosted = matches!(item_type, "web_search_call" | "image_generation_call");
        Call {
            id,
            call_id,
            kind,
            tool: foreign.map_or_else(|| name.to_owned(), |space| format!("{space}.{name}")),
            model: self.model.clone(),
            outcome: text_at(item, "/status").filter(|_| hosted).and_then(|status| status.parse().ok()),
            message,
            addressee: owned_at(&arguments, "/target").or_else(|| owned_at(&arguments, "/id")),
            arguments,
        }
    }

    fn read_output(&mut self, item: &Value, bodies: &mut Vec<Body>) {
        let Some(call_id) = text_at(item, "/call_id") else { return };
        let unseen = || (format!("{}/{call_id}", self.head.thread), Kind::ToolCall);
        let (call, kind) = self.calls.get(call_id).cloned().unwrap_or_else(unseen);
        let text = join(texts(&item["output"])).unwrap_or_default();
        let structured: Value = serde_json::from_str(&text).unwrap_or_default();
        let mut outcome = outcome(&text, &structured);
        if kind == Kind::SpawnAgent {
            // A refused spawn answers in plain words.
            let thread = owned_at(&structured, "/agent_id").map(Address::Thread);
            let agent = thread.or_else(|| owned_at(&structured, "/task_name").map(Address::Path));
            let name = owned_at(&structured, "/task_name").or_else(|| owned_at(&structured, "/nickname"));
            outcome = Some(if agent.is_some() { Outcome::Success } else { Outcome::Error });
            bodies.extend(agent.map(|agent| Body::Reached { call: call.clone(), agent, name }));
        }
        bodies.push(Body::Result { call, output: text.into(), outcome });
    }

    fn reached(&self, event: &Value) -> Option<Body> {
        let (details, [call, thread, name]) = match text_at(event, "/type")? {
            "collab_agent_spawn_end" => (event, ["/call_id", "/new_thread_id", "/new_agent_nickname"]),
            "collab_agent_interaction_end" => (event, ["/call_id", "/receiver_thread_id", "/receiver_agent_nickname"]),
            "item_completed" => (&event["item"], ["/id", "/agent_thread_id", "/agent_path"]),
            _ => return None,
        };
        let (call, _) = self.calls.get(text_at(details, call)?)?;
        let agent = Address::Thread(owned_at(details, thread)?);
        Some(Body::Reached { call: call.clone(), agent, name: owned_at(details, name) })
    }

    /// For what has no id of its own. A line number would not do, since a reverted thread has several files.
    fn timed_id(&mut self, what: &str) -> String {
        self.unique_id(&format!("{what}@{}", self.time.map_or(0, Timestamp::micros)))
    }

    fn unique_id(&mut self, name: &str) -> String {
        let times = self.times_used.entry(name.to_owned()).or_default();
        *times += 1;
        if *times == 1 {
            format!("{}/{name}", self.head.thread)
        } else {
            format!("{}/{name}#{times}", self.head.thread)
        }
    }
}

/// Codex has no field for this. Where the output does not say, the outcome stays unknown.
fn outcome(text: &str, structured: &Value) -> Option<Outcome> {
    let mut preamble = text.lines().take(5).take_while(|line| *line != "Output:");
    let stated =
        |line: &str| line.strip_prefix("Process exited with code ").or(line.strip_prefix("Exit code: "))?.parse().ok();
    if let Some(code) = structured["metadata"]["exit_code"].as_i64().or_else(|| preamble.find_map(stated)) {
        return Some(if code == 0 { Outcome::Success } else { Outcome::Error });
    }
    match text.lines().next()? {
        "Script completed" => Some(Outcome::Success),
        "Script failed" => Some(Outcome::Error),
        line if line.ends_with("rejected by user") => Some(Outcome::Denied),
        line if line == "aborted" || line.starts_with("aborted by user") => Some(Outcome::Cancelled),
        _ => None,
    }
}
