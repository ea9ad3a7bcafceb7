//! Reads a value from a text: where it starts and ends, with or without quotes.

use std::ops::Range;

use crate::{
    shell::{is_noise, operator_length},
    text::{ahead, is_unspaced_script, line_before, looks_generated},
};

/// How far back the quotes of a line are counted.
const MAX_LOOK_BACK: usize = 200;
/// The longest piece of a password between two operators.
const MAX_PIECE_BYTES: usize = 128;

/// Opening and closing quotes. Longer ones come first.
const QUOTES: [(&str, &str); 10] = [
    ("#\"", "\"#"),
    ("\"\"\"", "\"\"\""),
    ("'''", "'''"),
    ("\"", "\""),
    ("'", "'"),
    ("`", "`"),
    ("“", "”"),
    ("„", "“"),
    ("‘", "’"),
    ("«", "»"),
];

pub(crate) struct Value<'a> {
    pub text: &'a str,
    pub start: usize,
    /// The opening quote, or nothing.
    pub quote: &'static str,
    /// The rest of the text, from the closing quote on.
    pub after: &'a str,
}

impl<'a> Value<'a> {
    /// A whole string, such as JSON's.
    pub fn of(text: &'a str) -> Self {
        Self { text, start: 0, quote: "\"", after: "" }
    }

    /// The value at `at`.
    pub fn at(text: &'a str, at: usize) -> Option<Self> {
        let rest = &text[at..];
        // As in Python's `b'…'`, C#'s `@"…"` and SQL's `N'…'`.
        let prefix = usize::from(matches!(
            rest.as_bytes(),
            [b'b' | b'r' | b'u' | b'f' | b'N' | b'L' | b'@' | b'$', b'"' | b'\'', ..] | [b'r', b'#', b'"', ..]
        ));
        let value = match QUOTES.iter().find(|(open, _)| rest[prefix..].starts_with(open)) {
            Some(&(open, close)) => Self::quoted(text, at + prefix + open.len(), open, close),
            None => Self::bare(text, at),
        };
        (!value.text.is_empty()).then_some(value)
    }

    /// The value after a name and its `=` or `:`. A quote there may instead close a string that holds the name, as in
    /// `grep 'token:' file`.
    pub fn after_separator(text: &'a str, at: usize) -> Option<Self> {
        let value = Self::at(text, at)?;
        let before = line_before(text, at, MAX_LOOK_BACK);
        let is_name_quoted = before.trim_end_matches([' ', ':', '=', '>', ']']).ends_with(['"', '\'']);
        let may_close = !value.quote.is_empty() && !is_name_quoted && before.matches(value.quote).count() % 2 == 1;
        let is_one_word = value.text.starts_with(char::is_alphanumeric) && !value.text.contains(char::is_whitespace);
        (!may_close || is_one_word).then_some(value)
    }

    /// ODBC puts a password in braces. A template's variable has them too, but is spelt like a name.
    pub fn without_braces(self) -> Self {
        match self.text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).filter(|inner| looks_generated(inner))
        {
            Some(text) => Self { text, start: self.start + 1, ..self },
            None => self,
        }
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.end()
    }

    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// Whether only blanks or a comment follow on its line.
    pub fn ends_line(&self) -> bool {
        let rest = ahead(self.after, 0, MAX_LOOK_BACK).trim_start_matches([' ', '\t']);
        rest.is_empty() || rest.starts_with(['\n', '\r', '#'])
    }

    fn quoted(text: &'a str, start: usize, open: &'static str, close: &str) -> Self {
        let start = if open.len() == 3 && text[start..].starts_with('\n') { start + 1 } else { start };
        let bytes = text.as_bytes();
        let mut end = start;
        // A search ends at the next opening quote at the latest, so all of them together are linear.
        while end < bytes.len() && bytes[end] != b'\n' {
            let rest = &bytes[end..];
            // YAML and SQL escape a quote by doubling it.
            let is_doubled = open == "'"
                && end > start
                && matches!(rest, [b'\'', b'\'', b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9', ..]);
            if !is_doubled && (rest.starts_with(open.as_bytes()) || rest.starts_with(close.as_bytes())) {
                break;
            }
            let is_escape = is_doubled || matches!(rest, [b'\\', b'"' | b'\'' | b'\\', ..]);
            end += if is_escape { 2 } else { 1 };
        }
        if !bytes[end..].starts_with(close.as_bytes()) {
            // The text may have been cut short, so its first word still counts.
            return Self::bare(text, start);
        }
        let end = if text[start..].starts_with(char::is_whitespace) && open != "«" { start } else { end };
        let start = end - text[start..end].trim_start().len();
        // French puts spaces inside its quotation marks.
        let end = if open == "«" { start + text[start..end].trim_end().len() } else { end };
        Self { text: &text[start..end], start, quote: open, after: &text[end..] }
    }

    fn bare(text: &'a str, start: usize) -> Self {
        let mut end = start + word_length(&text[start..]);
        // A password may hold an operator. What follows it belongs to the password if it cannot be a command.
        while end > start && text[end..].starts_with([';', '&', '|', '<', '>']) {
            let next = ahead(text, end + 1, MAX_PIECE_BYTES);
            let next = &next[..word_length(next)];
            if !is_noise(next) {
                break;
            }
            end += 1 + next.len();
        }
        let end = start + without_punctuation(&text[start..end]).len();
        Self { text: &text[start..end], start, quote: "", after: &text[end..] }
    }
}

fn word_length(text: &str) -> usize {
    let starts_spaced = !text.starts_with(is_unspaced_script);
    let is_end = |&(at, letter): &(usize, char)| match letter {
        '"' | '\'' | '”' | '’' | '»' => true,
        '\\' => {
            at == 0
                || !text[at + 1..].starts_with(|next: char| next.is_ascii_graphic() && !"nrt\"'\\;&|`".contains(next))
        }
        ',' => starts_with_assignment(&text[at + 1..]),
        _ if letter.is_ascii() => letter <= ' ' || operator_length(&text.as_bytes()[at..]).is_some(),
        _ => letter.is_whitespace() || (at > 0 && starts_spaced && is_unspaced_script(letter)),
    };
    text.char_indices().find(is_end).map_or(text.len(), |(at, _)| at)
}

fn starts_with_assignment(text: &str) -> bool {
    let rest =
        ahead(text, 0, 40).trim_start_matches(|letter: char| letter.is_ascii_alphabetic() || "_.-".contains(letter));
    rest.starts_with(['=', ':']) && !text.starts_with(['=', ':'])
}

/// Leaves out what ends the sentence, the list or the call around a value.
fn without_punctuation(word: &str) -> &str {
    let is_open = |bracket: char| word.contains(bracket);
    let unopened = [(')', is_open('(')), (']', is_open('[')), ('}', is_open('{'))];
    word.trim_end_matches(|letter| matches!(letter, ',' | '.' | ':') || unopened.contains(&(letter, false)))
}
