//! Reads a request's body as events: one object, an array of them, or JSON Lines.

use std::{collections::BTreeSet, fmt};

use serde_json::{Map, Value, value::RawValue};
use whosent_analysis::event::{AffectedPerson, Event};
use whosent_evidence::{Outcome, Person, Timestamp, json};

use super::prepare;
use crate::limits::{MAX_AFFECTED, MAX_AGENTS, MAX_NAME_BYTES, MAX_TRANSPORT_BYTES};

pub const MAX_BODY_BYTES: usize = Event::MAX_REQUEST_BYTES;
const MAX_EVENTS: usize = 100_000;

#[derive(Debug, PartialEq, thiserror::Error)]
pub struct EventError {
    /// In the body, from 1: where the JSON breaks, or where the event starts.
    pub line: usize,
    /// The event's place in the request, from 1, if the JSON could be read.
    pub event: Option<usize>,
    pub field: Option<String>,
    pub problem: String,
}

/// A member's name and what is wrong with it.
type Fault = (String, String);

pub fn parse_events(body: &[u8]) -> Result<Vec<Event>, EventError> {
    let text = str::from_utf8(body)
        .map_err(|error| EventError::in_json(line_at(body, error.valid_up_to()), "the body is not UTF-8".into()))?;
    let text = text.trim_start_matches('\u{feff}');
    // Lines are counted only for an error, since counting them for every event would be quadratic.
    let line_of = |piece: &str| line_at(text.as_bytes(), piece.as_ptr().addr() - text.as_ptr().addr());
    let broken = |piece: &str, error: json::Error| {
        let place = format!(" at line {} column {}", error.line(), error.column());
        let problem = format!("bad JSON: {}", error.to_string().trim_end_matches(&place));
        EventError::in_json(line_of(piece) + error.line().saturating_sub(1), problem)
    };
    let mut events = Vec::new();
    for value in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
        // Most senders put a whole array on one line.
        let at_its_column = |error: json::Error| {
            let column = error.column();
            let refusal = broken(text, error);
            EventError { problem: format!("{}, at column {column}", refusal.problem), ..refusal }
        };
        let value = value.map_err(at_its_column)?.get();
        let pieces = match value.starts_with('[') {
            true => serde_json::from_str::<Vec<&RawValue>>(value).map_err(|error| broken(value, error))?,
            false => Vec::new(),
        };
        for piece in pieces.iter().map(|piece| piece.get()).chain((!value.starts_with('[')).then_some(value)) {
            let number = events.len() + 1;
            let refuse = |field, problem| EventError { line: line_of(piece), event: Some(number), field, problem };
            if number > MAX_EVENTS {
                return Err(refuse(None, format!("a request holds at most {MAX_EVENTS} events")));
            }
            json::check_input(piece).map_err(|error| broken(piece, error))?;
            let Value::Object(members) = serde_json::from_str(piece).map_err(|error| broken(piece, error))? else {
                return Err(refuse(None, "an event is a JSON object".into()));
            };
            events.push(event(Members(members)).map_err(|(field, problem)| refuse(Some(field), problem))?);
        }
    }
    if text.trim_ascii().is_empty() {
        return Err(EventError::in_json(1, "the body is empty".into()));
    }
    Ok(events)
}

impl EventError {
    fn in_json(line: usize, problem: String) -> Self {
        Self { line, event: None, field: None, problem }
    }
}

impl fmt::Display for EventError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}", self.line)?;
        self.event.iter().try_for_each(|number| write!(f, ", event {number}"))?;
        self.field.iter().try_for_each(|field| write!(f, ", field \"{field}\""))?;
        write!(f, ": {}", self.problem)
    }
}

fn line_at(text: &[u8], offset: usize) -> usize {
    1 + text.iter().take(offset).filter(|&&byte| byte == b'\n').count()
}

