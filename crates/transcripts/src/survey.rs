//! The first pass: which agents there are, which call started each, and how each call ended.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use whosent_evidence::{Kind, Outcome};

use crate::item::{Address, Agent, Body, Fingerprint, Item, Message, fingerprint, graver};

/// Parents that name each other would otherwise make a chain without end.
pub(crate) const MAX_CHAIN: usize = 32;

#[derive(Default)]
pub(crate) struct Survey {
    agents: HashMap<String, Agent>,
    /// By the fingerprint of its id. A gigabyte of transcript has some hundred thousand, so little is kept of each.
    calls: HashMap<Fingerprint, CallFacts>,
    /// What ran, of the calls whose arguments were replaced.
    replaced: HashMap<String, Value>,
    /// Those of them that address an agent.
    agent_calls: HashMap<String, AgentCall>,
    /// The calls that address an agent, in the order read.
    messages: Vec<String>,
    /// Each sub-agent's first instruction, in the order read.
    first_tasks: Vec<(String, Fingerprint)>,
    instructed: HashSet<String>,
    /// The thread that has the recipient's copy of each sealed message.
    sealed_copies: HashMap<Fingerprint, String>,
    /// The thread of each [`Body::Reference`].
    references: HashMap<String, String>,
    /// The calls that reached each thread, once [`Self::resolve`] has run.
    received: HashMap<String, Vec<String>>,
}

pub(crate) struct CallFacts {
    pub call_id: Option<Box<str>>,
    pub tool: Box<str>,
    pub outcome: Option<Outcome>,
}

struct AgentCall {
    thread: String,
    kind: Kind,
    message: Option<Fingerprint>,
    addressee: Option<String>,
    reached: Option<Address>,
    reached_name: Option<String>,
}

impl Survey {
    pub fn note(&mut self, item: Item) {
        match item.body {
            Body::Agent(agent) => drop(self.agents.entry(item.thread).or_insert(agent)),
            Body::Reference(id) => drop(self.references.insert(id, item.thread)),
            Body::Told(ref message) | Body::Heard(ref message) => {
                if let Message::Sealed(..) = message {
                    self.sealed_copies.insert(message.fingerprint(), item.thread.clone());
                }
                let is_task = matches!(item.body, Body::Told(_)) && self.is_sub_agent(&item.thread);
                if is_task && self.instructed.insert(item.thread.clone()) {
                    self.first_tasks.push((item.thread, message.fingerprint()));
                }
            }
            Body::Call(call) if self.call(&item.id).is_none() => {
                let facts = CallFacts { call_id: call.call_id.map(Into::into), tool: call.tool.into(), outcome: None };
                self.calls.insert(fingerprint(&[&item.id]), facts);
                if call.kind.is_agent_message() {
                    self.messages.push(item.id.clone());
                    let thread = item.thread;
                    let message = call.message.map(|message| message.fingerprint());
                    let kind = call.kind;
                    let addressee = call.addressee;
                    let call = AgentCall { thread, kind, message, addressee, reached: None, reached_name: None };
                    self.agent_calls.insert(item.id, call);
                }
            }
            Body::Result(output) => {
                if let Some(facts) = self.calls.get_mut(&fingerprint(&[&item.id])) {
                    let spawn = self.agent_calls.get(&item.id).filter(|call| call.kind == Kind::SpawnAgent);
                    let of_spawn = spawn.and_then(|spawn| match spawn.reached {
                        Some(_) => Some(Outcome::Success),
                        None => (!output.is_hosted).then_some(Outcome::Error),
                    });
                    facts.outcome = graver(facts.outcome, output.outcome).or(of_spawn);
                }
            }
            Body::Reached { agent, name, .. } => {
                if let Some(call) = self.agent_calls.get_mut(&item.id).filter(|call| call.reached.is_none()) {
                    call.reached = Some(agent);
                    call.reached_name = name;
                }
            }
            Body::Ran { outcome, arguments, .. } => {
                if let Some(facts) = self.calls.get_mut(&fingerprint(&[&item.id])) {
                    facts.outcome = graver(facts.outcome, outcome);
                }
                let is_better = |new: &Value| !new.is_null() || !self.replaced.contains_key(&item.id);
                if let Some(arguments) = arguments.filter(is_better) {
                    self.replaced.insert(item.id, arguments);
                }
            }
            Body::Call(_)
            | Body::Note(_)
            | Body::Whole(_)
            | Body::Typed(_)
            | Body::Decision { .. }
            | Body::Answer { .. } => {}
        }
    }

