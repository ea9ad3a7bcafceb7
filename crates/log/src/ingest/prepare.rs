//! Turns an event into an entry: grades it, removes secrets, cuts it to size and salts its parts.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use whosent_analysis::event::Event;
use whosent_analysis::original::{Original, words};
use whosent_evidence::{Hash, Kind, PartName, Period, Person, json};
use whosent_redact::{REMOVED, without_secrets};
use whosent_store::records::EventKeys;

use super::{
    about::affected_by,
    facts::{Masking, facts, session_tag},
    masks::Masks,
    report::{Class, is_unique_id},
    sessions::SentSession,
    source::{Capture, Source},
};
use crate::{
    Error,
    entry::Entry,
    keys::Keys,
    limits::{self, clean},
    masking::{OwnNames, Redactor},
};

pub(super) struct Prepared {
    pub entry: Entry,
    /// The source's own id, for the receipt.
    pub id: Option<String>,
    pub session: Option<SentSession>,
    /// The event key of what `caused_by` names.
    pub cause: Option<Hash>,
    /// The key that its call has in a log from before `joins`, where every key held the session.
    pub former_call_key: Option<Hash>,
    pub digests: Digests,
    /// A transcript or a trace that has grown can say more about an old event. That is no conflict.
    pub may_differ: bool,
    pub warnings: Vec<String>,
    pub reliance: Option<Reliance>,
}

/// The token that an event was sent with. It must still hold when the event is recorded.
#[derive(Clone, Copy)]
pub(super) struct Reliance {
    pub delegation: u64,
    pub directive: Option<u64>,
    /// The token's verdict holds for a record that is written in this period.
    pub during: Period,
}

/// The `digest` part: SHA-256 of the RFC 8785 text of what the source sent.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Digests {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Hash>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<Hash>,
}

impl Prepared {
    /// The keys under which other reports of the same may be stored.
    pub fn call_keys(&self) -> [Option<Hash>; 2] {
        [self.entry.keys.call, self.former_call_key]
    }
}

/// The kind that a source's word stands for.
pub(crate) fn kind(word: &str) -> Result<Kind, String> {
    match word.trim().to_ascii_lowercase().parse::<Kind>() {
        Ok(kind) if kind.is_open_to_sources() => Ok(kind),
        Ok(kind) => Err(format!("only Whosent writes records of the kind \"{kind}\"")),
        Err(_) => Ok(Kind::Other),
    }
}

/// `number` is the event's place in its request, for errors.
pub(super) fn prepare(
    event: Event,
    number: usize,
    source: &Source,
    masks: &mut Masks,
    keys: &Keys,
) -> Result<Prepared, Error> {
    let redactor = masks.redactor;
    let mut event = event.judged();
    let original = Original::take_from(&mut event, source.capture == Capture::Hook);
    let refusal = |field: &str, problem: String| format!("event {number}, field \"{field}\": {problem}");
    let kind = kind(&event.kind).map_err(|problem| Error::Invalid(refusal("kind", problem)))?;
    let person = person(&event, source).map_err(|problem| Error::Forbidden(refusal("person", problem)))?;
    let mut warnings = warnings(&event, source, kind);
    let mut about = affected_by(&event, &redactor.policy.about);
    let own = masks.of(person.as_ref(), &about);
    if about.len() > limits::MAX_AFFECTED {
        warnings.push(format!(
            "it affects {} people, and is linked to the first {}",
            about.len(),
            limits::MAX_AFFECTED
        ));
        about.truncate(limits::MAX_AFFECTED);
    }
    let (facts, unmasked) = facts(&event, kind, person.as_ref(), source, Masking::new(redactor, own), keys);
    let mut entry = Entry { about, ..Entry::new(kind, facts, person, keys)? };
    let id_space = source.id_space();
    let event_key = |id: &String| keys.identify(&["event", &id_space, id]);
    let session = event.session.as_deref().unwrap_or_default();
    entry.time = event.time;
    // A random id names one call in any session, which lets a report join that does not know the session.
    let by_call = event.call_id.as_ref().map(|id| call_key(if is_unique_id(id) { "" } else { session }, id, keys));
    let (call, fingerprint) = match entry.facts.route {
        Some(_) => {
            message_key(&event, kind, original.length, keys).map_or((by_call, None), |(key, text)| (Some(key), text))
        }
        None => (
            by_call,
            event.id.as_ref().map(|_| canonical(&event)).transpose()?.map(|all| keys.identify(&["whole", &all])),
        ),
    };
    entry.keys = EventKeys { event: event.id.as_ref().map(event_key), call, fingerprint };
    let digests = Digests {
        arguments: original.arguments.or(digest(event.arguments.as_ref())?),
        result: original.result.or(digest(event.result.as_ref())?),
    };
    let mut prepared = Prepared {
        id: event.id.clone(),
        session: event.session.clone().map(|id| SentSession { tag: session_tag(&id, keys), id }),
        cause: event.caused_by.as_ref().map(event_key),
        former_call_key: event.call_id.as_ref().filter(|id| is_unique_id(id)).map(|id| call_key(session, id, keys)),
        digests,
        may_differ: source.capture != Capture::Events,
        warnings,
        reliance: source.relies_on(kind).map(|delegation| Reliance {
            delegation: delegation.index,
            directive: delegation.directive().map(|given| given.index),
            during: Period { from: Some(delegation.at), to: Some(delegation.deadline()) },
        }),
        entry,
    };
    prepared.entry.add(PartName::Digest, digests.arguments.or(digests.result).map(|_| digests), keys)?;
    add_content(
        &mut prepared.entry,
        event,
        unmasked,
        source.keeps_arguments(&redactor.policy),
        (redactor, &own.names),
        keys,
    )?;
    Ok(prepared)
}

