//! Turns one trace's spans into events.
//!
//! A trace is read again whenever more of it comes. An event keeps its id through that, and may then say more.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};
use whosent_analysis::event::Event;
use whosent_evidence::{Author, Gap, Holder, Hole, Kind, Person, Route};

use super::{
    Span,
    attributes::{SESSION, person_in, short_name_of, shown},
    calls::{Made, calls},
    claude_spans,
    dialect::Role,
    messages::{self, Exchange},
    runs::{Runs, UNNAMED},
    tree::{self, Node},
};
use crate::{
    item::{Body, Message, Note, Output, short_name},
    json::{first_of, is_filled, list, unpacked},
};

const MODEL: [&str; 5] = [
    "gen_ai.response.model",
    "gen_ai.request.model",
    "llm.model_name",
    "langfuse.observation.model.name",
    "ai.model.id",
];

struct Trace<'a> {
    nodes: &'a [Node],
    runs: &'a Runs,
    exchanges: &'a [Exchange],
    session: Option<String>,
    /// The first that any span names, for the spans above and beside it.
    person: Option<Person>,
    /// The id of the event that last told each run what to do.
    instructions: HashMap<usize, String>,
    /// What each run has been told or has said. A model's span repeats what came before it.
    said: HashSet<String>,
    /// The agent that the person addressed.
    first_agent: Option<String>,
    events: Vec<Event>,
}

/// What a run was told first.
#[derive(Default)]
struct Task {
    text: Option<String>,
    /// That which was known when the run got its place.
    first_known: Option<String>,
}

/// Each of the `requests` has the spans that came together, in the order of their arrival. Until the trace `has_ended`,
/// a span is read only once all above it have come.
pub fn read_trace(requests: Vec<Vec<Span>>, has_ended: bool) -> Vec<Event> {
    let nodes = tree::grow(requests, has_ended);
    let runs = Runs::of(&nodes);
    let has_messages =
        |node: &Node| node.role == Role::Model || (node.role == Role::Agent && !node.span.is_given_graph_state());
    let exchange = |node: &Node| if has_messages(node) { messages::exchange(&node.span) } else { Exchange::default() };
    let exchanges: Vec<Exchange> = nodes.iter().map(exchange).collect();
    let spans = || runs.order.iter().map(|&at| &nodes[at].span);
    let mut trace = Trace {
        nodes: &nodes,
        runs: &runs,
        exchanges: &exchanges,
        session: spans()
            .find_map(|span| span.text(&SESSION).or_else(|| shown(&span.resource, &SESSION)))
            .as_deref()
            .map(short_name_of),
        person: spans().find_map(|span| person_in(&span.attributes)),
        instructions: HashMap::new(),
        said: HashSet::new(),
        first_agent: None,
        events: Vec::new(),
    };
    trace.read();
    trace.events.extend(claude_spans::events(&nodes, &runs.order));
    trace.events
}

/// What all events from a span share, whatever its instrumentation.
pub(super) fn base(node: &Node) -> Event {
    Event {
        time: node.start,
        attributes: node.attributes.clone(),
        model: node.span.text(&MODEL),
        route: Some(Route::Traces),
        approximate: super::logs::approximate(true),
        ..Event::default()
    }
}

