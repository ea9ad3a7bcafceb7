//! OpenAI's Responses, whose items Codex's rollouts hold too.

use chrono::TimeDelta;
use serde_json::{Value, json};
use whosent_evidence::{Gap, Holder, Hole, Kind, Outcome};

use super::{Exchange, search};
use crate::{
    item::{Address, Body, Call, Message, Output},
    json::{
        first_of, first_text, is_filled, join, list, members_named, one_or_many, owned_at, text_at, texts, time_of,
        unpacked,
    },
};

/// How long OpenAI keeps a stored response at least.
const KEPT_FOR: TimeDelta = TimeDelta::days(30);

/// Items that carry nothing that an agent was told or did.
const BOOKKEEPING: [&str; 6] =
    ["additional_tools", "compaction_trigger", "configuration_update", "ghost_snapshot", "mcp_list_tools", "other"];

pub(super) fn exchange(request: &Value, response: &Value) -> Exchange {
    let time = time_of(&response["created_at"]);
    let either = |names: &[&str]| [request, response].into_iter().find_map(|body| first_text(body, names));
    let read = |items: &Value, model| -> Vec<_> {
        let cited: Vec<&Value> = members_named(items, "annotations").into_iter().flat_map(list).collect();
        let by_agent = |item: &Value| {
            let agent = owned_at(item, "/recipient").or_else(|| owned_at(item, "/agent/agent_name"));
            bodies(item, model, &cited).into_iter().map(move |body| (agent.clone(), body))
        };
        one_or_many(items).iter().flat_map(by_agent).collect()
    };
    let conversation = [request, response].into_iter().find_map(|body| owned_at(body, "/conversation/id"));
    let conversation = conversation.or_else(|| either(&["conversation"]));
    let previous = either(&["previous_response_id"]);
    let until = time.map(|time| time.plus(KEPT_FOR)).filter(|_| previous.is_some());
    Exchange {
        id: owned_at(response, "/id"),
        time,
        account: either(&["safety_identifier", "user"]),
        instructions: either(&["instructions"]),
        held: previous.clone().or(conversation.clone()).map(|id| Body::held(&id, Holder::Openai, until)),
        continues: previous,
        conversation,
        history: read(&request["input"], None),
        answer: read(&response["output"], text_at(response, "/model")),
    }
}

/// `cited` are the annotations of the answer that the item is part of.
pub(crate) fn bodies(item: &Value, model: Option<&str>, cited: &[&Value]) -> Vec<Body> {
    let word = text_at(item, "/type").unwrap_or("message");
    let blob = text_at(item, "/encrypted_content");
    let text = || join(texts(item.get("content").unwrap_or(item)));
    let body = match (word, text_at(item, "/role")) {
        ("message", Some("assistant")) => Body::reply(text(), model),
        ("message", Some("system" | "developer")) => Body::note(Kind::Context, text(), None),
        ("message", _) => Body::prompt(text()),
        ("reasoning", _) => {
            let whole = join(texts(&item["content"]));
            let summary = join(texts(&item["summary"]));
            // With neither a blob nor its text, the reasoning is on the provider's server alone.
            let blob = blob.or(Some("")).filter(|_| whole.is_none());
            Body::maybe_sealed(Kind::Reasoning, whole.or(summary), blob, Holder::Openai)
        }
        ("compaction" | "context_compaction" | "compaction_summary", _) => {
            Body::maybe_sealed(Kind::Compaction, None, blob, Holder::Openai)
        }
        ("agent_message", _) => received(item),
        ("item_reference", _) => text_at(item, "/id").map(|id| Body::held(id, Holder::Openai, None)),
        _ if word.ends_with("_call") => return call(word, item, model, cited),
        _ if word.ends_with("_output") => return output(item),
        _ if BOOKKEEPING.contains(&word) => None,
        _ => return vec![Body::unknown("openai", word, item)],
    };
    let reference = owned_at(item, "/id").filter(|_| model.is_some() && word != "item_reference").map(Body::Reference);
    let sealed = blob
        .filter(|_| word == "message")
        .and_then(|blob| Body::maybe_sealed(Kind::Reasoning, None, Some(blob), Holder::Openai));
    [sealed, body, reference].into_iter().flatten().collect()
}

