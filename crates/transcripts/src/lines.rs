//! Splits a transcript into JSON values, saving what it can of damaged lines.

use std::{
    io::{self, BufRead, Read},
    sync::LazyLock,
};

use regex::{Captures, Regex};
use serde_json::Value;

pub(crate) const MAX_LINE_BYTES: u64 = 128 << 20;

/// How many places in a torn line are tried as the start of a whole record.
const MAX_RESCUE_ATTEMPTS: usize = 256;

/// A line that was not as its writer meant it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Damage {
    pub line: u64,
    pub problem: &'static str,
}

pub(crate) struct Lines<R> {
    input: R,
    buffer: Vec<u8>,
    number: u64,
    pub damage: Vec<Damage>,
}

impl<R: BufRead> Lines<R> {
    pub fn new(input: R) -> Self {
        Self { input, buffer: Vec::new(), number: 0, damage: Vec::new() }
    }

    /// Notes a problem of the line that was read last.
    pub fn note(&mut self, problem: &'static str) {
        self.damage.push(Damage { line: self.number, problem });
    }

    pub fn next(&mut self) -> io::Result<Option<Value>> {
        loop {
            self.buffer.clear();
            self.number += 1;
            if self.input.by_ref().take(MAX_LINE_BYTES + 1).read_until(b'\n', &mut self.buffer)? == 0 {
                return Ok(None);
            }
            let (value, problem) = if self.buffer.len() as u64 > MAX_LINE_BYTES && !self.buffer.ends_with(b"\n") {
                self.input.skip_until(b'\n')?;
                (None, Some("longer than 128 MiB; skipped"))
            } else {
                parse(&self.buffer)
            };
            problem.into_iter().for_each(|problem| self.note(problem));
            if value.is_some() {
                return Ok(value);
            }
        }
    }
}

pub(crate) fn parse(bytes: &[u8]) -> (Option<Value>, Option<&'static str>) {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii();
    if bytes.is_empty() {
        return (None, None);
    }
    if let Ok(value) = serde_json::from_slice(bytes) {
        return (Some(value), None);
    }
    let text = String::from_utf8_lossy(bytes).replace('\0', "");
    let text = replace_lone_surrogates(&text);
    if let Ok(value) = serde_json::from_str(&text) {
        return (Some(value), Some("holds NUL bytes or broken characters; read without them"));
    }
    // A killed writer leaves half a record, and the next record lands on the same line.
    let starts = text.match_indices("{\"").skip(1).take(MAX_RESCUE_ATTEMPTS);
    let rescued = starts.filter_map(|(at, _)| serde_json::from_str::<Value>(&text[at..]).ok()).find(is_whole_record);
    match rescued {
        Some(value) => (Some(value), Some("torn; the record at its end was read, the one before it is lost")),
        None => (None, Some("not JSON; skipped")),
    }
}

/// Tells a record from the last inner object of a line that was merely cut short.
fn is_whole_record(value: &Value) -> bool {
    ["timestamp", "uuid", "sessionId"].iter().any(|key| value.get(key).is_some())
}

fn replace_lone_surrogates(json: &str) -> String {
    // Escaped backslashes and whole pairs are matched too, so that the scan steps over them.
    static ESCAPES: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"\\\\|\\u(?i:d[89ab]..)\\u(?i:d[c-f]..)|(?<lone>\\u(?i:d[89a-f][0-9a-f]{2}))").ok()
    });
    let repair = |found: &Captures<'_>| if found.name("lone").is_some() { "\u{fffd}" } else { &found[0] }.to_owned();
    ESCAPES.as_ref().map_or_else(|| json.into(), |escapes| escapes.replace_all(json, repair).into_owned())
}
