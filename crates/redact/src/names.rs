//! The subjects and names of known persons.

use std::{collections::BTreeSet, ops::Range};

/// From here on lie the scripts that put no space around a name, such as Hangul with its particles.
const FIRST_UNSPACED: char = '\u{2e80}';

/// Finds whole names, in any letter case.
#[derive(Clone, Default)]
pub struct Names {
    all: BTreeSet<String>,
}

impl Names {
    /// Adds a name or subject.
    pub fn insert(&mut self, name_or_subject: &str) {
        self.all.insert(name_or_subject.into());
    }

    /// Adds a name or subject, unless it could as well be an ordinary word.
    pub fn insert_distinct(&mut self, name_or_subject: &str) {
        if !name_or_subject.chars().all(|letter| letter.is_ascii_lowercase() || " -_".contains(letter)) {
            self.insert(name_or_subject);
        }
    }

    /// Whether exactly this was inserted.
    pub fn contains(&self, name_or_subject: &str) -> bool {
        self.all.contains(name_or_subject)
    }

    /// Whether nothing was inserted.
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Where the text holds a name.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let names = self.all.iter().map(|name| name.trim());
        let names = names.filter(|name| name.len() >= 3 && (name.len() > 6 || name.contains(char::is_alphabetic)));
        let spellings = names.flat_map(|name| [name.into(), name.to_lowercase(), name.to_uppercase()]);
        spellings.flat_map(|name| whole_words(text, &name)).collect()
    }

    /// Whether the text holds a name.
    pub fn is_in(&self, text: &str) -> bool {
        !self.find(text).is_empty()
    }
}

impl<S: AsRef<str>> Extend<S> for Names {
    fn extend<I: IntoIterator<Item = S>>(&mut self, names: I) {
        names.into_iter().for_each(|name| self.insert(name.as_ref()));
    }
}

impl<S: AsRef<str>> FromIterator<S> for Names {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        let mut all = Self::default();
        all.extend(names);
        all
    }
}

/// Where the text holds exactly this e-mail address, and not as a part of a longer one.
pub fn find_address(text: &str, address: &str) -> Vec<Range<usize>> {
    let mut found = whole_words(text, address);
    found.retain(|range| !text[..range.start].ends_with(['.', '+', '-', '_']));
    found
}

fn whole_words(text: &str, name: &str) -> Vec<Range<usize>> {
    let is_letter = |letter: char| letter.is_alphanumeric() && letter < FIRST_UNSPACED;
    let is_inside_word = |at: usize| text[..at].ends_with(is_letter) && text[at..].starts_with(is_letter);
    let follows_escape = |at: usize| ["\\n", "\\r", "\\t"].iter().any(|escape| text[..at].ends_with(escape));
    let lower = text.to_ascii_lowercase();
    let name = name.to_ascii_lowercase();
    let found = lower.match_indices(&name).map(|(at, name)| at..at + name.len());
    found
        .filter(|name| (!is_inside_word(name.start) || follows_escape(name.start)) && !is_inside_word(name.end))
        .collect()
}
