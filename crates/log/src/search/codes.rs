//! How a word stands in the index.
//!
//! PostgreSQL keeps an index's terms after their last row has gone, so no term is a readable word. A word's code has a
//! letter for each of its own, which is a keyed hash of the word up to there. So the code of its beginning is the
//! beginning of its code. Codes are stored: a change here or in the passages needs a migration that empties the index.

use std::{collections::BTreeSet, hash::Hasher, iter};

use siphasher::sip::SipHasher13;
use whosent_store::{
    LogId,
    search_index::{Code, Term},
};

use super::{Passages, Words, passages::Field, words::SHORTEST_BEGINNING};
use crate::Keys;

const LETTERS: &[u8; 32] = b"abcdefghijklmnopqrstuvwxyz234567";
const MAX_LETTERS: usize = 16;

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
        let mut words = BTreeSet::new();
        for (field, passage) in record.all() {
            words.extend(passage.tails().filter_map(|tail| Some((field, tail.split_once(' ')?.0))));
        }
        let codes = BTreeSet::from_iter(words.into_iter().map(|(field, word)| self.code(field, word)));
        Vec::from_iter(codes).join(" ")
    }

    /// Without `in_free_text`, that text proposes no record, since the reader may not learn what it says.
    pub fn of_search(&self, words: &Words, in_free_text: bool) -> Vec<Term> {
        let fields = Field::ALL.into_iter().filter(|&field| in_free_text || field != Field::FreeText);
        let code =
            |field, word: &str| Code { text: self.code(field, word.trim_end()), is_prefix: !word.ends_with(' ') };
        let codes = |field, term: &str| term.split_inclusive(' ').map(|word| code(field, word)).collect();
        words.terms.iter().map(|term| fields.clone().map(|field| codes(field, term)).collect()).collect()
    }

    fn code(&self, field: Field, word: &str) -> String {
        let mut code = format!("{}{}", self.log, letter_of(field));
        let mut hasher = self.hasher;
        // With only a letter or two, a rare word would often have the code of a common one.
        let length = word.chars().count().clamp(SHORTEST_BEGINNING, MAX_LETTERS);
        for letter in word.chars().chain(iter::repeat(' ')).take(length) {
            hasher.write(&u32::from(letter).to_le_bytes());
            code.push(LETTERS[(hasher.finish() % 32) as usize].into());
        }
        code
    }
}

fn letter_of(field: Field) -> char {
    match field {
        Field::Ids => 'i',
        Field::Resources => 'r',
        Field::OtherFacts => 'f',
        Field::Persons => 'p',
        Field::FreeText => 't',
    }
}
