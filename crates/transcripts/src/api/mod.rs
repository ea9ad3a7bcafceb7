//! Logs of a model's API: a response's body alone, or `{"request": ..., "response": ...}`.
//!
//! Each request repeats its conversation so far. This finds the conversation, and reads only what is new in it.

pub(crate) mod anthropic;
pub(crate) mod chat;
pub(crate) mod gemini;
pub(crate) mod responses;

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};
use whosent_evidence::{Hole, Kind, Outcome, Timestamp};

use crate::{
    Format,
    codex::MAIN_PATH as MAIN_AGENT,
    item::{Agent, Body, Fingerprint, Item, Output, fingerprint, short_name},
    json::is_filled,
    naming::{Naming, Place},
};

/// A shorter id for a call is a counter, and names another call in the next conversation.
const UNIQUE_ID_BYTES: usize = 16;

#[derive(Default)]
struct Exchange {
    id: Option<String>,
    time: Option<Timestamp>,
    account: Option<String>,
    instructions: Option<String>,
    /// The provider's ids for the response before, and for the whole conversation.
    continues: Option<String>,
    conversation: Option<String>,
    held: Option<Body>,
    history: Vec<Spoken>,
    answer: Vec<Spoken>,
}

/// With the path of the agent whose it is, where the provider runs several.
type Spoken = (Option<String>, Body);

#[derive(Default)]
pub(crate) struct Reader {
    naming: Naming,
    /// The conversations of an account by all that their client had sent at the end of a request, each with the start
    /// of the answer that it got.
    by_history: HashMap<Fingerprint, Vec<(Option<Fingerprint>, String)>>,
    /// And by the ids of its responses and calls, for a client that drops or never sends old turns.
    by_id: HashMap<String, String>,
    /// What a conversation says once, however often it is sent.
    said: HashSet<Fingerprint>,
}

pub(crate) fn request_and_response(line: &Value) -> (&Value, &Value) {
    match line.get("response").filter(|response| response.is_object() || line.get("request").is_some()) {
        // A batch's output wraps the body once more.
        Some(response) => {
            (line["request"].get("body").unwrap_or(&line["request"]), response.get("body").unwrap_or(response))
        }
        None => (&Value::Null, line),
    }
}

/// A search's evidence, in one form for every provider. A hit's rank is its place, unless it has a `rank` of null.
fn search(hits: impl Iterator<Item = Value>, hole: Option<Hole>) -> Output {
    let ranked = hits.zip(1..).filter_map(|(hit, rank)| {
        let Value::Object(mut members) = hit else { return None };
        members.entry("rank").or_insert(json!(rank));
        members.retain(|_, member| is_filled(member));
        Some(members)
    });
    Output {
        content: Some(json!({"hits": Vec::from_iter(ranked)})),
        outcome: Some(Outcome::Success),
        hole,
        is_hosted: true,
        ..Output::default()
    }
}

impl Exchange {
    fn of(history: impl IntoIterator<Item = Body>, answer: impl IntoIterator<Item = Body>) -> Self {
        let history = history.into_iter().map(|body| (None, body));
        let answer = answer.into_iter().map(|body| (None, body));
        Self { history: history.collect(), answer: answer.collect(), ..Self::default() }
    }
}

impl Reader {
    pub fn read(&mut self, format: Format, line: &Value) -> Vec<Item> {
        let (request, response) = request_and_response(line);
        let (product, mut exchange) = match format {
            Format::AnthropicMessages => ("claude", anthropic::exchange(request, response)),
            Format::OpenaiResponses => ("openai", responses::exchange(request, response)),
            Format::ChatCompletions => ("assistant", chat::exchange(request, response)),
            _ if response["object"] == "interaction" || request.get("input").is_some() => {
                ("gemini", gemini::interaction(request, response))
            }
            _ => ("gemini", gemini::generate_content(request, response)),
        };
        let mark = short_name("at", &[&line.to_string()]);
        if !self.said.insert(fingerprint(&[&mark])) {
            return Vec::new();
        }
        let thread = self.conversation(&mut exchange, || short_name(product, &[&mark]));
        let agent = Agent { product, continues: exchange.continues, account: exchange.account, ..Agent::default() };
        let mut is_new = |what: &str| self.said.insert(fingerprint(&[&thread, what]));
        let opening = [
            is_new("").then_some(Body::Agent(agent)),
            exchange.held.filter(|_| exchange.conversation.as_ref().is_none_or(|id| is_new(id))),
            Body::note(Kind::Context, exchange.instructions.filter(|text| is_new(text)), None),
            exchange.id.clone().map(Body::Reference),
        ];
        let spoken: Vec<Spoken> = opening
            .into_iter()
            .flatten()
            .map(|body| (None, body))
            .chain(exchange.history)
            .chain(exchange.answer)
            .collect();
        let ids = spoken.iter().filter_map(|(_, body)| unique_call_id(body)).chain(&exchange.id);
        self.by_id.extend(ids.map(|id| (id.clone(), thread.clone())));
        let mut items = Vec::new();
        for (path, body) in spoken {
            let speaker = self.speaker(&thread, product, path.as_deref(), &mut items);
            // A result may stand in another file than its call.
            let scope = if unique_call_id(&body).is_some() { product } else { &thread };
            items
                .extend(self.naming.items(Place { thread: &speaker, scope, mark: &mark, time: exchange.time }, [body]));
        }
        items
    }