fn event(mut members: Members) -> Result<Event, Fault> {
    for grade in ["attribution", "authorisation"] {
        members.read(grade, |_| Err::<(), _>("Whosent gives the grades; a source cannot set them".into()))?;
    }
    let kind = members.read("kind", |value| name(value).and_then(|kind| prepare::kind(&kind).map(|_| kind)))?;
    Ok(Event {
        kind: kind.ok_or(("kind".into(), "it is required, such as \"tool_call\"".into()))?,
        id: members.read("id", identifier)?,
        call_id: members.read("call_id", identifier)?,
        caused_by: members.read("caused_by", identifier)?,
        session: members.read("session", identifier)?,
        time: members.read("time", |value| {
            Timestamp::from_rfc3339(string(value)?.trim()).map_err(|error| format!("it is {error}"))
        })?,
        person: members.take("person").map(person).transpose()?,
        about: members.take("about").map(about).transpose()?.unwrap_or_default(),
        attributes: Default::default(),
        agents: members.read("agents", agents)?.unwrap_or_default(),
        recipient: members.read("recipient", name)?,
        tool: members.read("tool", name)?,
        resource: members.read("resource", string)?,
        resources: Vec::new(),
        outcome: members.read("outcome", |value| {
            string(value)?
                .parse::<Outcome>()
                .map_err(|_| "it must be success, error, denied, timeout or cancelled".into())
        })?,
        model: members.read("model", name)?,
        text: members.read("text", string)?,
        author: members.read("author", |value| {
            serde_json::from_value(value).map_err(|_| "it must be agent, harness or unknown".into())
        })?,
        route: members.read("route", |value| {
            serde_json::from_value(value).map_err(|_| "it must be hook, transcript, logs or traces".into())
        })?,
        arguments: members.take("arguments"),
        result: members.take("result"),
        transport: members.read("transport", |value| at_most(string(value)?, MAX_TRANSPORT_BYTES))?,
        hole: members.read("hole", |value| {
            serde_json::from_value(value)
                .map_err(|_| r#"it must be such as {"gap":"hosted_search","holder":"openai"}"#.into())
        })?,
        approximate: members.read("approximate", approximate)?.unwrap_or_default(),
        extra: members.0,
    })
}

struct Members(Map<String, Value>);

impl Members {
    /// Serialisers write an unset member as `null` or as empty text, so both count as absent.
    fn take(&mut self, member: &str) -> Option<Value> {
        self.0.remove(member).filter(|value| !value.is_null() && value != "")
    }

    fn read<T>(&mut self, member: &str, read: impl FnOnce(Value) -> Result<T, String>) -> Result<Option<T>, Fault> {
        self.take(member).map(read).transpose().map_err(|problem| (member.to_owned(), problem))
    }
}

fn person(value: Value) -> Result<Person, Fault> {
    let Value::Object(members) = value else {
        return Err(("person".into(), r#"it must be an object, such as {"subject":"ada@example.com"}"#.into()));
    };
    let mut members = Members(members);
    let mut read = || -> Result<Person, Fault> {
        Ok(Person {
            subject: members.read("subject", identifier)?.ok_or(("subject".into(), "it is required".into()))?,
            issuer: members.read("issuer", name)?,
            name: members.read("name", name)?,
        })
    };
    read().map_err(|(member, problem)| (format!("person.{member}"), problem))
}

fn about(value: Value) -> Result<Vec<AffectedPerson>, Fault> {
    let misshapen = || ("about".to_owned(), r#"it must be an array, such as [{"subject":"customer-77"}]"#.to_owned());
    let affected = |value: Value| -> Result<AffectedPerson, Fault> {
        let Value::Object(members) = value else { return Err(misshapen()) };
        let mut members = Members(members);
        let mut read = || -> Result<AffectedPerson, Fault> {
            Ok(AffectedPerson {
                subject: members.read("subject", identifier)?.ok_or(("subject".into(), "it is required".into()))?,
                issuer: members.read("issuer", name)?,
                name: members.read("name", name)?,
                email: members.read("email", name)?,
            })
        };
        read().map_err(|(member, problem)| (format!("about.{member}"), problem))
    };
    match value {
        Value::Array(all) if all.len() > MAX_AFFECTED => {
            Err(("about".into(), format!("an event is about at most {MAX_AFFECTED} people")))
        }
        Value::Array(all) => all.into_iter().map(affected).collect(),
        Value::Object(_) => Ok(vec![affected(value)?]),
        _ => Err(misshapen()),
    }
}

fn agents(value: Value) -> Result<Vec<String>, String> {
    match value {
        Value::Array(names) if names.len() > MAX_AGENTS => Err(format!("a chain has at most {MAX_AGENTS} agents")),
        Value::Array(names) => {
            names.into_iter().map(name).collect::<Result<_, _>>().map_err(|problem| format!("of each name, {problem}"))
        }
        _ => Err("it must be an array of names, from the person outward".into()),
    }
}

fn approximate(value: Value) -> Result<Vec<String>, String> {
    let names = serde_json::from_value::<BTreeSet<String>>(value).ok();
    let names = names.filter(|names| names.iter().all(|name| Event::APPROXIMATE.contains(&name.as_str())));
    names.map(Vec::from_iter).ok_or_else(|| format!("it must be an array of some of {}", Event::APPROXIMATE.join(", ")))
}

fn identifier(value: Value) -> Result<String, String> {
    if value.is_i64() || value.is_u64() { Ok(value.to_string()) } else { name(value) }
}

fn name(value: Value) -> Result<String, String> {
    Some(at_most(string(value)?, MAX_NAME_BYTES)?).filter(|name| !name.trim().is_empty()).ok_or("it is blank".into())
}

fn string(value: Value) -> Result<String, String> {
    if let Value::String(text) = value { Ok(text) } else { Err("it must be a string".into()) }
}

fn at_most(text: String, bytes: usize) -> Result<String, String> {
    if text.len() <= bytes { Ok(text) } else { Err(format!("it is longer than {} KiB", bytes >> 10)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(body: &str) -> String {
        parse_events(body.as_bytes()).unwrap_err().to_string()
    }

    #[test]
    fn every_layout_gives_the_same_events() {
        let clean = parse_events(br#"[{"kind":"prompt","id":"1"},{"kind":"reply"}]"#).unwrap();
        assert_eq!(clean.len(), 2);
        for body in [
            "{\"kind\":\"prompt\",\"id\":\"1\"}\n{\"kind\":\"reply\"}",
            "\u{feff}{\"kind\":\"prompt\",\"id\":1}\r\n\r\n{\"kind\":\"reply\",\"person\":null,\"tool\":\"\"}\r\n",
            "[\n  {\n    \"kind\": \"prompt\",\n    \"id\": \"1\"\n  },\n  {\"kind\": \"reply\"}\n]\n",
        ] {
            assert_eq!(parse_events(body.as_bytes()).unwrap(), clean, "{body}");
        }
    }

    #[test]
    fn a_refusal_names_the_line_and_the_field() {
        for (second, expected) in [
            (r#"{"tool":"x"}"#, r#"line 3, event 2, field "kind": it is required"#),
            (r#"{"kind":"removal"}"#, r#"line 3, event 2, field "kind": only Whosent writes"#),
            (r#"{"kind":"reply","time":"2026-12-01T09:30:00"}"#, r#"line 3, event 2, field "time": it is not an RFC"#),
            (r#"{"kind":"reply","person":{"name":"A"}}"#, r#"line 3, event 2, field "person.subject": it is required"#),
            (r#"{"kind":"reply","about":["c-7"]}"#, r#"line 3, event 2, field "about": it must be an array"#),
            (r#"{"kind":"reply","about":[{"name":"A"}]}"#, r#"line 3, event 2, field "about.subject": it is required"#),
            (r#"{"kind":"reply","agents":["a",7]}"#, r#"line 3, event 2, field "agents": of each name"#),
            (r#"{"kind":"reply","attribution":"verified"}"#, r#"line 3, event 2, field "attribution": Whosent gives"#),
            (r#"{"kind":"reply","kind":"prompt"}"#, r#"line 3: bad JSON: the key "kind" is repeated"#),
            (r#"{"kind":"reply",}"#, "line 3: bad JSON"),
            ("7", "line 3, event 2: an event is a JSON object"),
        ] {
            for body in
                [format!("{{\"kind\":\"prompt\"}}\n\n{second}"), format!("[\n{{\"kind\":\"prompt\"}},\n{second}]")]
            {
                assert!(refusal(&body).starts_with(expected), "{}", refusal(&body));
            }
        }
    }

    #[test]
    fn nesting_past_the_limit_is_refused_at_any_depth() {
        let nested =
            |depth: usize| format!(r#"{{"kind":"reply","result":{}{}}}"#, "[".repeat(depth), "]".repeat(depth));
        assert!(parse_events(nested(63).as_bytes()).is_ok());
        for depth in [64, 1_000_000] {
            assert_eq!(refusal(&nested(depth)), "line 1: bad JSON: JSON is nested more than 64 deep");
        }
    }
}
