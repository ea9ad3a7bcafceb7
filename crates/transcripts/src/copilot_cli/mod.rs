//! GitHub Copilot CLI's `events.jsonl`, in which the events of a session and of its sub-agents are interleaved.

mod agents;
mod calls;

use std::collections::HashSet;

use agents::Agents;
use calls::Calls;
use serde_json::Value;
use whosent_evidence::{Author, Holder, Kind, Outcome};

use crate::{
    authorship::{self, Stated},
    claude_code::STOPPED,
    copied::CopiedHistory,
    item::{Address, Body, Fingerprint, Item, Message, fingerprint},
    json::{first_of, is_filled, list, owned_at, text_at, time_of},
    naming::{Naming, Place},
};

const PRODUCT: &str = "copilot-cli";
/// The members in which a message keeps reasoning that only the provider can read.
pub(crate) const SEALED_REASONING: [&str; 2] = ["reasoningOpaque", "encryptedContent"];

/// Events that carry nothing that an agent was told or did, or that repeat other events.
const BOOKKEEPING: [&str; 25] = [
    "assistant.turn_end",
    "assistant.turn_start",
    "external_tool.requested",
    "hook.end",
    "permission.requested",
    "session.auto_mode_resolved",
    "session.binary_asset",
    "session.compaction_start",
    "session.context_changed",
    "session.info",
    "session.model_change",
    "session.plan_changed",
    "session.shutdown",
    "session.start",
    "session.task_complete",
    "session.usage_checkpoint",
    "session.usage_record",
    "session.warning",
    "session.workspace_file_changed",
    "subagent.completed",
    "subagent.configured",
    "subagent.deselected",
    "subagent.selected",
    "subagent.started",
    "tool_search.activated",
];

pub(crate) struct Reader {
    naming: Naming,
    seen: HashSet<Fingerprint>,
    fork: CopiedHistory,
    agents: Agents,
    calls: Calls,
    /// Whether this version names the model of each answer.
    names_models: bool,
}

pub(crate) fn recognises(line: &Value) -> bool {
    let is_known = matches!(text_at(line, "/type"), Some("session.start" | "user.message" | "assistant.message"));
    is_known && line["data"].is_object() && line["id"].is_string() && line.get("parentId").is_some()
}

impl Reader {
    /// `None` unless the event starts a session.
    pub fn new(start: &Value) -> Option<Self> {
        let session = owned_at(start, "/data/sessionId").filter(|_| start["type"] == "session.start")?;
        Some(Self {
            naming: Naming::default(),
            seen: HashSet::new(),
            fork: CopiedHistory::before(time_of(&start["data"]["startTime"])),
            agents: Agents::new(session),
            calls: Calls::default(),
            names_models: false,
        })
    }

    /// `None` if the line is not understood.
    pub fn read(&mut self, event: &Value) -> Option<Vec<Item>> {
        let word = text_at(event, "/type")?;
        let mark = text_at(event, "/id")?;
        if event["ephemeral"] == true || !self.seen.insert(fingerprint(&[mark])) {
            return Some(Vec::new());
        }
        let time = time_of(&event["timestamp"]);
        let copied = (word != "session.start").then(|| self.fork.replace(time)).flatten();
        let placed = match copied {
            Some(bodies) => on(self.agents.session(), bodies),
            None => self.bodies(word, event),
        };
        // Each agent has its own model, and two of them may give their calls the same id.
        let name = |(thread, body): (String, Body)| {
            self.naming.items(Place { thread: &thread, scope: &thread, mark, time }, [body])
        };
        Some(placed.into_iter().flat_map(name).collect())
    }

    fn bodies(&mut self, word: &str, event: &Value) -> Vec<Placed> {
        let data = &event["data"];
        let (thread, mut placed) = self.agents.thread_of(event);
        let is_main = thread == self.agents.session();
        let note = |kind, pointer| on(&thread, Body::note(kind, owned_at(data, pointer), None));
        placed.extend(match word {
            "user.message" => on(&thread, told(data, is_main)),
            "assistant.message" => self.answer(&thread, data),
            "assistant.reasoning" => note(Kind::Reasoning, "/content"),
            "system.message" | "skill.invoked" => note(Kind::Context, "/content"),
            "session.error" => note(Kind::Context, "/message"),
            "session.compaction_complete" => note(Kind::Compaction, "/summaryContent"),
            "system.notification" => {
                let ended = self.calls.shell_ended(text_at(data, "/kind/shellId"), data["kind"]["exitCode"].as_i64());
                note(Kind::Context, "/content").into_iter().chain(ended).collect()
            }
            "tool.execution_start" if self.calls.is_missing(&thread, data) => {
                self.call(&thread, data, "/toolName", text_at(data, "/model"))
            }
            "tool.execution_start" => Vec::new(),
            "tool.execution_complete" => self.calls.end(&thread, data),
            "tool.user_requested" => {
                let text = format!("The person ran {} with {}", data["toolName"], data["arguments"]);
                on(&thread, Body::note(Kind::Context, Some(text), None))
            }
            "permission.completed" => self.calls.decision(&thread, data),
            "hook.start" => self.calls.hooked(&thread, data),
            "subagent.failed" => {
                let failed = |call_id| Body::Ran { call_id, outcome: Some(Outcome::Error), arguments: None };
                Vec::from_iter(self.agents.spawn_of(&thread).map(|(parent, call_id)| (parent, failed(call_id))))
            }
            "abort" if is_main && matches!(text_at(data, "/reason"), Some("user_initiated" | "user initiated")) => {
                on(&thread, Body::note(Kind::Stop, Some(STOPPED.into()), None))
            }
            "session.resume" => {
                self.calls.forget_shells();
                Vec::new()
            }
            _ if BOOKKEEPING.contains(&word) => Vec::new(),
            _ => on(&thread, [Body::unknown(PRODUCT, word, data)]),
        });
        placed
    }

