//! National identity numbers that need no label, because their shape or their check digit is telling enough.

use super::{
    checksums::{digits, is_date, luhn, number, unchecked, weighted},
    numbers::Shape,
};
use crate::marker::ID;

pub(super) static SHAPES: [Shape; 17] = [
    // Austria's and Belgium's social security numbers.
    Shape::guess(ID, r"\b [1-9]\d{3} \  \d{6}", is_austrian),
    Shape::new(ID, r"\b \d\d\.\d\d\.\d\d [\ -] \d{3} [.-] \d\d", is_belgian),
    // Brazil's CPF.
    Shape::new(ID, r"\b \d{3}\.\d{3}\.\d{3}-\d\d", unchecked),
    // Denmark's CPR, Sweden's personnummer and Czechia's birth number: a date, a sign and four digits.
    Shape::guess(ID, r"\b (?: 19|20 )? \d{6} [-+] \d{4}", is_nordic),
    Shape::guess(ID, r"\b \d{6} / \d{4}", |text| number(&digits(text)).is_multiple_of(11)),
    // Finland's HETU.
    Shape::new(ID, r"\b \d{6} [-+A-FU-Y] \d{3} [0-9A-Y]", is_finnish),
    // France's NIR.
    Shape::new(
        ID,
        r"\b [12] [\ .]? \d\d [\ .]? \d\d [\ .]? (?: \d\d|2[AB] ) (?: [\ .]?\d{3} ){2} [\ .]? \d\d",
        is_french,
    ),
    // Germany's tax id as it is printed, and its pension insurance number.
    Shape::guess(ID, r"\b [1-9]\d (?: \ \d{3} ){3}", is_german_tax_id),
    Shape::new(ID, r"\b \d\d \ ? \d{6} \ ? [A-Z] \ ? \d\d \ ? \d", is_german_pension_number),
    // Ireland's PPS number.
    Shape::guess(ID, r"\b \d{7} [A-W] [ABHW]?", is_irish),
    // Italy's codice fiscale.
    Shape::new(ID, r"(?i-u: [A-Z]{3}\ ?[A-Z]{3}\ ? \d\d [ABCDEHLMPRST] \d\d \ ? [A-Z] \d{3} [A-Z] )", unchecked),
    // Korea's resident registration number.
    Shape::new(ID, r"\b \d{6} [\ -]? [1-8]\d{6}", is_korean),
    // Spain's DNI and NIE.
    Shape::new(ID, r"(?: \d\d\.?\d{3}\.?\d{3} | [XYZ]-?\d\.?\d{3}\.?\d{3} ) -? [A-Z]", is_spanish),
    // Switzerland's AHV number.
    Shape::new(ID, r"\b 756 [.\ ]? \d{4} [.\ ]? \d{4} [.\ ]? \d\d", |text| {
        weighted(&digits(text), &[1, 3]).is_multiple_of(10)
    }),
    // The United Kingdom's NINO and NHS number.
    Shape::new(ID, r"[A-CEGHJ-PR-TW-Z]{2} (?: \ ?\d\d ){3} \ ? [A-D]", unchecked),
    Shape::guess(ID, r"\b [4-7]\d\d \  [01]\d\d \  \d{4}", |text| {
        weighted(&digits(text), &[10, 9, 8, 7, 6, 5, 4, 3, 2, 1]).is_multiple_of(11)
    }),
    // The United States' SSN.
    Shape::new(ID, r"[0-8]\d\d - \d\d - \d{4}", unchecked),
];

fn is_austrian(text: &str) -> bool {
    let digits = digits(text);
    digits.len() == 10
        && is_date(&digits[4..6], &digits[6..8])
        && weighted(&digits, &[3, 7, 9, 0, 5, 8, 4, 2, 1, 6]) % 11 == digits[3]
}

/// Those born since 2000 have a 2 before the number that is checked.
fn is_belgian(text: &str) -> bool {
    let whole = number(&digits(text));
    [0, 2_000_000_000].iter().any(|century| 97 - (century + whole / 100) % 97 == whole % 100)
}