/// A session's keys start alike, so that a batch changes a few pages of their index and not one for each call.
fn call_key(session: &str, call_id: &str, keys: &Keys) -> Hash {
    let mut key = keys.identify(&["call", session, call_id]);
    key.0[..2].copy_from_slice(&keys.identify(&["calls", session]).0[..2]);
    key
}

/// Routes share no id for a message. They agree on its session, its agent and its length, even without its text.
fn message_key(event: &Event, kind: Kind, stated_length: Option<usize>, keys: &Keys) -> Option<(Hash, Option<Hash>)> {
    let text = event.text.as_deref().map(words);
    let text = text.as_deref();
    let (length, text) = match kind {
        Kind::Prompt | Kind::Context | Kind::Reply | Kind::Reasoning => {
            let length = stated_length
                .or(text.map(|text| text.chars().count()))
                .or(event.hole.and_then(|hole| hole.length).map(|length| length as usize));
            (length?, text)
        }
        // Each route words these in its own way.
        Kind::Compaction | Kind::Stop => (0, None),
        _ => return None,
    };
    let class = if Class::of(kind) == Class::Told { Kind::Prompt } else { kind };
    let place = format!("{class}\n{length}\n{}", event.agents.iter().skip(1).next_back().map_or("", String::as_str));
    Some((
        call_key(event.session.as_deref()?, &place, keys),
        text.map(|text| keys.identify(&["text", &without_secrets(text)])),
    ))
}

fn person(event: &Event, source: &Source) -> Result<Option<Person>, String> {
    if source.delegation.is_some() {
        let is_other = |named: &Person| source.person.as_ref().is_none_or(|own| own.subject != named.subject);
        return match event.person.as_ref().is_some_and(is_other) {
            true => Err("the token says whose event this is, and it cannot name another person".into()),
            false => Ok(source.person.clone()),
        };
    }
    let person = match (&source.person, &event.person) {
        (Some(owner), Some(named)) if owner.subject != named.subject && source.capture == Capture::Telemetry => {
            owner.clone()
        }
        (Some(owner), Some(named)) if owner.subject != named.subject.trim() => {
            return Err("this key belongs to one person, and cannot name another".into());
        }
        (Some(owner), named) => {
            Person { name: owner.name.clone().or_else(|| named.as_ref()?.name.clone()), ..owner.clone() }
        }
        (None, Some(named)) => named.clone(),
        (None, None) => return Ok(None),
    };
    Ok(Some(Person {
        subject: clean(person.subject.trim()),
        issuer: cleaned(&person.issuer),
        name: cleaned(&person.name),
    }))
}