/// A readable body follows its header in the same part, and a sealed one is a part of its own.
fn received(item: &Value) -> Option<Body> {
    let text = join(texts(&item["content"])).unwrap_or_default();
    let sealed = list(&item["content"]).iter().find_map(|part| owned_at(part, "/encrypted_content"));
    let readable = || text.split_once("Payload:\n").map_or(text.as_str(), |(_, body)| body).to_owned();
    let message =
        Message::judge(Some(sealed.unwrap_or_else(readable)).filter(|body| !body.is_empty())?, Holder::Openai);
    Some(if text.starts_with("Message Type: NEW_TASK") { Body::Told(message) } else { Body::Heard(message) })
}

fn call(word: &str, item: &Value, model: Option<&str>, cited: &[&Value]) -> Vec<Body> {
    let name = first_of(item, &["name", "action"]).as_str().unwrap_or(word.trim_end_matches("_call"));
    let arguments = match item.get("input") {
        Some(free_text) => free_text.clone(),
        None => unpacked(first_of(
            item,
            &["arguments", "action", "actions", "operation", "queries", "code", "revised_prompt"],
        )),
    };
    let namespace = first_of(item, &["namespace", "server_label"]).as_str();
    let call_id = first_text(item, &["call_id", "id"]);
    let hosted = hosted_result(word, item, cited).map(|output| Output { call_id: call_id.clone(), ..output });
    let sealed = text_at(item, "/encrypted_content")
        .and_then(|blob| Body::maybe_sealed(Kind::Reasoning, None, Some(blob), Holder::Openai));
    let call = Body::Call(named_call(call_id, (namespace, name), arguments, model));
    [sealed, Some(call), hosted.map(Body::Result)].into_iter().flatten().collect()
}

pub(crate) fn named_call(
    call_id: Option<String>,
    (namespace, name): (Option<&str>, &str),
    mut arguments: Value,
    model: Option<&str>,
) -> Call {
    // An MCP server may have a `send_message` of its own, which addresses no agent.
    let foreign = namespace.filter(|space| *space != "collaboration" && !space.starts_with("multi_agent"));
    let addressee = first_text(&arguments, &["target", "id"]);
    let kind = match name {
        _ if foreign.is_some() => Kind::ToolCall,
        "spawn_agent" => Kind::SpawnAgent,
        "send_message" | "send_input" if addressee.is_some() => Kind::SendMessage,
        "followup_task" => Kind::FollowupTask,
        _ => Kind::ToolCall,
    };
    let text = owned_at(&arguments, "/message").or_else(|| join(texts(&arguments["items"])));
    let message = text.filter(|_| kind.is_agent_message()).map(|text| Message::judge(text, Holder::Openai));
    if let (Some(Message::Sealed(..)), Some(members)) = (&message, arguments.as_object_mut()) {
        members.remove("message");
    }
    let tool = foreign.map_or_else(|| name.to_owned(), |space| format!("{space}.{name}"));
    Call { kind, message, addressee, ..Call::of_tool(call_id, &tool, arguments, model) }
}

/// The provider runs these itself, and no separate item answers them.
fn hosted_result(word: &str, item: &Value, cited: &[&Value]) -> Option<Output> {
    let missing = |gap| Some(Hole::new(gap, Holder::Openai));
    let output = match word {
        "web_search_call" | "file_search_call" => {
            let hit = |hit: &Value| json!({"url": hit["url"], "title": first_of(hit, &["title", "filename"]), "passage": first_of(hit, &["snippet", "text"])});
            let hits: Vec<Value> = [&item["results"], &item["action"]["sources"]]
                .into_iter()
                .find(|all| is_filled(all))
                .into_iter()
                .flat_map(list)
                .map(hit)
                .collect();
            let has_passages = item["results"] == json!([]) || hits.iter().any(|hit| is_filled(&hit["passage"]));
            let cited = cited
                .iter()
                .filter(|_| hits.is_empty())
                .map(|one| json!({"url": one["url"], "title": one["title"], "rank": null}));
            search(hits.iter().cloned().chain(cited), missing(Gap::HostedSearch).filter(|_| !has_passages))
        }
        "image_generation_call" => Output { content: Some("[image]".into()), ..Output::default() },
        "code_interpreter_call" | "mcp_call" => {
            let content = Some(first_of(item, &["outputs", "output", "error"]).clone()).filter(is_filled);
            Output { hole: missing(Gap::ResultNotRecorded).filter(|_| content.is_none()), content, ..Output::default() }
        }
        _ => return None,
    };
    let stated = text_at(item, "/status").and_then(|status| status.parse().ok());
    Some(Output {
        outcome: if is_filled(&item["error"]) { Some(Outcome::Error) } else { stated },
        is_hosted: true,
        ..output
    })
}

