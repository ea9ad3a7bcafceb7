//! The second pass: turns items into events, each pointing at the instruction or call that led to it.

use std::collections::{HashMap, HashSet};

use whosent_evidence::{Kind, Person, event::Event};

use crate::{
    item::{Body, Item, Message, Note},
    survey::Survey,
};

pub(crate) struct Linker<'a> {
    survey: &'a Survey,
    /// Whom the importer names.
    person: Option<&'a str>,
    /// The event that last told each thread what to do.
    instruction: HashMap<String, String>,
    /// The calls to agents that have become events. An event can only point back.
    sent: HashSet<String>,
    /// Those of them whose copy the recipient's transcript has shown.
    delivered: HashSet<String>,
}

impl<'a> Linker<'a> {
    pub fn new(survey: &'a Survey, person: Option<&'a str>) -> Self {
        Self { survey, person, instruction: HashMap::new(), sent: HashSet::new(), delivered: HashSet::new() }
    }

    pub fn event(&mut self, Item { thread, time, id, body }: Item) -> Option<Event> {
        let (survey, session) = (self.survey, self.survey.session(&thread));
        // A main agent's conversation may go on in another file, under another thread.
        let listener = if survey.is_sub_agent(&thread) { thread.clone() } else { session.clone() };
        let base = Event {
            id: Some(id.clone()),
            time,
            session: Some(session),
            person: self.person.map(Into::into).or_else(|| survey.account(&thread)).map(Person::from_subject),
            agents: survey.chain(&thread),
            caused_by: self
                .instruction
                .get(&listener)
                .map(String::as_str)
                .or(survey.started_by(&thread))
                .map(Into::into),
            ..Event::default()
        };
        match body {
            Body::Agent(_) | Body::Reference(_) | Body::Reached { .. } => None,
            Body::Whole(event) => Some(Event { person: event.person.or(base.person), ..*event }),
            Body::Told(message) => self.told(listener, id, message, base),
            Body::Heard(message) => {
                let is_on_record = survey.senders(&thread, message.fingerprint()).next().is_some();
                (!is_on_record).then(|| message.put_into(Event { kind: Kind::Context.to_string(), ..base }))
            }
            Body::Note(Note { kind, text, model, content, hole, unless_found }) => {
                let is_wanted = unless_found.is_none_or(|id| !survey.has(&id));
                is_wanted.then_some(Event { kind, text, model, result: content, hole, ..base })
            }
            Body::Call(call) => {
                self.sent.extend(call.kind.is_agent_message().then(|| id.clone()));
                let outcome = survey.call(&id).and_then(|facts| facts.outcome);
                let mut event = call.into_event(Event { recipient: survey.recipient(&id), outcome, ..base });
                event.hole.iter_mut().for_each(|hole| hole.received = survey.was_received(&id));
                Some(event.judged())
            }
            Body::Result(output) => {
                let facts = survey.call(&id);
                let event = output.into_event(Event {
                    id: Some(format!("{id}/result")),
                    call_id: facts.and_then(|facts| facts.call_id.as_deref().map(Into::into)),
                    tool: facts.map(|facts| facts.tool.to_string()),
                    caused_by: facts.is_some().then_some(id),
                    ..base
                });
                Some(Event { outcome: event.outcome.or(facts.and_then(|facts| facts.outcome)), ..event })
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
        self.instruction.insert(thread, id);
        Some(message.put_into(Event { kind: Kind::Prompt.to_string(), caused_by, ..base }))
    }
}
