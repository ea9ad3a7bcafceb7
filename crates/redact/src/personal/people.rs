//! Reads a person's name where a label or a title says that one starts.

use unicode_normalization::char::is_combining_mark;

use super::is_given_name;
use crate::{lazy::Words, names::is_ordinary, text::ahead};

const MAX_NAME_BYTES: usize = 120;

/// The small words inside names.
static PARTICLES: Words = Words::new("von vom zu van de der den del della di da dos du la le ter ten el al bin ibn af");

/// Capitalised words that follow a title or a name without being one.
static NO_NAMES: Words = Words::new(
    "the this that i it we you he she they and or but please thanks today tomorrow monday tuesday wednesday thursday
     friday saturday sunday der die das ein eine und oder ich sie wir ihr ihre ihren ihnen bitte danke bescheid heute
     morgen montag dienstag mittwoch donnerstag freitag samstag sonntag termin tel telefon email e-mail phone
     string str text none null true false option optional required unknown name type char varchar any object
     teams word excel office windows edge outlook rate ratio count penalty left right up down
     unterlagen rechnung angebot vertrag zugang zugriff rückruf antwort",
);

/// Words that make a name a company's, a team's or a document's.
static NO_PERSONS: Words = Words::new(
    "gmbh ag kg ug inc ltd llc corp corporation co company plc sa sarl sas srl spa bv nv ab oy holding bank labs systems
     solutions services technologies software foundation university developers contributors authors tutorial guide",
);

/// Whether none of a name's words speaks against its being a person's. A family name alone may be an everyday word.
pub(super) fn is_person(name: &str) -> bool {
    let mut words = name.split([' ', ',', '.']).filter(|word| word.len() > 1);
    let is_everyday = words.clone().any(is_ordinary) && !words.clone().any(is_given_name);
    !is_everyday && !words.any(|word| NO_PERSONS.has(word))
}

/// The length of the name that `text` starts with: up to `max_words` capitalised words, besides initials, particles
/// and further given names.
pub(super) fn name_length(text: &str, max_words: usize) -> Option<usize> {
    let text = ahead(text, 0, MAX_NAME_BYTES);
    let mut end = None;
    let mut at = 0;
    let mut words = 0;
    while words < max_words {
        let word = first_word(&text[at..]);
        let rest = &text[at + word.len()..];
        let is_initial = word.chars().count() == 1 && rest.starts_with('.');
        if is_initial && word.starts_with(char::is_uppercase) {
            at += 1;
        } else if is_name_word(word) && !is_code(rest) && (words == 0 || !rest.starts_with([':', '='])) {
            words += usize::from(words == 0 || !is_given_name(word));
            end = Some(at + word.len());
        } else if !PARTICLES.has(word) || (at == 0 && ["der", "den"].contains(&word)) {
            break;
        }
        at += word.len();
        if !text[at..].starts_with(' ') {
            break;
        }
        at += 1;
    }
    end
}

fn first_word(text: &str) -> &str {
    let is_part = |letter: char| letter.is_alphabetic() || is_combining_mark(letter) || "-'’".contains(letter);
    let word = text.split(|letter| !is_part(letter)).next().unwrap_or(text);
    word.trim_end_matches("'s").trim_end_matches("’s").trim_end_matches(['-', '\'', '’'])
}

fn is_name_word(word: &str) -> bool {
    let word = ["d'", "d’", "al-", "el-"].iter().find_map(|particle| word.strip_prefix(particle)).unwrap_or(word);
    word.starts_with(char::is_uppercase) && word.chars().count() > 1 && !NO_NAMES.has(word) && !word.ends_with("Name")
}

/// Whether the word before `rest` goes on as an identifier, a call or a generic type.
fn is_code(rest: &str) -> bool {
    match rest.as_bytes() {
        [b'(' | b'[' | b'_' | b'0'..=b'9', ..] | [b':', b':', ..] => true,
        [b'.' | b'<', next, ..] => next.is_ascii_alphabetic(),
        _ => false,
    }
}
