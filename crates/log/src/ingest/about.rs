//! The people whom an event affects: those that it names, and those that the policy finds in it.

use std::collections::HashSet;

use serde_json::Value;
use whosent_analysis::event::{AffectedPerson, Event};
use whosent_evidence::json::Size;

use crate::{limits::clean, policy::AboutRules};

/// Larger JSON in a string is taken as text. No model writes such arguments.
const UNPACKED: Size = Size { bytes: usize::MAX, objects: 50_000, values: 500_000 };

/// Each once, with no secret.
pub(super) fn affected_by(event: &Event, rules: &AboutRules) -> Vec<AffectedPerson> {
    let mut subjects = Vec::new();
    if let Some(arguments) = event.arguments.as_ref().filter(|_| !rules.arguments.is_empty()) {
        // Several providers send a call's arguments as JSON in a string.
        let unpacked = arguments.as_str().filter(|text| Size::of(text.as_bytes()).is_within(UNPACKED));
        let unpacked = unpacked.and_then(|text| serde_json::from_str(text).ok());
        add_named(unpacked.as_ref().unwrap_or(arguments), &rules.arguments, &mut subjects);
    }
    for value in rules.attributes.iter().filter_map(|name| event.attributes.get(name).or(event.extra.get(name))) {
        add_subjects(value, &mut subjects);
    }
    for resource in event.resources.iter().chain(event.resource.iter().filter(|_| event.resources.is_empty())) {
        subjects.extend(rules.resources.iter().filter_map(|prefix| after_prefix(resource, prefix)));
    }
    let cleaned = |text: &Option<String>| text.as_deref().map(|text| clean(text.trim()));
    let named = event.about.iter().map(|person| AffectedPerson {
        subject: clean(person.subject.trim()),
        issuer: cleaned(&person.issuer),
        name: cleaned(&person.name),
        email: cleaned(&person.email),
    });
    let mut all: Vec<AffectedPerson> = named.collect();
    let mut seen: HashSet<String> = all.iter().map(|person| person.subject.clone()).collect();
    let found = subjects.iter().map(|subject| clean(subject.trim()));
    let found = found.filter(|subject| !subject.is_empty() && seen.insert(subject.clone()));
    all.extend(found.map(|subject| AffectedPerson { subject, ..AffectedPerson::default() }));
    all
}

/// The values of the members with one of these names, at any depth.
fn add_named(value: &Value, names: &[String], subjects: &mut Vec<String>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| add_named(item, names, subjects)),
        Value::Object(members) => {
            for (name, member) in members {
                match names.iter().any(|wanted| wanted.eq_ignore_ascii_case(name)) {
                    true => add_subjects(member, subjects),
                    false => add_named(member, names, subjects),
                }
            }
        }
        _ => {}
    }
}

fn add_subjects(value: &Value, subjects: &mut Vec<String>) {
    match value {
        Value::String(subject) => subjects.push(subject.clone()),
        Value::Number(number) => subjects.push(number.to_string()),
        Value::Array(items) => items.iter().for_each(|item| add_subjects(item, subjects)),
        _ => {}
    }
}

/// The piece of a path that follows the prefix. The prefix starts where a piece does.
fn after_prefix(resource: &str, prefix: &str) -> Option<String> {
    let starts_a_piece = |at: usize| {
        !prefix.starts_with(char::is_alphanumeric)
            || !resource[..at].ends_with(|last: char| last.is_alphanumeric() || "-_".contains(last))
    };
    let (at, _) = resource.match_indices(prefix).find(|&(at, _)| starts_a_piece(at))?;
    resource[at + prefix.len()..].split(['/', '?', '#', '&', ',', ' ']).next().map(Into::into)
}
