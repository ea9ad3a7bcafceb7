//! The log records in which Codex, Claude Code and the GenAI conventions report prompts, replies and calls.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use whosent_analysis::event::Event;
use whosent_evidence::{Author, Gap, Holder, Hole, Kind, Route, Timestamp};

use super::{
    Span,
    attributes::{SESSION, any_value, attributes, drop_installation_id, identifier, integer, person_in, shown, time},
    messages,
    span::{message_event, of_interest},
    threads::{Thread, Threads},
};
use crate::{
    Unread,
    api::responses,
    authorship::{self, Stated},
    codex,
    item::{Address, Body, Note, short_name},
    json::{first_of, list, owned_at, text_at, time_of, unpacked},
};

pub(super) const RESOURCE_LOGS: [&str; 2] = ["resourceLogs", "resource_logs"];
const DETAILS: &str = "gen_ai.client.inference.operation.details";
const REPORTING: [&str; 7] = [
    "claude_code.assistant_response",
    "claude_code.tool_decision",
    "claude_code.tool_result",
    "claude_code.user_prompt",
    "codex.tool_decision",
    "codex.tool_result",
    "codex.user_prompt",
];
/// How the names start of the records that say nothing that an agent was told or did.
const BOOKKEEPING: [&str; 25] = [
    "claude_code.api_",
    "claude_code.at_mention",
    "claude_code.auth",
    "claude_code.compaction",
    "claude_code.feedback_survey",
    "claude_code.hook_",
    "claude_code.internal_error",
    "claude_code.managed_settings",
    "claude_code.mcp_server_",
    "claude_code.permission_mode",
    "claude_code.plugin_",
    "claude_code.retention_",
    "claude_code.skill_",
    "claude_code.subagent_",
    "codex.agent_communication",
    "codex.api_request",
    "codex.auth_",
    "codex.conversation_starts",
    "codex.guardian_",
    "codex.sandbox_outcome",
    "codex.sse_event",
    "codex.startup_",
    "codex.turn_",
    "codex.websocket_",
    "gen_ai.evaluation.",
];

#[derive(Default)]
pub struct Logs {
    pub records: Vec<LogRecord>,
    /// The records that add a model's messages to a span. They wait with its trace.
    pub spans: Vec<Span>,
    /// What these records say of who started whom.
    pub threads: Threads,
}

/// A log record is stored while its agent is not known.
#[derive(Clone, Serialize, Deserialize)]
pub struct LogRecord {
    pub(super) id: String,
    name: String,
    time: Option<Timestamp>,
    trace: Option<String>,
    pub(super) attributes: Value,
    body: Value,
}

/// How well a record can be read with what is known of its agent.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Settled,
    /// Nothing says that it is a sub-agent's, though a later record may.
    Provisional,
    /// The record is a sub-agent's, whose place is not known yet.
    Premature,
}

pub fn logs(document: &Value, unread: &mut Unread) -> Logs {
    let mut logs = Logs::default();
    for group in list(first_of(document, &RESOURCE_LOGS)) {
        let resource = attributes(&super::short_resource(&group["resource"], unread));
        let scopes = list(first_of(group, &["scopeLogs", "scope_logs", "instrumentationLibraryLogs"]));
        for sent in scopes.iter().flat_map(|scope| list(first_of(scope, &["logRecords", "log_records"]))) {
            let Some(record) = LogRecord::read(sent, &resource) else {
                unread.add("a log record that names no known event".into());
                continue;
            };
            record.tell(&mut logs.threads);
            let span_id = identifier(first_of(sent, &["spanId", "span_id"])).filter(|_| record.trace.is_some());
            let is_message = message_event(&record.name).is_some() || record.name == DETAILS;
            match span_id {
                Some(span) if is_message => logs.spans.push(record.into_span(span)),
                _ if is_message || REPORTING.contains(&record.name.as_str()) => logs.records.push(record),
                _ if BOOKKEEPING.iter().any(|start| record.name.starts_with(start)) => {}
                _ => unread.add(format!("a log record of the event {:.60}", record.name)),
            }
        }
    }
    logs
}