/// `unmasked` has the facts in which personal data was masked, or that were cut, as they were.
fn add_content(
    entry: &mut Entry,
    event: Event,
    unmasked: Map<String, Value>,
    keeps_arguments: bool,
    (redactor, own): (&Redactor, &OwnNames),
    keys: &Keys,
) -> Result<(), Error> {
    let text = event.text.as_deref().map(|text| redactor.without_secrets(text)).filter(|text| !text.trim().is_empty());
    let summary = text.as_deref().map(|text| limits::summarise(&redactor.masked(text, own)));
    let to_redact = [
        ("arguments", event.arguments.filter(|_| keeps_arguments)),
        ("result", event.result.filter(|_| keeps_arguments)),
        ("extra", (!event.extra.is_empty()).then(|| event.extra.into())),
    ];
    let mut detail: Vec<_> = to_redact
        .into_iter()
        .filter_map(|(name, value)| Some((name, redactor.value_without_secrets(value?))))
        .collect();
    let kept = detail.iter().filter(|(name, _)| *name != "extra").map(|(name, _)| (*name).into()).collect();
    detail.extend((!unmasked.is_empty()).then(|| ("facts", unmasked.into())));
    detail.extend(
        text.filter(|text| summary.as_ref().is_some_and(|summary| summary.text != *text))
            .map(|text| ("text", text.into())),
    );
    entry.facts.kept = (!detail.is_empty() && entry.parts.contains_key(&PartName::Digest)).then_some(kept);
    entry.add(PartName::Summary, summary, keys)?;
    entry.add(PartName::Detail, limits::detail(detail), keys)?;
    entry.add(PartName::Transport, event.transport.as_deref().map(|sent| transport(sent, redactor)), keys)
}

fn transport(sent: &str, redactor: &Redactor) -> Value {
    // Random bytes can spell the start of a key by chance, and one changed byte would ruin the ciphertext.
    let is_one_encoded_run = sent.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=_-.".contains(&byte));
    let cleaned = redactor.without_secrets(sent);
    let text = if is_one_encoded_run && cleaned != REMOVED { sent.into() } else { cleaned };
    // Measured with its escapes, or the record could outgrow a bundle's line and never be verified.
    let kept = limits::fit_as_json_string(&text, limits::MAX_TRANSPORT_BYTES + "\"\"".len());
    if kept.len() < text.len() { json!({"ciphertext": kept, "cut": true}) } else { json!({"ciphertext": kept}) }
}

fn warnings(event: &Event, source: &Source, kind: Kind) -> Vec<String> {
    let mut warnings = Vec::new();
    if !event.agents.is_empty()
        && source.delegation.as_ref().is_some_and(|delegation| delegation.agents != event.agents)
    {
        warnings.push("its agents are recorded as the token names them".into());
    }
    if kind == Kind::Other && event.kind != kind.as_str() {
        warnings.push("its kind is unknown, so it is recorded as \"other\" and is not counted as an action".into());
    }
    if !event.extra.is_empty() {
        let names: Vec<String> =
            event.extra.keys().take(10).map(|name| format!("{:.40}", without_secrets(name))).collect();
        warnings.push(format!("unknown members are kept only in the encrypted detail: {}", names.join(", ")));
    }
    if event.transport.is_some() && event.text.is_none() {
        warnings.push("it has ciphertext and no readable text, so no reader can tell what the agent was told".into());
    } else if kind.is_agent_message() && event.text.is_none() {
        warnings.push("it has no text, so no reader can tell what the agent was told".into());
    }
    warnings
}

fn cleaned(name: &Option<String>) -> Option<String> {
    name.as_deref().map(clean)
}

fn canonical(value: &impl Serialize) -> Result<String, Error> {
    json::canonical(value).map_err(Error::internal)
}

fn digest(value: Option<&Value>) -> Result<Option<Hash>, Error> {
    value.map(|value| Ok(Hash::of(&[canonical(value)?.as_bytes()]))).transpose()
}
