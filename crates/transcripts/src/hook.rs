//! What Claude Code and Codex give a hook on its standard input.

use std::path::Path;

use serde_json::Value;
use whosent_evidence::{Kind, Outcome, Timestamp, event::Event, opacity::Holder};

use crate::{
    api::responses,
    claude_code, codex,
    file::{TranscriptFile, sidecar},
    item::{Body, Call, Message, Output},
    json::{first_of, first_text, owned_at, text_at, unpacked},
    lines,
    survey::numbered,
};

/// Codex joins a tool's namespace to its name.
const TEAM_NAMESPACES: [&str; 2] = ["collaboration", "multi_agent_v1"];

pub struct Payload {
    value: Value,
    product: &'static str,
}

impl Payload {
    /// `None` unless it is a JSON object that names its session.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let value = lines::parse(bytes).0.filter(|value| text_at(value, "/session_id").is_some())?;
        let is_codex = value.get("turn_id").is_some()
            || text_at(&value, "/transcript_path").is_some_and(|path| path.contains("rollout-"));
        Some(Self { value, product: if is_codex { codex::PRODUCT } else { claude_code::PRODUCT } })
    }

    pub fn session(&self) -> &str {
        text_at(&self.value, "/session_id").unwrap_or_default()
    }

    pub fn ends_the_session(&self) -> bool {
        self.value["hook_event_name"] == "SessionEnd"
    }

    /// `last_prompt` is the id of the session's newest prompt, which a hook must remember itself.
    pub fn events(&self, now: Timestamp, last_prompt: Option<String>) -> Vec<Event> {
        let (value, agent_id) = (&self.value, text_at(&self.value, "/agent_id"));
        let is_codex = self.product == codex::PRODUCT;
        let id_of =
            |agent: Option<&str>, name: &str| format!("{}/{}/{name}", self.session(), agent.unwrap_or_default());
        let meta = agent_id.filter(|_| !is_codex).map(|id| self.sidecar(id)).unwrap_or_default();
        let spawn = text_at(&meta, "/toolUseId").map(|call| id_of(text_at(&meta, "/parentAgentId"), call));
        let call_id = owned_at(value, "/tool_use_id");
        let id = id_of(agent_id, &call_id.clone().unwrap_or_else(|| now.micros().to_string()));
        let base = Event {
            id: Some(id.clone()),
            time: Some(now),
            session: Some(self.session().into()),
            agents: [self.product.into()]
                .into_iter()
                .chain(agent_id.into_iter().flat_map(|id| self.names(id)))
                .collect(),
            caused_by: if agent_id.is_some() { spawn } else { last_prompt },
            model: owned_at(value, "/model"),
            // A hook sees no agent between its own and the main one, and Codex renames tools for it.
            approximate: Event::APPROXIMATE
                .iter()
                .take(if is_codex { usize::MAX } else { 2 })
                .map(|&name| name.into())
                .collect(),
            ..Event::default()
        };
        let called = |base: &Event| {
            let tool = text_at(value, "/tool_name").unwrap_or("tool");
            let call = call(self.product, call_id.clone(), tool, value["tool_input"].clone());
            let recipient =
                call.addressee.clone().filter(|_| [Kind::SendMessage, Kind::FollowupTask].contains(&call.kind));
            call.into_event(Event { recipient, ..base.clone() })
        };
        let said = |kind: Kind, names: &[&str]| {
            first_text(value, names).map(|text| Event { kind: kind.to_string(), text: Some(text), ..base.clone() })
        };
        match text_at(value, "/hook_event_name").unwrap_or_default() {
            "UserPromptSubmit" => Vec::from_iter(owned_at(value, "/prompt").map(|text| {
                let kind =
                    if claude_code::is_typed(&text) && codex::is_typed(&text) { Kind::Prompt } else { Kind::Context };
                let caused_by = base.caused_by.clone().filter(|_| agent_id.is_some());
                Message::judge(text, Holder::Provider).put_into(Event { kind: kind.to_string(), caused_by, ..base })
            })),
            "PreToolUse" => vec![called(&base)],
            "PostToolUse" | "PostToolUseFailure" => {
                let call = called(&base);
                let result =
                    self.result(&call, Event { id: Some(format!("{id}/result")), caused_by: Some(id), ..base });
                // With its id the call is stored once, and so it is on record even if the hook before it never ran.
                call.call_id.is_some().then_some(call).into_iter().chain([result]).collect()
            }
            "Stop" | "SubagentStop" => Vec::from_iter(said(Kind::Reply, &["last_assistant_message"])),
            "PostCompact" => {
                match Body::maybe_sealed(Kind::Compaction, owned_at(value, "/compact_summary"), None, Holder::Provider)
                {
                    Some(Body::Note(note)) => vec![Event { kind: note.kind, text: note.text, hole: note.hole, ..base }],
                    _ => Vec::new(),
                }
            }
            _ => Vec::new(),
        }
    }

    fn result(&self, call: &Event, base: Event) -> Event {
        let (value, response) = (&self.value, first_of(&self.value, &["tool_response", "error"]));
        let outcome = match self.product {
            _ if value["is_interrupt"] == true => Some(Outcome::Cancelled),
            _ if value["hook_event_name"] == "PostToolUseFailure" => Some(Outcome::Error),
            codex::PRODUCT => response.as_str().and_then(responses::outcome),
            _ => Some(Outcome::Success),
        };
        let kind = text_at(value, "/tool_input/subagent_type").unwrap_or(claude_code::DEFAULT_AGENT_TYPE);
        let started = text_at(response, "/agentId")
            .map(|id| numbered(kind, id))
            .or_else(|| responses::started(&unpacked(response))?.1);
        let recipient = started.filter(|_| call.kind == Kind::SpawnAgent.as_str());
        let base = Event { call_id: call.call_id.clone(), tool: call.tool.clone(), recipient, ..base };
        Output { content: Some(response.clone()), outcome, ..Output::default() }.into_event(base)
    }

    /// The agents below the main one, named as an import of the transcript would name them.
    fn names(&self, agent_id: &str) -> Vec<String> {
        let kind = text_at(&self.value, "/agent_type").unwrap_or("agent");
        if self.product != codex::PRODUCT {
            return vec![numbered(kind, agent_id)];
        }
        let path = first_text(&self.value, &["agent_transcript_path", "transcript_path"]);
        let head = path
            .and_then(|path| TranscriptFile::recognise(path.into()).ok()??.codex_head)
            .filter(|head| head.thread == agent_id);
        match head.map(|head| (head.agent.path, head.agent.name)) {
            Some((Some(path), _)) => {
                path.match_indices('/').skip(2).map(|(end, _)| path[..end].into()).chain([path.clone()]).collect()
            }
            Some((None, Some(name))) => vec![name],
            // The start of its id is a time, which its siblings share.
            _ => vec![format!("{kind}-{}", agent_id.rsplit('-').next().unwrap_or(agent_id))],
        }
    }

    fn sidecar(&self, agent_id: &str) -> Value {
        let main = Path::new(text_at(&self.value, "/transcript_path").unwrap_or_default());
        sidecar(&main.with_extension("").join(format!("subagents/agent-{agent_id}.jsonl")))
    }
}

/// A call as that product names it outside its transcript.
pub(crate) fn call(product: &str, call_id: Option<String>, tool: &str, arguments: Value) -> Call {
    match product {
        codex::PRODUCT => {
            let name = TEAM_NAMESPACES.iter().find_map(|space| tool.strip_prefix(space)).unwrap_or(tool);
            responses::named_call(call_id, (None, name), arguments, None)
        }
        _ => claude_code::among_agents(Call::of_tool(call_id, tool, arguments, None)),
    }
}
