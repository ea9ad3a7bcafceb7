//! What Claude Code and Codex give a hook on its standard input.
//!
//! A hook is not told how every call ended. So it remembers the calls that it has reported, and each later run of it
//! looks for their ends in the transcript.

mod agents;
mod memory;
mod transcript;

pub use memory::Memory;
use memory::OpenCall;
use serde_json::Value;
use whosent_analysis::event::Event;
use whosent_evidence::{Author, Holder, Kind, Outcome, Timestamp};

use crate::{
    api::responses,
    authorship::{self, Stated},
    claude_code::{self, results},
    codex,
    item::{Body, Call, Output, fingerprint},
    json::{join, list, owned_at, text_at, texts, unpacked},
    lines,
    survey::numbered,
};

/// Codex joins a tool's namespace to its name.
const TEAM_NAMESPACES: [&str; 2] = ["collaboration", "multi_agent_v1"];
/// These record nothing of their own.
const QUIET_EVENTS: [&str; 7] =
    ["Notification", "PermissionRequest", "PreCompact", "SessionEnd", "SessionStart", "StopFailure", "SubagentStart"];

pub struct Payload {
    value: Value,
    product: &'static str,
}

/// One run of the hook.
struct Run<'a> {
    payload: &'a Payload,
    memory: &'a mut Memory,
    /// What all its events share. The id is for one that belongs to no call.
    base: Event,
    events: Vec<Event>,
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

    pub fn product(&self) -> &'static str {
        self.product
    }

    pub fn is_prompt(&self) -> bool {
        self.value["hook_event_name"] == "UserPromptSubmit"
    }

    /// Only the transcript has it, so it is looked for once a turn.
    pub fn product_version(&self) -> Option<String> {
        transcript::version_in(
            text_at(&self.value, "/transcript_path").filter(|_| self.value["hook_event_name"] == "Stop")?,
        )
    }

    pub fn ends_the_session(&self) -> bool {
        self.value["hook_event_name"] == "SessionEnd"
    }

    /// `memory` is the session's, as the last run of the hook left it.
    pub fn events(&self, now: Timestamp, memory: &mut Memory) -> Vec<Event> {
        let place = self.place(memory);
        let base = Event {
            id: Some(self.id_of(self.agent_id(), &now.micros().to_string())),
            time: Some(now),
            session: Some(self.session().into()),
            agents: place.agents,
            caused_by: place.cause,
            model: owned_at(&self.value, "/model"),
            approximate: Vec::from_iter((!place.is_certain).then(|| "agents".into())),
            ..Event::default()
        };
        let mut run = Run { payload: self, memory, base, events: Vec::new() };
        run.read();
        run.catch_up();
        if self.is_prompt() && self.agent_id().is_none() {
            run.memory.forget_ended_calls();
        }
        run.events
    }

    fn is_codex(&self) -> bool {
        self.product == codex::PRODUCT
    }

    fn agent_id(&self) -> Option<&str> {
        text_at(&self.value, "/agent_id")
    }

    fn id_of(&self, agent: Option<&str>, name: &str) -> String {
        format!("{}/{}/{name}", self.session(), agent.unwrap_or_default())
    }
}

