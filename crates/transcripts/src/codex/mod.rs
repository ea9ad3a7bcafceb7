//! Codex rollouts: with an envelope, without one, and the single document of the TypeScript CLI.

pub(crate) mod calls;
pub(crate) mod ended;

use std::{collections::HashMap, path::Path};

use calls::Calls;
use ended::Ended;
use serde_json::Value;
use whosent_evidence::{Author, Gap, Holder, Hole, Kind, Timestamp};

use crate::{
    api::responses,
    authorship::{self, Stated},
    item::{Address, Agent, Body, Item, Message, Note},
    json::{first_text, is_filled, list, members_named, one_or_many, owned_at, text_at, text_of_part, time_of},
    naming::{Naming, Place},
};

pub(crate) const PRODUCT: &str = "codex";
pub(crate) const MAIN_PATH: &str = "/root";

/// Lines that carry nothing that an agent was told or did.
const BOOKKEEPING: [&str; 7] = [
    "dynamic_tools_updated",
    "inter_agent_communication_metadata",
    "retained_context",
    "security_risk_score",
    "token_usage_record",
    "turn_context",
    "world_state",
];

/// What a rollout's first record says. Later ones of its kind are copies of an ancestor's.
#[derive(Clone, Default)]
pub(crate) struct Head {
    pub thread: String,
    pub agent: Agent,
    forked_from: Option<String>,
    /// Lines with a lower ordinal are context that the agent was given.
    pub own_lines_from: Option<u64>,
    time: Option<Timestamp>,
    instructions: Option<String>,
    /// The thread in whose file its history starts.
    base: Option<String>,
    /// Whether Codex started it for a job of its own, such as a review, and wrote what it was told.
    is_automatic: bool,
}

pub(crate) struct Reader {
    head: Head,
    declared: bool,
    /// Whether the file repeats another thread's history with nothing to say where that ends.
    pub has_unmarked_copy: bool,
    time: Option<Timestamp>,
    model: Option<String>,
    naming: Naming,
    calls: Calls,
    /// A search's results are only in the event that comes before its item.
    search_results: HashMap<String, Value>,
}

impl Head {
    pub fn read(line: &Value) -> Option<Self> {
        let meta = match text_at(line, "/type") {
            Some("session_meta") => &line["payload"],
            None if line["items"].is_array() => &line["session"],
            None if line.get("timestamp").is_some()
                && (line.get("instructions").is_some() || line.get("git").is_some()) =>
            {
                line
            }
            _ => return None,
        };
        let spawn = &meta["source"]["subagent"]["thread_spawn"];
        let either = |pointer| owned_at(meta, pointer).or_else(|| owned_at(spawn, pointer));
        let job =
            ["/source/subagent", "/source/subagent/other", "/source/internal"].iter().find_map(|at| owned_at(meta, at));
        let root = owned_at(meta, "/session_id").filter(|root| job.is_some() && meta["id"] != root.as_str());
        let agent = Agent {
            product: PRODUCT,
            is_placed: true,
            parent: either("/parent_thread_id").or(root),
            session: owned_at(meta, "/session_id"),
            name: either("/agent_path").or_else(|| either("/agent_nickname")).or(job.clone()),
            path: either("/agent_path"),
            account: owned_at(meta, "/creator_user_id"),
            ..Agent::default()
        };
        Some(Self {
            thread: owned_at(meta, "/id")?,
            agent,
            is_automatic: job.is_some(),
            forked_from: owned_at(meta, "/forked_from_id"),
            own_lines_from: meta["subagent_history_start_ordinal"].as_u64(),
            time: time_of(&meta["timestamp"]),
            instructions: owned_at(meta, "/base_instructions/text")
                .or_else(|| first_text(meta, &["base_instructions", "instructions"])),
            base: owned_at(meta, "/history_base/thread_id"),
        })
    }

