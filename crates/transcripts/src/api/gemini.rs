//! Gemini's generateContent and Interactions. The Python SDK's dumps spell the former in snake case.

use chrono::TimeDelta;
use serde_json::{Value, json};
use whosent_evidence::{Gap, Holder, Hole, Kind, Outcome};

use super::{Exchange, search};
use crate::{
    item::{Body, Call, Output},
    json::{
        first_of, first_text, is_filled, join, list, members_named, one_or_many, owned_at, text_at, texts, time_of,
    },
};

/// How long Google keeps an interaction on the paid tier.
const KEPT_FOR: TimeDelta = TimeDelta::days(55);
const NO_PASSAGES: Hole = Hole {
    gap: Gap::HostedSearch,
    holder: Holder::Google,
    until: None,
    ciphertext: None,
    length: None,
    received: false,
};

pub(crate) const CALL: [&str; 4] = ["functionCall", "function_call", "toolCall", "tool_call"];
pub(crate) const SIGNATURE: [&str; 2] = ["thoughtSignature", "thought_signature"];

pub(super) fn generate_content(request: &Value, response: &Value) -> Exchange {
    let model = first_of(response, &["modelVersion", "model_version"]).as_str();
    let candidate = |candidate: &Value| {
        let mut bodies = grounding(candidate, model);
        bodies.extend(content(&candidate["content"], true, model));
        bodies
    };
    let history = one_or_many(&request["contents"]).iter().flat_map(|one| content(one, one["role"] == "model", None));
    let instructions = first_of(request, &["systemInstruction", "system_instruction"]);
    Exchange {
        id: first_text(response, &["responseId", "response_id"]),
        time: time_of(first_of(response, &["createTime", "create_time"])),
        instructions: join(texts(instructions.get("parts").unwrap_or(instructions))),
        held: first_text(request, &["cachedContent", "cached_content"]).map(|id| Body::held(&id, Holder::Google, None)),
        ..Exchange::of(history, list(&response["candidates"]).iter().flat_map(candidate))
    }
}

pub(super) fn interaction(request: &Value, response: &Value) -> Exchange {
    let model = text_at(response, "/model");
    let time = time_of(&response["created"]);
    let previous = [request, response].into_iter().find_map(|body| owned_at(body, "/previous_interaction_id"));
    let cited: Vec<&Value> = members_named(steps(response), "annotations").into_iter().flat_map(list).collect();
    let history = one_or_many(&request["input"]).iter().flat_map(|one| step(one, None, &[]));
    let is_echo = |one: &&Value| one["type"] == "user_input" && is_filled(&request["input"]);
    let answer = list(steps(response)).iter().filter(|one| !is_echo(one));
    Exchange {
        id: owned_at(response, "/id"),
        time,
        instructions: owned_at(request, "/system_instruction"),
        held: previous.as_ref().map(|id| Body::held(id, Holder::Google, time.map(|time| time.plus(KEPT_FOR)))),
        continues: previous,
        ..Exchange::of(history, answer.flat_map(|one| step(one, model.or(Some("gemini")), &cited)))
    }
}

/// Early betas called them outputs.
pub(crate) fn steps(response: &Value) -> &Value {
    first_of(response, &["steps", "outputs"])
}

pub(crate) fn search_queries(candidate: &Value) -> &Value {
    first_of(grounding_metadata(candidate), &["webSearchQueries", "web_search_queries"])
}

fn grounding_metadata(candidate: &Value) -> &Value {
    first_of(candidate, &["groundingMetadata", "grounding_metadata"])
}