/// Denmark has given up its check digit, so a date with the day first must do, unless the rest is a year or a counter.
fn is_nordic(text: &str) -> bool {
    let digits = digits(text);
    let Some(last_ten) = digits.last_chunk::<10>() else { return false };
    let is_swedish = is_date(&last_ten[4..6], &last_ten[2..4]) && luhn(last_ten);
    let is_serial = matches!(last_ten, [.., 0, 0, _, _] | [.., 2, 0, _, _]) || matches!(last_ten, [2, 0, 2 | 3, ..]);
    is_swedish || (digits.len() == 10 && is_date(&digits[..2], &digits[2..4]) && !is_serial && !text.contains('+'))
}

fn is_finnish(text: &str) -> bool {
    let Some((&check, rest)) = text.as_bytes().split_last() else { return false };
    let digits = digits(&text[..rest.len()]);
    digits.len() == 9
        && is_date(&digits[..2], &digits[2..4])
        && b"0123456789ABCDEFHJKLMNPRSTUVWXY"[(number(&digits) % 31) as usize] == check
}

/// Corsica's departments count as 19 and 18.
fn is_french(text: &str) -> bool {
    let digits = digits(&text.replace("2A", "19").replace("2B", "18"));
    let whole = number(&digits);
    digits.len() == 15 && (1..=12).contains(&number(&digits[3..5])) && 97 - whole / 100 % 97 == whole % 100
}

/// ISO 7064's MOD 11,10.
fn is_german_tax_id(text: &str) -> bool {
    let digits = digits(text);
    let Some((check, rest)) = digits.split_last() else { return false };
    let product = rest.iter().fold(10, |product, digit| ((digit + product + 9) % 10 + 1) * 2 % 11);
    (11 - product) % 10 == *check && !text.ends_with("000")
}

/// The letter counts as its place in the alphabet, in two digits.
fn is_german_pension_number(text: &str) -> bool {
    let Some(letter) = text.chars().find(char::is_ascii_uppercase) else { return false };
    let digits = digits(&text.replace(letter, &format!("{:02}", letter as u32 - 'A' as u32 + 1)));
    let products = digits.iter().zip([2, 1, 2, 5, 7, 1, 2, 1, 2, 1, 2, 1]).map(|(digit, weight)| digit * weight);
    let sum: u32 = products.map(|product| product / 10 + product % 10).sum();
    digits.len() == 13 && is_date(&digits[2..4], &digits[4..6]) && sum % 10 == digits[12]
}

fn is_irish(text: &str) -> bool {
    let second =
        text.as_bytes().get(8).filter(|letter| **letter != b'W').map_or(0, |letter| u32::from(letter - b'A') + 1);
    let sum = weighted(&digits(text), &[8, 7, 6, 5, 4, 3, 2]) + 9 * second;
    text.as_bytes().get(7) == b"WABCDEFGHIJKLMNOPQRSTUV".get(sum as usize % 23)
}

/// Numbers issued since October 2020 have no check digit, so the hyphen must do.
fn is_korean(text: &str) -> bool {
    let digits = digits(text);
    let Some((&check, rest)) = digits.split_last().filter(|_| digits.len() == 13) else { return false };
    // Thirteen digits that start with 16, 17 or 18 are far more often Unix time in milliseconds.
    let is_time = matches!(rest, [1, 6..=8, ..]);
    let is_checked = !is_time && (11 - weighted(rest, &[2, 3, 4, 5, 6, 7, 8, 9]) % 11) % 10 == check;
    is_date(&rest[4..6], &rest[2..4]) && (text.contains('-') || is_checked)
}

fn is_spanish(text: &str) -> bool {
    let Some((letter, rest)) = text.as_bytes().split_last() else { return false };
    let digits = digits(&text[..rest.len()].replace('X', "0").replace('Y', "1").replace('Z', "2"));
    b"TRWAGMYFPDXBNJZSQVHLCKE"[(number(&digits) % 23) as usize] == *letter
}