impl Run<'_> {
    fn read(&mut self) {
        let value = &self.payload.value;
        match text_at(value, "/hook_event_name").unwrap_or("none") {
            "UserPromptSubmit" => self.submitted(),
            "PreToolUse" | "PreSkillShellCommand" => _ = self.report_call(value, None),
            "PostToolUse" => self.returned(),
            "PostToolUseFailure" => {
                let is_interrupted = value["is_interrupt"] == true;
                let failure = results::failure_in(text_at(value, "/error").unwrap_or_default());
                // The call ran, so no words in its answer make it a refusal.
                let failure = if failure == Outcome::Denied { Outcome::Error } else { failure };
                self.report_end(
                    value,
                    &value["error"],
                    Some(if is_interrupted { Outcome::Cancelled } else { failure }),
                );
            }
            "PermissionDenied" => _ = self.report_end(value, &value["reason"], Some(Outcome::Denied)),
            "PostToolBatch" => list(&value["tool_calls"]).iter().for_each(|call| self.never_ran(call)),
            "Stop" | "SubagentStop" => self.say(Body::reply(owned_at(value, "/last_assistant_message"), None)),
            "PostCompact" => {
                let summary = owned_at(value, "/compact_summary");
                let holder = Holder::Provider;
                self.say(Body::maybe_sealed(Kind::Compaction, summary, None, holder));
            }
            "Interrupt" => {
                self.say(Body::note(Kind::Stop, (value["source"] == "user").then(|| claude_code::STOPPED.into()), None))
            }
            name if QUIET_EVENTS.contains(&name) => {}
            name => self.say([Body::unknown("hook", name, value)]),
        }
    }

    fn submitted(&mut self) {
        let value = &self.payload.value;
        let text = text_at(value, "/prompt").unwrap_or_default();
        let stated = match self.payload.agent_id() {
            Some(_) => Stated::Other(Author::Agent),
            None => text_at(value, "/source").map_or(Stated::Nothing, claude_code::stated_by_source),
        };
        self.say(authorship::messages([(text, stated)]));
        results::notification(text).into_iter().for_each(|ended| self.learn(ended));
    }

    fn say(&mut self, bodies: impl IntoIterator<Item = Body>) {
        for body in bodies {
            let id = self
                .base
                .id
                .as_ref()
                .map(|id| if self.events.is_empty() { id.clone() } else { format!("{id}/{}", self.events.len()) });
            let Some(mut event) = body.into_message(Event { id, ..self.base.clone() }) else { continue };
            if event.kind == Kind::Prompt.as_str() {
                event.caused_by = None;
                self.memory.last_prompt = event.id.clone();
            }
            self.events.push(event);
        }
    }

    /// Reports the call unless it was reported with these arguments. Another hook may have replaced them since.
    fn report_call(&mut self, named: &Value, outcome: Option<Outcome>) -> Event {
        let payload = self.payload;
        let call_id = owned_at(named, "/tool_use_id");
        let call = call(
            payload.product,
            call_id.clone(),
            text_at(named, "/tool_name").unwrap_or("tool"),
            named["tool_input"].clone(),
        );
        let recipient = call.addressee.clone().filter(|_| [Kind::SendMessage, Kind::FollowupTask].contains(&call.kind));
        let id = call_id.as_ref().map(|call_id| payload.id_of(payload.agent_id(), call_id)).or(self.base.id.clone());
        let mut event = call.into_event(Event { id, recipient, ..self.base.clone() });
        // Codex renames tools and reshapes their arguments for a hook.
        let reworded = ["recipient", "tool", "resource", "arguments"].into_iter().filter(|_| payload.is_codex());
        event.approximate.extend(reworded.map(Into::into));
        let Some(call_id) = call_id else {
            // With no id, a later report could not be told from another call.
            self.events.extend((payload.value["hook_event_name"] == "PreToolUse").then(|| event.clone()));
            return event;
        };
        let input = fingerprint(&[&named["tool_input"].to_string()]);
        match self.memory.call(&call_id) {
            Some(open) if open.input == input => {}
            Some(open) => {
                open.input = input;
                self.events.push(Event { outcome, ..event.clone() });
            }
            None => {
                self.memory.open(OpenCall::of(call_id, &event, input, payload.transcript()));
                self.events.push(event.clone());
            }
        }
        event
    }

    fn report_end(&mut self, named: &Value, content: &Value, outcome: Option<Outcome>) -> Event {
        let call = self.report_call(named, outcome);
        let output = Output { content: Some(content.clone()), outcome, ..Output::default() };
        if let Some(open) = call.call_id.as_ref().and_then(|id| self.memory.call(id)) {
            open.has_result = true;
            open.outcome = outcome;
        }
        let link = Event {
            id: call.id.as_ref().map(|id| format!("{id}/result")),
            caused_by: call.id.clone(),
            ..self.base.clone()
        };
        self.events.push(output.into_event(Event { call_id: call.call_id.clone(), tool: call.tool.clone(), ..link }));
        call
    }

    fn returned(&mut self) {
        let payload = self.payload;
        let value = &self.payload.value;
        let response = &value["tool_response"];
        let tool = text_at(value, "/tool_name").unwrap_or_default();
        let outcome = match response.as_str() {
            _ if response["isError"] == true => Some(Outcome::Error),
            _ if !payload.is_codex() => results::outcome_of(response),
            // This is the command's own output, which says nothing of how it ended.
            _ if tool == "Bash" => None,
            Some(text) => responses::outcome(text).or(Some(Outcome::Success)),
            None => Some(Outcome::Success),
        };
        let whole = text_at(response, "/persistedOutputPath").filter(|_| tool == "Bash");
        let whole = whole.and_then(|named| results::side_file(&payload.session_folder(), named));
        let call = self.report_end(value, &whole.map_or_else(|| response.clone(), Value::String), outcome);
        if call.kind == Kind::SpawnAgent.as_str() {
            let kind = text_at(value, "/tool_input/subagent_type").unwrap_or(claude_code::DEFAULT_AGENT_TYPE);
            let started = text_at(response, "/agentId").map(|id| numbered(kind, id));
            let started = started.or_else(|| responses::started(&unpacked(response))?.1);
            self.memory.note_spawn(started.as_ref(), &call);
            self.events.last_mut().into_iter().for_each(|result| result.recipient.clone_from(&started));
        }
        let answers = match tool {
            results::QUESTION_TOOL => results::answers(response),
            codex::calls::QUESTION_TOOL => codex::calls::answers(response),
            _ => None,
        };
        call.call_id.zip(answers).into_iter().for_each(|(call_id, text)| self.learn(Body::Answer { call_id, text }));
    }

    /// A call of a batch for which no other hook came did not run, and its answer says why.
    fn never_ran(&mut self, named: &Value) {
        let Some(call_id) = text_at(named, "/tool_use_id") else { return };
        if self.memory.call(call_id).is_some_and(|open| open.has_result) {
            return;
        }
        let response = &named["tool_response"];
        let text = join(texts(response)).unwrap_or_default();
        let outcome = Some(results::failure_in(&text))
            .filter(|&outcome| outcome != Outcome::Error || text.starts_with("<tool_use_error>"));
        self.report_end(named, response, outcome);
        // Whether a person refused it is left to the transcript, which says who decided.
        let words = results::feedback_in(&text).map(|text| Body::Answer { call_id: call_id.into(), text });
        let refusal =
            results::refusal_in(call_id, &text).filter(|_| words.is_some() || !self.payload.transcript().is_file());
        refusal.into_iter().chain(words).for_each(|body| self.learn(body));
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
