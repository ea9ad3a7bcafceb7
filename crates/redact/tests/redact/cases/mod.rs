//! Texts by kind, one on a line. Every value is invented or a published example, and every case is model-labelled.
//!
//! `⟦…⟧` is what must go, and the heading above it names the marker that takes its place. All else must stay.
//! `⏎`, `⇥`, `␣` and `␛` are a line break, a tab, a space and the escape character. `‹a32›`, `‹A32›` and `‹x32›` are 32
//! characters of a made-up key in mixed case, capitals and hexadecimal, so that scanners see no leak here.

use regex::{Captures, Regex};
use whosent_redact::{Names, Redactor};

const SECRETS: &str = include_str!("secrets.txt");
const PERSONAL: &str = include_str!("personal.txt");
const PLAIN: &str = include_str!("plain.txt");

pub struct Case {
    pub text: String,
    expected: String,
}

#[test]
fn secrets_go_and_the_words_around_them_stay() {
    check(SECRETS, |text| whosent_redact::without_secrets(text).into_owned());
}

#[test]
fn personal_data_is_masked_and_the_words_around_it_stay() {
    check(PERSONAL, redacted);
}

#[test]
fn ordinary_text_is_left_alone() {
    check(PLAIN, redacted);
}

pub fn all() -> Vec<Case> {
    [SECRETS, PERSONAL, PLAIN].into_iter().flat_map(parse).collect()
}

/// The text as an auditor sees it.
pub fn redacted(text: &str) -> String {
    let names = Names::from_iter(["Zoë Müller-Weiß", "Émile Zola-Smith", "u-4711", "김민수", "minsu"]);
    let redactor = Redactor::default();
    redactor.masked(&redactor.without_secrets(text), &[&names]).into_owned()
}

fn check(file: &str, redact: fn(&str) -> String) {
    let mut faults = Vec::new();
    for Case { text, expected } in parse(file) {
        // A hook's text is cleaned twice, and must still match the transcript's.
        for input in [&text, &expected] {
            let output = redact(input);
            if output != expected {
                faults.push(format!("{input:?} became {output:?}"));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[expect(clippy::unwrap_used, reason = "the patterns are constants")]
fn parse(file: &str) -> Vec<Case> {
    let filler = Regex::new("‹([aAx])([0-9]+)›").unwrap();
    let value = Regex::new("(?s)⟦.*?⟧").unwrap();
    let mut marker = "";
    let mut cases = Vec::new();
    for line in file.lines().filter(|line| !line.is_empty()) {
        if let Some(heading) = line.strip_prefix("# ") {
            marker = heading.split_inclusive(']').next().unwrap();
            continue;
        }
        let line = filler.replace_all(line, |groups: &Captures<'_>| key(&groups[1], groups[2].parse().unwrap()));
        let line = line.replace('⏎', "\n").replace('⇥', "\t").replace('␣', " ").replace('␛', "\x1b");
        let expected = value.replace_all(&line, |groups: &Captures<'_>| marker_for(&groups[0], marker));
        cases.push(Case { text: line.replace(['⟦', '⟧'], ""), expected: expected.into_owned() });
    }
    cases
}

/// An address may stand beside the name that a case is about.
fn marker_for<'a>(value: &str, marker: &'a str) -> &'a str {
    if marker == "[name]" && value.contains('@') { "[email]" } else { marker }
}

fn key(kind: &str, length: usize) -> String {
    let alphabet = match kind {
        "a" => "q7XkB2mZr9TfW4cLh8NvD3pYs6GjK5wEu1RbH0nAx",
        "A" => "Q7XKB2MZR5TFW4CLH",
        _ => "9c4e1b7a0f63d852e",
    };
    alphabet.chars().cycle().take(length).collect()
}
