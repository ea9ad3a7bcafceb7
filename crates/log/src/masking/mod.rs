//! A system's redaction: its policy's rules, and the names of the persons on its records.

pub(crate) mod cache;
mod known_names;

use std::{
    borrow::Cow,
    collections::HashSet,
    ops::Range,
    sync::{Arc, PoisonError, RwLock},
};

pub use cache::{cached_policy, has_names_loaded, redactor, redactor_without_names};
use serde_json::Value;
use whosent_analysis::event::AffectedPerson;
use whosent_evidence::Person;
use whosent_redact::{Names, Rules};

use crate::{Error, names::is_number, policy::Policy};

const NAME_MASK: &str = "[name]";
/// A shorter number would be found all over, so it counts only as a piece of a path.
const MIN_NUMBER_DIGITS: usize = 3;

#[derive(Clone, Default)]
pub struct Redactor {
    pub policy: Arc<Policy>,
    rules: whosent_redact::Redactor,
    /// Only names that cannot be taken for ordinary words, since they mask other people's records.
    known: Arc<RwLock<Names>>,
    /// Likewise the persons of the request in hand, who may be on no record yet.
    arriving: Arc<Names>,
}

/// The persons of one record, whose names are masked in it whatever they look like.
#[derive(Default)]
pub struct OwnNames {
    all: Names,
    /// The only names that may mask a tool, a model or an agent: the sender's, unless they are ordinary words.
    senders: Names,
    /// The affected persons' subjects that are plain numbers.
    numbers: HashSet<String>,
}

impl OwnNames {
    pub fn of(sender: Option<&Person>, affected: &[AffectedPerson]) -> Self {
        let mut names = Self::default();
        for name in sender.into_iter().flat_map(names_of_sender) {
            names.all.insert(name);
            names.senders.insert_distinct(name);
        }
        names.all.extend(affected.iter().flat_map(names_of_affected));
        names
            .numbers
            .extend(affected.iter().map(|person| &person.subject).filter(|subject| is_number(subject)).cloned());
        names
    }

    fn without_numbers<'a>(&self, text: Cow<'a, str>) -> Cow<'a, str> {
        if self.numbers.is_empty() {
            return text;
        }
        let is_separator = |letter: char| !letter.is_alphanumeric();
        let mut masked = String::new();
        for piece in text.split_inclusive(is_separator) {
            let word = piece.trim_end_matches(is_separator);
            let is_theirs =
                self.numbers.contains(word) && (word.len() >= MIN_NUMBER_DIGITS || masked.ends_with(['/', '=']));
            masked.extend([if is_theirs { NAME_MASK } else { word }, &piece[word.len()..]]);
        }
        masked.into()
    }
}

impl Redactor {
    pub fn with_rules(self, rules: &Rules) -> Result<Self, Error> {
        let rules = whosent_redact::Redactor::new(rules).map_err(|error| Error::Invalid(error.to_string()))?;
        Ok(Self { rules, ..self })
    }

    pub fn knowing<'a>(self, names: impl Iterator<Item = &'a str>) -> Self {
        let mut arriving = Names::default();
        names.collect::<HashSet<_>>().into_iter().for_each(|name| arriving.insert_distinct(name));
        Self { arriving: arriving.into(), ..self }
    }

    pub fn without_secrets<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.rules.without_secrets(text)
    }

    pub fn value_without_secrets(&self, value: Value) -> Value {
        self.rules.value_without_secrets(value)
    }

    /// For a text whose secrets are gone.
    pub fn masked<'a>(&self, text: &'a str, own: &OwnNames) -> Cow<'a, str> {
        let known = self.known.read().unwrap_or_else(PoisonError::into_inner);
        own.without_numbers(self.rules.masked(text, &[&known, &self.arriving, &own.all]))
    }

    /// For the name of a tool, a model or an agent. No other person's name masks it.
    pub fn masked_identifier<'a>(&self, text: &'a str, own: &OwnNames) -> Cow<'a, str> {
        self.rules.masked_identifier(text, &[&own.senders])
    }

    pub fn readable(&self, text: &str) -> String {
        self.masked(&self.without_secrets(text), &OwnNames::default()).into_owned()
    }

    pub fn readable_identifier(&self, text: &str) -> String {
        self.masked_identifier(&self.without_secrets(text), &OwnNames::default()).into_owned()
    }

    /// Masks a text for the person whom `spared` names, so that they read their own name and nobody else's.
    pub fn masked_for(&self, text: &str, spared: &Names, others: &OwnNames) -> String {
        let longer = self.known.read().unwrap_or_else(PoisonError::into_inner).find(text);
        let is_part_of_another = |own: &Range<usize>| {
            longer.iter().any(|name| name != own && name.start <= own.start && own.end <= name.end)
        };
        let mut kept = spared.find(text);
        kept.retain(|own| !is_part_of_another(own));
        kept.sort_by_key(|own| own.start);
        let mut masked = String::new();
        let mut done = 0;
        for own in kept {
            let start = own.start.max(done);
            let end = own.end.max(done);
            masked.extend([&self.masked(&text[done..start], others), &text[start..end]]);
            done = end;
        }
        masked + &self.masked(&text[done..], others)
    }
}

pub(crate) fn names_of_sender(person: &Person) -> impl Iterator<Item = &str> {
    [&person.subject].into_iter().chain(&person.name).map(String::as_str)
}

pub(crate) fn names_of_affected(person: &AffectedPerson) -> impl Iterator<Item = &str> {
    [&person.subject].into_iter().chain(&person.name).chain(&person.email).map(String::as_str)
}