pub(crate) fn content(content: &Value, is_models: bool, model: Option<&str>) -> Vec<Body> {
    let mut bodies = Vec::from_iter(Body::prompt(content.as_str().map(Into::into)));
    for part in list(&content["parts"]) {
        let is_medium = is_filled(first_of(part, &["inlineData", "inline_data", "fileData", "file_data"]));
        let code =
            first_of(part, &["executableCode", "executable_code", "codeExecutionResult", "code_execution_result"]);
        let mut text = owned_at(part, "/text")
            .or(is_medium.then(|| "[file]".into()))
            .or_else(|| first_text(code, &["code", "output"]));
        let thought = text.take_if(|_| part["thought"] == true);
        bodies.extend(Body::maybe_sealed(
            Kind::Reasoning,
            thought,
            first_of(part, &SIGNATURE).as_str(),
            Holder::Google,
        ));
        bodies.extend(if is_models { Body::reply(text, model) } else { Body::prompt(text) });
        let tool = |one: &Value| first_text(one, &["name", "toolType", "tool_type"]);
        if let call @ Value::Object(_) = first_of(part, &CALL) {
            let name = tool(call).unwrap_or("tool".into());
            bodies.push(Body::Call(Call::of_tool(owned_at(call, "/id"), &name, call["args"].clone(), model)));
        }
        if let result @ Value::Object(_) =
            first_of(part, &["functionResponse", "function_response", "toolResponse", "tool_response"])
        {
            let output = result_of(&result["response"], &[]);
            bodies.push(Body::Result(Output { call_id: owned_at(result, "/id"), tool: tool(result), ..output }));
        }
    }
    bodies
}

/// The search is no call of the model's, so it is noted as what the model was given.
fn grounding(candidate: &Value, model: Option<&str>) -> Vec<Body> {
    let queries = search_queries(candidate);
    let chunks = list(first_of(grounding_metadata(candidate), &["groundingChunks", "grounding_chunks"]));
    let hit = |chunk: &Value| {
        let source = first_of(chunk, &["web", "retrievedContext", "retrieved_context", "maps"]);
        json!({"url": source["uri"], "title": source["title"], "passage": source["text"]})
    };
    let hits: Vec<Value> = chunks.iter().map(hit).collect();
    let hole = Some(NO_PASSAGES).filter(|_| !hits.iter().any(|hit| is_filled(&hit["passage"])));
    let text = Some(format!("The provider searched for: {}", Vec::from_iter(texts(queries)).join("; ")));
    let note = (is_filled(queries) || !hits.is_empty()).then(|| {
        let mut content = search(hits.into_iter(), None).content;
        content.iter_mut().for_each(|content| content["queries"] = queries.clone());
        crate::item::Note {
            kind: Kind::Context.to_string(),
            author: Some(whosent_evidence::Author::Harness),
            text,
            model: model.map(Into::into),
            content,
            hole,
            unless_found: None,
        }
    });
    note.map(Body::Note).into_iter().collect()
}

/// `model` is `None` for a step of the request.
fn step(step: &Value, model: Option<&str>, cited: &[&Value]) -> Vec<Body> {
    let word = text_at(step, "/type").or(text_at(step, "/role")).unwrap_or("text");
    let text = || owned_at(step, "/text").or_else(|| join(texts(step.get("content").unwrap_or(step))));
    let thought = join(texts(&step["summary"])).filter(|_| word == "thought");
    let signature = text_at(step, "/signature").filter(|_| !word.ends_with("_result"));
    let body = match word {
        "thought" => None,
        "model_output" | "model" => Body::reply(text(), model),
        "text" if model.is_some() => Body::reply(text(), model),
        "user_input" | "user" | "text" => Body::prompt(text()),
        "image" | "audio" | "video" | "document" => Body::note(Kind::Context, Some(format!("[{word}]")), None),
        _ if word.ends_with("_call") => {
            let tool = text_at(step, "/name").unwrap_or(word.trim_end_matches("_call"));
            Some(Body::Call(Call::of_tool(owned_at(step, "/id"), tool, step["arguments"].clone(), model)))
        }
        _ if word.ends_with("_result") => {
            let outcome =
                step["is_error"].as_bool().map(|is_error| if is_error { Outcome::Error } else { Outcome::Success });
            Some(Body::Result(Output {
                call_id: owned_at(step, "/call_id"),
                outcome,
                is_hosted: word != "function_result",
                ..result_of(&step["result"], cited)
            }))
        }
        _ => return vec![Body::unknown("gemini", word, step)],
    };
    Body::maybe_sealed(Kind::Reasoning, thought, signature, Holder::Google).into_iter().chain(body).collect()
}

/// A hosted search returns only HTML to show to the user, and what the answer cites.
fn result_of(result: &Value, cited: &[&Value]) -> Output {
    if members_named(result, "search_suggestions").is_empty() {
        return Output { content: Some(result.clone()), ..Output::default() };
    }
    let mut hits: Vec<Value> =
        cited.iter().map(|one| json!({"url": one["url"], "title": one["title"], "rank": null})).collect();
    hits.dedup();
    search(hits.into_iter(), Some(NO_PASSAGES))
}
