//! Tells how a text names a person: beyond doubt, or only by something that others can have too.

use std::{collections::BTreeSet, ops::Range};

use serde_json::Value;
use whosent_analysis::Record;
use whosent_evidence::{Facts, PartName};
use whosent_log::{
    Keys,
    names::{folded, is_address, is_number},
};
use whosent_redact::{Names, find_address, is_ordinary};
use whosent_store::{records::Stored, search::Selection};

use super::traces::Traces;
use crate::{
    model::{
        extent::Extent,
        incident::{Incident, Pin},
    },
    persons::NO_ISSUER,
};

/// Stands for what was erased.
pub(super) const ERASED: &str = "[erased]";
/// What stands before a subject in Whosent's own sentences.
const BEFORE_A_SUBJECT: [&str; 6] = ["the person ", "person = ", "belonging to ", " linked ", " unlinked ", " and "];
const AFTER_A_SUBJECT: [&str; 5] = [",", ". ", " and ", " as one person", " from its aliases"];

pub(crate) struct Finder<'a> {
    traces: &'a Traces,
    addresses: BTreeSet<String>,
    names: Names,
    /// Without those that could as well be ordinary words.
    distinct_names: Names,
    /// Those, and their subjects that are no everyday word.
    unusual_names: Names,
}

impl<'a> Finder<'a> {
    pub(super) fn new(traces: &'a Traces) -> Self {
        let subjects = traces.identities.iter().map(|(subject, _)| subject).filter(|subject| is_address(subject));
        let mut distinct_names = Names::default();
        traces.names.iter().for_each(|name| distinct_names.insert_distinct(name));
        let mut unusual_names = distinct_names.clone();
        unusual_names
            .extend(traces.identities.iter().map(|(subject, _)| subject).filter(|subject| !is_ordinary(subject)));
        Self {
            unusual_names,
            traces,
            addresses: subjects.chain(&traces.addresses).map(|address| folded(address)).collect(),
            names: traces.names.iter().map(String::as_str).collect(),
            distinct_names,
        }
    }

    pub(super) fn is(&self, person: &Selection) -> bool {
        self.traces.selection().overlaps(person)
    }

    pub(super) fn is_called(&self, subject: &str) -> bool {
        self.traces.pseudonyms.contains(subject) || self.traces.names.iter().any(|name| folded(name) == folded(subject))
    }

    pub(super) fn has_subject(&self, subject: &str) -> bool {
        !self.traces.is_shared && self.traces.identities.iter().any(|(own, _)| own == subject)
    }

    /// Whether the text holds one of their addresses, whole. One that is also the subject of `other` says nothing.
    pub(super) fn has_address(&self, text: &str, other: Option<&str>) -> bool {
        let other = other.map(folded);
        self.addresses.iter().any(|address| Some(address) != other.as_ref() && !find_address(text, address).is_empty())
    }

    pub(super) fn first_name_in(&self, text: &str) -> Option<Range<usize>> {
        self.names.find(text).into_iter().next()
    }

    /// For a record that is theirs, whose facts are otherwise kept so that totals hold.
    pub(super) fn is_in_own_facts(&self, facts: &Facts) -> bool {
        let Facts { recipient, tool, model, source, source_kind, agents, .. } = facts;
        let mut identifiers = [recipient, tool, model, source, source_kind].into_iter().flatten().chain(agents);
        self.is_in_own_text(&text_of_facts(facts)) || identifiers.any(|name| self.distinct_names.is_in(name))
    }

    /// For a text that is known to be about them, where even a short number is theirs.
    pub(super) fn is_in_own_text(&self, text: &str) -> bool {
        self.names.is_in(text) || self.has_number(text)
    }

    pub(super) fn has_number(&self, text: &str) -> bool {
        text.split(|letter: char| !letter.is_alphanumeric())
            .any(|word| is_number(word) && self.traces.names.contains(word))
    }

    /// Whether one of Whosent's own sentences is about this person, and no other.
    pub(super) fn is_in_sentence(&self, sentence: &str) -> bool {
        let is_about_aliases = sentence.contains(" as one person");
        let starts = BEFORE_A_SUBJECT.into_iter().filter(|start| *start != " and " || is_about_aliases);
        let mut rests =
            starts.flat_map(|start| sentence.match_indices(start).map(|(at, start)| &sentence[at + start.len()..]));
        rests.any(|rest| self.starts_with_them(rest))
            || self.traces.accounts.iter().any(|account| sentence.contains(&format!(" {account}")))
            || (!self.traces.is_shared && self.has_address(sentence, None))
    }