    fn answer(&mut self, thread: &str, message: &Value) -> Vec<Placed> {
        let model = text_at(message, "/model");
        let blob = first_of(message, &SEALED_REASONING).as_str();
        let hosted = &message["serverTools"];
        let said = [
            Body::maybe_sealed(Kind::Reasoning, owned_at(message, "/reasoningText"), blob, Holder::Provider),
            is_filled(hosted).then(|| Body::unknown(PRODUCT, "serverTools", hosted)),
            Body::reply(owned_at(message, "/content").filter(|text| !text.trim().is_empty()), model),
        ];
        let mut placed = on(thread, said.into_iter().flatten());
        self.names_models |= model.is_some();
        // When work in the background ends, the harness fetches its output with a request in the model's role.
        let is_by_harness = self.names_models && model.is_none();
        let is_fetch = |request: &Value| text_at(request, "/name").is_some_and(|tool| tool.starts_with("read_"));
        for request in list(&message["toolRequests"]).iter().filter(|request| !(is_by_harness && is_fetch(request))) {
            placed.extend(self.call(thread, request, "/name", model));
        }
        placed
    }

    /// `tool` points to the tool's name in the request.
    fn call(&mut self, thread: &str, request: &Value, tool: &str, model: Option<&str>) -> Vec<Placed> {
        let call = self.calls.start(thread, request, text_at(request, tool).unwrap_or("tool"), model);
        let mut reached = None;
        match (call.kind, call.call_id.clone()) {
            (Kind::SpawnAgent, Some(call_id)) => self.agents.expect(thread, call_id),
            (Kind::SendMessage, Some(call_id)) => {
                let recipient = call.addressee.as_deref().and_then(|id| self.agents.known(id));
                reached = recipient.map(|agent| Body::Reached { call_id, agent: Address::Thread(agent), name: None });
            }
            _ => {}
        }
        on(thread, [Body::Call(call)].into_iter().chain(reached))
    }
}

/// A body with the thread that it belongs to. One agent's event can be about another's call.
type Placed = (String, Body);

fn on(thread: &str, bodies: impl IntoIterator<Item = Body>) -> Vec<Placed> {
    bodies.into_iter().map(|body| (thread.to_owned(), body)).collect()
}

/// Other agents, skills, timers and the autopilot also write as the user. All but the last name a `source`.
fn told(message: &Value, is_main: bool) -> Vec<Body> {
    let text = text_at(message, "/content").unwrap_or_default();
    let stated = match text_at(message, "/source") {
        _ if message["isAutopilotContinuation"] == true => Stated::Other(Author::Harness),
        Some(source) if source.starts_with("agent-") => Stated::Other(Author::Agent),
        Some(source) if source.starts_with("skill-") || source == "system" => Stated::Other(Author::Harness),
        None | Some("user") if is_main => Stated::Nothing,
        _ => Stated::Other(Author::Unknown),
    };
    let said = match stated {
        _ if text.trim().is_empty() => Vec::new(),
        Stated::Other(Author::Agent) if !is_main => vec![Body::Told(Message::Readable(text.into()))],
        _ => authorship::messages([(text, stated)]),
    };
    Body::note(Kind::Context, additions(message, text), None).into_iter().chain(said).collect()
}

/// What the harness sent with a message, such as attached files, if it is more than the time of day.
fn additions(message: &Value, text: &str) -> Option<String> {
    let sent = text_at(message, "/transformedContent")?;
    let after_time = sent.strip_prefix("<current_datetime>").and_then(|rest| rest.split_once("</current_datetime>"));
    let added = after_time.map_or(sent, |(_, rest)| rest).replacen(text, "", 1);
    Some(added.trim().to_owned()).filter(|added| !added.is_empty())
}
