//! Splits a text into words, and hashes each so that its letter case and its accents do not count.

use std::{
    hash::{BuildHasher, RandomState},
    sync::LazyLock,
};

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

use super::Form;
use crate::text::is_unspaced_script;

/// Nobody who does not know it can choose a name whose hash is another word's.
static SEED: LazyLock<u64> = LazyLock::new(|| RandomState::new().hash_one(""));

#[derive(Clone, Copy)]
pub(super) struct Word {
    pub start: usize,
    pub end: usize,
    pub hash: u64,
}

/// How `ü`, `ø` and their kin are read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Umlauts {
    /// As `u` and `o`.
    Plain,
    /// As `ue` and `oe`.
    Expanded,
}

impl Umlauts {
    /// The readings that differ for this text.
    pub fn of(text: &str) -> &'static [Self] {
        let has_umlaut = !text.is_ascii() && text.contains(|letter| "äöüøåÄÖÜØÅ\u{308}\u{30a}".contains(letter));
        if has_umlaut { &[Self::Plain, Self::Expanded] } else { &[Self::Plain] }
    }
}

/// The hashes of the words read so far.
#[derive(Default)]
pub(super) struct Sequence {
    words: u64,
    words_and_gaps: u64,
    length: usize,
}

impl Sequence {
    pub fn push(&mut self, gap: &str, word: &Word) {
        self.words = mix(self.words, word.hash);
        self.words_and_gaps = mix(gap.bytes().map(u64::from).fold(self.words_and_gaps, mix), word.hash);
        self.length += 1;
    }

    /// Only the prefixes of 1, 4, 16 and 64 words are kept, which saves memory and still ends a search soon.
    pub fn prefix(&self) -> Option<u32> {
        matches!(self.length, 1 | 4 | 16 | 64).then_some(self.words as u32)
    }

    pub fn key(&self, form: Form) -> u64 {
        mix(if matches!(form, Form::Id) { self.words_and_gaps } else { self.words }, form as u64)
    }
}

/// The words of a text, as they stand in it. In a script without spaces, each character is one.
pub fn words_of(text: &str) -> impl Iterator<Item = &str> {
    split(text, Umlauts::Plain).into_iter().map(|word| &text[word.start..word.end])
}

/// Appends a word in lower case, and without its accents.
pub fn push_plain(word: &str, to: &mut String) {
    for letter in word.chars() {
        decompose_compatible(letter, |part| {
            for part in part.to_lowercase() {
                match respelt(part, ' ', Umlauts::Plain) {
                    Some(letters) => to.push_str(letters),
                    None => to.push(as_within_word(part)),
                }
            }
        });
    }
}

/// In a script without spaces, each character is a word.
pub(super) fn split(text: &str, umlauts: Umlauts) -> Vec<Word> {
    split_with(*SEED, text, umlauts)
}

/// As [`split`], with hashes that are the same in every process.
pub(super) fn split_with(seed: u64, text: &str, umlauts: Umlauts) -> Vec<Word> {
    let bytes = text.as_bytes();
    let mut words = Vec::with_capacity(text.len() / 6);
    let mut at = 0;
    while at < bytes.len() {
        if bytes[at].is_ascii() && !bytes[at].is_ascii_alphanumeric() {
            at += 1;
            continue;
        }
        let start = at;
        let mut hash = seed;
        while let Some(byte) = bytes.get(at).filter(|byte| byte.is_ascii_alphanumeric()) {
            hash = mix(hash, byte.to_ascii_lowercase().into());
            at += 1;
        }
        if bytes.get(at).is_some_and(|byte| !byte.is_ascii()) {
            (at, hash) = beyond_ascii(text, start, umlauts, seed);
        }
        if at > start {
            words.push(Word { start, end: at, hash });
        } else {
            at = text.ceil_char_boundary(at + 1);
        }
    }
    words
}

/// The end and the hash of the word at `start`.
fn beyond_ascii(text: &str, start: usize, umlauts: Umlauts, mut hash: u64) -> (usize, u64) {
    let is_single = text[start..].starts_with(is_unspaced_script);
    let mut end = start;
    let mut base = ' ';
    for letter in text[start..].chars() {
        // Decomposed Hangul writes a syllable's vowel and last consonant as characters of their own.
        let is_attached = is_combining_mark(letter) || matches!(letter, '\u{1160}'..='\u{11ff}');
        let continues = letter.is_alphanumeric() && !is_single && !is_unspaced_script(letter);
        if !(if end == start { letter.is_alphanumeric() } else { is_attached || continues }) {
            break;
        }
        decompose_compatible(letter, |part| {
            for part in part.to_lowercase() {
                hash = match respelt(part, base, umlauts) {
                    Some(letters) => letters.bytes().map(u64::from).fold(hash, mix),
                    None => mix(hash, as_within_word(part).into()),
                };
                base = part;
            }
        });
        end += letter.len_utf8();
    }
    (end, hash)
}

fn as_within_word(letter: char) -> char {
    if letter == 'ς' { 'σ' } else { letter }
}

/// How ASCII writes a letter that Unicode does not decompose, or an accent on `base`.
fn respelt(letter: char, base: char, umlauts: Umlauts) -> Option<&'static str> {
    let expands = umlauts == Umlauts::Expanded;
    Some(match letter {
        '\u{308}' if expands && "aou".contains(base) => "e",
        '\u{30a}' if expands && base == 'a' => "a",
        '\u{300}'..='\u{36f}' => "",
        'ø' if expands => "oe",
        'ø' => "o",
        'ß' => "ss",
        'æ' => "ae",
        'œ' => "oe",
        'þ' => "th",
        'đ' | 'ð' => "d",
        'ł' => "l",
        'ı' => "i",
        _ => return None,
    })
}

pub(super) fn mix(hash: u64, value: u64) -> u64 {
    let product = u128::from(hash ^ value) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}
