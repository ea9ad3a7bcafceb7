//! Phone numbers that need no label: international ones, and national ones with their usual separators.

use super::{checksums::unchecked, numbers::Shape};
use crate::{marker::PHONE, text::count_digits};

pub(super) static SHAPES: [Shape; 8] = [
    Shape::new(PHONE, r"\(?\+[1-9] (?: [\ .()/-]{0,3}\d ){7,14}", is_international),
    // With the exit code in the place of the plus sign.
    Shape::guess(PHONE, r"\b 00\ ?[1-9]\d{0,2} [\ .-] (?: \(0\)\ ? )? \d (?: [\ ./-]?\d ){7,11}", has_varied_groups),
    // Most of Europe, and Korea: a trunk zero, an area code, and groups of digits.
    Shape::guess(
        PHONE,
        r"(?: \(0[1-9]\d{0,4}\)\ ? | \b 0[1-9]\d{0,4} (?: \ ?[/-]\ ?
          | [\ .] ) ) \d{2,9} (?: [\ .-]\d{2,6} ){0,4} (?: -\d )?",
        is_national,
    ),
    // Germany's older way, in which the area code is in pairs too.
    Shape::guess(
        PHONE,
        r"(?: \(0 (?: \ \d\d?){1,2} \) | \b 0 \ [1-9]\d (?: \ \d\d? )? \ ?/ ) \ ? \d\d? (?: \ \d\d ){2,3}",
        unchecked,
    ),
    // German, French, Dutch, British and Korean mobiles without separators.
    Shape::guess(PHONE, r"\b (?: 01[5-7]\d{8,9} | 07[1-9]\d{8} | 0[67]\d{8} | 01[016-9]\.?\d{4}\.?\d{4} )", unchecked),
    // Spain, and Italy's mobiles, which have no trunk zero.
    Shape::guess(PHONE, r"\b [6-9]\d\d (?: \ \d\d ){3}", unchecked),
    Shape::guess(PHONE, r"\b 3[2-9]\d [\ -] (?: \d{3}\ \d{4} | \d{7} )", unchecked),
    // North America.
    Shape::guess(PHONE, r"(?: \b1- )? (?: \([2-9]\d\d\)\ ? | \b[2-9]\d\d[\ .-] ) [2-9]\d\d [\ .-] \d{4}", unchecked),
];

/// Not a signed amount, a coordinate, or a number on a diff's added line.
fn is_international(text: &str) -> bool {
    let count = count_digits(text);
    let number = text.trim_start_matches(['(', '+']);
    let is_decimal = number.matches('.').count() == 1 && number.split('.').nth(1).is_some_and(|rest| rest.len() < 9);
    let is_date = matches!(number.split(['-', ' ']).map(str::len).collect::<Vec<_>>()[..], [4..=6, 2, 2, ..])
        && number.contains('-');
    let fits = match number.as_bytes() {
        [b'1', ..] => count == 11,
        _ if count == number.len() => count >= 10,
        _ => count >= 9,
    };
    fits && !is_decimal && !is_date && !text.ends_with("000 000") && !text.ends_with("000000")
}

fn is_national(text: &str) -> bool {
    let groups: Vec<_> =
        text.split(|letter: char| !letter.is_ascii_digit()).filter(|group| !group.is_empty()).collect();
    let lengths: Vec<_> = groups.iter().map(|group| group.len()).collect();
    let is_year = |group: &str| group.len() == 4 && (group.starts_with("19") || group.starts_with("20"));
    let is_date = matches!(groups[..], [day, month, year, ..] if day.len() == 2 && month.len() == 2 && is_year(year));
    // A file's mode before its owner or size, and an American postal code.
    let is_mode =
        ["0644", "0755", "0600", "0777"].contains(&groups[0]) && lengths[1..].iter().all(|length| *length >= 4);
    let is_other = is_date || is_mode || lengths == [5, 4] || lengths == [2, 2, 2, 2, 2, 2] || lengths == [4, 4, 4];
    let is_decimal = text.matches('.').count() == 1 && groups.len() == 2 && groups[0].len() == 2;
    let is_counting =
        groups.windows(2).all(|pair| pair[0].parse::<u32>().ok().map(|first| first + 1) == pair[1].parse().ok());
    (9..=13).contains(&count_digits(text)) && !is_other && !is_decimal && !is_counting && has_varied_groups(text)
}

/// Dumps of bytes and padded counters are full of zeros.
fn has_varied_groups(text: &str) -> bool {
    text.bytes().filter(|byte| matches!(byte, b'1'..=b'9')).count() * 2 > count_digits(text)
}