    /// Whether a sentence of a `role` record gives them a role, or ends one.
    pub(super) fn is_given_role_in(&self, sentence: &str) -> bool {
        let mut names = self.traces.identities.iter().map(|(subject, _)| subject).chain(&self.traces.accounts);
        names.any(|name| {
            sentence.contains(&format!(" made {name} ")) || sentence.contains(&format!(" ended {name}'s role"))
        })
    }

    /// Takes their names out of a text that staff typed, and leaves the rest of it.
    pub(crate) fn forget_in(&self, text: &mut String) {
        for range in self.unusual_names.find(text).into_iter().rev() {
            text.replace_range(range, ERASED);
        }
    }

    /// An extent that is about the erased person then matches no record.
    pub(crate) fn forget_extent(&self, extent: &mut Extent, person: &mut Option<Selection>) {
        match extent {
            Extent::Person(query)
                if person.as_ref().map_or_else(|| self.has_subject(&query.subject), |own| self.is(own)) =>
            {
                *query = ERASED.into();
                *person = Some(Selection::default());
            }
            Extent::Session(id) => self.forget_session(id),
            _ => {}
        }
    }

    pub(crate) fn forget_incident(&self, incident: &mut Incident) {
        self.forget_in(&mut incident.title);
        for pin in &mut incident.pins {
            match pin {
                Pin::Session(id) => self.forget_session(id),
                Pin::Note { text, .. } => self.forget_in(text),
                Pin::Record(_) => {}
            }
        }
    }

    /// Another person's session stays findable, unless its id holds the erased person's address.
    pub(crate) fn forget_session(&self, id: &mut String) {
        if self.has_address(id, None) || (self.traces.sessions.contains(id) && self.is_in_own_text(id)) {
            *id = ERASED.into();
        }
    }

    pub(super) fn is_in_name(&self, name: &str) -> bool {
        self.unusual_names.is_in(name)
    }

    fn starts_with_them(&self, text: &str) -> bool {
        let ends_there =
            |rest: &str| matches!(rest, "" | ".") || AFTER_A_SUBJECT.iter().any(|end| rest.starts_with(end));
        self.traces.identities.iter().any(|(subject, issuer)| {
            let Some(rest) = text.strip_prefix(subject.as_str()) else { return false };
            match rest.strip_prefix(" at ") {
                Some(rest) => rest.strip_prefix(issuer.as_deref().unwrap_or(NO_ISSUER)).is_some_and(ends_there),
                None => !self.traces.is_shared && ends_there(rest),
            }
        })
    }
}

/// The words in a part that can name a person. `None` if the part is not stored, or has no such words.
pub(super) fn text_of(stored: &Stored, record: &Record, part: PartName, keys: &Keys) -> Option<String> {
    match part {
        // The facts of Whosent's own records hold no text of a source's, and proofs rest on them.
        PartName::Facts => record
            .facts
            .as_ref()
            .filter(|_| record.header.known_kind().is_some_and(|kind| kind.is_sourced()))
            .map(text_of_facts),
        PartName::Summary => record.summary.as_ref().map(|summary| summary.text.clone()),
        PartName::Detail | PartName::Transport => {
            let content: Value = serde_json::from_str(&keys.decrypt_part(stored, part, &record.header)?.data).ok()?;
            let mut text = String::new();
            // The outermost members' names are Whosent's own.
            content.as_object()?.values().for_each(|value| flatten(value, &mut text));
            Some(text)
        }
        _ => None,
    }
}

/// No name makes a tool, a model, an agent or a source a mention of a person.
fn text_of_facts(facts: &Facts) -> String {
    let members = [&facts.id, &facts.call_id, &facts.session, &facts.resource].into_iter().flatten();
    members.map(String::as_str).collect::<Vec<_>>().join("\n")
}

fn flatten(value: &Value, text: &mut String) {
    match value {
        Value::String(string) => text.extend([string, "\n"]),
        Value::Array(items) => items.iter().for_each(|item| flatten(item, text)),
        Value::Object(members) => {
            for (name, member) in members {
                text.extend([name, ": "]);
                flatten(member, text);
            }
        }
        other => text.extend([other.to_string(), "\n".into()]),
    }
}
