//! Writes one session as the events that a source would send.

use chrono::TimeDelta;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};
use whosent_analysis::event::{AffectedPerson, Event};
use whosent_evidence::{Gap, Holder, Hole, Kind, Outcome, Person, Timestamp};

use super::company::subject_of;

/// Every agent moved to a newer model this long ago.
const MODEL_CHANGE: TimeDelta = TimeDelta::days(45);

pub fn person(name: &str) -> Person {
    Person { subject: subject_of(name), issuer: None, name: Some(name.into()) }
}

pub struct Script {
    random: StdRng,
    session: String,
    person: Option<Person>,
    about: Vec<AffectedPerson>,
    time: Timestamp,
    /// The agents at work, each with the id of the event that told it what to do.
    chain: Vec<(&'static str, Option<String>)>,
    pub events: Vec<Event>,
}

impl Script {
    pub fn new(seed: u64, start: Timestamp, name: Option<&str>) -> Self {
        let person = name.map(person);
        let random = StdRng::seed_from_u64(seed);
        let session = format!("s-{:012x}", seed >> 16);
        Self { random, session, person, about: Vec::new(), time: start, chain: Vec::new(), events: Vec::new() }
    }

    pub fn session(&self) -> &str {
        &self.session
    }

    /// All that follows is about that person.
    pub fn affects(&mut self, person: AffectedPerson) {
        self.about = vec![person];
    }

    pub fn number(&mut self, range: std::ops::Range<u32>) -> u32 {
        self.random.random_range(range)
    }

    pub fn one_in(&mut self, odds: u32) -> bool {
        self.number(0..odds) == 0
    }

    pub fn one_of(&mut self, choices: &[&'static str]) -> &'static str {
        choices.choose(&mut self.random).copied().unwrap_or_default()
    }

    pub fn prompt(&mut self, agent: &'static str, text: &str) {
        self.chain = vec![(agent, None)];
        let id = self.add(Kind::Prompt, Event { text: Some(text.into()), ..Event::default() });
        self.chain = vec![(agent, Some(id))];
    }

    pub fn reply(&mut self, text: &str) {
        self.add(Kind::Reply, Event { text: Some(text.into()), ..Event::default() });
    }

    pub fn reason_in_secret(&mut self) {
        self.add(
            Kind::Reasoning,
            Event { hole: Some(Hole::new(Gap::SealedReasoning, Holder::Provider)), ..Event::default() },
        );
    }

    pub fn call(&mut self, tool: &str, resource: &str, text: &str) {
        self.attempt(tool, resource, text, Outcome::Success);
    }

    pub fn attempt(&mut self, tool: &str, resource: &str, text: &str, outcome: Outcome) {
        self.call_after(None, tool, resource, text, outcome);
    }

    pub fn oversee(&mut self, kind: Kind, text: &str) {
        self.add(kind, Event { text: Some(text.into()), ..Event::default() });
    }

    pub fn call_after(&mut self, caused_by: Option<String>, tool: &str, resource: &str, text: &str, outcome: Outcome) {
        let call_id = Some(format!("call-{}", self.events.len()));
        let common = Event { call_id, tool: Some(tool.into()), outcome: Some(outcome), ..Event::default() };
        let (resource, text, arguments) = (Some(resource.into()), Some(text.into()), Some(json!({"target": resource})));
        let call = self.add(Kind::ToolCall, Event { resource, text, arguments, caused_by, ..common.clone() });
        self.add(
            Kind::ToolResult,
            Event { caused_by: Some(call), result: Some(Value::from(outcome.to_string())), ..common },
        );
    }

    /// With no `task`, the provider sealed it and there is no readable copy.
    pub fn delegate(&mut self, agent: &'static str, task: Option<&str>, work: impl FnOnce(&mut Self)) {
        // Random bytes stand in for ciphertext.
        let transport = Some(hex::encode(self.random.random::<[u8; 32]>()));
        let recipient = Some(agent.into());
        let text = task.map(str::to_owned);
        let hole = transport.as_deref().filter(|_| task.is_none()).map(|sealed| Hole::sealed(sealed, Holder::Provider));
        let spawn = Event { recipient, text, transport, hole, outcome: Some(Outcome::Success), ..Event::default() };
        let id = self.add(Kind::SpawnAgent, spawn);
        self.chain.push((agent, Some(id)));
        work(self);
        self.chain.pop();
    }

    pub fn follow_up(&mut self, agent: &'static str, task: &str, work: impl FnOnce(&mut Self)) {
        let task = Event { recipient: Some(agent.into()), text: Some(task.into()), ..Event::default() };
        let id = self.add(Kind::FollowupTask, task);
        self.chain.push((agent, Some(id)));
        work(self);
        self.chain.pop();
    }

    /// A message to the agent that delegated to this one.
    pub fn report(&mut self, text: &str) {
        let recipient = self.chain.iter().rev().nth(1).map(|(agent, _)| (*agent).into());
        self.add(Kind::SendMessage, Event { recipient, text: Some(text.into()), ..Event::default() });
    }

    /// Returns its id.
    pub fn add(&mut self, kind: Kind, event: Event) -> String {
        let id = format!("{}/{}", self.session, self.events.len());
        self.time = self.time.plus(TimeDelta::milliseconds(self.random.random_range(400..9000)));
        let model = if self.time.plus(MODEL_CHANGE) < chrono::Utc::now().into() {
            "example-model-4"
        } else {
            "example-model-5"
        };
        self.events.push(Event {
            kind: kind.to_string(),
            id: Some(id.clone()),
            caused_by: event.caused_by.or_else(|| self.chain.last()?.1.clone()),
            time: Some(self.time),
            session: Some(self.session.clone()),
            person: event.person.or_else(|| self.person.clone()),
            about: self.about.clone(),
            agents: self.chain.iter().map(|(agent, _)| (*agent).into()).collect(),
            model: (kind.is_action() || kind == Kind::Reply).then(|| model.into()),
            ..event
        });
        id
    }
}
