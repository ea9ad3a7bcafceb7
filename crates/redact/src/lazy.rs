//! Constant patterns and word lists, which are compiled when they are first needed. A hook starts a new process for
//! each event, and most events need none of them.

use std::{ops::Range, sync::OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex::{Captures, Regex};
use rustc_hash::FxHashSet;

/// A regular expression in verbose syntax, so a space is written `\ ` and a number sign `\#`. Its `\b`, `\d`, `\s`
/// and `\w` are ASCII, which keeps the search on the fast engine whatever the text's script.
pub(crate) struct Pattern {
    source: &'static str,
    regex: OnceLock<Regex>,
}

impl Pattern {
    pub const fn new(source: &'static str) -> Self {
        Self { source, regex: OnceLock::new() }
    }

    #[expect(clippy::expect_used, reason = "the patterns are constants, and the tests compile each")]
    pub fn regex(&self) -> &Regex {
        self.regex.get_or_init(|| Regex::new(&self.expanded()).expect("a constant pattern"))
    }

    pub fn expanded(&self) -> String {
        let classes = [(r"\b", r"(?-u:\b)"), (r"\d", "[0-9]"), (r"\s", "[[:space:]]"), (r"\w", "[[:word:]]")];
        let source = classes.iter().fold(self.source.to_owned(), |source, (short, ascii)| source.replace(short, ascii));
        format!("(?x){source}")
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex().is_match(text)
    }

    /// The end of the first match, for a pattern that starts with `^`.
    pub fn length(&self, text: &str) -> Option<usize> {
        self.regex().find(text).map(|found| found.end())
    }

    /// The [`payload`] of each match.
    pub fn payloads<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        self.regex().captures_iter(text).map(|groups| payload(&groups))
    }
}

/// The first group that takes part in a match, or else the whole match.
pub(crate) fn payload(groups: &Captures<'_>) -> Range<usize> {
    groups.iter().skip(1).flatten().next().unwrap_or(groups.get_match()).range()
}

/// Lower-case words, separated by white space.
pub(crate) struct Words {
    source: &'static str,
    set: OnceLock<FxHashSet<&'static str>>,
}

impl Words {
    pub const fn new(source: &'static str) -> Self {
        Self { source, set: OnceLock::new() }
    }

    /// Whether the list has this word, in any letter case.
    pub fn has(&self, word: &str) -> bool {
        let set = self.set.get_or_init(|| self.source.split_whitespace().collect());
        set.contains(word)
            || (word.len() < 40 && word.contains(char::is_uppercase) && set.contains(&*word.to_lowercase()))
    }
}

/// A search for constant strings in any ASCII letter case.
#[expect(clippy::expect_used, reason = "the strings are a few hundred constants")]
pub(crate) fn literals<'a>(strings: impl IntoIterator<Item = &'a str>) -> AhoCorasick {
    let mut builder = AhoCorasick::builder();
    builder.ascii_case_insensitive(true).kind(Some(AhoCorasickKind::DFA)).prefilter(false);
    builder.build(strings).expect("constant strings")
}
