//! What is taken out of a text before it is stored. Secrets are removed everywhere. Personal data is masked in what
//! roles read, and kept in the `detail`.

mod custom;
pub(crate) mod early;
mod names;
mod personal;
pub(crate) mod secrets;

use std::{
    borrow::Cow,
    collections::HashMap,
    ops::Range,
    sync::{Arc, Mutex, PoisonError},
};

use custom::Compiled;
pub use custom::Rules;
pub(crate) use names::{Names, forget_absent, remember, renew};
use serde_json::Value;
use sqlx::Row;
use whosent_evidence::Person;

use crate::{Error, Ledger, store::sql};

/// A piece of a text, and what stands in its place.
type Finding = (Range<usize>, &'static str);

/// One system's redaction.
#[derive(Clone, Default)]
pub(crate) struct Redactor {
    custom: Arc<Compiled>,
    known: Arc<Names>,
    /// The persons of the request in hand, who may be on no record yet.
    arriving: Arc<Names>,
    pub keeps_arguments: bool,
}

#[derive(Default)]
pub(crate) struct Redactors {
    /// By log, each with the `redaction_version` that it was made at.
    made: Mutex<HashMap<i64, (i64, Redactor)>>,
    /// Without it, every request in flight would make its own whenever a new person arrives.
    making: tokio::sync::Mutex<()>,
}

impl Ledger {
    pub(crate) async fn redactor(&self, system: &str) -> Result<Redactor, Error> {
        let mut connection = self.0.database.read().await?;
        let row =
            sql!("SELECT id, redaction_version FROM logs WHERE name = ?", system).optional(&mut connection).await?;
        let row = row.ok_or_else(|| Error::no_system(system))?;
        let (log, version) = (row.try_get("id")?, row.try_get("redaction_version")?);
        let cache = || self.0.redactors.made.lock().unwrap_or_else(PoisonError::into_inner);
        let fresh = || cache().get(&log).filter(|(made_at, _)| *made_at >= version).map(|(_, made)| made.clone());
        if let Some(redactor) = fresh() {
            return Ok(redactor);
        }
        let _turn = self.0.redactors.making.lock().await;
        if let Some(redactor) = fresh() {
            return Ok(redactor);
        }
        let policy = self.policy_in(&mut connection, log).await?;
        let known = Names::new(names::known(&mut connection, log).await?)?.into();
        let redactor = Redactor { known, keeps_arguments: policy.keeps_arguments, ..Redactor::default() };
        let redactor = redactor.with_rules(&policy.rules)?;
        cache().insert(log, (version, redactor.clone()));
        Ok(redactor)
    }
}

impl Redactor {
    pub fn with_rules(self, rules: &Rules) -> Result<Self, Error> {
        Ok(Self { custom: rules.compile()?.into(), ..self })
    }

    pub fn knowing<'a>(self, persons: impl Iterator<Item = &'a Person>) -> Result<Self, Error> {
        let names = persons.flat_map(|person| [&person.subject].into_iter().chain(&person.name));
        Ok(Self { arriving: Names::new(names.filter(|name| !self.known.has(name)).cloned())?.into(), ..self })
    }

    pub fn without_secrets<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let text = secrets::text(text);
        let found = self.custom.secrets_in(&text);
        if found.is_empty() { text } else { replaced(&text, found).into() }
    }

    /// Cleans every string and member name, and removes what a member with a secret's name holds.
    pub fn value_without_secrets(&self, value: Value) -> Value {
        self.clean(value, false)
    }

    /// For a text whose secrets are gone.
    pub fn masked<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut found = personal::find(text);
        found.extend(self.custom.personal_in(text));
        found.extend(self.known.find(text).chain(self.arriving.find(text)).map(|name| (name, "[name]")));
        if found.is_empty() { text.into() } else { replaced(text, found).into() }
    }

    pub fn readable(&self, text: &str) -> String {
        self.masked(&self.without_secrets(text)).into_owned()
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
