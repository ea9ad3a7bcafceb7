//! The log records that report a tool call, or a decision about one.

use serde_json::{Value, json};
use whosent_analysis::event::Event;
use whosent_evidence::{Kind, Outcome};

use super::{
    attributes::{flag, integer, shown},
    logs::{LogRecord, numbered},
};
use crate::{
    api::responses,
    claude_code::{self, results},
    codex::{self, ended},
    hook,
    item::{Body, Call, Output},
    json::{first_text, owned_at, text_at, unpacked},
};

impl LogRecord {
    /// A call that was allowed is reported by its result. One that was refused has only its decision.
    pub(super) fn claude_code_call(&self, is_decision: bool, base: Event) -> Vec<Event> {
        let attributes = &self.attributes;
        let parameters = unpacked(&self.attributes["tool_parameters"]);
        let mcp = text_at(&parameters, "/mcp_server_name").zip(text_at(&parameters, "/mcp_tool_name"));
        let tool =
            mcp.map(|(server, tool)| format!("mcp__{server}__{tool}")).or_else(|| owned_at(attributes, "/tool_name"));
        let arguments = match (unpacked(&attributes["tool_input"]), parameters.get("full_command")) {
            (Value::Object(input), _) => input.into(),
            (_, Some(command)) => json!({"command": command}),
            (input, None) => {
                if input.is_null() && mcp.is_none() {
                    parameters.clone()
                } else {
                    input
                }
            }
        };
        let call_id = owned_at(attributes, "/tool_use_id");
        let call = hook::call(claude_code::PRODUCT, call_id.clone(), &tool.unwrap_or("tool".into()), arguments);
        if !is_decision {
            let outcome = claude_code_outcome(flag(&attributes["success"]), attributes, &call.arguments);
            return self.called(call, first_text(attributes, &["output", "error"]), Event { outcome, ..base });
        }
        let decision = results::decision(
            call_id.as_deref().unwrap_or(&self.id),
            text_at(attributes, "/source").unwrap_or_default(),
        );
        let link = Event { id: Some(format!("{}/decision", self.id)), tool: Some(call.tool.clone()), ..base.clone() };
        let refused = (attributes["decision"] == "reject")
            .then(|| self.called(call, None, Event { outcome: Some(Outcome::Denied), ..base }));
        refused.into_iter().flatten().chain(decision.and_then(|decision| decision.into_message(link))).collect()
    }

    fn codex_call(&self) -> Call {
        let space = text_at(&self.attributes, "/tool_namespace").filter(|&space| space != "functions");
        let call_id = owned_at(&self.attributes, "/call_id");
        let tool = text_at(&self.attributes, "/tool_name").unwrap_or("tool");
        let arguments = unpacked(&self.attributes["arguments"]);
        match space {
            Some(space) => responses::named_call(call_id, (Some(space), tool), arguments, None),
            None => hook::call(codex::PRODUCT, call_id, tool, arguments),
        }
    }

    /// `success` says only that the tool answered. A command's exit code is in the answer.
    pub(super) fn codex_result(&self, base: Event) -> Vec<Event> {
        let call = self.codex_call();
        let output = shown(&self.attributes, &["output"]);
        if call.tool == ended::SCRIPT_TOOL && ended::calls_tools(&call.arguments) {
            return numbered(vec![codex::calls::script_note(&call.arguments, output.map(Into::into))], &self.id, &base);
        }
        let text = output.as_deref().unwrap_or_default();
        let is_command =
            call.arguments.get("cmd").or(call.arguments.get("command")).is_some() || call.tool == "write_stdin";
        let outcome = match (responses::outcome(text), flag(&self.attributes["success"])) {
            (Some(Outcome::Success) | None, Some(false)) => Some(Outcome::Error),
            (None, Some(true)) if !is_command => Some(Outcome::Success),
            (stated, _) => stated,
        };
        let started = responses::started(&unpacked(&text.into())).filter(|_| call.kind == Kind::SpawnAgent);
        let recipient =
            started.and_then(|(_, name)| name).or(call.addressee.clone().filter(|_| call.kind.is_agent_message()));
        let answers = codex::calls::answers(&text.into()).filter(|_| call.tool == codex::calls::QUESTION_TOOL);
        let answer = numbered(Vec::from_iter(answers.map(Body::Typed)), &format!("{}/answer", self.id), &base);
        self.called(call, output, Event { outcome, recipient, ..base }).into_iter().chain(answer).collect()
    }

    /// The call itself is reported by its result, which cannot always tell a refusal from a failure.
    pub(super) fn codex_decision(&self, base: Event) -> Vec<Event> {
        let call = self.codex_call();
        let decision = text_at(&self.attributes, "/decision").unwrap_or_default();
        let Some(call_id) = call.call_id else { return Vec::new() };
        let base = Event { id: Some(self.id.clone()), call_id: Some(call_id.clone()), tool: Some(call.tool), ..base };
        let is_allowed = decision.starts_with("approved");
        let outcome = match decision {
            "denied" => Some(Outcome::Denied),
            "abort" => Some(Outcome::Cancelled),
            "timed_out" => Some(Outcome::Timeout),
            _ => None,
        };
        // `codex exec` has nobody to ask, and says all the same that the user refused.
        let is_the_persons = text_at(&self.attributes, "/source")
            .is_some_and(|source| source.eq_ignore_ascii_case("user"))
            && self.attributes["originator"] != "codex_exec";
        let by_person = match decision {
            _ if is_allowed => Some(Body::approval(&call_id)),
            "denied" | "abort" => Some(Body::refusal(&call_id)),
            _ => None,
        };
        let oversight =
            numbered(Vec::from_iter(by_person.filter(|_| is_the_persons)), &format!("{}/decision", self.id), &base);
        let ended = outcome.map(|outcome| Output { outcome: Some(outcome), ..Output::default() }.into_event(base));
        ended.into_iter().chain(oversight).collect()
    }

    fn called(&self, call: Call, output: Option<String>, base: Event) -> Vec<Event> {
        let link = Event {
            id: Some(format!("{}/result", self.id)),
            caused_by: Some(self.id.clone()),
            call_id: call.call_id.clone(),
            ..base.clone()
        };
        let result = output.map(|text| {
            Output { content: Some(text.into()), outcome: base.outcome, ..Output::default() }.into_event(link)
        });
        [call.into_event(Event { id: Some(self.id.clone()), ..base }).judged()].into_iter().chain(result).collect()
    }
}

/// A command that is put into the background, or outlasts its time, is reported as a success while it still runs.
pub(super) fn claude_code_outcome(is_success: Option<bool>, attributes: &Value, arguments: &Value) -> Option<Outcome> {
    const DEFAULT_TIMEOUT_MS: i64 = 120_000;
    let limit = arguments["timeout"].as_i64().unwrap_or(DEFAULT_TIMEOUT_MS);
    let is_overdue = integer(&attributes["duration_ms"]).is_some_and(|duration| duration >= limit);
    let may_still_run = arguments.get("command").is_some() && (is_overdue || arguments["run_in_background"] == true);
    if is_success? { (!may_still_run).then_some(Outcome::Success) } else { Some(claude_code_failure(attributes)) }
}

/// Of a call that ran.
fn claude_code_failure(attributes: &Value) -> Outcome {
    let class = first_text(attributes, &["error_class", "error_type"]).unwrap_or_default();
    match results::failure_in(text_at(attributes, "/error").unwrap_or_default()) {
        _ if class.contains("Abort") => Outcome::Cancelled,
        _ if class.contains("Timeout") => Outcome::Timeout,
        Outcome::Denied => Outcome::Error,
        failure => failure,
    }
}
