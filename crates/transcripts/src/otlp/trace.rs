//! Turns one trace's spans into events. An agent's parent is the nearest agent's span above it.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::{Value, json};
use whosent_evidence::{
    Kind, Outcome, Person,
    event::Event,
    opacity::{Gap, Holder, Hole},
};

use super::{
    Span, messages,
    span::{person_in, shown},
};
use crate::{
    item::{Body, Call, Message, Output, short_name},
    json::{first_of, first_text, is_filled, list, unpacked},
};

const MAX_AGENTS: usize = 64;
const SESSION: [&str; 3] = ["gen_ai.conversation.id", "session.id", "gcp.vertex.agent.session_id"];
const CALL_ID: [&str; 4] = ["gen_ai.tool.call.id", "ai.toolCall.id", "tool_call.id", "tool.id"];
const TOOL: [&str; 3] = ["gen_ai.tool.name", "tool.name", "ai.toolCall.name"];
const ARGUMENTS: [&str; 5] = [
    "gen_ai.tool.call.arguments",
    "gcp.vertex.agent.tool_call_args",
    "ai.toolCall.args",
    "ai.toolCall.input",
    "input.value",
];

#[derive(Default)]
pub(super) struct Trace {
    /// By the parent that each waits for.
    waiting: BTreeMap<String, Vec<Span>>,
    placed: HashMap<String, Place>,
    session: Option<String>,
    /// The first that any span names, for the spans above and beside it.
    person: Option<Person>,
    /// The id of the event that last told each agent what to do.
    instruction: HashMap<String, String>,
    /// A model's span repeats what its agent's and its tools' spans say.
    given: HashSet<String>,
    /// The calls that have a span: their ids, or else their tools.
    spanned: HashSet<String>,
}

#[derive(Clone, Default)]
struct Place {
    agents: Vec<String>,
    /// The spans of its agent, and of the one that started that.
    agent: String,
    sender: String,
    person: Option<Person>,
}

impl Trace {
    pub fn add(&mut self, spans: Vec<Span>) -> Vec<Event> {
        let here: HashSet<String> = spans.iter().map(|span| span.id.clone()).collect();
        let mut tops = Vec::new();
        for span in spans {
            match span
                .parent
                .clone()
                .filter(|id| !self.placed.contains_key(id) && (here.contains(id) || !span.is_root()))
            {
                Some(parent) => self.waiting.entry(parent).or_default().push(span),
                None => tops.push(span),
            }
        }
        self.read_from(tops)
    }

    pub fn finish(mut self) -> Vec<Event> {
        let present: HashSet<String> = self.waiting.values().flatten().map(|span| span.id.clone()).collect();
        let orphans =
            self.waiting.extract_if(.., |parent, _| !present.contains(parent)).flat_map(|(_, spans)| spans).collect();
        let mut events = self.read_from(orphans);
        // What is left are spans that name each other as parents.
        let circling = std::mem::take(&mut self.waiting).into_values().flatten().collect();
        events.extend(self.read_from(circling));
        events
    }

    /// Reads these spans and all that wait below them.
    fn read_from(&mut self, mut spans: Vec<Span>) -> Vec<Event> {
        spans.sort_by(|one, other| one.id.cmp(&other.id));
        let mut next = 0;
        while let Some(span) = spans.get(next) {
            self.placed.insert(span.id.clone(), self.place_of(span));
            let (start, mut children) = (span.start, self.waiting.remove(&span.id).unwrap_or_default());
            // Clocks of several machines differ, and a link must point back.
            children.iter_mut().for_each(|child| child.start = child.start.max(start));
            spans.append(&mut children);
            next += 1;
        }
        spans.sort_by_key(|span| span.start);
        let all = || spans.iter().chain(self.waiting.values().flatten());
        let session = || all().find_map(|span| span.text(&SESSION).or_else(|| shown(&span.resource, &SESSION)));
        self.session = self.session.take().or_else(session).or_else(|| Some(spans.first()?.trace.clone()));
        self.person = self.person.take().or_else(|| all().find_map(|span| person_in(&span.attributes)));
        self.spanned.extend(
            spans.iter().filter(|span| span.is_tool()).map(|span| span.text(&CALL_ID).unwrap_or_else(|| tool_of(span))),
        );
        let (mut tasks, mut results) = (HashMap::new(), HashMap::new());
        for span in &spans {
            let (agent, mut task) = (self.placed.get(&span.id).map(|place| place.agent.clone()), None);
            for body in messages::input(&span.attributes).into_iter().chain(messages::output(&span.attributes)) {
                match body {
                    Body::Told(Message::Readable(text)) => task = Some(text),
                    Body::Result(Output { call_id: Some(id), content: Some(content), .. }) => {
                        drop(results.insert(id, content))
                    }
                    _ => {}
                }
            }
            let task = task.or_else(|| plain_task(span).filter(|_| agent_name(span).is_some()));
            agent.zip(task).into_iter().for_each(|(agent, task)| _ = tasks.entry(agent).or_insert(task));
        }
        let mut events = Vec::new();
        for span in &spans {
            events.extend(self.events(span, tasks.remove(&span.id), &results));
        }
        // An agent's answer stands in its own span and again in its model's, which has the better time.
        let answers: Vec<Event> =
            spans.iter().filter(|span| agent_name(span).is_some()).flat_map(|span| self.answer(span)).collect();
        events.extend(answers);
        events.retain(|event| event.id.clone().is_some_and(|id| self.given.insert(id)));
        events
    }