impl Trace<'_> {
    fn read(&mut self) {
        let mut tasks = self.tasks();
        let mut made = HashMap::<usize, Vec<Made>>::new();
        calls(self.nodes, self.runs, self.exchanges)
            .into_iter()
            .for_each(|one| made.entry(one.node).or_default().push(one));
        let handed_to: HashMap<usize, usize> =
            self.runs.all.iter().enumerate().filter_map(|(run, one)| Some((one.handoff?, run))).collect();
        for &at in &self.runs.order {
            let node = &self.nodes[at];
            let run = self.runs.places[at].run;
            match node.role {
                Role::Agent if self.runs.all[run].node == Some(at) => {
                    self.start(at, tasks.remove(&run).unwrap_or_default())
                }
                Role::Retrieval => self.events.push(retrieval(&node.span, self.base(at))),
                _ => {}
            }
            self.read_input(at);
            if node.role == Role::Model {
                self.read_output(at, None);
            }
            for call in made.remove(&at).unwrap_or_default() {
                self.call(call, handed_to.get(&at).copied());
            }
        }
        // An agent's answer stands in its own span and again in its model's, which has the better time.
        let answered: HashSet<usize> = (0..self.nodes.len())
            .filter(|&at| self.nodes[at].role == Role::Model && self.exchanges[at].output.iter().any(is_reply))
            .map(|at| self.runs.places[at].run)
            .collect();
        for &at in self.runs.order.iter().filter(|&&at| self.nodes[at].role == Role::Agent) {
            let is_said = answered.contains(&self.runs.places[at].run);
            self.read_output(at, self.nodes[at].span.plain_answer().filter(|_| !is_said));
        }
    }

    /// By run. A model's messages say it best, and an agent's own span may have it too.
    fn tasks(&self) -> HashMap<usize, Task> {
        let mut tasks = HashMap::<usize, Task>::new();
        let direct = || self.runs.order.iter().copied().filter(|&at| self.runs.places[at].tool.is_none());
        let in_messages = direct().filter_map(|at| Some((at, self.exchanges[at].last_told()?.to_owned())));
        let plain = direct()
            .filter(|&at| self.nodes[at].role == Role::Agent)
            .filter_map(|at| Some((at, self.nodes[at].span.plain_task()?)));
        for (at, text) in in_messages.chain(plain) {
            let run = self.runs.places[at].run;
            let was_known =
                self.runs.all[run].node.is_some_and(|own| self.nodes[at].placed_at <= self.nodes[own].placed_at);
            let task = tasks.entry(run).or_default();
            task.first_known = task.first_known.take().or_else(|| was_known.then(|| text.clone()));
            task.text.get_or_insert(text);
        }
        tasks
    }

    fn base(&self, at: usize) -> Event {
        let node = &self.nodes[at];
        let place = &self.runs.places[at];
        let mut event = Event {
            session: Some(self.session.clone().unwrap_or_else(|| node.span.trace.clone())),
            person: place.person.clone().or_else(|| person_in(&node.span.resource)).or(self.person.clone()),
            agents: self.runs.agents(place.run, node),
            caused_by: self.instructions.get(&place.run).cloned(),
            ..base(node)
        };
        event.approximate.extend(self.session.is_none().then(|| "session".into()));
        event
    }

    /// The same words of one run have the same id, in whichever span they stand.
    fn text_id(&self, at: usize, kind: &str, text: Option<&str>) -> String {
        let span = &self.nodes[at].span;
        let run = &self.runs.all[self.runs.places[at].run];
        let own = run.node.map_or("", |own| &self.nodes[own].span.id);
        format!("{}/{}", span.trace, short_name(kind, &[own, text.map_or(&span.id, str::trim)]))
    }

    /// Whether what this span was told can be the person's words, as far as the trace shows who called it.
    fn is_told_by_person(&mut self, at: usize, base: &Event) -> bool {
        let place = &self.runs.places[at];
        let agent = base.agents.last().cloned().unwrap_or_default();
        let has_unknown_caller = self.nodes[at].is_cut_off && base.person.is_none();
        let is_direct = self.runs.all[place.run].parent.is_none() && place.tool.is_none() && !has_unknown_caller;
        // In a pipeline, a later agent is told what the program made of an earlier one's answer.
        is_direct && (place.run == UNNAMED || *self.first_agent.get_or_insert_with(|| agent.clone()) == agent)
    }

    /// The main agent's prompt, or the spawn of any other.
    fn start(&mut self, at: usize, Task { text, first_known }: Task) {
        let run = self.runs.places[at].run;
        let mut base = self.base(at);
        let id = self.text_id(at, Kind::Prompt.as_str(), first_known.as_deref());
        self.said.extend([id.clone(), self.text_id(at, Kind::Prompt.as_str(), text.as_deref())]);
        if self.runs.all[run].handoff.is_some() {
            return;
        }
        base.hole = text.is_none().then_some(Hole::new(Gap::TextNotRecorded, Holder::Nobody));
        let event = match self.runs.all[run].parent {
            Some(parent) => Event {
                kind: Kind::SpawnAgent.to_string(),
                call_id: Some(self.nodes[at].span.id.clone()),
                recipient: base.agents.pop(),
                caused_by: self.instructions.get(&parent).cloned(),
                outcome: self.nodes[at].span.outcome(),
                ..base
            },
            None if self.is_told_by_person(at, &base) => Event { kind: Kind::Prompt.to_string(), ..base },
            None => Event { kind: Kind::Context.to_string(), author: Some(Author::Unknown), ..base },
        };
        self.instructions.insert(run, id.clone());
        self.events.push(Event { id: Some(id), text, ..event }.judged());
    }

    fn read_input(&mut self, at: usize) {
        let exchange = &self.exchanges[at];
        for body in &exchange.input {
            if let Body::Note(note) = body
                && note.kind == Kind::Context.as_str()
            {
                self.say(at, note.clone(), self.base(at));
            }
        }
        let Some(text) = exchange.last_told() else { return };
        let id = self.text_id(at, Kind::Prompt.as_str(), Some(text));
        let base = self.base(at);
        if !self.said.insert(id.clone()) {
            return;
        }
        let base = Event { id: Some(id.clone()), ..base };
        let event = match self.is_told_by_person(at, &base) {
            true => {
                self.instructions.insert(self.runs.places[at].run, id);
                Body::Told(Message::Readable(text.into())).into_message(Event { caused_by: None, ..base })
            }
            false => Body::Note(Note::context(text.into(), Author::Unknown)).into_message(base),
        };
        self.events.extend(event.map(Event::judged));
    }

    fn read_output(&mut self, at: usize, plain: Option<String>) {
        let plain = Body::reply(plain, None);
        for body in self.exchanges[at].output.iter().chain(&plain) {
            let Body::Note(note) = body else { continue };
            // What a model says to a tool's own code is not the agent's reply.
            let is_within_tool = is_reply(body) && self.runs.places[at].tool.is_some();
            let note = if is_within_tool {
                Note::context(note.text.clone().unwrap_or_default(), Author::Unknown)
            } else {
                note.clone()
            };
            self.say(at, note, Event { time: self.nodes[at].span.end.max(self.nodes[at].start), ..self.base(at) });
        }
    }

    fn say(&mut self, at: usize, note: Note, base: Event) {
        let id = self.text_id(at, &note.kind, note.text.as_deref());
        if self.said.insert(id.clone()) {
            self.events.extend(Body::Note(note).into_message(Event { id: Some(id), ..base }));
        }
    }

    /// `handed_to` is the run that this call handed the conversation to.
    fn call(&mut self, Made { node: at, name, mut call, result, outcome }: Made, handed_to: Option<usize>) {
        let node = &self.nodes[at];
        let id = format!("{}/{name}", node.span.trace);
        let time = if node.role == Role::Model { node.span.end.max(node.start) } else { node.start };
        let mut base = Event { id: Some(id.clone()), time, outcome, ..self.base(at) };
        let is_handoff = handed_to.is_some() || node.role == Role::Handoff;
        if is_handoff {
            base.recipient = handed_to
                .and_then(|run| self.runs.all[run].agents.last().cloned())
                .or_else(|| node.span.handoff_target());
            call.kind = Kind::SpawnAgent;
            call.message = Some(Message::Readable("Takes over the whole conversation.".into()));
            self.instructions.extend(handed_to.map(|run| (run, id.clone())));
        }
        self.events.extend(called(node, call, result.filter(|_| !is_handoff), base));
    }
}