    /// A rollout whose first line is lost is still known by its name, `rollout-<time>-<thread id>.jsonl`. A head further
    /// down with another id is then its parent's, copied.
    pub fn of(first_sound_line: &Value, path: &Path, follows_damage: bool) -> Self {
        let stem = path.file_prefix().unwrap_or_default().to_string_lossy();
        let is_uuid = |id: &&str| id.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
        let named = stem.get(stem.len().saturating_sub(36)..).filter(is_uuid);
        match Self::read(first_sound_line) {
            Some(head) if !follows_damage || named.is_none_or(|id| id == head.thread) => head,
            copied => {
                let agent = Agent { product: PRODUCT, parent: copied.map(|head| head.thread), ..Agent::default() };
                Self { thread: named.unwrap_or(&stem).to_owned(), agent, ..Self::default() }
            }
        }
    }

    /// The thread whose history this one may repeat.
    pub fn origin(&self) -> Option<&str> {
        self.forked_from.as_deref().or(self.agent.parent.as_deref())
    }
}

pub(crate) fn recognises(line: &Value) -> bool {
    let is_later_line = matches!(text_at(line, "/type"), Some("response_item" | "event_msg" | "turn_context"));
    (is_later_line && line["payload"].is_object()) || line["record_type"] == "state" || Head::read(line).is_some()
}

/// The names below the main agent, for a path such as `/root/tester/helper`.
pub(crate) fn chain_of(path: &str) -> Vec<String> {
    path.match_indices('/').skip(2).map(|(end, _)| path[..end].into()).chain([path.into()]).collect()
}

/// The start of a thread's id is a time, which its siblings share.
pub(crate) fn unnamed(kind: &str, thread: &str) -> String {
    format!("{kind}-{}", thread.rsplit('-').next().unwrap_or(thread))
}

impl Reader {
    pub fn new(head: Head) -> Self {
        let (naming, calls, search_results) = Default::default();
        Self {
            time: head.time,
            head,
            declared: false,
            has_unmarked_copy: false,
            model: None,
            naming,
            calls,
            search_results,
        }
    }

    /// Whether the line is marked as its parent's history.
    pub fn is_inherited(&self, line: &Value) -> bool {
        self.declared && line["ordinal"].as_u64().zip(self.head.own_lines_from).is_some_and(|(at, own)| at < own)
    }

    pub fn note_context(&mut self, line: &Value) {
        self.time = time_of(&line["timestamp"]).or(self.time);
        if line["type"] == "turn_context" {
            self.model = owned_at(line, "/payload/model");
        }
    }

    pub fn read(&mut self, line: &Value) -> Vec<Item> {
        self.note_context(line);
        let mut bodies = if std::mem::replace(&mut self.declared, true) { Vec::new() } else { self.opening() };
        let payload = &line["payload"];
        match text_at(line, "/type") {
            Some("session_meta") => {
                self.has_unmarked_copy |= payload["id"] != self.head.thread && self.head.own_lines_from.is_none();
            }
            Some("response_item") => bodies.extend(self.item(payload)),
            Some("event_msg") => {
                bodies.extend(Ended::read(payload).into_iter().flat_map(|ended| self.calls.see(ended)));
                bodies.extend(self.event(payload));
            }
            Some("inter_agent_communication") => bodies.extend(self.communication(payload)),
            Some("compacted") => {
                let blob = members_named(payload, "encrypted_content").into_iter().find_map(Value::as_str);
                bodies.extend(Body::maybe_sealed(
                    Kind::Compaction,
                    owned_at(payload, "/message"),
                    blob,
                    Holder::Openai,
                ));
            }
            Some(word) if BOOKKEEPING.contains(&word) => {}
            Some(_) if payload.is_null() => bodies.extend(self.item(line)),
            Some(word) => bodies.push(Body::unknown(PRODUCT, word, payload)),
            None => bodies.extend(list(&line["items"]).iter().flat_map(|item| self.item(item))),
        }
        self.items(bodies)
    }

    /// What was still waiting for a later line.
    pub fn finish(&mut self) -> Vec<Item> {
        let bodies = self.calls.finish();
        self.items(bodies)
    }

    fn items(&mut self, bodies: Vec<Body>) -> Vec<Item> {
        let thread = &self.head.thread;
        let mark = self.time.map_or(0, Timestamp::micros).to_string();
        self.naming.items(Place { thread, scope: thread, mark: &mark, time: self.time }, bodies)
    }