impl LogRecord {
    /// The sub-agent that it may be about.
    pub fn thread(&self) -> Option<&str> {
        self.attributes[if self.is_codexs() { "conversation.id" } else { "agent_id" }].as_str()
    }

    pub fn reading(&self, threads: &Threads) -> Reading {
        let is_placed = match self.is_codexs() {
            true => self.thread().is_none_or(|id| threads.0.get(id).is_some_and(|thread| thread.parent.is_some())),
            false => threads.claude_code_chain(self.thread()).1,
        };
        match text_at(&self.attributes, "/agent_name") {
            _ if is_placed => Reading::Settled,
            Some(codex::MAIN_PATH) if self.is_codexs() => Reading::Settled,
            None if self.is_codexs() => Reading::Provisional,
            _ => Reading::Premature,
        }
    }

    pub fn events(&self, threads: &Threads) -> Vec<Event> {
        let base = self.base(threads);
        let text = |key: &str| shown(&self.attributes, &[key]);
        match self.name.split_once('.').unwrap_or_default() {
            ("gen_ai", _) => self.messages(&base),
            (_, "user_prompt") => {
                let author = (base.agents.len() > 1).then_some(Author::Agent);
                numbered(
                    told(text("prompt"), &self.attributes["prompt_length"], author),
                    &format!("{}/1", self.id),
                    &base,
                )
            }
            (_, "assistant_response") => {
                // The harness also has the model write titles, summaries and suggestions.
                let source = text("query_source").unwrap_or("sdk".into());
                let is_reply = ["sdk", "repl_main_thread", "agent"].iter().any(|start| source.starts_with(start));
                let unlogged = || Body::note(Kind::Reply, None, Some(unlogged(&self.attributes["response_length"])));
                numbered(
                    Vec::from_iter(Body::reply(text("response"), None).or_else(unlogged).filter(|_| is_reply)),
                    &self.id,
                    &base,
                )
            }
            ("codex", "tool_decision") => self.codex_decision(base),
            ("codex", _) => self.codex_result(base),
            (_, what) => self.claude_code_call(what == "tool_decision", base),
        }
    }

    fn read(record: &Value, resource: &serde_json::Map<String, Value>) -> Option<Self> {
        let body = any_value(&record["body"]);
        let mut all = resource.clone();
        all.extend(attributes(record));
        // Claude Code has the whole name in the body, and only its end in the attribute.
        let names = [
            body.as_str(),
            all.get("event.name").and_then(Value::as_str),
            first_of(record, &["eventName", "event_name"]).as_str(),
        ];
        let is_known = |name: &&str| {
            ["codex.", "claude_code.", "gen_ai."].iter().any(|start| name.starts_with(start)) && !name.contains(' ')
        };
        let name = names.into_iter().flatten().find(is_known)?.to_owned();
        if name.starts_with("claude_code.") {
            drop_installation_id(&mut all);
        }
        let stamps = ["timeUnixNano", "time_unix_nano", "observedTimeUnixNano", "observed_time_unix_nano"];
        let attributes = Value::from(all);
        Some(Self {
            id: short_name("log", &[&record.to_string()]),
            name,
            time: stamps.iter().find_map(|key| time(&record[key])).or_else(|| time_of(&attributes["event.timestamp"])),
            trace: identifier(first_of(record, &["traceId", "trace_id"])),
            attributes,
            body,
        })
    }

    fn is_codexs(&self) -> bool {
        self.name.starts_with("codex.")
    }

    fn tell(&self, threads: &mut Threads) {
        let attributes = &self.attributes;
        let started = || {
            responses::started(&unpacked(&attributes["output"])).filter(|_| attributes["tool_name"] == "spawn_agent")
        };
        let (child, parent, name) = match self.name.as_str() {
            "codex.agent_communication" if attributes["kind"] == "spawn" => {
                (owned_at(attributes, "/receiver_thread_id"), "/sender_thread_id", None)
            }
            "codex.tool_result" if let Some((Address::Thread(child), name)) = started() => {
                (Some(child), "/conversation.id", name)
            }
            name if name.starts_with("claude_code.") => return threads.learn_from_claude_code(attributes, None),
            _ => return,
        };
        child.into_iter().for_each(|child| {
            _ = threads.learn(child, Thread { parent: owned_at(attributes, parent), name: name.clone() })
        });
    }