/// The call, and its result if that is known. `base` has the call's id and outcome.
pub(super) fn called(node: &Node, call: crate::item::Call, content: Option<Value>, base: Event) -> Vec<Event> {
    let result = content.map(|content| {
        let link = Event {
            id: base.id.as_ref().map(|id| format!("{id}/result")),
            caused_by: base.id.clone(),
            call_id: call.call_id.clone(),
            tool: Some(call.tool.clone()),
            time: node.span.end.max(base.time),
            ..base.clone()
        };
        Output { content: Some(content), outcome: base.outcome, ..Output::default() }.into_event(link)
    });
    [call.into_event(base).judged()].into_iter().chain(result).collect()
}

fn is_reply(body: &Body) -> bool {
    matches!(body, Body::Note(note) if note.kind == Kind::Reply.as_str())
}

fn retrieval(span: &Span, base: Event) -> Event {
    let query = span.text(&["gen_ai.retrieval.query.text", "input.value", "langfuse.observation.input"]);
    let documents = [
        messages::unflattened(&span.attributes, "retrieval.documents."),
        unpacked(first_of(&span.attributes, &["gen_ai.retrieval.documents", "langfuse.observation.output"])),
    ];
    let hit = |(one, rank): (&Value, u64)| {
        let document = one.get("document").unwrap_or(one);
        let passage = first_of(document, &["content", "page_content"]);
        json!({"rank": rank, "passage": passage, "source": unpacked(first_of(document, &["metadata", "id"]))})
    };
    let hits: Vec<Value> = documents.iter().flat_map(list).zip(1..).map(hit).collect();
    Event {
        kind: Kind::Context.to_string(),
        id: Some(format!("{}/{}", span.trace, span.id)),
        text: Some(format!("Retrieved for: {}", query.as_deref().unwrap_or("a query that was not recorded"))),
        author: Some(Author::Harness),
        hole: (!hits.iter().any(|hit| is_filled(&hit["passage"])))
            .then_some(Hole::new(Gap::ResultNotRecorded, Holder::Nobody)),
        result: Some(json!({"queries": Vec::from_iter(query), "hits": hits})),
        ..base
    }
}
