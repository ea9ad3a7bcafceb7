//! Looks a text's words up among the known spellings.

use std::ops::Range;

use super::{
    Extent, Form, Names, address,
    ordinary::is_ordinary,
    words::{self, Sequence, Umlauts, Word},
};
use crate::{
    names::is_given_name,
    text::{is_spaced, is_unspaced_script},
};

/// A longer stretch between two words ends any name.
const MAX_GAP_BYTES: usize = 16;
/// An id of this length is no part of another by chance.
const UNIQUE_ID_BYTES: usize = 20;

pub(super) fn find(text: &str, sets: &[&Names], extent: Extent) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for umlauts in Umlauts::of(text) {
        let words = words::split(text, *umlauts);
        for names in sets {
            for words in (0..words.len()).map(|first| &words[first..]).filter(|words| starts_name(names, &words[0])) {
                found.extend(longest_at(names, text, words, extent, None));
                if extent == Extent::ShortForms && has_middle_name(text, words) {
                    let name = longest_at(names, text, words, extent, Some(1));
                    found.extend(name.filter(|name| name.end > words[1].end));
                }
            }
        }
    }
    found
}

fn starts_name(names: &Names, word: &Word) -> bool {
    let mut sequence = Sequence::default();
    sequence.push("", word);
    sequence.prefix().is_some_and(|prefix| names.prefixes.contains(&prefix))
}

/// Whether the second word is an initial or a given name, between two capitalised words.
fn has_middle_name(text: &str, words: &[Word]) -> bool {
    let [first, middle, last, ..] = words else { return false };
    let word = &text[middle.start..middle.end];
    let is_capitalised = |word: &Word| text[word.start..].starts_with(char::is_uppercase);
    &text[first.end..middle.start] == " "
        && [first, middle, last].into_iter().all(is_capitalised)
        && (word.len() == 1 || is_given_name(word))
}

/// The longest name that starts with the first of the words, and leaves out the word at `skipped`.
fn longest_at(
    names: &Names,
    text: &str,
    words: &[Word],
    extent: Extent,
    skipped: Option<usize>,
) -> Option<Range<usize>> {
    let start = words.first()?.start;
    let mut end = start;
    let mut sequence = Sequence::default();
    let mut has_name_gaps = true;
    let mut is_in_brackets = false;
    let mut longest = None;
    for (index, word) in words.iter().take(names.longest + 1).enumerate() {
        if skipped == Some(index) {
            end = word.end;
            continue;
        }
        let gap = &text[end..word.start];
        if gap.len() > MAX_GAP_BYTES {
            break;
        }
        sequence.push(gap, word);
        if sequence.prefix().is_some_and(|prefix| !names.prefixes.contains(&prefix)) {
            break;
        }
        has_name_gaps &= is_name_gap(gap);
        is_in_brackets = (is_in_brackets || gap.contains('(')) && !gap.contains(')');
        end = word.end;
        // `Beck (Jörg)` is a name, and `Beck (jorg@corp.example)` a name and an address.
        let has_name_gaps = has_name_gaps && (!is_in_brackets || text[end..].starts_with(')'));
        let range = start..end;
        let has = |form| names.spellings.contains(&sequence.key(form));
        let is_match = (has(Form::Id) && is_whole_id(text, &range))
            || (has(Form::OwnId) && (is_whole_id(text, &range) || is_piece_of_label(text, &range)))
            || (has_name_gaps && has(Form::Name) && (index > 0 || !is_in_identifier(text, &range)))
            || (has_name_gaps && has(Form::Capitalised) && is_written_as_name(text, &range, index == 0))
            || (has_name_gaps && extent == Extent::ShortForms && has(Form::Short) && is_short_form(text, &range, word));
        if is_match {
            longest = Some(range);
        }
    }
    longest
}

fn is_name_gap(gap: &str) -> bool {
    let sign = gap.trim_matches(char::is_whitespace);
    let is_sign = ["", "-", ".", "_", ",", "+", "'", "’", ",+", ".,", ".-", "·", "・", "(", ")"].contains(&sign);
    is_sign && gap.matches('\n').count() < 2
}

/// Whether a one-word name is a part of something like `delete_record`. A hyphen or a dot also joins a name to a
/// machine or a file's ending, so these count only for an ordinary word.
fn is_in_identifier(text: &str, range: &Range<usize>) -> bool {
    let word = &text[range.clone()];
    !word.starts_with(is_unspaced_script)
        && is_joined(text, range, if is_ordinary(word) { &['_', '-', '.'] } else { &['_'] })
}

fn is_written_as_name(text: &str, range: &Range<usize>, is_one_word: bool) -> bool {
    let name = &text[range.clone()];
    let is_capitalised = !name.starts_with(char::is_lowercase);
    if is_one_word {
        let is_all_capitals = name.chars().all(char::is_uppercase);
        is_capitalised && !is_all_capitals && !is_joined(text, range, &['_', '-', '.'])
    } else {
        is_capitalised || name.contains(char::is_whitespace)
    }
}

/// A short form's first and last words are capitalised, and an initial has its full stop.
fn is_short_form(text: &str, range: &Range<usize>, last: &Word) -> bool {
    let mut letters = text[range.clone()].chars();
    let is_capitalised =
        letters.next().is_some_and(char::is_uppercase) && text[last.start..].starts_with(char::is_uppercase);
    is_capitalised && letters.next().is_some_and(|second| is_spaced(second) || second == '.')
}

fn is_whole_id(text: &str, range: &Range<usize>) -> bool {
    if text[range.clone()].contains('@') {
        return address::is_whole(text, range);
    }
    let is_decimal = text[..range.start].strip_suffix('.').is_some_and(|before| before.ends_with(is_spaced))
        || matches!(text.as_bytes()[range.end..], [b'.', b'0'..=b'9', ..]);
    range.len() >= UNIQUE_ID_BYTES || !(is_decimal || is_joined(text, range, &['_', '-']))
}

/// As `customer-77` is in `statement_customer-77.pdf`. With a further number, it would be another id.
fn is_piece_of_label(text: &str, range: &Range<usize>) -> bool {
    let goes_on = matches!(text.as_bytes()[range.end..], [b'-' | b'_' | b'.', b'0'..=b'9', ..]);
    !goes_on && !text[range.clone()].contains('@') && is_joined(text, range, &['_', '-'])
}

/// Whether one of the signs ties the range to a word before or after it.
fn is_joined(text: &str, range: &Range<usize>, signs: &[char]) -> bool {
    let is_word = |letter: char| is_spaced(letter) || letter == '_';
    let before = text[..range.start].strip_suffix(signs);
    let after = text[range.end..].strip_prefix(signs);
    before.is_some_and(|before| before.ends_with(is_word)) || after.is_some_and(|after| after.starts_with(is_word))
}
