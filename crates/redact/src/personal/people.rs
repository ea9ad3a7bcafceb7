//! Reads a person's name where a label or a title says that one starts.

use unicode_normalization::char::is_combining_mark;

use crate::{table::Words, text::ahead};

const MAX_NAME_BYTES: usize = 120;

/// The small words inside names.
static PARTICLES: Words = Words::new("von vom zu van de der den del della di da dos du la le ter ten el al bin ibn af");

/// Capitalised words that follow a title or a name without being one.
static NO_NAMES: Words = Words::new(
    "the this that i it we you he she they and or but please thanks today tomorrow monday tuesday wednesday thursday
     friday saturday sunday der die das ein eine und oder ich sie wir ihr ihre ihren ihnen bitte danke bescheid heute
     morgen montag dienstag mittwoch donnerstag freitag samstag sonntag termin tel telefon email e-mail phone
     string str text none null true false option optional required unknown name type char varchar any object
     teams word excel office windows edge outlook rate ratio count penalty left right up down",
);

/// Common given names that are no ordinary words. They tell a person's name from a product's where a label does not.
static GIVEN_NAMES: Words = Words::new(
    "adam agnieszka ahmed alain alberto alejandro alessandro alex alexander alexandra alexandre ali alice amelia amir
     amy ana anders andrea andreas andrew andrzej angela anja anke ann anna anne annika anthony antoine antonio astrid
     barbara ben benjamin bernd birgit bob brian brigitte camille carla carlos carmen carol caroline catherine charles
     charlotte chiara chloe chloé chris christian christina christine christoph christophe christopher claire clara
     claudia cristina daan daniel daniela dave david diego dieter dirk dmitri elena elisabeth elizabeth emil emily emma
     emre eric erik erika eva ewa fatima federico felix fernando finn florian francesca francesco francisco françois
     franziska gabriel gabriele georg george giovanni giulia giuseppe greta hanna hannah hans harry heike heinz helen
     helga henrik hugo ines inge ingrid isabel isabelle ivan jack jacques jakob jakub james jan jana jane javier jean
     jennifer jens jessica joão johan johann johanna johannes john jonas jonathan jorge jose josé josef joseph juan
     jörg julia julian julie julien jürgen kai karen karin karl katarzyna kate katharina katrin kerstin kevin klaus
     krzysztof lars laura laurent lea léa lena leon liam linda lisa lotte louis louise luca lucas lucia lucía lucy luis
     luise lukas magdalena manuel marc marco marek margaret maria maría marie mario markus marta martin martina mary
     mateusz mathieu matteo matthew matthias maximilian mehmet melanie mia michael michel michelle miguel mike mohamed
     mohammed monika nadia nathalie nicolas nicole niklas nils nina noah olga oliver olivia olivier omar pablo paolo
     patricia patrick paul paula pedro peter petra philipp philippe pierre pieter piotr priya rachel rafael ralf rebecca
     richard robert roberto sabine samuel sandra sanne sara sarah sebastian sergio silvia simon simone sofia sophia
     sophie stefan stefanie stefano stephen steven susan susanne sven sylvie tanja thomas tim tobias tom tomasz ulrich
     ursula uwe valentina werner william wolfgang yusuf zoe zoë",
);

pub(crate) fn is_given_name(word: &str) -> bool {
    GIVEN_NAMES.has(word)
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
        } else if !PARTICLES.has(word) {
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
    matches!(rest.as_bytes(), [b'(' | b'[' | b'_' | b'0'..=b'9', ..] | [b':', b':', ..] | [b'.' | b'<', b'a'..=b'z' | b'A'..=b'Z', ..])
}
