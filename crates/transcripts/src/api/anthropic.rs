//! Anthropic's Messages, whose blocks Claude Code's sessions hold too.

use serde_json::{Value, json};
use whosent_analysis::gaps::is_ciphertext;
use whosent_evidence::{Gap, Holder, Hole, Kind, Outcome};

use super::{Exchange, search};
use crate::{
    authorship::{self, Stated},
    claude_code::results::failure_in,
    item::{Body, Call, Output},
    json::{first_of, join, list, owned_at, text_at, texts},
};

pub(super) fn exchange(request: &Value, response: &Value) -> Exchange {
    let model = text_at(response, "/model");
    let message = |message: &Value| match text_at(message, "/role") {
        Some("assistant") => assistant(&message["content"], None),
        Some("system") => Vec::from_iter(Body::note(Kind::Context, join(texts(&message["content"])), None)),
        _ => results(&message["content"])
            .map(Body::Result)
            .chain(authorship::messages(texts(&message["content"]).map(|text| (text, Stated::Nothing))))
            .collect(),
    };
    Exchange {
        id: owned_at(response, "/id"),
        account: owned_at(request, "/metadata/user_id").or_else(|| owned_at(request, "/user_profile_id")),
        instructions: join(texts(&request["system"])),
        ..Exchange::of(list(&request["messages"]).iter().flat_map(message), assistant(&response["content"], model))
    }
}

pub(crate) fn assistant(content: &Value, model: Option<&str>) -> Vec<Body> {
    let mut bodies = Vec::from_iter(Body::reply(content.as_str().map(Into::into), model));
    // Citations cut one answer into many blocks.
    for run in list(content).chunk_by(|one, next| one["type"] == "text" && next["type"] == "text") {
        let block = &run[0];
        let blob = first_of(block, &["encrypted_content", "signature", "data"]).as_str();
        bodies.extend(match text_at(block, "/type").unwrap_or_default() {
            "text" => {
                let text: String = run.iter().filter_map(|block| text_at(block, "/text")).collect();
                Body::reply(Some(text).filter(|text| !text.trim().is_empty()), model)
            }
            "thinking" | "redacted_thinking" => {
                Body::maybe_sealed(Kind::Reasoning, owned_at(block, "/thinking"), blob, Holder::Anthropic)
            }
            "compaction" => Body::maybe_sealed(Kind::Compaction, owned_at(block, "/content"), blob, Holder::Anthropic),
            "tool_use" | "server_tool_use" | "mcp_tool_use" => {
                let tool = text_at(block, "/name").unwrap_or("tool");
                Some(Body::Call(Call::of_tool(owned_at(block, "/id"), tool, block["input"].clone(), model)))
            }
            // The provider's own tools answer inside the assistant's message.
            word => result(block, content).map(Body::Result).or_else(|| Some(Body::unknown("anthropic", word, block))),
        });
    }
    bodies
}

pub(crate) fn results(content: &Value) -> impl Iterator<Item = Output> {
    list(content).iter().filter_map(move |block| result(block, content))
}

fn result(block: &Value, message: &Value) -> Option<Output> {
    let call_id = Some(owned_at(block, "/tool_use_id")?);
    let content = &block["content"];
    if block["type"] == "web_search_tool_result" && content.is_array() {
        return Some(Output { call_id, ..search_result(list(content), message) });
    }
    let text = join(texts(content));
    let outcome = match &text {
        _ if content.get("error_code").is_some() => Outcome::Error,
        _ if block["is_error"] != true => Outcome::Success,
        Some(text) => failure_in(text),
        None => Outcome::Error,
    };
    let content = Some(text.map_or_else(|| content.clone(), Value::String));
    Some(Output {
        call_id,
        content,
        outcome: Some(outcome),
        is_hosted: block["type"] != "tool_result",
        ..Output::default()
    })
}

/// What the answer cites is all that can be read of a sealed hit.
fn search_result(hits: &[Value], message: &Value) -> Output {
    let citations = || list(message).iter().flat_map(|block| list(&block["citations"]));
    let is_sealed = |hit: &Value| text_at(hit, "/encrypted_content").is_some_and(is_ciphertext);
    let hit = |hit: &Value| {
        let cited =
            citations().filter(|citation| citation["url"] == hit["url"]).map(|citation| &citation["cited_text"]);
        let passage = hit.get("encrypted_content").filter(|_| !is_sealed(hit));
        json!({"url": hit["url"], "title": hit["title"], "age": hit["page_age"], "passage": passage, "cited": Vec::from_iter(cited)})
    };
    let hole = hits.iter().any(is_sealed).then_some(Hole::new(Gap::HostedSearch, Holder::Anthropic));
    search(hits.iter().map(hit), hole)
}
