//! Bank accounts and payment cards, whose checksums decide.

use super::{
    checksums::{digits, luhn},
    numbers::Shape,
};
use crate::marker::{CARD, IBAN};

pub(super) static SHAPES: [Shape; 2] = [
    Shape::new(IBAN, r"(?: \b|_ ) ( [A-Za-z]{2} \d\d (?: [\ -]?[[:alnum:]] ){11,30} )", is_iban),
    Shape::new(CARD, r"(?: \b|_ ) ( [2-6]\d{3} (?: [\ -]?\d ){9,15} )", is_card),
];

fn is_iban(text: &str) -> bool {
    text.replace([' ', '-'], "").to_ascii_uppercase().parse::<iban::Iban>().is_ok()
}

fn is_card(text: &str) -> bool {
    let digits = digits(text);
    let is_issued = matches!(
        (digits.as_slice(), digits.len()),
        ([4, ..], 13 | 16 | 19)
            | ([5, 1..=5, ..] | [2, 2..=7, ..] | [3, 5, ..], 16)
            | ([3, 4 | 7, ..], 15)
            | ([3, 0 | 6 | 8, ..], 14)
            | ([6, ..], 16 | 19)
    );
    // A row of small numbers passes the checksum one time in ten.
    let is_grouped = text.split([' ', '-']).rev().skip(1).all(|group| group.len() >= 4);
    is_issued && is_grouped && luhn(&digits)
}