    /// Adds another file's survey. What an earlier file said of a call or an agent stands.
    pub fn merge(&mut self, other: Self) {
        let is_new = |id: &String| !self.calls.contains_key(&fingerprint(&[id]));
        self.messages.extend(other.messages.into_iter().filter(is_new));
        self.agent_calls.extend(other.agent_calls.into_iter().filter(|(id, _)| is_new(id)));
        self.first_tasks.extend(other.first_tasks);
        self.replaced.extend(other.replaced);
        self.sealed_copies.extend(other.sealed_copies);
        self.references.extend(other.references);
        for (thread, agent) in other.agents {
            self.agents.entry(thread).or_insert(agent);
        }
        if self.calls.is_empty() {
            self.calls = other.calls;
            return;
        }
        for (id, call) in other.calls {
            self.calls.entry(id).or_insert(call);
        }
    }

    /// Joins calls to the agents that they reached: by id where the transcript gives one, else by the message itself.
    pub fn resolve(&mut self) {
        let starts: Vec<(String, String)> = self
            .agents
            .keys()
            .filter_map(|thread| Some((thread.clone(), self.continued(thread).last()?.to_owned())))
            .collect();
        for (thread, start) in starts {
            self.agents.entry(thread).or_default().session = Some(start);
        }
        let by_path: HashMap<(String, String), String> = (self.agents.iter())
            .filter_map(|(thread, agent)| Some(((self.session(thread), agent.path.clone()?), thread.clone())))
            .collect();
        let mut declared: HashMap<String, String> = self
            .agents
            .iter()
            .filter_map(|(thread, agent)| Some((agent.started_by.clone()?, thread.clone())))
            .collect();
        let mut unjoined = HashMap::<(String, Fingerprint), Vec<String>>::new();
        for id in std::mem::take(&mut self.messages) {
            let Some(call) = self.agent_calls.get(&id) else { continue };
            let session = self.session(&call.thread);
            let thread = match &call.reached {
                Some(Address::Thread(thread)) => Some(thread.clone()),
                Some(Address::Path(path)) => by_path.get(&(session.clone(), path.clone())).cloned(),
                None if call.kind == Kind::SpawnAgent => declared.remove(&id),
                None => call.addressee.clone().filter(|addressee| self.agents.contains_key(addressee)),
            };
            match (thread.or_else(|| self.sealed_copies.get(&call.message?).cloned()), call.message) {
                (Some(thread), _) => self.join(&id, thread),
                (None, Some(task)) if call.kind == Kind::SpawnAgent => {
                    unjoined.entry((session, task)).or_default().push(id)
                }
                (None, _) => {}
            }
        }
        for (thread, task) in std::mem::take(&mut self.first_tasks) {
            let Some(calls) = unjoined.get_mut(&(self.session(&thread), task)) else { continue };
            // A refused spawn and its retry have the same text. The one that did not fail started the agent.
            let failed =
                |id: &String| self.call(id).and_then(|call| call.outcome).is_some_and(|o| o != Outcome::Success);
            if self.started_by(&thread).is_none() && !calls.is_empty() {
                let id = calls.remove(calls.iter().position(|id| !failed(id)).unwrap_or(0));
                self.join(&id, thread);
            }
        }
    }

    pub fn call(&self, id: &str) -> Option<&CallFacts> {
        self.calls.get(&fingerprint(&[id]))
    }

    pub fn replaced(&self, id: &str) -> Option<&Value> {
        self.replaced.get(id)
    }

    /// The members of this thread's events that another source may know better.
    pub fn approximate(&self, thread: &str) -> Vec<String> {
        let session = self.session(thread);
        let is_certain = |thread: &&str| {
            let agent = self.agents.get(*thread);
            **thread == session
                || agent.is_some_and(|agent| agent.parent.is_none() || (agent.is_placed && agent.name.is_some()))
        };
        let has_path = self.agents.get(thread).is_some_and(|agent| agent.path.is_some());
        let doubts = [
            ("agents", !has_path && !self.lineage(thread).iter().all(is_certain)),
            ("session", self.agents.get(thread).is_some_and(|agent| agent.may_be_copy)),
        ];
        doubts.into_iter().filter(|&(_, is_in_doubt)| is_in_doubt).map(|(member, _)| member.into()).collect()
    }

    /// Whether that thread or [`Body::Reference`] is among the files.
    pub fn has(&self, id: &str) -> bool {
        self.agents.contains_key(id) || self.references.contains_key(id)
    }

    pub fn was_received(&self, id: &str) -> bool {
        self.agent_calls
            .get(id)
            .and_then(|call| call.message)
            .is_some_and(|message| self.sealed_copies.contains_key(&message))
    }

    pub fn account(&self, thread: &str) -> Option<String> {
        self.lineage(thread).into_iter().find_map(|thread| self.agents.get(thread)?.account.clone())
    }

    /// A thread is read after all with a lower rank, so that every link points back.
    pub fn rank(&self, thread: &str) -> usize {
        self.lineage(thread).len() + self.continued(thread).count()
    }

