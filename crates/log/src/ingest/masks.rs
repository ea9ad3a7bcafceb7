//! Remembers how each fact was masked. One person's events in a request repeat their session, agents, tool and model.

use std::collections::HashMap;

use whosent_analysis::event::AffectedPerson;
use whosent_evidence::Person;

use crate::masking::{OwnNames, Redactor};

/// Few requests mix more. With more, the search for an event's persons would take longer than masking does.
const MAX_PERSONS: usize = 16;

pub(super) struct Masks<'a> {
    pub redactor: &'a Redactor,
    by_persons: Vec<OwnMasks>,
}

/// For the events of one sender about the same affected persons. Their names decide what is masked.
pub(super) struct OwnMasks {
    sender: Option<Person>,
    affected: Vec<AffectedPerson>,
    pub names: OwnNames,
    texts: HashMap<String, Masked>,
    identifiers: HashMap<String, Masked>,
}

#[derive(Clone, Copy)]
pub(super) enum Fact {
    Text,
    /// The name of a tool, a model or an agent.
    Identifier,
}

/// Each is `None` if that step changed nothing.
#[derive(Clone)]
pub(super) struct Masked {
    pub without_secrets: Option<String>,
    pub masked: Option<String>,
}

impl<'a> Masks<'a> {
    pub fn new(redactor: &'a Redactor) -> Self {
        Self { redactor, by_persons: Vec::new() }
    }

    pub fn of(&mut self, sender: Option<&Person>, affected: &[AffectedPerson]) -> &mut OwnMasks {
        let is_theirs = |own: &OwnMasks| own.sender.as_ref() == sender && own.affected == affected;
        let at = self.by_persons.iter().rposition(is_theirs).unwrap_or_else(|| {
            self.by_persons.drain(..self.by_persons.len().saturating_sub(MAX_PERSONS - 1));
            self.by_persons.push(OwnMasks {
                sender: sender.cloned(),
                affected: affected.into(),
                names: OwnNames::of(sender, affected),
                texts: HashMap::new(),
                identifiers: HashMap::new(),
            });
            self.by_persons.len() - 1
        });
        &mut self.by_persons[at]
    }
}

impl OwnMasks {
    pub fn mask(&mut self, redactor: &Redactor, fact: Fact, text: &str) -> Masked {
        let known = match fact {
            Fact::Text => &mut self.texts,
            Fact::Identifier => &mut self.identifiers,
        };
        if let Some(masked) = known.get(text) {
            return masked.clone();
        }
        let clean = redactor.without_secrets(text);
        let masked = match fact {
            Fact::Text => redactor.masked(&clean, &self.names),
            Fact::Identifier => redactor.masked_identifier(&clean, &self.names),
        };
        let changes = Masked {
            without_secrets: (clean != text).then(|| clean.to_string()),
            masked: (masked != clean).then(|| masked.to_string()),
        };
        known.insert(text.into(), changes.clone());
        changes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_remembered_for_one_person_or_kind_of_fact_is_not_taken_for_another() {
        let redactor = Redactor::default();
        let mut masks = Masks::new(&redactor);
        let named = |name: &str| Person { subject: "u-1".into(), issuer: None, name: Some(name.into()) };
        let customer = [AffectedPerson { subject: "c-1".into(), name: Some("Rose".into()), ..Default::default() }];
        for _ in 0..2 {
            for (sender, affected, fact, is_masked) in [
                ("Bo Lund", &[][..], Fact::Text, false),
                ("Rose", &[], Fact::Text, true),
                ("Bo Lund", &customer, Fact::Identifier, false),
                ("Bo Lund", &customer, Fact::Text, true),
            ] {
                let Masked { masked, .. } =
                    masks.of(Some(&named(sender)), affected).mask(&redactor, fact, "files/Rose");
                assert_eq!(masked.as_deref(), is_masked.then_some("files/[name]"), "{sender} {affected:?}");
            }
        }
    }
}
