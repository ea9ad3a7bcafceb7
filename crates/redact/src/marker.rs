//! The markers, and how they take the place of what was found.

use std::{borrow::Cow, cmp::Reverse, ops::Range};

/// What stands in the place of a secret.
pub const REMOVED: &str = "[secret removed]";
pub(crate) const ADDRESS: &str = "[address]";
pub(crate) const BIRTH: &str = "[date of birth]";
pub(crate) const CARD: &str = "[card]";
pub(crate) const EMAIL: &str = "[email]";
pub(crate) const IBAN: &str = "[IBAN]";
pub(crate) const ID: &str = "[national id]";
pub(crate) const IP: &str = "[IP address]";
pub(crate) const MASKED: &str = "[masked]";
pub(crate) const NAME: &str = "[name]";
pub(crate) const PHONE: &str = "[phone]";
pub(crate) const USER: &str = "[user]";

const ALL: [&str; 12] = [REMOVED, ADDRESS, BIRTH, CARD, EMAIL, IBAN, ID, IP, MASKED, NAME, PHONE, USER];

/// What the rules see of a marker, so that they take none of its words for a label or a name.
pub(crate) const PLACEHOLDER: char = '\u{fffc}';

/// Ordinary text needs two passes, of which the second finds nothing. The limit keeps the time linear.
const MAX_PASSES: usize = 8;

/// A piece of a text, and what stands in its place.
pub(crate) type Finding = (Range<usize>, &'static str);

/// The marker that `text` starts with.
pub(crate) fn at_start(text: &str) -> Option<&'static str> {
    ALL.into_iter().find(|marker| text.starts_with(marker))
}

/// Replaces what `find` finds until it finds no more, because a marker can give its neighbour a clear edge.
pub(crate) fn replace_all(text: &str, find: impl Fn(&str) -> Vec<Finding>) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for _ in 0..MAX_PASSES {
        let found = find(&text);
        if found.is_empty() {
            break;
        }
        let next = replace(&text, found);
        if next == text {
            break;
        }
        text = next.into();
    }
    text
}

pub(crate) fn replace(text: &str, found: Vec<Finding>) -> String {
    let mut result = String::with_capacity(text.len());
    let mut done = 0;
    for (range, marker) in merged(found) {
        let (Some(before), Some(piece)) = (text.get(done..range.start), text.get(range.clone())) else { continue };
        result.push_str(before);
        cover(piece, marker, &mut result);
        done = range.end;
    }
    result + &text[done..]
}

/// Findings that overlap become one, under the marker of the first and longest.
pub(crate) fn merged(mut found: Vec<Finding>) -> Vec<Finding> {
    found.sort_by_key(|(range, _)| (range.start, Reverse(range.end)));
    found.dedup_by(|(next, _), (kept, _)| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    found
}

/// Writes `marker` for the piece. Markers that are in it already stay.
fn cover(piece: &str, marker: &str, result: &mut String) {
    let mut done = 0;
    for (at, earlier) in piece.match_indices('[').filter_map(|(at, _)| Some((at, at_start(&piece[at..])?))) {
        if at > done {
            result.push_str(marker);
        }
        result.push_str(earlier);
        done = at + earlier.len();
    }
    if piece.len() > done {
        result.push_str(marker);
    }
}