fn output(item: &Value) -> Vec<Body> {
    let call_id = first_text(item, &["call_id", "id"]);
    let sent = item.get("output").unwrap_or(&item["tools"]);
    let text = join(texts(sent));
    let is_sealed = !members_named(sent, "encrypted_content").is_empty();
    let reached = call_id.clone().zip(text.as_deref().and_then(|text| started(&unpacked(&text.into()))));
    let reached = reached.map(|(call_id, (agent, name))| Body::Reached { call_id, agent, name });
    let outcome = text.as_deref().and_then(outcome);
    let content = Some(text.filter(|_| !is_sealed).map_or_else(|| sent.clone(), Value::String));
    reached
        .into_iter()
        .chain([Body::Result(Output {
            call_id,
            content,
            outcome,
            is_hosted: item["type"] == "multi_agent_call_output",
            ..Output::default()
        })])
        .collect()
}

/// The agent that a spawn's result names, and what it is called. A refused spawn answers in plain words.
pub(crate) fn started(result: &Value) -> Option<(Address, Option<String>)> {
    let thread = owned_at(result, "/agent_id").map(Address::Thread);
    let agent = thread.or_else(|| owned_at(result, "/task_name").map(Address::Path))?;
    Some((agent, first_text(result, &["task_name", "nickname"])))
}

/// There is no field for this. Where the output does not say, the outcome stays unknown.
pub(crate) fn outcome(text: &str) -> Option<Outcome> {
    const REFUSED: [&str; 4] = ["approval request failed", "rejected by", "blocked by PreToolUse hook", "Rejected("];
    const FAILED: [&str; 8] = [
        "Script failed",
        "apply_patch verification failed",
        "exec_command failed",
        "execution error",
        "failed to parse function arguments",
        "unsupported call",
        "unsupported custom tool call",
        "write_stdin failed",
    ];
    let structured: Value = serde_json::from_str(text).unwrap_or_default();
    let (header, output) =
        text.split_once("Output:").unwrap_or((text, text_at(&structured, "/output").unwrap_or_default()));
    let stated =
        |line: &str| line.strip_prefix("Process exited with code ").or(line.strip_prefix("Exit code: "))?.parse().ok();
    match structured["metadata"]["exit_code"].as_i64().or_else(|| header.lines().take(5).find_map(stated)) {
        Some(0) => return Some(Outcome::Success),
        Some(_) if output.trim_start().starts_with("command timed out") => return Some(Outcome::Timeout),
        Some(_) => return Some(Outcome::Error),
        None => {}
    }
    let line = text.lines().next().filter(|_| structured.is_null())?;
    let is_codexs_own = ["exec", "patch ", "approval", "rejected", "Command ", "Tool call "]
        .iter()
        .any(|start| line.starts_with(start));
    match line {
        "Script completed" | "Plan updated" => Some(Outcome::Success),
        _ if line.starts_with("Success. Updated the following files") => Some(Outcome::Success),
        _ if line.ends_with("rejected by user") || line.starts_with("patch rejected") => Some(Outcome::Denied),
        _ if is_codexs_own && REFUSED.iter().any(|words| line.contains(words)) => Some(Outcome::Denied),
        _ if ["aborted", "Script terminated"].contains(&line) || line.starts_with("aborted by user") => {
            Some(Outcome::Cancelled)
        }
        _ if line.starts_with("command timed out") => Some(Outcome::Timeout),
        _ => FAILED.iter().any(|start| line.starts_with(start)).then_some(Outcome::Error),
    }
}
