//! A file's calls and opaque items, counted by type and key alone, so that other tools can count the same.
//! `docs/reference/sources.md` has the rules. Findings go by values instead.

use std::ops::AddAssign;

use serde::Serialize;
use serde_json::Value;

use crate::{
    Format,
    api::{chat, gemini, request_and_response},
    copilot_cli,
    json::{first_of, is_filled, list, members_named, text_at, unpacked},
    opencode, otlp,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Counts {
    pub tool_calls: u64,
    pub opaque_items: u64,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.tool_calls += other.tool_calls;
        self.opaque_items += other.opaque_items;
    }
}

impl Counts {
    pub(crate) fn of(format: Format, line: &Value) -> Self {
        let (request, response) = request_and_response(line);
        let mut counts = match format {
            Format::ClaudeCode if line["type"] == "assistant" => blocks(&line["message"]),
            Format::ClaudeCode => Self::default(),
            Format::AnthropicMessages => blocks(response),
            Format::Codex => codex(line),
            // Its lines repeat each call, so the file's reader counts them.
            Format::GeminiCli => Self::default(),
            Format::CopilotCli if line["type"] == "assistant.message" => Self {
                tool_calls: list(&line["data"]["toolRequests"]).len() as u64,
                opaque_items: is_filled(first_of(&line["data"], &copilot_cli::SEALED_REASONING)).into(),
            },
            Format::CopilotCli => Self::default(),
            Format::Opencode => {
                let parts = Vec::from_iter(list(&line["messages"]).iter().flat_map(|message| list(&message["parts"])));
                let is_sealed =
                    |part: &&Value| part["type"] == "reasoning" && opencode::sealed_reasoning(part).is_some();
                tally(&parts, |part| part["type"] == "tool", is_sealed)
            }
            Format::OpenaiResponses => tally(list(&response["output"]), is_call, |item| {
                is_filled(&item["encrypted_content"])
                    || (item["type"] == "web_search_call" && !is_filled(&item["results"]))
            }),
            Format::ChatCompletions => {
                let messages = || list(&response["choices"]).iter().map(|choice| &choice["message"]);
                let opaque_items = messages().filter_map(chat::blob).count() as u64;
                Self { tool_calls: messages().flat_map(chat::calls).count() as u64, opaque_items }
            }
            Format::Gemini => parts_and_steps(response),
            Format::Otlp => {
                let spans = otlp::spans(line, &mut Default::default());
                tally(&spans, otlp::Span::is_marked_as_tool, |span| span.is_marked_as_tool() && !span.has_result_key())
            }
            Format::Crumb => Self { tool_calls: 1, opaque_items: 0 },
        };
        let goes_on = |body: &Value| is_filled(first_of(body, &["previous_response_id", "previous_interaction_id"]));
        counts.opaque_items += u64::from(goes_on(request) || goes_on(response));
        counts
    }
}

fn tally<T>(items: &[T], is_call: impl Fn(&T) -> bool, is_opaque: impl Fn(&T) -> bool) -> Counts {
    let count = |test: &dyn Fn(&T) -> bool| items.iter().filter(|item| test(item)).count() as u64;
    Counts { tool_calls: count(&is_call), opaque_items: count(&is_opaque) }
}

fn is_call(item: &Value) -> bool {
    text_at(item, "/type").is_some_and(|word| word.ends_with("_call"))
}

fn has_blob(value: &Value) -> bool {
    members_named(value, "encrypted_content").into_iter().any(is_filled)
}

fn blocks(message: &Value) -> Counts {
    tally(
        list(&message["content"]),
        |block| matches!(text_at(block, "/type"), Some("tool_use" | "server_tool_use" | "mcp_tool_use")),
        |block| is_filled(&block["signature"]) || block["type"] == "redacted_thinking" || has_blob(block),
    )
}

fn codex(line: &Value) -> Counts {
    let items = match (text_at(line, "/type"), line.get("payload")) {
        (Some("compacted"), _) => return Counts { tool_calls: 0, opaque_items: has_blob(line).into() },
        (Some("response_item"), Some(item)) => std::slice::from_ref(item),
        (_, Some(_)) => &[],
        (None, None) => list(&line["items"]),
        (Some(_), None) => std::slice::from_ref(line),
    };
    let has_sealed_message = |item: &Value| {
        item["type"] == "function_call"
            && text_at(&unpacked(&item["arguments"]), "/message").is_some_and(|text| text.starts_with("gAAAAA"))
    };
    tally(items, is_call, |item| has_blob(item) || item["type"] == "web_search_call" || has_sealed_message(item))
}

fn parts_and_steps(response: &Value) -> Counts {
    let mut counts = tally(list(gemini::steps(response)), is_call, |step| {
        is_filled(&step["signature"]) || step["type"] == "google_search_result"
    });
    for candidate in list(&response["candidates"]) {
        let has = |names: &'static [&str]| move |part: &Value| is_filled(first_of(part, names));
        counts += tally(list(&candidate["content"]["parts"]), has(&gemini::CALL), has(&gemini::SIGNATURE));
        counts.opaque_items += u64::from(is_filled(gemini::search_queries(candidate)));
    }
    counts
}
