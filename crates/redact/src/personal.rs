//! Personal data of known shapes. Where a shape has a checksum, that decides.

use std::{
    net::{Ipv4Addr, Ipv6Addr},
    ops::Range,
    sync::LazyLock,
};

use chrono::NaiveDate;
use regex::Regex;

use super::{
    Finding,
    secrets::{any_of, fixed_regex},
};

const ID: &str = "[national id]";

/// A marker, a pattern, and how many bytes of a match are the thing. With a group, the group is the match.
type Shape = (&'static str, &'static str, fn(&str) -> Option<usize>);

const SHAPES: [Shape; 16] = [
    ("[email]", r"[\p{Latin}0-9_][\p{Latin}0-9._%+'-]*(?:@|%40)(?:[\p{Latin}0-9-]+\.)+[A-Za-z]{2,}", email),
    ("[IBAN]", r"(?-u:\b)[A-Za-z]{2}[0-9]{2}(?:[ \u{a0}-]?[A-Za-z0-9]){11,30}", iban),
    ("[card]", r"(?-u:\b)[2-6][0-9]{3}(?:[ \u{a0}-]?[0-9]){9,15}", card),
    ("[phone]", r"(?:\+|%2B)[1-9](?:[ \u{a0}.()/-]{0,2}[0-9]){7,14}", whole),
    (
        "[phone]",
        r"\(?(?-u:\b)0[1-9][0-9]{0,3}(?:\) ?|[ /-])[0-9]{3,4}[ -]?[0-9]{3,5}|01[016-9]\.?[0-9]{4}\.?[0-9]{4}|0[1-9](?:[ .][0-9]{2}){4}",
        whole,
    ),
    ("[phone]", r"(?:\([2-9][0-9]{2}\) ?|[2-9][0-9]{2}[ .-])[2-9][0-9]{2}[ .-][0-9]{4}", whole),
    ("[IP address]", r"(?:[0-9]{1,3}\.){3}[0-9]{1,3}", ipv4),
    ("[IP address]", r"(?-u:\b)[0-9A-Fa-f]{4}(?::{1,2}[0-9A-Fa-f]{1,4}){1,7}", ipv6),
    (ID, r"(?-u:\b)[0-9]{6}[ -]?[1-8][0-9]{6}", korean),
    (ID, r"[0-8][0-9]{2}-[0-9]{2}-[0-9]{4}", whole),
    (ID, r"[A-CEGHJ-PR-TW-Z]{2} ?[0-9]{2} ?[0-9]{2} ?[0-9]{2} ?[A-D]", whole),
    (ID, r"[0-9XYZ][0-9]{7}-?[A-Z]", spanish),
    (ID, r"[A-Z]{6}[0-9]{2}[ABCDEHLMPRST][0-9]{2}[A-Z][0-9]{3}[A-Z]", whole),
    (ID, r"(?-u:\b)[12](?: ?[0-9]){14}", french),
    // These are plain runs of digits, which only the word before them tells from any other number.
    (
        ID,
        r#"(?i-u:\b(?:bsn|pesel|ssn|steuer-?id|idnr|personnummer|passport(?: no| number)?))[ "'.:=#]{1,4}([A-Z]{0,2}[0-9][0-9 -]{5,14}[0-9])"#,
        whole,
    ),
    (
        "[user]",
        r#"(?:(?:^|[^\w.]|\\[nrt]|/export|/mnt|/usr|/var)/home/|/Users/)([\w.]+(?:-\w+)*)|/-(?:home|Users)-([\w.]+(?:-\w+)?)|(?i-u:[a-z]:\\{1,2}users\\{1,2})([^\\/:"\r\n]{1,64})"#,
        whole,
    ),
];

static PATTERNS: LazyLock<Vec<Regex>> =
    LazyLock::new(|| SHAPES.iter().map(|(_, pattern, _)| fixed_regex(pattern)).collect());

static ANY_PATTERN: LazyLock<Regex> = LazyLock::new(|| any_of(&PATTERNS));

/// UUIDs, dates with a time or a serial number, and versions.
static HARMLESS: LazyLock<Regex> = LazyLock::new(|| {
    fixed_regex(concat!(
        r"(?i-u:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}",
        r"|[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}[:-][0-9]{2}[0-9:.]*(?:[+-][0-9:]{4,5})?",
        r"|:[0-9]{2} [+-][0-9]{4} [0-9]{4}|[0-9]{4}-[0-9]{2}-[0-9]{2}-?[0-9]+|[0-9]+(?:\.[0-9]+){3}-[a-z]",
        r#"|(?:(?:version|release)[ :="']{0,4}|\w==)[0-9]+(?:\.[0-9]+)+)"#,
    ))
});

pub(super) fn find(text: &str) -> Vec<Finding> {
    let mut found = Vec::new();
    if !ANY_PATTERN.is_match(text) {
        return found;
    }
    for (&(marker, _, length), pattern) in SHAPES.iter().zip(&*PATTERNS) {
        let mut from = 0;
        while let Some(groups) = pattern.captures_at(text, from) {
            let candidate = groups.iter().skip(1).flatten().next().unwrap_or(groups.get_match());
            let range = length(candidate.as_str()).map(|bytes| candidate.start()..candidate.start() + bytes);
            let range = range.filter(|range| marker == "[email]" || stands_alone(text, range));
            // A number that fails may have run into the one after it.
            let next_word = candidate.as_str().find(' ').map(|space| candidate.start() + space + 1);
            from = range.as_ref().map(|range| range.end).or(next_word).unwrap_or(candidate.end());
            found.extend(range.map(|range| (range, marker)));
        }
    }
    if !found.is_empty() {
        let harmless: Vec<Range<usize>> = HARMLESS.find_iter(text).map(|one| one.range()).collect();
        let is_harmless = |range: &Range<usize>| {
            harmless
                .get(harmless.partition_point(|one| one.end <= range.start))
                .is_some_and(|one| one.start <= range.start)
        };
        found.retain(|(range, marker)| *marker == "[email]" || !is_harmless(range));
    }
    found
}