    fn base(&self, threads: &Threads) -> Event {
        let attributes = &self.attributes;
        let reading = self.reading(threads);
        let stated = shown(attributes, &SESSION).or(self.trace.clone());
        let (session, agents) = match self.thread() {
            Some(thread) if self.is_codexs() => {
                let (session, agents) = threads.codex_chain(thread, text_at(attributes, "/agent_name"));
                (Some(session), agents)
            }
            _ if self.is_codexs() => (stated, vec![codex::PRODUCT.into()]),
            _ if self.name.starts_with("gen_ai.") => {
                (stated, vec![shown(attributes, &["gen_ai.agent.name", "service.name"]).unwrap_or("agent".into())])
            }
            thread => (stated, threads.claude_code_chain(thread).0),
        };
        let mut approximate = approximate(reading != Reading::Settled || self.name.starts_with("gen_ai."));
        approximate.extend((self.is_codexs() && reading != Reading::Settled).then(|| "session".into()));
        let model = shown(attributes, &["model", "gen_ai.request.model"]);
        Event {
            time: self.time,
            session,
            person: person_in(attributes),
            agents,
            model,
            approximate,
            route: Some(Route::Logs),
            ..Event::default()
        }
    }

    fn into_span(self, parent: String) -> Span {
        let messages = Vec::from_iter(message_event(&self.name).map(|kind| (kind.into(), self.body)));
        let attributes = of_interest(self.attributes.as_object().cloned().unwrap_or_default());
        let resource = json!({"service.name": attributes["service.name"]});
        let trace = self.trace.unwrap_or_default();
        let time = self.time;
        Span { trace, parent: Some(parent), start: time, end: time, attributes, resource, messages, ..Span::default() }
    }

    /// A call that the model asks for is counted by the span that runs it.
    fn messages(&self, base: &Event) -> Vec<Event> {
        let exchange = messages::exchange(&self.clone().into_span(String::new()));
        // Each request repeats the prompts before it.
        let prompt = exchange.last_told().map(|text| {
            let message = crate::item::Message::Readable(text.into());
            let id =
                short_name("log", &[base.session.as_deref().unwrap_or(&self.id), &message.fingerprint().to_string()]);
            (Body::Told(message), id)
        });
        let said = exchange
            .output
            .into_iter()
            .zip(1 + u32::from(prompt.is_some())..)
            .map(|(body, number)| (body, format!("{}/{number}", self.id)));
        prompt
            .into_iter()
            .chain(said)
            .filter_map(|(body, id)| body.into_message(Event { id: Some(id), ..base.clone() }))
            .collect()
    }
}

/// Telemetry cuts and rewords what it reports.
pub(super) fn approximate(is_chain_in_doubt: bool) -> Vec<String> {
    let members = ["agents", "recipient", "tool", "resource", "arguments"];
    members.into_iter().skip(usize::from(!is_chain_in_doubt)).map(Into::into).collect()
}

/// What was submitted as a prompt. `author` is set if that cannot have been the person.
pub(super) fn told(text: Option<String>, length: &Value, author: Option<Author>) -> Vec<Body> {
    let Some(text) = text else {
        let kind = if author.is_some() { Kind::Context } else { Kind::Prompt };
        return vec![Body::Note(Note {
            kind: kind.to_string(),
            author,
            hole: Some(unlogged(length)),
            ..Note::default()
        })];
    };
    authorship::messages([(text.as_str(), author.map_or(Stated::Nothing, Stated::Other))])
}

/// The last has that id, and any before it a number too.
pub(super) fn numbered(bodies: Vec<Body>, id: &str, base: &Event) -> Vec<Event> {
    let last = bodies.len();
    let event = |(body, number): (Body, usize)| {
        body.into_message(Event {
            id: Some(if number == last { id.into() } else { format!("{id}/{number}") }),
            ..base.clone()
        })
    };
    bodies.into_iter().zip(1..).filter_map(event).collect()
}

fn unlogged(length: &Value) -> Hole {
    Hole {
        length: integer(length).and_then(|length| length.try_into().ok()),
        ..Hole::new(Gap::TextNotRecorded, Holder::Nobody)
    }
}
