//! Personal data in a table's column whose caption says what it holds.

use super::fields::{self, Field};
use crate::{
    columns::{self, Cell},
    lazy::Words,
    marker::{BIRTH, Finding, ID, PHONE},
    text::{count_digits, identifier_words},
};

/// The captions of a table's columns that hold personal numbers.
static NUMBER_COLUMNS: [(Words, &str); 3] = [
    (
        Words::new("phone phonenumber telephone tel telefon telefonnummer téléphone teléfono mobile mobil handy fax"),
        PHONE,
    ),
    (Words::new("dob dateofbirth birthdate birthday geburtsdatum datedenaissance geboortedatum"), BIRTH),
    (Words::new("ssn nationalid taxid steuerid passport passportnumber bsn pesel nir dni nif personnummer"), ID),
];

#[derive(Clone, Copy)]
enum Column {
    Field(Field),
    /// Numbers or dates, with their marker.
    Number(&'static str),
}

pub(super) fn find(text: &str) -> Vec<Finding> {
    columns::cells(text, classify).into_iter().filter_map(|cell| read(text, cell)).collect()
}

fn classify(caption: &str) -> Option<Column> {
    let words = identifier_words(caption);
    let joined = words.concat();
    match NUMBER_COLUMNS.iter().find(|(captions, _)| captions.has(&joined)) {
        Some((_, marker)) => Some(Column::Number(marker)),
        None => fields::named(&words.join("_")).map(Column::Field),
    }
}

/// A shell would run a row, so a cell that could be a command stays.
fn read(text: &str, cell: Cell<Column>) -> Option<Finding> {
    let content = &text[cell.range.clone()];
    match cell.kind {
        Column::Field(_) if content.starts_with(char::is_lowercase) => None,
        Column::Field(field) => {
            let value = fields::value_at(content, 0)?;
            fields::read(&content[value.clone()], cell.range.start + value.start, field, true)
        }
        Column::Number(marker) => {
            let is_part = |sign: char| sign.is_ascii_digit() || sign.is_ascii_uppercase() || " +-./()".contains(sign);
            (count_digits(content) >= 6 && content.chars().all(is_part)).then_some((cell.range, marker))
        }
    }
}