/// Whether it is no piece of a longer word, hash, decimal or version.
fn stands_alone(text: &str, range: &Range<usize>) -> bool {
    let (before, after) = (&text.as_bytes()[..range.start], &text.as_bytes()[range.end..]);
    let runs_in = match before {
        [.., b'\\', b'n' | b'r' | b't'] => false,
        [.., digit, b'.'] => digit.is_ascii_digit(),
        _ => before.last().is_some_and(u8::is_ascii_alphanumeric),
    };
    let runs_on = match after {
        [b'.', digit, ..] => digit.is_ascii_digit(),
        _ => after.first().is_some_and(u8::is_ascii_alphanumeric),
    };
    !runs_in && !runs_on
}

fn whole(text: &str) -> Option<usize> {
    Some(text.len())
}

fn digits(text: &str) -> Vec<u32> {
    text.chars().filter_map(|letter| letter.to_digit(10)).collect()
}

/// The longest start of `text` that ends with a word and passes, since what follows may look like more of it.
fn longest_start(text: &str, passes: fn(&str) -> bool) -> Option<usize> {
    let word_ends = text.char_indices().filter(|(_, letter)| !letter.is_ascii_alphanumeric()).map(|(at, _)| at);
    word_ends.chain([text.len()]).rev().find(|&end| passes(&text[..end]))
}

/// Not `git@host.example`, `icon@2x.png` or `package@1.2.0-beta.rc`.
fn email(text: &str) -> Option<usize> {
    let (name, host) = text.split_once('@').unwrap_or_default();
    let is_version = host
        .split('.')
        .next()
        .is_some_and(|label| label.trim_end_matches('x').parse::<u8>().is_ok_and(|number| number < 100));
    whole(text).filter(|_| name != "git" && !is_version)
}

fn iban(text: &str) -> Option<usize> {
    longest_start(text, |start| {
        start
            .replace(|letter: char| !letter.is_ascii_alphanumeric(), "")
            .to_ascii_uppercase()
            .parse::<iban::Iban>()
            .is_ok()
    })
}

fn card(text: &str) -> Option<usize> {
    longest_start(text, |start| {
        let digits = digits(start);
        let is_issued = matches!(
            (digits.as_slice(), digits.len()),
            ([4, ..], 13 | 16 | 19)
                | ([5, 1..=5, ..] | [2, 2..=7, ..] | [3, 5, ..], 16)
                | ([3, 4 | 7, ..], 15)
                | ([3, 0 | 6 | 8, ..], 14)
                | ([6, ..], 16 | 19)
        );
        let luhn = digits.iter().rev().zip([1, 2].into_iter().cycle()).map(|(digit, weight)| digit * weight);
        is_issued && luhn.map(|product| product / 10 + product % 10).sum::<u32>() % 10 == 0
    })
}

/// One that ends in 0 is a network, or a browser's version.
fn ipv4(text: &str) -> Option<usize> {
    let address = text.parse::<Ipv4Addr>().ok()?;
    whole(text).filter(|_| !address.is_loopback() && !matches!(address.octets(), [0 | 255, ..] | [.., 0]))
}

fn ipv6(text: &str) -> Option<usize> {
    let first = text.parse::<Ipv6Addr>().ok()?.segments()[0];
    whole(text).filter(|_| matches!(first, 0x2000..=0x3fff | 0xfc00..=0xfe80))
}

/// The resident registration number. Those issued since October 2020 have no check digit, so the hyphen must do.
fn korean(text: &str) -> Option<usize> {
    let digits = digits(text);
    let (&check, rest) = digits.split_last()?;
    NaiveDate::parse_from_str(&format!("20{}", text.get(..6)?), "%Y%m%d").ok()?;
    let sum: u32 =
        rest.iter().zip([2, 3, 4, 5, 6, 7, 8, 9].into_iter().cycle()).map(|(digit, weight)| digit * weight).sum();
    // Thirteen digits that start with 16, 17 or 18 are far more often Unix time in milliseconds.
    let is_time = matches!(rest, [1, 6..=8, ..]);
    whole(text).filter(|_| text.contains('-') || (!is_time && (11 - sum % 11) % 10 == check))
}

/// The DNI and the NIE.
fn spanish(text: &str) -> Option<usize> {
    let (number, letter) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let number: usize = number.replace('X', "0").replace('Y', "1").replace('Z', "2").replace('-', "").parse().ok()?;
    whole(text).filter(|_| "TRWAGMYFPDXBNJZSQVHLCKE".get(number % 23..=number % 23) == Some(letter))
}

/// The NIR.
fn french(text: &str) -> Option<usize> {
    let number: u64 = text.replace(' ', "").parse().ok()?;
    let month = number / 10_000_000_000 % 100;
    whole(text).filter(|_| (1..=12).contains(&month) && 97 - number / 100 % 97 == number % 100)
}
