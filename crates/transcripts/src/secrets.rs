//! Removes secrets on a team member's machine, before anything is written there. It knows no system's own rules.

use serde_json::Value;
use whosent_analysis::{
    event::Event,
    original::{Original, words},
    session::Step,
};
use whosent_evidence::{Hash, json};
use whosent_redact::{REMOVED, Redactor, without_secrets};

pub fn remove_secrets_from_event(event: Event) -> Event {
    // This moves ciphertext out of the text, where a piece of it could be taken for a key.
    let mut event = event.judged();
    let original = Original {
        arguments: clean_value(&mut event.arguments).and_then(digest),
        result: clean_value(&mut event.result).and_then(digest),
        length: clean_text(&mut event.text).map(|text| words(&text).chars().count()),
    };
    clean_text(&mut event.resource);
    if event.transport.as_deref().is_some_and(|sent| !is_ciphertext(sent)) {
        clean_text(&mut event.transport);
    }
    if let Value::Object(extra) = Redactor::default().value_without_secrets(event.extra.clone().into()) {
        event.extra = extra;
    }
    original.add_to(&mut event);
    event
}

pub fn remove_secrets_from_step(step: &mut Step) {
    clean_text(&mut step.text);
    clean_text(&mut step.resource);
    clean_value(&mut step.arguments);
    clean_value(&mut step.result);
    step.answer.iter_mut().for_each(|answer| remove_secrets_from_step(answer));
}

/// Random bytes can spell the start of a key by chance, and one changed byte would ruin them.
fn is_ciphertext(sent: &str) -> bool {
    let is_one_encoded_run = sent.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=_-.".contains(&byte));
    is_one_encoded_run && without_secrets(sent) != REMOVED
}

/// Returns what it was, if it has changed.
fn clean_text(text: &mut Option<String>) -> Option<String> {
    let text = text.as_mut()?;
    let cleaned = without_secrets(text).into_owned();
    (cleaned != *text).then(|| std::mem::replace(text, cleaned))
}

/// Returns what it was, if it has changed.
fn clean_value(value: &mut Option<Value>) -> Option<Value> {
    let value = value.as_mut()?;
    let cleaned = Redactor::default().value_without_secrets(value.clone());
    (cleaned != *value).then(|| std::mem::replace(value, cleaned))
}

fn digest(value: Value) -> Option<Hash> {
    json::canonical(&value).ok().map(|text| Hash::of(&[text.as_bytes()]))
}