    fn opening(&self) -> Vec<Body> {
        let inherits = self.head.own_lines_from.map(|_| "[It was also given its parent's history up to here.]".into());
        let elsewhere = self.head.base.clone().filter(|base| *base != self.head.thread).map(|base| Note {
            kind: Kind::Gap.to_string(),
            text: Some("Its history starts in another rollout, which was not read with this one.".into()),
            hole: Some(Hole::new(Gap::TextNotRecorded, Holder::Nobody)),
            unless_found: Some(base),
            ..Note::default()
        });
        let given = [self.head.instructions.clone(), inherits].map(|text| Body::note(Kind::Context, text, None));
        [Body::Agent(self.head.agent.clone())]
            .into_iter()
            .chain(given.into_iter().flatten())
            .chain(elsewhere.map(Body::Note))
            .collect()
    }

    fn item(&mut self, item: &Value) -> Vec<Body> {
        if item["type"] == "message" && item["role"] == "user" {
            return self.told(item);
        }
        // Before June 2026 a message from another agent was written as JSON inside an assistant message.
        let inner = text_at(item, "/content/0/text").and_then(|text| serde_json::from_str::<Value>(text).ok());
        if let Some(inner) =
            inner.filter(|inner| ["author", "recipient", "trigger_turn"].iter().all(|key| inner.get(key).is_some()))
        {
            return Vec::from_iter(self.communication(&inner));
        }
        let with_results = text_at(item, "/id").and_then(|id| self.search_results.remove(id)).map(|results| {
            let mut item = item.clone();
            item["results"] = results;
            item
        });
        let mut bodies = responses::bodies(with_results.as_ref().unwrap_or(item), self.model.as_deref(), &[]);
        bodies.retain(|body| !matches!(body, Body::Reference(_)));
        bodies.into_iter().flat_map(|body| self.calls.follow(body)).collect()
    }

    fn told(&self, message: &Value) -> Vec<Body> {
        let about_parts = &message["internal_chat_message_metadata_passthrough"]["content_item_metadata"];
        let stated = |part: usize| match text_at(&about_parts[part], "/provenance/type") {
            _ if self.head.is_automatic => Stated::Other(Author::Harness),
            Some("user") => Stated::Person,
            Some("harness" | "tool") => Stated::Other(Author::Harness),
            Some(_) => Stated::Other(Author::Unknown),
            None => Stated::Nothing,
        };
        let parts = one_or_many(&message["content"]).iter().enumerate();
        let stated_texts = parts.filter_map(|(at, part)| Some((text_of_part(part)?, stated(at))));
        let judged = |body| match body {
            Body::Told(Message::Readable(text)) => Body::Told(Message::judge(text, Holder::Openai)),
            other => other,
        };
        authorship::messages(stated_texts).into_iter().map(judged).collect()
    }

    fn communication(&self, message: &Value) -> Option<Body> {
        let body = Message::judge(first_text(message, &["content", "encrypted_content"])?, Holder::Openai);
        let is_task = message["trigger_turn"] == true && self.head.agent.parent.is_some();
        Some(if is_task { Body::Told(body) } else { Body::Heard(body) })
    }

    fn event(&mut self, event: &Value) -> Option<Body> {
        let (details, [call, thread, name]) = match text_at(event, "/type")? {
            "collab_agent_spawn_end" => (event, ["/call_id", "/new_thread_id", "/new_agent_nickname"]),
            "collab_agent_interaction_end" => (event, ["/call_id", "/receiver_thread_id", "/receiver_agent_nickname"]),
            "item_completed" => (&event["item"], ["/id", "/agent_thread_id", "/agent_path"]),
            _ => return None,
        };
        let call_id = owned_at(details, call)?;
        if details["type"] == "WebSearch" && is_filled(&details["results"]) {
            self.search_results.insert(call_id.clone(), details["results"].clone());
        }
        Some(Body::Reached {
            call_id,
            agent: Address::Thread(owned_at(details, thread)?),
            name: owned_at(details, name),
        })
    }
}