    /// The threads in other files that this one goes on from, the first last.
    fn continued<'a>(&'a self, thread: &'a str) -> impl Iterator<Item = &'a str> {
        let before =
            |thread: &&'a str| self.references.get(self.agents.get(*thread)?.continues.as_ref()?).map(String::as_str);
        std::iter::successors(Some(thread), before).skip(1).take(self.agents.len())
    }

    pub fn is_sub_agent(&self, thread: &str) -> bool {
        self.agents.get(thread).is_some_and(|agent| agent.parent.is_some())
    }

    pub fn started_by(&self, thread: &str) -> Option<&str> {
        self.agents.get(thread)?.started_by.as_deref().filter(|id| self.call(id).is_some())
    }

    /// The calls that sent this very message to the thread, in order.
    pub fn senders(&self, thread: &str, message: Fingerprint) -> impl Iterator<Item = &str> {
        let same = move |id: &&String| self.agent_calls.get(*id).is_some_and(|call| call.message == Some(message));
        self.received.get(thread).into_iter().flatten().filter(same).map(String::as_str)
    }

    /// The name of the agent that a call reached. A spawn that reached none created none.
    pub fn recipient(&self, id: &str) -> Option<String> {
        let call = self.agent_calls.get(id)?;
        match &call.reached {
            Some(Address::Thread(thread)) => Some(self.name(thread)),
            Some(Address::Path(path)) => Some(path.clone()),
            None => call.addressee.clone().filter(|_| call.kind != Kind::SpawnAgent),
        }
    }

    pub fn session(&self, thread: &str) -> String {
        let lineage = self.lineage(thread);
        let stated = lineage.iter().find_map(|thread| self.agents.get(*thread)?.session.as_deref());
        stated.or(lineage.last().copied()).unwrap_or(thread).to_owned()
    }

    /// The names from the main agent down to this one.
    pub fn chain(&self, thread: &str) -> Vec<String> {
        let session = self.session(thread);
        let product = self.agents.get(thread).map_or("agent", |agent| agent.product);
        if let Some(path) =
            self.agents.get(thread).and_then(|agent| agent.path.as_deref()).filter(|path| path.starts_with("/root/"))
        {
            return [product.to_owned()].into_iter().chain(crate::codex::chain_of(path)).collect();
        }
        let below_main = self.lineage(thread).into_iter().rev().filter(|thread| *thread != session);
        let is_main = |thread: &&str| self.agents.get(*thread).is_some_and(|agent| agent.parent.is_none());
        [product.to_owned()].into_iter().chain(below_main.filter(|t| !is_main(t)).map(|t| self.name(t))).collect()
    }

    /// The thread, then its ancestors as far as they are known.
    fn lineage<'a>(&'a self, thread: &'a str) -> Vec<&'a str> {
        std::iter::successors(Some(thread), |thread| self.agents.get(*thread)?.parent.as_deref())
            .take(MAX_CHAIN)
            .collect()
    }

    fn name(&self, thread: &str) -> String {
        match self.agents.get(thread) {
            Some(Agent { parent: None, product, .. }) => (*product).to_owned(),
            Some(Agent { name: Some(name), .. }) => name.clone(),
            _ => numbered("agent", thread),
        }
    }

    fn join(&mut self, id: &str, thread: String) {
        let Some(call) = self.agent_calls.get_mut(id) else { return };
        call.reached = Some(Address::Thread(thread.clone()));
        self.received.entry(thread.clone()).or_default().push(id.to_owned());
        let is_spawn = call.kind == Kind::SpawnAgent && call.thread != thread;
        let typed = call.addressee.as_deref().filter(|_| is_spawn).map(|kind| numbered(kind, &thread));
        let unread = || Agent { parent: Some(call.thread.clone()), ..Agent::default() };
        let agent = self.agents.entry(thread).or_insert_with(unread);
        agent.name = agent.name.take().or(call.reached_name.take()).or(typed);
        // A later spawn that names the same agent resumes it.
        if is_spawn && agent.started_by.as_deref().is_none_or(|first| first == id) {
            agent.parent = Some(call.thread.clone());
            agent.started_by = Some(id.to_owned());
            agent.is_placed = true;
        }
    }
}

/// Several agents of one type may run in a session, so the name carries the start of the id.
pub(crate) fn numbered(kind: &str, thread: &str) -> String {
    format!("{kind}-{:.7}", thread.rsplit('/').next().unwrap_or(thread))
}

/// For ids that all start alike.
pub(crate) fn numbered_by_end(kind: &str, id: &str) -> String {
    let start = id.char_indices().rev().take(7).last().map_or(0, |(at, _)| at);
    format!("{kind}-{}", &id[start..])
}