    fn place_of(&self, span: &Span) -> Place {
        let mut place = span.parent.as_ref().and_then(|parent| self.placed.get(parent)).cloned().unwrap_or_default();
        place.person = person_in(&span.attributes).or(place.person);
        let is_another = |name: &String| {
            place.agents.len() < MAX_AGENTS && !place.agents.last().is_some_and(|last| is_same_agent(last, name))
        };
        if let Some(name) = agent_name(span).filter(is_another) {
            place.agents.push(name);
            place.sender = std::mem::replace(&mut place.agent, span.id.clone());
        }
        place
    }

    fn base(&self, span: &Span) -> (Place, Event) {
        let place = self.placed.get(&span.id).cloned().unwrap_or_default();
        let service = || vec![first_text(&span.resource, &["service.name"]).unwrap_or("agent".into())];
        let event = Event {
            time: span.start,
            session: self.session.clone(),
            person: place.person.clone().or_else(|| person_in(&span.resource)).or(self.person.clone()),
            agents: if place.agents.is_empty() { service() } else { place.agents.clone() },
            caused_by: self.instruction.get(&place.agent).cloned(),
            model: span.text(&["gen_ai.response.model", "gen_ai.request.model", "llm.model_name"]),
            approximate: Event::APPROXIMATE.map(Into::into).into(),
            ..Event::default()
        };
        (place, event)
    }

    fn events(&mut self, span: &Span, task: Option<String>, results: &HashMap<String, Value>) -> Vec<Event> {
        let (place, base) = self.base(span);
        // The server's span of this agent may be cut off from the client's, and have its task.
        let is_told_elsewhere = || {
            let mut others = self.waiting.values().flatten().filter_map(agent_name);
            task.is_none() && others.any(|other| place.agents.last().is_some_and(|name| is_same_agent(name, &other)))
        };
        let starts_here = place.agent == span.id && !is_told_elsewhere();
        let mut events = Vec::from_iter(starts_here.then(|| self.start(span, &place, task, base.clone())));
        let mut input = messages::input(&span.attributes);
        let last_prompt = input.iter().rposition(|body| matches!(body, Body::Told(_))).map(|at| input.remove(at));
        input.retain(|body| matches!(body, Body::Note(note) if note.kind == Kind::Context.as_str()));
        for event in input.into_iter().chain(last_prompt).filter_map(|body| said(span, &place, body, base.clone())) {
            let is_new_task =
                event.kind == Kind::Prompt.as_str() && event.id.as_ref().is_some_and(|id| !self.given.contains(id));
            if let (Some(id), true) = (&event.id, is_new_task) {
                self.instruction.insert(place.agent.clone(), id.clone());
            }
            events.push(event);
        }
        let base = self.base(span).1;
        if span.is_tool() {
            let call_id = span.text(&CALL_ID);
            let content = span.result().or(call_id.as_ref().and_then(|id| results.get(id))).map(unpacked);
            let call = Call::of_tool(call_id, &tool_of(span), unpacked(first_of(&span.attributes, &ARGUMENTS)), None);
            let outcome = Some(if span.has_failed { Outcome::Error } else { Outcome::Success });
            events.extend(called(span, call, content, Event { outcome, ..base }));
        } else if span.is("retrieval", "RETRIEVER") {
            events.push(retrieval(span, base));
        } else if agent_name(span).is_none() {
            for body in messages::output(&span.attributes) {
                let base = Event { time: span.end, ..base.clone() };
                match body {
                    Body::Call(call)
                        if call.call_id.iter().chain([&call.tool]).any(|name| self.spanned.contains(name)) => {}
                    Body::Call(call) => {
                        let content = call.call_id.as_ref().and_then(|id| results.get(id)).cloned();
                        events.extend(called(span, call, content, base));
                    }
                    other => events.extend(said(span, &place, other, base)),
                }
            }
        }
        events
    }

