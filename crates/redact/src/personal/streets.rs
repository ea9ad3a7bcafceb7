//! Streets with a house number, which need no label.

use crate::{
    lazy::Pattern,
    marker::{ADDRESS, Finding},
    text::is_spaced,
};

/// Each form has a word for a street that software does not use: `Drive`, `Way` and `Platz` are left out.
static STREET: Pattern = Pattern::new(
    r"(?: [A-ZÄÖÜ][a-zäöüßé]{2,24} (?: -[A-ZÄÖÜ][a-zäöüß]{1,24} ){0,2}
            (?: straße|strasse|str\.|gasse|allee|straat|laan|gracht|gatan|vägen|gade|vej|veien|katu
            | [\ -](?: Straße|Strasse|Str\.|Allee ) )
        | (?: Calle|Avenida|Rua|Viale|Piazza|Corso|[uU]l\. ) (?: \ (?: de|del|della|la|da|do|dos ) ){0,2}
        (?: \ [A-ZÀ-ÝŁŚŻ][a-zß-ž]{1,24} ){1,3} ,? )
      \ \d{1,4} [a-zA-Z]? \b
    | \b \d{1,4} (?: \ bis )? ,? \ (?: [rR]ue|[aA]venue|[bB]oulevard|[iI]mpasse|[aA]llée|[qQ]uai )
      \ (?: (?: de\ la|des?|du )\  | de\ l['’] | d['’] )? [A-ZÉ][a-zß-ÿ]{1,24} (?: [\ -][A-ZÉ][a-zß-ÿ]{1,24} ){0,2}
    | \b \d{1,5}[A-Z]? (?: \ [A-Z][a-z]{1,24} ){1,2} \ (?: Street|Road|Avenue|Lane|Boulevard|Terrace|Crescent ) \b",
);

pub(super) fn find(text: &str) -> Vec<Finding> {
    let streets = STREET.regex().find_iter(text).filter(|street| !text[..street.start()].ends_with(is_spaced));
    streets.map(|street| (street.range(), ADDRESS)).collect()
}
