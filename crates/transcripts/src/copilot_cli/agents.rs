//! Tells whose each of Copilot CLI's events is, and which call started that agent.

use std::collections::HashMap;

use serde_json::Value;

use super::{PRODUCT, Placed};
use crate::{
    item::{Address, Agent, Body},
    json::text_at,
    survey::numbered_by_end,
};

pub(super) struct Agents {
    session: String,
    is_declared: bool,
    /// The thread that made each spawn, by the call's id, until its agent appears.
    expected: HashMap<String, String>,
    /// Each sub-agent's thread, by its id and by the id of the call that started it.
    threads: HashMap<String, String>,
    /// The parent's thread and the call's id, by each sub-agent's thread.
    spawns: HashMap<String, (String, String)>,
}

impl Agents {
    pub fn new(session: String) -> Self {
        Self { session, is_declared: false, expected: HashMap::new(), threads: HashMap::new(), spawns: HashMap::new() }
    }

    pub fn session(&self) -> &str {
        &self.session
    }

    pub fn expect(&mut self, caller: &str, call_id: String) {
        self.threads.remove(&call_id);
        self.expected.insert(call_id, caller.into());
    }

    pub fn known(&self, id: &str) -> Option<String> {
        self.threads.get(id).cloned()
    }

    pub fn spawn_of(&self, thread: &str) -> Option<(String, String)> {
        self.spawns.get(thread).cloned()
    }

    /// The event's thread, and what declares its agent if that is new.
    pub fn thread_of(&mut self, event: &Value) -> (String, Vec<Placed>) {
        let data = &event["data"];
        let is_about_spawn = matches!(text_at(event, "/type"), Some("subagent.started" | "subagent.failed"));
        let call_id = text_at(data, if is_about_spawn { "/toolCallId" } else { "/parentToolCallId" });
        let main = Agent { product: PRODUCT, session: Some(self.session.clone()), ..Agent::default() };
        // Older versions know a sub-agent only by the call that started it.
        let Some(id) = text_at(event, "/agentId").or(call_id) else {
            let is_new = !std::mem::replace(&mut self.is_declared, true);
            return (self.session.clone(), Vec::from_iter(is_new.then(|| (self.session.clone(), Body::Agent(main)))));
        };
        if let Some(thread) = self.known(id) {
            return (thread, Vec::new());
        }
        let thread = format!("{}/{id}", self.session);
        self.threads.extend([id].into_iter().chain(call_id).map(|key| (key.to_owned(), thread.clone())));
        let caller = call_id.and_then(|call_id| self.expected.remove(call_id));
        let parent = text_at(data, "/parentId").and_then(|parent| self.known(parent)).or(caller.clone());
        let agent = Agent {
            is_placed: parent.is_some(),
            parent: Some(parent.unwrap_or_else(|| self.session.clone())),
            name: Some(numbered_by_end(text_at(data, "/agentName").unwrap_or("agent"), id)),
            ..main
        };
        let mut placed = vec![(thread.clone(), Body::Agent(agent))];
        if let Some((caller, call_id)) = caller.zip(call_id.map(str::to_owned)) {
            self.spawns.insert(thread.clone(), (caller.clone(), call_id.clone()));
            placed.push((caller, Body::Reached { call_id, agent: Address::Thread(thread.clone()), name: None }));
        }
        (thread, placed)
    }
}
