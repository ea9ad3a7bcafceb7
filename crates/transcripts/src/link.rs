//! The second pass: turns items into events, each pointing at the instruction or call that led to it.

use std::collections::{HashMap, HashSet};

use whosent_evidence::{Kind, event::Event};

use crate::{
    describe,
    item::{Body, Call, Item, Message},
    survey::Survey,
};

pub(crate) struct Linker<'a> {
    survey: &'a Survey,
    /// The event that last told each thread what to do.
    instruction: HashMap<String, String>,
    /// The calls to agents that have become events. An event can only point back.
    sent: HashSet<String>,
    /// Those of them whose copy the recipient's transcript has shown.
    delivered: HashSet<String>,
}

impl<'a> Linker<'a> {
    pub fn new(survey: &'a Survey) -> Self {
        Self { survey, instruction: HashMap::new(), sent: HashSet::new(), delivered: HashSet::new() }
    }

    pub fn event(&mut self, item: Item) -> Option<Event> {
        let thread = &item.thread;
        let cause = self.instruction.get(thread).map(String::as_str).or_else(|| self.survey.started_by(thread));
        let base = Event {
            time: item.time,
            session: Some(self.survey.session(thread)),
            agents: self.survey.chain(thread),
            caused_by: cause.map(str::to_owned),
            ..Event::default()
        };
        match item.body {
            Body::Agent(_) | Body::Reached { .. } => None,
            Body::Told { id, message } => self.told(item.thread, id, message, base),
            Body::Reply { id, text, model } => {
                Some(Event { kind: Kind::Reply.to_string(), id: Some(id), text: Some(text), model, ..base })
            }
            Body::Call(call) => Some(self.call(call, base)),
            Body::Result { call, output, outcome } => {
                let facts = self.survey.call(&call);
                Some(Event {
                    kind: Kind::ToolResult.to_string(),
                    id: Some(format!("{call}/result")),
                    call_id: facts.map(|facts| facts.call_id.clone()),
                    tool: facts.map(|facts| facts.tool.clone()),
                    caused_by: facts.is_some().then_some(call),
                    result: Some(output),
                    outcome,
                    ..base
                })
            }
        }
    }

    fn told(&mut self, thread: String, id: String, message: Message, base: Event) -> Option<Event> {
        // The sender's call is the record of a message. The recipient's copy only shows when it took effect.
        let senders: Vec<&str> = self.survey.senders(&thread, message.fingerprint()).collect();
        if let Some(&sender) = senders.iter().find(|sender| !self.delivered.contains(**sender)).or(senders.last()) {
            self.delivered.insert(sender.to_owned());
            if self.sent.contains(sender) {
                self.instruction.insert(thread, sender.to_owned());
            }
            return None;
        }
        let caused_by = self.survey.started_by(&thread).map(str::to_owned);
        self.instruction.insert(thread, id.clone());
        Some(with_message(Event { kind: Kind::Prompt.to_string(), id: Some(id), caused_by, ..base }, message))
    }

    fn call(&mut self, call: Call, base: Event) -> Event {
        self.sent.extend(call.kind.is_agent_message().then(|| call.id.clone()));
        let event = Event {
            kind: call.kind.to_string(),
            call_id: Some(call.call_id),
            recipient: self.survey.recipient(&call.id),
            outcome: self.survey.call(&call.id).and_then(|facts| facts.outcome),
            id: Some(call.id),
            tool: Some(call.tool),
            resource: describe::resource(&call.arguments),
            text: describe::text(&call.arguments),
            arguments: Some(call.arguments),
            model: call.model,
            ..base
        };
        match call.message {
            Some(message) => with_message(event, message),
            None => event,
        }
    }
}

fn with_message(event: Event, message: Message) -> Event {
    match message {
        Message::Readable(text) => Event { text: Some(text), ..event },
        Message::Sealed(ciphertext) => Event { text: None, transport: Some(ciphertext), ..event },
    }
}