    /// The exchange's thread. What that has had already is taken out of the history.
    fn conversation(&mut self, exchange: &mut Exchange, new: impl FnOnce() -> String) -> String {
        let named = exchange.conversation.as_ref().map(|id| short_name("conversation", &[id]));
        // A streamed answer comes in several pieces under one id.
        let named =
            named.or_else(|| exchange.continues.iter().chain(&exchange.id).find_map(|id| self.by_id.get(id)).cloned());
        let has_earlier_turns = exchange.history.iter().any(|spoken| sent_by_client(spoken).is_none());
        let mut so_far = fingerprint(&[exchange.account.as_deref().unwrap_or_default()]);
        let mut known = None;
        for (at, spoken @ (_, body)) in exchange.history.iter().enumerate() {
            let by_call =
                unique_call_id(body).filter(|_| matches!(body, Body::Call(_))).and_then(|id| self.by_id.get(id));
            let by_history = sent_by_client(spoken).and_then(|sent| {
                so_far = Fingerprint::of(&[&so_far.0, &sent.0]);
                let alike = self.by_history.get(&so_far).filter(|_| has_earlier_turns)?;
                let echoed = start_of_answer(&exchange.history[at + 1..]);
                alike.iter().rfind(|(answer, _)| *answer == echoed).or(alike.last()).map(|(_, thread)| thread)
            });
            known = by_call.or(by_history).map(|thread| (at + 1, thread.clone())).or(known);
        }
        if let Some((end, _)) = known {
            // The answer to that request follows it, and was read from its response.
            let echo = exchange.history[end..].iter().take_while(|spoken| sent_by_client(spoken).is_none()).count();
            exchange.history.drain(..end + echo);
        }
        let thread = named.or(known.map(|(_, thread)| thread)).unwrap_or_else(new);
        self.by_history.entry(so_far).or_default().push((start_of_answer(&exchange.answer), thread.clone()));
        thread
    }

    /// The thread of the agent at that path. One that is new is declared among `items`.
    fn speaker(&mut self, session: &str, product: &'static str, path: Option<&str>, items: &mut Vec<Item>) -> String {
        let thread_of = |path: &str| {
            if path == MAIN_AGENT || path.is_empty() { session.to_owned() } else { format!("{session}{path}") }
        };
        let Some(path) = path.filter(|path| *path != MAIN_AGENT) else { return session.into() };
        let thread = thread_of(path);
        if self.said.insert(fingerprint(&[&thread, ""])) {
            let parent = Some(thread_of(path.rsplit_once('/').unwrap_or_default().0));
            let agent = Agent { product, parent, name: Some(path.into()), path: Some(path.into()), ..Agent::default() };
            items.push(Item { thread: thread.clone(), time: None, id: String::new(), body: Body::Agent(agent) });
        }
        thread
    }
}

fn unique_call_id(body: &Body) -> Option<&String> {
    let id = match body {
        Body::Call(call) => call.call_id.as_ref(),
        Body::Result(output) => output.call_id.as_ref(),
        Body::Reached { call_id, .. } => Some(call_id),
        _ => None,
    };
    id.filter(|id| id.len() >= UNIQUE_ID_BYTES)
}

/// What tells apart two conversations whose clients said the same.
fn start_of_answer(spoken: &[Spoken]) -> Option<Fingerprint> {
    spoken.iter().take_while(|spoken| sent_by_client(spoken).is_none()).find_map(|(_, body)| match body {
        Body::Call(call) => Some(fingerprint(&[&call.tool, &call.arguments.to_string()])),
        Body::Note(note) if note.kind == Kind::Reply.as_str() => Some(fingerprint(&[note.text.as_deref()?.trim()])),
        _ => None,
    })
}

/// Sorts a log's files so that each comes after those that it continues: by time, then by how much it repeats.
pub(crate) fn place_in_log(first: &Value, is_alone: bool) -> (Option<u64>, usize) {
    let (request, response) = request_and_response(first);
    (
        response["created_at"].as_u64().or(response["created"].as_u64()),
        if is_alone { request.to_string().len() } else { 0 },
    )
}

/// Only this comes back unchanged in the next request. Clients drop, merge and rewrite what the model said.
fn sent_by_client((path, body): &Spoken) -> Option<Fingerprint> {
    match body {
        Body::Told(message) if path.as_ref().is_none_or(|path| path == MAIN_AGENT) => Some(message.fingerprint()),
        Body::Result(output) if !output.is_hosted => Some(fingerprint(&[&json!(output.content).to_string()])),
        // Instructions may change with each request, as when they give the time.
        Body::Note(note) if note.kind == Kind::Context.as_str() && note.content.is_none() => Some(Fingerprint::ZERO),
        _ => None,
    }
}
