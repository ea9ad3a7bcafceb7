//! What a span is, and what it holds, in each instrumentation's words.

use serde_json::Value;
use whosent_evidence::Outcome;

use super::{
    Span,
    attributes::{SESSION, is_hidden, person_in},
    claude_spans,
};
use crate::json::{first_of, is_filled, join, list, text_at, texts, unpacked};

const CALL_ID: [&str; 4] = ["gen_ai.tool.call.id", "ai.toolCall.id", "tool_call.id", "tool.id"];
const TOOL: [&str; 4] = ["gen_ai.tool.name", "tool.name", "ai.toolCall.name", "traceloop.entity.name"];
const AGENT: [&str; 3] = ["gen_ai.agent.name", "agent.name", "graph.node.id"];
const ARGUMENTS: [&str; 4] =
    ["gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "ai.toolCall.args", "ai.toolCall.input"];
const RESULT: [&str; 4] =
    ["gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "ai.toolCall.result", "output.value"];
const INPUT: [&str; 4] = ["input.value", "traceloop.entity.input", "langfuse.observation.input", "ai.prompt"];
const OUTPUT: [&str; 4] =
    ["output.value", "traceloop.entity.output", "langfuse.observation.output", "ai.toolCall.output"];
/// Each names the kind of a span.
const KINDS: [&str; 6] = [
    "gen_ai.operation.name",
    "openinference.span.kind",
    "traceloop.span.kind",
    "langfuse.observation.type",
    "ai.operationId",
    "llm.request.type",
];
const VERCELS_RUNS: [&str; 4] = ["ai.generateObject", "ai.generateText", "ai.streamObject", "ai.streamText"];
/// Where each instrumentation puts LangGraph's metadata, unless as JSON in `metadata`.
const GRAPH_PREFIXES: [&str; 2] = ["langfuse.observation.metadata.", "traceloop.association.properties."];
pub(super) const HANDOFF_TOOL: &str = "transfer_to_";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Agent,
    /// The span is called an agent, and has no agent's name. Frameworks call many of their inner steps so.
    MaybeAgent,
    Tool,
    Handoff,
    Model,
    Retrieval,
    /// The span only holds other spans together.
    Step,
}

impl Span {
    pub(super) fn role(&self) -> Role {
        let has =
            |prefix: &str| self.attributes.as_object().into_iter().flatten().any(|(key, _)| key.starts_with(prefix));
        let has_messages = ["ai.prompt.messages", "gcp.vertex.agent.llm_request", "gen_ai.completion", "gen_ai.prompt"]
            .into_iter()
            .chain(["gen_ai.input.messages", "gen_ai.output.messages", "llm.input_messages", "llm.output_messages"])
            .any(has);
        let is_handoff_of_sdk =
            self.name.starts_with("handoff to ") && self.text(&TOOL).is_none_or(|tool| tool == self.name);
        match () {
            () if self.name.starts_with(claude_spans::PREFIX) || self.is(&["create_agent"]) => Role::Step,
            () if self.is(&["handoff", "agent_handoff"]) || (self.is(&["TOOL"]) && is_handoff_of_sdk) => Role::Handoff,
            // Google's ADK adds one such span for the calls that it ran side by side.
            () if self.is_tool() && self.tool().starts_with("(merged") => Role::Step,
            () if self.is_tool() => Role::Tool,
            () if self.is(&["retrieval", "RETRIEVER", "retriever"]) => Role::Retrieval,
            // OpenLLMetry has this beside the graph's own span, which holds the work.
            () if has("gen_ai.workflow.nodes") => Role::Step,
            () if self.is(&["invoke_agent"]) || self.attributes["traceloop.span.kind"] == "agent" => Role::Agent,
            () if self.is(&VERCELS_RUNS) || VERCELS_RUNS.contains(&self.name.as_str()) => Role::Agent,
            () if self.is(&["AGENT", "agent"]) && self.text(&AGENT).is_some() => Role::Agent,
            () if self.is(&["AGENT", "agent"]) && !self.is_inner_step() => Role::MaybeAgent,
            () if self.is(&["AGENT", "agent", "CHAIN", "chain", "task", "workflow"]) => Role::Step,
            () if has_messages || !self.messages.is_empty() || self.is(&["generation"]) => Role::Model,
            () => Role::Step,
        }
    }

    /// Whether it says what it is in a way that is known, or names the person or the session.
    pub(super) fn follows_a_convention(&self) -> bool {
        let names_its_kind = KINDS.iter().any(|key| is_filled(&self.attributes[key]));
        names_its_kind
            || self.role() != Role::Step
            || claude_spans::is_known(&self.name)
            || person_in(&self.attributes).is_some()
            || self.text(&SESSION).is_some()
    }

    /// By the keys that `docs/reference/sources.md` counts by.
    pub(crate) fn is_marked_as_tool(&self) -> bool {
        self.is(&["execute_tool", "TOOL"]) || self.attributes.get("ai.toolCall.name").is_some()
    }

    pub(crate) fn has_result_key(&self) -> bool {
        RESULT.iter().any(|key| self.attributes.get(key).is_some())
    }

    pub(super) fn agent_name(&self) -> String {
        let is_vercels = self.name.starts_with("ai.");
        let given = self
            .text(&AGENT)
            .or_else(|| self.text(&["ai.telemetry.functionId", "traceloop.entity.name", "gen_ai.agent.id"]));
        given.unwrap_or_else(|| {
            if is_vercels { self.service() } else { self.name.trim_start_matches("invoke_agent ").into() }
        })
    }

    pub(super) fn service(&self) -> String {
        text_at(&self.resource, "/service.name").unwrap_or("agent").into()
    }

    pub(super) fn tool(&self) -> String {
        self.text(&TOOL).unwrap_or_else(|| self.name.trim_start_matches("execute_tool ").into())
    }

    pub(super) fn stated_call_id(&self) -> Option<String> {
        self.text(&CALL_ID)
    }

    pub(super) fn call_id(&self) -> Option<String> {
        let in_result = || Some(text_at(tool_message(&self.raw_result()?)?, "/tool_call_id")?.to_owned());
        self.stated_call_id()
            .or_else(|| self.graph("lc_tool_call_id").or(self.graph("tool_call_id")).map(Into::into))
            .or_else(in_result)
    }

    /// As the instrumentation wrote them.
    pub(super) fn raw_arguments(&self) -> Value {
        let in_event = self.messages.iter().find(|(kind, _)| kind == "tool.message").map(|(_, body)| &body["content"]);
        let stated = ARGUMENTS.iter().chain(&INPUT).map(|key| &self.attributes[key]).chain(in_event);
        stated.filter(|value| !is_hidden(value)).find(|value| is_filled(value)).map(unpacked).unwrap_or_default()
    }

    /// OpenLLMetry wraps them as the function was called.
    pub(super) fn arguments(&self) -> Value {
        let raw = self.raw_arguments();
        let is_wrapped = self.attributes.get("traceloop.span.kind").is_some();
        let named = [&raw["inputs"], &raw["kwargs"]]
            .into_iter()
            .find(|named| is_wrapped && is_filled(named) && list(&raw["args"]).is_empty());
        named.cloned().unwrap_or(raw)
    }

    pub(super) fn result(&self) -> Option<Value> {
        let raw = self.raw_result()?;
        Some(tool_message(&raw).map(|message| message["content"].clone()).unwrap_or(raw))
    }

    /// Of a tool's span. `None` if the call was put off until someone approves it.
    pub(super) fn outcome(&self) -> Option<Outcome> {
        let class = self.text(&["error.type", "exception.type"]).unwrap_or_default().to_lowercase();
        let is_of = |words: &[&str]| words.iter().any(|word| class.contains(word));
        let result = self.raw_result().unwrap_or_default();
        let reports_failure =
            result["isError"] == true || tool_message(&result).is_some_and(|message| message["status"] == "error");
        let is_marked = self.attributes["langfuse.observation.level"] == "ERROR"
            || self.attributes["gen_ai.task.status"] == "failure";
        match () {
            () if is_of(&["approvalrequired", "calldeferred", "graphinterrupt"]) => None,
            () if self.attributes["gen_ai.tool.status"] == "denied" => Some(Outcome::Denied),
            () if !(self.has_failed || reports_failure || is_marked) => Some(Outcome::Success),
            () if is_of(&["timeout", "timedout", "timed_out", "deadline"]) => Some(Outcome::Timeout),
            () if is_of(&["cancel", "aborterror", "keyboardinterrupt"]) => Some(Outcome::Cancelled),
            () if is_of(&["denied", "rejected", "guardrail"]) => Some(Outcome::Denied),
            () => Some(Outcome::Error),
        }
    }

    /// The agent that this span hands the conversation to, if it is such a span and says.
    pub(super) fn handoff_target(&self) -> Option<String> {
        let named = match self.role() {
            Role::Handoff => {
                self.text(&["gen_ai.handoff.to_agent"]).or(self.name.strip_prefix("handoff to ").map(Into::into))
            }
            _ => Some(self.tool().strip_prefix(HANDOFF_TOOL)?.into()),
        };
        let by_argument = || Some(text_at(&self.arguments(), "/agent_name")?.to_owned());
        named.and_then(|name| if name == "agent" { by_argument() } else { Some(name) }).filter(|name| name != "unknown")
    }

    /// An agent's task, from what its own span was given. CrewAI's input is a dump of the agent, and its output has the task.
    pub(super) fn plain_task(&self) -> Option<String> {
        let described = text_at(&unpacked(&self.attributes["output.value"]), "/description").map(Into::into);
        let input = first_of(&self.attributes, &INPUT);
        described.or_else(|| words_in(input, &["human", "user"])).or_else(|| self.text(&["input.value"]))
    }

    pub(super) fn plain_answer(&self) -> Option<String> {
        let output = unpacked(first_of(&self.attributes, &OUTPUT));
        let is_state = output.get("messages").is_some() || output.get("outputs").is_some();
        words_in(&output, &["ai", "assistant"]).or_else(|| self.text(&["output.value"]).filter(|_| !is_state))
    }

    /// What LangGraph says of the step that this span is in.
    pub(super) fn graph(&self, key: &str) -> Option<&str> {
        let prefixed = || GRAPH_PREFIXES.iter().find_map(|prefix| self.attributes[format!("{prefix}{key}")].as_str());
        // Langfuse writes each value as JSON.
        self.attributes["metadata"][key].as_str().or_else(prefixed).map(|value| value.trim_matches('"'))
    }

    /// OpenInference lists only the first message of a graph's state as its input, which in a later turn is an old one.
    pub(super) fn is_given_graph_state(&self) -> bool {
        self.attributes["input.value"].get("messages").is_some()
    }

    /// Whether it is one of the nodes of the graph that `above` runs.
    pub(super) fn is_node_of(&self, above: &Self) -> bool {
        let name = self.attributes["traceloop.entity.name"].as_str().unwrap_or(&self.name);
        self.graph("langgraph_node") == Some(name)
            && self.graph("langgraph_checkpoint_ns") != above.graph("langgraph_checkpoint_ns")
    }

    fn is(&self, kinds: &[&str]) -> bool {
        KINDS.iter().filter_map(|key| self.attributes[key].as_str()).any(|kind| kinds.contains(&kind))
    }

    fn is_tool(&self) -> bool {
        self.is_marked_as_tool() || self.is(&["tool"])
    }

    /// OpenInference calls each step of LangChain an agent whose name has that word in it, and OpenAI's whole workflow too.
    fn is_inner_step(&self) -> bool {
        let is_langchains = self.name.starts_with("Runnable")
            || self.name.ends_with("Parser")
            || self.graph("langgraph_node").is_some();
        is_langchains || self.scope.ends_with("openai_agents") || self.name == "Agent workflow"
    }

    fn raw_result(&self) -> Option<Value> {
        let in_event = self.messages.iter().find(|(kind, _)| kind == "choice").map(|(_, body)| &body["message"]);
        let mut stated = RESULT.iter().chain(&OUTPUT).filter_map(|key| self.attributes.get(key)).chain(in_event);
        stated.find(|value| !is_hidden(value)).map(unpacked)
    }
}

/// LangChain's message around a tool's result, as each instrumentation writes it out.
fn tool_message(result: &Value) -> Option<&Value> {
    [result, &result["data"], &result["output"]["kwargs"]]
        .into_iter()
        .find(|one| one.get("tool_call_id").is_some() && one.get("content").is_some())
}

/// The words in what a framework was given or gave back: a text, a member that holds one, or the last message in a role.
fn words_in(value: &Value, roles: &[&str]) -> Option<String> {
    const MEMBERS: [&str; 9] = ["messages", "inputs", "outputs", "raw", "output", "input", "prompt", "args", "kwargs"];
    match value {
        Value::String(text) => Some(text.clone()).filter(|text| !text.trim().is_empty() && !is_hidden(value)),
        Value::Object(_) => MEMBERS.iter().find_map(|name| words_in(&value[name], roles)),
        Value::Array(items) if let [only @ Value::String(_)] = &items[..] => words_in(only, roles),
        Value::Array(messages) => messages.iter().rev().find_map(|message| {
            let message =
                [&message["data"], &message["kwargs"]].into_iter().find(|inner| inner.is_object()).unwrap_or(message);
            let role = first_of(message, &["role", "type"]).as_str().or(message[0].as_str())?;
            join(texts(message.get("content").unwrap_or(&message[1]))).filter(|_| roles.contains(&role))
        }),
        _ => None,
    }
}