    /// The main agent's prompt, or the spawn of any other.
    fn start(&mut self, span: &Span, place: &Place, task: Option<String>, mut base: Event) -> Event {
        let id = text_id(span, place, Kind::Prompt.as_str(), task.as_deref());
        self.instruction.insert(span.id.clone(), id.clone());
        let hole = task.is_none().then_some(Hole::new(Gap::TextNotRecorded, Holder::Nobody));
        let recipient = if place.agents.len() > 1 { base.agents.pop() } else { None };
        let (kind, caused_by) = match recipient {
            Some(_) => (Kind::SpawnAgent, self.instruction.get(&place.sender).cloned()),
            None => (Kind::Prompt, None),
        };
        Event { kind: kind.to_string(), id: Some(id), text: task, hole, recipient, caused_by, ..base }.judged()
    }

    fn answer(&self, span: &Span) -> Vec<Event> {
        let (place, base) = self.base(span);
        let plain = span
            .text(&["output.value"])
            .map(|text| first_text(&unpacked(&text.as_str().into()), &["raw", "output"]).unwrap_or(text));
        let bodies = messages::output(&span.attributes).into_iter().chain(Body::reply(plain, None));
        bodies.filter_map(|body| said(span, &place, body, Event { time: span.end, ..base.clone() })).collect()
    }
}

fn agent_name(span: &Span) -> Option<String> {
    let named = || span.text(&["gen_ai.agent.name", "agent.name", "graph.node.id", "gen_ai.agent.id"]);
    span.is("invoke_agent", "AGENT")
        .then(|| named().unwrap_or_else(|| span.name.trim_start_matches("invoke_agent ").into()))
}

/// A client's span and the server's below it are one agent, and may spell its name differently.
fn is_same_agent(one: &str, other: &str) -> bool {
    let plain = |name: &str| name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
    plain(one) == plain(other)
}

fn tool_of(span: &Span) -> String {
    span.text(&TOOL).unwrap_or_else(|| span.name.trim_start_matches("execute_tool ").into())
}

/// CrewAI's input is a dump of the agent, and only its output has the task.
fn plain_task(span: &Span) -> Option<String> {
    first_text(&unpacked(&span.attributes["output.value"]), &["description"]).or_else(|| span.text(&["input.value"]))
}

/// The same words of one agent have the same id, in whichever span they stand.
fn text_id(span: &Span, place: &Place, kind: &str, text: Option<&str>) -> String {
    format!("{}/{}", span.trace, short_name(kind, &[&place.agent, text.map_or(&span.id, str::trim)]))
}

fn said(span: &Span, place: &Place, body: Body, base: Event) -> Option<Event> {
    let event = match body {
        Body::Told(message) => message.put_into(Event { kind: Kind::Prompt.to_string(), caused_by: None, ..base }),
        Body::Note(note) => Event { kind: note.kind, text: note.text, hole: note.hole, ..base },
        _ => return None,
    };
    Some(Event { id: Some(text_id(span, place, &event.kind, event.text.as_deref())), ..event }.judged())
}

fn called(span: &Span, call: Call, content: Option<Value>, base: Event) -> Vec<Event> {
    let name = call.call_id.clone().unwrap_or_else(|| short_name(&span.id, &[&call.tool, &call.arguments.to_string()]));
    let id = format!("{}/{name}", span.trace);
    let (call_id, tool) = (call.call_id.clone(), Some(call.tool.clone()));
    let result = content.map(|content| {
        let link = Event {
            id: Some(format!("{id}/result")),
            caused_by: Some(id.clone()),
            call_id,
            tool,
            time: span.end,
            ..base.clone()
        };
        Output { content: Some(content), outcome: base.outcome, ..Output::default() }.into_event(link)
    });
    [call.into_event(Event { id: Some(id), ..base })].into_iter().chain(result).collect()
}

fn retrieval(span: &Span, base: Event) -> Event {
    let query = span.text(&["gen_ai.retrieval.query.text", "input.value"]);
    let documents = [
        messages::unflattened(&span.attributes, "retrieval.documents."),
        unpacked(&span.attributes["gen_ai.retrieval.documents"]),
    ];
    let hit = |(one, rank): (&Value, u64)| {
        let document = one.get("document").unwrap_or(one);
        json!({"rank": rank, "passage": document["content"], "source": unpacked(first_of(document, &["metadata", "id"]))})
    };
    let hits: Vec<Value> = documents.iter().flat_map(list).zip(1..).map(hit).collect();
    Event {
        kind: Kind::Context.to_string(),
        id: Some(format!("{}/{}", span.trace, span.id)),
        text: Some(format!("Retrieved for: {}", query.as_deref().unwrap_or("a query that was not recorded"))),
        hole: (!hits.iter().any(|hit| is_filled(&hit["passage"])))
            .then_some(Hole::new(Gap::ResultNotRecorded, Holder::Nobody)),
        result: Some(json!({"queries": Vec::from_iter(query), "hits": hits})),
        ..base
    }
}
