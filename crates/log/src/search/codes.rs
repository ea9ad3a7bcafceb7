//! How a word stands in the index.
//!
//! PostgreSQL keeps an index's terms after their last row has gone, so no term is a readable word. A word's code has a
//! letter for each of its own, which is a keyed hash of the word up to there. So the code of its beginning is the
//! beginning of its code. Codes are stored: a change here or in the passages needs a migration that empties the index.

use std::{collections::BTreeSet, hash::Hasher};

use siphasher::sip::SipHasher13;
use whosent_store::{LogId, search_index::Code};

use super::{Passages, Words, passages::Passage};
use crate::Keys;

const LETTERS: &[u8; 32] = b"abcdefghijklmnopqrstuvwxyz234567";
const MAX_LETTERS: usize = 16;
/// They keep the two apart, so that closed text proposes no record.
const FREE_TEXT: char = 't';
const OTHER_TEXT: char = 'f';

/// For one log, whose codes no other log has.
pub(super) struct Coder {
    log: LogId,
    hasher: SipHasher13,
}

impl Coder {
    pub fn new(keys: &Keys, log: LogId) -> Self {
        let key = keys.identify(&["search index", &log.to_string()]).0;
        Self { log, hasher: SipHasher13::new_with_key(&std::array::from_fn(|at| key[at])) }
    }

    /// In order, and set apart by spaces.
    pub fn of_record(&self, record: &Passages) -> String {
        let free_text = record.free_text.iter().map(|passage| (FREE_TEXT, passage));
        let mut words = BTreeSet::new();
        for (class, passage) in free_text.chain(record.but_free_text().map(|passage| (OTHER_TEXT, passage))) {
            words.extend(Passage::tails(passage).filter_map(|tail| Some((class, tail.split_once(' ')?.0))));
        }
        let codes = BTreeSet::from_iter(words.into_iter().map(|(class, word)| self.code(class, word)));
        Vec::from_iter(codes).join(" ")
    }

    /// For each word, the codes of which a match has one.
    pub fn of_search(&self, words: &Words, in_free_text: bool) -> Vec<Vec<Code>> {
        let classes = [Some(OTHER_TEXT), in_free_text.then_some(FREE_TEXT)];
        let codes = |word: &str| {
            let code = |class| Code { text: self.code(class, word.trim_end()), is_prefix: !word.ends_with(' ') };
            classes.into_iter().flatten().map(code).collect()
        };
        words.terms.iter().flat_map(|term| term.split_inclusive(' ')).map(codes).collect()
    }

    fn code(&self, class: char, word: &str) -> String {
        let mut code = format!("{}{class}", self.log);
        let mut hasher = self.hasher;
        for letter in word.chars().take(MAX_LETTERS) {
            hasher.write(&u32::from(letter).to_le_bytes());
            code.push(LETTERS[(hasher.finish() % 32) as usize].into());
        }
        code
    }
}
