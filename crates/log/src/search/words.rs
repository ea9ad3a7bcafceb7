//! What a reader types into the search box, and whether a record has it.

use std::{fmt, str::FromStr};

use super::passages::{Passage, Passages};
use crate::Error;

const MAX_BYTES: usize = 500;
/// A shorter word would be the beginning of too many others, so it must stand whole.
pub(super) const SHORTEST_BEGINNING: usize = 3;
/// Phones and word processors put the curved ones in.
const QUOTES: [char; 6] = ['"', '“', '”', '„', '«', '»'];

/// A record matches if it has each term.
#[derive(Clone, Debug, PartialEq)]
pub struct Words {
    typed: String,
    /// Each is words that must follow each other. It ends in a space if its last word must stand whole.
    pub(super) terms: Vec<String>,
}

impl Words {
    pub fn are_in(&self, record: &Passages) -> bool {
        self.terms.iter().all(|term| has(record.all().map(|(_, passage)| passage), term))
    }

    /// Whether any of them is in the name or the subject of the record's sender.
    pub fn name_sender(&self, record: &Passages) -> bool {
        self.terms.iter().any(|term| has(&record.sender, term))
    }

    /// Whether any of them is in the pseudonym of someone whom the record is about.
    pub fn name_affected(&self, record: &Passages) -> bool {
        self.terms.iter().any(|term| has(&record.affected, term))
    }
}

fn has<'a>(passages: impl IntoIterator<Item = &'a Passage>, term: &str) -> bool {
    passages.into_iter().flat_map(Passage::tails).any(|tail| tail.starts_with(term))
}

impl FromStr for Words {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self, Error> {
        if typed.len() > MAX_BYTES {
            return Err(Error::Invalid(format!("a search takes up to {MAX_BYTES} bytes")));
        }
        let mut terms = Vec::new();
        for (number, piece) in typed.split(QUOTES).enumerate() {
            match number % 2 {
                1 => terms.push(Passage::of(piece).text),
                _ => terms.extend(piece.split_whitespace().map(|term| open_ended(Passage::of(term).text))),
            }
        }
        terms.retain(|term| !term.trim().is_empty());
        if terms.is_empty() {
            return Err(Error::Invalid("a search needs a letter or a digit".into()));
        }
        Ok(Self { typed: typed.trim().into(), terms })
    }
}

fn open_ended(term: String) -> String {
    let last = term.split_whitespace().next_back().unwrap_or_default();
    if last.chars().count() >= SHORTEST_BEGINNING { term.trim_end().into() } else { term }
}

impl fmt::Display for Words {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.typed)
    }
}
