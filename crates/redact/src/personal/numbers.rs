//! Searches a text for numbers of known shapes, and tells them from pieces of hashes, times and versions.

use std::{ops::Range, sync::LazyLock};

use regex::RegexSet;

use super::{Scope, ids, labelled, network, payment, phones};
use crate::{
    lazy::{Pattern, payload},
    marker::{BIRTH, Finding},
};

/// How far a shape or its label reaches beyond its digits.
const MARGIN: usize = 64;

pub(super) struct Shape {
    marker: &'static str,
    pattern: Pattern,
    check: fn(&str) -> bool,
    /// Whether other numbers have this shape too, so that it does not count in an identifier or a row of numbers.
    is_guess: bool,
}

impl Shape {
    pub const fn new(marker: &'static str, pattern: &'static str, check: fn(&str) -> bool) -> Self {
        Self { marker, pattern: Pattern::new(pattern), check, is_guess: false }
    }

    pub const fn guess(marker: &'static str, pattern: &'static str, check: fn(&str) -> bool) -> Self {
        Self { marker, pattern: Pattern::new(pattern), check, is_guess: true }
    }
}

static SHAPES: LazyLock<Vec<&Shape>> = LazyLock::new(|| {
    payment::SHAPES.iter().chain(&ids::SHAPES).chain(&phones::SHAPES).chain(&network::SHAPES).collect()
});

#[expect(clippy::expect_used, reason = "the patterns are constants, and the tests compile each")]
static ANY_SHAPE: LazyLock<RegexSet> =
    LazyLock::new(|| RegexSet::new(SHAPES.iter().map(|shape| shape.pattern.expanded())).expect("constant patterns"));

/// UUIDs, dates with a time or a serial number, versions, and the numbers of books and sections.
static HARMLESS: Pattern = Pattern::new(
    r#"(?i-u: [0-9a-f]{8} (?: -[0-9a-f]{4} ){3} -[0-9a-f]{12}
        | \d{4}-\d\d-\d\d [T\ ] \d\d[:-]\d\d [\d:.]* (?: [+-][\d:]{4,5} )? | :\d\d\ [+-]\d{4}\ \d{4}
        | \d{4}-\d\d-\d\d-?\d+
        | \d+ (?: \.\d+ ){3} -[a-z]
        | (?: (?: version|release|section|chapter|clause|oid )[\ :="']{0,4} | \w[=<>~]= ) \d+ (?: \.\d+ )+
        | isbn (?: -1[03] )? [\ :]+ [\d\ -]+ )"#,
);

pub(super) fn find(text: &str, scope: Scope) -> Vec<Finding> {
    let mut found = Vec::new();
    for window in windows(text) {
        let mut here = Vec::new();
        let part = &text[window.clone()];
        if scope == Scope::FreeText {
            here = labelled::find(part);
        }
        let shapes = ANY_SHAPE.matches(part).into_iter().map(|index| SHAPES[index]);
        for shape in shapes.filter(|shape| scope == Scope::FreeText || !shape.is_guess) {
            here.extend(matches(shape, part).into_iter().map(|range| (range, shape.marker)));
        }
        here.retain(|(range, _)| stands_alone(text, &(window.start + range.start..window.start + range.end)));
        drop_harmless(part, &mut here);
        found.extend(
            here.into_iter().map(|(range, marker)| (window.start + range.start..window.start + range.end, marker)),
        );
    }
    found
}

/// The stretches around three or more digits that stand close together. An IPv6 address or a British postcode may have
/// fewer.
fn windows(text: &str) -> Vec<Range<usize>> {
    let mut windows: Vec<Range<usize>> = Vec::new();
    let mut count = 0;
    let mut last = 0;
    for (at, _) in text.bytes().enumerate().filter(|(_, byte)| byte.is_ascii_digit()) {
        count = if at - last <= 6 { count + 1 } else { 1 };
        last = at;
        let is_short_form = matches!(text.as_bytes()[at + 1..], [b':', b':', ..] | [b'A'..=b'Z', b'A'..=b'Z', ..]);
        if count < 3 && !is_short_form {
            continue;
        }
        match windows.last_mut() {
            Some(window) if window.end + MARGIN >= at => window.end = at + MARGIN,
            _ => windows.push(at.saturating_sub(MARGIN)..at + MARGIN),
        }
    }
    windows.iter().map(|window| text.floor_char_boundary(window.start)..text.floor_char_boundary(window.end)).collect()
}

fn matches(shape: &Shape, text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut from = 0;
    while let Some(groups) = shape.pattern.regex().captures_at(text, from) {
        let candidate = payload(&groups);
        let words = &text[candidate.clone()];
        // What follows a number may look like more of it, so each start that ends with a word is tried.
        let word_ends = words.match_indices([' ', '-']).map(|(at, _)| at).filter(|_| !shape.is_guess);
        let passes = |&end: &usize| {
            stands_alone(text, &(candidate.start..candidate.start + end)) && (shape.check)(&words[..end])
        };
        let is_whole = |end: usize| end == words.len() || shape.pattern.length(&words[..end]) == Some(end);
        let length = word_ends.chain([words.len()]).rev().find(|end| passes(end) && is_whole(*end));
        let range = length.map(|length| candidate.start..candidate.start + length);
        let range = range.filter(|range| !shape.is_guess || !is_in_row(text, range));
        // A number that fails may have run into the one after it.
        let next_word = words.find(' ').map(|space| candidate.start + space + 1);
        from = range.as_ref().map(|range| range.end).or(next_word).unwrap_or(candidate.end);
        found.extend(range);
    }
    found
}

fn drop_harmless(text: &str, found: &mut Vec<Finding>) {
    if found.is_empty() {
        return;
    }
    let harmless: Vec<Range<usize>> = HARMLESS.payloads(text).collect();
    found.retain(|(range, marker)| {
        let next = harmless.get(harmless.partition_point(|one| one.end <= range.start));
        *marker == BIRTH || next.is_none_or(|one| one.start > range.start)
    });
}

/// Whether it is no piece of a longer word, hash, decimal or version.
fn stands_alone(text: &str, range: &Range<usize>) -> bool {
    let runs_in = match &text.as_bytes()[..range.start] {
        [.., digit, b'.'] => digit.is_ascii_digit(),
        before if before.ends_with(b"IBAN") => false,
        before => before.last().is_some_and(u8::is_ascii_alphanumeric),
    };
    let runs_on = match &text.as_bytes()[range.end..] {
        [b'.', digit, ..] => digit.is_ascii_digit(),
        after => after.first().is_some_and(u8::is_ascii_alphanumeric),
    };
    !runs_in && !runs_on
}

/// Whether it goes on as a table's row, a dump of bytes, a serial number or an amount does.
fn is_in_row(text: &str, range: &Range<usize>) -> bool {
    let before = &text.as_bytes()[..range.start];
    let after = &text[range.end..];
    let continues =
        matches!(before, [.., b'0'..=b'9', b' ' | b':' | b','] | [.., b'0'..=b'9' | b'A'..=b'Z', b'-' | b'_' | b'/']);
    let is_continued = matches!(after.as_bytes(), [b'-' | b':' | b',', b'0'..=b'9', ..]);
    let is_dump = matches!(after.as_bytes(), [b' ', b'0'..=b'9', b'0'..=b'9' | b'a'..=b'f', b' ', ..]);
    let is_amount = ["€", "EUR", "USD", "CHF", "bytes"]
        .iter()
        .any(|unit| after.strip_prefix(' ').unwrap_or(after).starts_with(unit));
    continues || is_continued || is_dump || is_amount
}
