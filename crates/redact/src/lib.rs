//! Removes secrets from text and masks personal data, and keeps the evidence around them.

mod custom;
mod names;
mod personal;
mod secrets;

use std::{borrow::Cow, ops::Range, sync::Arc};

use custom::Compiled;
pub use custom::{RuleError, Rules};
pub use names::{Names, find_address};
pub use secrets::{REMOVED, is_secret_member};
use serde_json::Value;

/// A piece of a text, and what stands in its place.
type Finding = (Range<usize>, &'static str);

/// Removes the secrets that the built-in rules find.
pub fn without_secrets(text: &str) -> Cow<'_, str> {
    secrets::text(text)
}

/// The built-in rules together with those of one policy. Cheap to clone.
#[derive(Clone, Default)]
pub struct Redactor {
    custom: Arc<Compiled>,
}

impl Redactor {
    /// Checks and compiles a policy's rules.
    pub fn new(rules: &Rules) -> Result<Self, RuleError> {
        Ok(Self { custom: rules.compile()?.into() })
    }

    /// Replaces each secret with [`REMOVED`].
    pub fn without_secrets<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let text = secrets::text(text);
        let found = self.custom.secrets_in(&text);
        if found.is_empty() { text } else { replaced(&text, found).into() }
    }

    /// Cleans every string and member name, and removes what a member with a secret's name holds.
    pub fn value_without_secrets(&self, value: Value) -> Value {
        self.clean(value, false)
    }

    /// Masks personal data in a text whose secrets are gone.
    pub fn masked<'a>(&self, text: &'a str, names: &[&Names]) -> Cow<'a, str> {
        let mut found = personal::find(text);
        found.extend(self.custom.personal_in(text));
        found.extend(names.iter().flat_map(|names| names.find(text)).map(|name| (name, "[name]")));
        if found.is_empty() { text.into() } else { replaced(text, found).into() }
    }

    /// Masks personal data in the name of a tool, model, agent or source.
    pub fn masked_identifier<'a>(&self, text: &'a str, names: &[&Names]) -> Cow<'a, str> {
        self.masked(text, names)
    }

    fn clean(&self, value: Value, is_secret: bool) -> Value {
        let names_secret = |name: &str| secrets::is_secret_member(name) || self.custom.is_secret_field(name);
        // As in a list of headers or variables, and in a command's words.
        let is_secret_pair =
            ["name", "key", "Name", "Key"].iter().any(|key| value[key].as_str().is_some_and(names_secret));
        let mut follows_flag = false;
        let item = |item: Value| {
            let is_flag = item.as_str().is_some_and(|word| word.starts_with("--") && names_secret(word));
            self.clean(item, std::mem::replace(&mut follows_flag, is_flag) || is_secret)
        };
        let member = |(name, member): (String, Value)| {
            let is_secret = is_secret || names_secret(&name) || (is_secret_pair && name.eq_ignore_ascii_case("value"));
            (self.without_secrets(&name).into_owned(), self.clean(member, is_secret))
        };
        match value {
            Value::String(_) | Value::Number(_) if is_secret => secrets::REMOVED.into(),
            Value::String(string) => self.without_secrets(&string).into_owned().into(),
            Value::Array(items) => items.into_iter().map(item).collect(),
            Value::Object(members) => members.into_iter().map(member).collect(),
            other => other,
        }
    }
}

/// Findings that overlap become one, under the marker of the first and longest.
fn replaced(text: &str, mut found: Vec<Finding>) -> String {
    found.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
    let (mut result, mut done) = (String::new(), 0);
    for (range, marker) in found {
        if range.start >= done {
            result.extend([&text[done..range.start], marker]);
        }
        done = done.max(range.end);
    }
    result + &text[done..]
}
