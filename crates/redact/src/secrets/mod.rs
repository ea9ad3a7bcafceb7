//! Finds secrets. One search for short literal cues says which rules need to look at a text, and where.

mod assignments;
mod blocks;
mod commands;
mod headers;
mod idioms;
mod judge;
mod labels;
mod private_keys;
mod programs;
pub(crate) mod value;
mod vendors;

use std::{ops::Range, sync::LazyLock};

use aho_corasick::AhoCorasick;
pub(crate) use commands::in_words;
pub(crate) use judge::is_variable;
use judge::{Syntax, is_secret};
use labels::Label;
use value::Value;

use crate::{
    lazy::{Pattern, literals},
    marker::{Finding, REMOVED},
    shell,
    view::Layers,
};

/// A pattern whose payload is a secret if the check agrees.
struct Rule {
    /// Separated by white space. The pattern is compiled and run only for a text that has one of them.
    cues: &'static str,
    pattern: Pattern,
    check: fn(&str) -> bool,
}

impl Rule {
    const fn new(cues: &'static str, pattern: &'static str, check: fn(&str) -> bool) -> Self {
        Self { cues, pattern: Pattern::new(pattern), check }
    }
}

/// What a cue calls for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Search {
    Label,
    Program(usize),
    Vendor(usize),
    Idiom(usize),
    Authorization,
    Cookies,
    Manifest,
    Table,
    PrivateKey,
}

static CUES: LazyLock<(AhoCorasick, Vec<Search>)> = LazyLock::new(|| {
    let mut lists = vec![
        (labels::STEMS, Search::Label),
        ("authorization", Search::Authorization),
        ("cookie", Search::Cookies),
        ("kind:", Search::Manifest),
        ("passw kennwort secret api_key", Search::Table),
        ("key- block- private-lines", Search::PrivateKey),
    ];
    lists.extend(programs::ALL.iter().enumerate().map(|(index, program)| (program.names, Search::Program(index))));
    lists.extend(vendors::RULES.iter().enumerate().map(|(index, rule)| (rule.cues, Search::Vendor(index))));
    lists.extend(idioms::RULES.iter().enumerate().map(|(index, rule)| (rule.cues, Search::Idiom(index))));
    let cues = lists.into_iter().flat_map(|(cues, search)| cues.split_whitespace().map(move |cue| (cue, search)));
    let (cues, searches): (Vec<_>, Vec<_>) = cues.unzip();
    (literals(cues), searches)
});

/// Whether a JSON member, header or variable of this name holds a secret, whatever its value looks like.
pub fn is_secret_member(name: &str) -> bool {
    is_secret_under(name, None)
}

/// Whether a member holds a secret. A name that leaves doubt, such as `key` or `pwd`, lets the value decide.
pub(crate) fn is_secret_under(name: &str, value: Option<&str>) -> bool {
    Label::new(name).is_some_and(|label| {
        label.is_secret_member || value.is_some_and(|value| is_secret(&label, &Value::of(value), Syntax::Tight))
    })
}

/// Whether two strings are a secret's name and the secret, and not just two names.
pub(crate) fn is_secret_in_pair(name: &str, value: &str) -> bool {
    let value = Value::of(value.strip_prefix("Basic ").unwrap_or(value));
    Label::new(name).is_some_and(|label| is_secret(&label, &value, Syntax::Loose))
}

pub(crate) fn find(text: &str) -> Vec<Finding> {
    Layers::of(text).find(|text| find_in_view(text).into_iter().map(|range| (range, REMOVED)).collect())
}

fn find_in_view(text: &str) -> Vec<Range<usize>> {
    let (cues, searches) = &*CUES;
    let mut values = Vec::new();
    let mut assignments = assignments::Reader::new(text);
    let mut commands = commands::Reader::new(text);
    let mut whole_text_searches = Vec::new();
    for cue in cues.find_overlapping_iter(text) {
        match searches[cue.pattern()] {
            Search::Label => assignments.read(cue.range(), &mut values),
            Search::Program(index) => commands.read(index, cue.range(), &mut values),
            Search::Vendor(_) if !vendors::starts_word(text, cue.start()) => {}
            search if whole_text_searches.contains(&search) => {}
            search => whole_text_searches.push(search),
        }
    }
    let mut keys = Vec::new();
    for search in whole_text_searches {
        match search {
            Search::Vendor(index) => values.extend(matches(&vendors::RULES[index], text)),
            Search::Idiom(index) => values.extend(matches(&idioms::RULES[index], text)),
            Search::Authorization => values.extend(headers::authorizations(text)),
            Search::Cookies => values.extend(headers::cookies(text)),
            Search::Manifest => values.extend(blocks::manifest_data(text)),
            Search::Table => values.extend(blocks::table_cells(text)),
            Search::PrivateKey => keys = private_keys::find(text),
            Search::Label | Search::Program(_) => {}
        }
    }
    // Only a private key may span lines, and its rule takes no line but a key's.
    values.into_iter().flat_map(|value| shell::inert_pieces(text, value)).chain(keys).collect()
}

fn matches<'a>(rule: &'a Rule, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    rule.pattern.payloads(text).filter(|range| (rule.check)(&text[range.clone()]))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A rule is compiled only for a text that has its cue, so a slip in a rare one would show late.
    #[test]
    fn every_rule_compiles() {
        for rule in vendors::RULES.iter().chain(&idioms::RULES) {
            assert!(!rule.pattern.is_match(""), "{}", rule.cues);
        }
    }
}
