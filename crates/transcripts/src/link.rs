//! The second pass: turns items into events, each pointing at the instruction or call that led to it.

use std::collections::{HashMap, HashSet};

use whosent_analysis::event::Event;
use whosent_evidence::Person;

use crate::{
    item::{Body, Item, Message},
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
        let survey = self.survey;
        let session = self.survey.session(&thread);
        // A main agent's conversation may go on in another file, under another thread.
        let listener = if survey.is_sub_agent(&thread) { thread.clone() } else { session.clone() };
        let base = Event {
            id: Some(id.clone()),
            time,
            session: Some(session),
            person: self.person.map(Into::into).or_else(|| survey.account(&thread)).map(Person::from_subject),
            agents: survey.chain(&thread),
            approximate: survey.approximate(&thread),
            caused_by: self
                .instruction
                .get(&listener)
                .map(String::as_str)
                .or(survey.started_by(&thread))
                .map(Into::into),
            ..Event::default()
        };
        match body {
            Body::Agent(_) | Body::Reference(_) | Body::Reached { .. } | Body::Ran { .. } => None,
            Body::Whole(event) => Some(Event { person: event.person.or(base.person), ..*event }),
            Body::Told(message) => self.told(listener, id, message, base),
            Body::Heard(ref message) if survey.senders(&thread, message.fingerprint()).next().is_some() => None,
            Body::Note(ref note) if note.unless_found.as_ref().is_some_and(|id| survey.has(id)) => None,
            Body::Heard(_) | Body::Note(_) => body.into_message(base),
            Body::Typed(_) => {
                self.instruction.insert(listener, id);
                body.into_message(Event { caused_by: None, ..base })
            }
            Body::Decision { .. } | Body::Answer { .. } => {
                let is_answer = matches!(body, Body::Answer { .. });
                let own = format!("{id}/{}", if is_answer { "answer" } else { "decision" });
                self.instruction.extend(is_answer.then(|| (listener, own.clone())));
                let tool = survey.call(&id).map(|facts| facts.tool.to_string());
                body.into_message(Event { id: Some(own), caused_by: tool.is_some().then_some(id), tool, ..base })
            }
            Body::Call(mut call) => {
                let mut base = base;
                if let Some(ran) = survey.replaced(&id) {
                    call.replace_arguments(ran);
                    base.approximate.extend(["resource", "arguments"].map(Into::into));
                }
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
                Some(Event { outcome: facts.and_then(|facts| facts.outcome).or(event.outcome), ..event })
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
        Body::Told(message).into_message(Event { caused_by, ..base })
    }
}
