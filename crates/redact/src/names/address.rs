//! Finds one e-mail address, and never as a part of another person's.

use std::ops::Range;

use crate::{
    marker::{self, EMAIL},
    text::{is_spaced, line_before},
    view::Layers,
};

/// Where the text holds exactly this e-mail address, in any letter case, and also escaped for a URL or JSON.
///
/// `kim@corp.example` is not found in `alex.kim@corp.example`, `x+kim@corp.example`, `o'kim@corp.example` or
/// `kim@corp.example.org`. The ranges are in order and do not overlap. A string without `@` is found nowhere.
pub fn find_address(text: &str, address: &str) -> Vec<Range<usize>> {
    let Some((local, domain)) = address.trim().rsplit_once('@') else { return Vec::new() };
    let found = Layers::of(text).find(|text| {
        let around = |at: usize| {
            let before = common_length(text[..at].chars().rev(), local.chars().rev())?;
            let after = common_length(text[at + 1..].chars(), domain.chars())?;
            Some(at - before..at + 1 + after)
        };
        let ranges = memchr::memchr_iter(b'@', text.as_bytes()).filter_map(around);
        ranges.filter(|range| is_whole(text, range)).map(|range| (range, EMAIL)).collect()
    });
    marker::merged(found).into_iter().map(|(range, _)| range).collect()
}

/// Whether the address in the range is no part of a longer one.
pub(super) fn is_whole(text: &str, range: &Range<usize>) -> bool {
    let before = line_before(text, range.start, 16);
    // The first letters may be the end of an escape, as the `n` of `\nkim@…` is.
    let is_in_escape =
        before.ends_with('%') || (before.ends_with('\\') && text[range.start..].starts_with(['n', 'r', 't', 'u']));
    let joined = before.trim_end_matches(['.', '+', '-', '\'', '’']);
    let is_string_prefix = before.ends_with('\'') && text[range.end..].starts_with('\'') && is_prefix_letter(joined);
    let runs_in =
        joined.ends_with(|letter| is_spaced(letter) || letter == '_') && !before.ends_with("..") && !is_string_prefix;
    let after = &text[range.end..];
    let runs_on = after.strip_prefix(['.', '-']).unwrap_or(after).starts_with(is_spaced);
    !is_in_escape && !runs_in && !runs_on
}

/// As in Python's `b'…'` and SQL's `N'…'`.
fn is_prefix_letter(before: &str) -> bool {
    before.strip_suffix(['b', 'f', 'r', 'u', 'N']).is_some_and(|rest| !rest.ends_with(is_spaced))
}

/// The bytes of `text` that spell all of `wanted`, in any letter case.
fn common_length(mut text: impl Iterator<Item = char>, mut wanted: impl Iterator<Item = char>) -> Option<usize> {
    wanted.try_fold(0, |length, wanted| {
        let letter = text.next().filter(|letter| letter.to_lowercase().eq(wanted.to_lowercase()))?;
        Some(length + letter.len_utf8())
    })
}
