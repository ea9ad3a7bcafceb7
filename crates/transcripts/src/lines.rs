//! Splits a transcript into JSON values, saving what it can of damaged lines.

use std::{
    collections::VecDeque,
    io::{self, BufRead, Read},
};

use regex::Captures;
use serde::{Deserializer, Serialize};
use serde_json::Value;

use crate::{
    Format,
    json::cut_to_depth,
    partial::{self, Elements},
    read_ahead::ReadAhead,
};

pub(crate) const MAX_LINE_BYTES: u64 = 128 << 20;

/// How many places in a torn line are tried as the start of a whole record.
const MAX_RESCUE_ATTEMPTS: usize = 256;
const REPAIRED: &str = "holds NUL bytes or broken characters; read without them";
const TOO_DEEP: &str = "is nested too deeply; read without what lies deepest";
/// Below the 128 at which the parser gives up, with room for what a value is later put into.
const MAX_DEPTH: usize = 100;
pub(crate) const UNREADABLE: &str = "the file cannot be read from here on";

/// A line that was not as its writer meant it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Damage {
    pub line: u64,
    pub problem: &'static str,
    /// Whether it is the last and has no end, so that its writer may yet finish it.
    #[serde(skip)]
    pub is_unfinished: bool,
}

pub(crate) struct Lines<'a> {
    input: ReadAhead<'a>,
    /// Of the line that was read last.
    is_unfinished: bool,
    /// The elements of an array, or the documents of an indented file.
    waiting: VecDeque<Value>,
    number: u64,
    pub damage: Vec<Damage>,
}

impl<'a> Lines<'a> {
    pub fn new(input: Box<dyn BufRead + 'a>) -> Self {
        Self {
            input: ReadAhead::new(input),
            is_unfinished: false,
            waiting: VecDeque::new(),
            number: 0,
            damage: Vec::new(),
        }
    }

    pub fn of_documents(mut input: impl Read) -> Self {
        let mut lines = Self::new(Box::new(io::empty()));
        let mut bytes = Vec::new();
        let _cut_short = input.read_to_end(&mut bytes);
        let text = repaired(&bytes);
        if let Some(at) = text.bytes().zip(&bytes).position(|(now, &was)| now != was) {
            lines.number = 1 + bytes[..at].iter().filter(|&&byte| byte == b'\n').count() as u64;
            lines.note(REPAIRED);
        }
        let shallow = cut_to_depth(&text, MAX_DEPTH).inspect(|_| lines.note(TOO_DEEP));
        let text = shallow.unwrap_or(text);
        let read = if text.trim_start().starts_with('[') {
            let mut array = serde_json::Deserializer::from_str(&text);
            array.deserialize_seq(Elements(&mut lines.waiting)).and_then(|()| array.end())
        } else {
            serde_json::Deserializer::from_str(&text).into_iter().try_for_each(|one| one.map(|one| lines.queue(one)))
        };
        if let Err(error) = read {
            lines.number = error.line() as u64;
            lines.note(UNREADABLE);
            if lines.waiting.is_empty() {
                lines.waiting.extend(partial::session(&text));
            }
        }
        lines
    }

    /// Of the line that was read last.
    pub fn number(&self) -> u64 {
        self.number
    }

    pub fn note(&mut self, problem: &'static str) {
        self.damage.push(Damage { line: self.number, problem, is_unfinished: self.is_unfinished });
    }

    pub fn next(&mut self) -> Option<Value> {
        while self.waiting.is_empty() {
            self.number += 1;
            let line = self.input.next()?;
            self.is_unfinished = line.is_unfinished;
            line.problem.into_iter().for_each(|problem| self.note(problem));
            line.value.into_iter().for_each(|value| self.queue(value));
        }
        self.waiting.pop_front()
    }

    fn queue(&mut self, value: Value) {
        match value {
            Value::Array(items) => self.waiting.extend(items),
            other => self.waiting.push_back(other),
        }
    }
}

pub(crate) fn parse(bytes: &[u8]) -> (Option<Value>, Option<&'static str>) {
    match parse_whole(bytes) {
        Ok(read) => read,
        Err(_) => rescue(&repaired(bytes.trim_ascii())),
    }
}

/// Broken characters and deep nesting cost only themselves.
pub(crate) fn parse_whole(bytes: &[u8]) -> Result<(Option<Value>, Option<&'static str>), serde_json::Error> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii();
    if bytes.is_empty() {
        return Ok((None, None));
    }
    if let Ok(value) = serde_json::from_slice(bytes) {
        return Ok((Some(value), None));
    }
    let text = repaired(bytes);
    match cut_to_depth(&text, MAX_DEPTH) {
        Some(shallow) => Ok((Some(serde_json::from_str(&shallow)?), Some(TOO_DEEP))),
        None => Ok((Some(serde_json::from_str(&text)?), Some(REPAIRED))),
    }
}

/// A killed writer leaves half a record, and the next record lands on the same line.
fn rescue(text: &str) -> (Option<Value>, Option<&'static str>) {
    let starts = text.match_indices("{\"").skip(1).take(MAX_RESCUE_ATTEMPTS);
    let rescued = starts.filter_map(|(at, _)| serde_json::from_str::<Value>(&text[at..]).ok()).find(is_whole_record);
    match rescued {
        Some(value) => (Some(value), Some("torn; the record at its end was read, the one before it is lost")),
        None => (None, Some("not JSON; skipped")),
    }
}

/// Tells a record from the last inner object of a line that was merely cut short.
fn is_whole_record(value: &Value) -> bool {
    ["timestamp", "uuid", "sessionId"].iter().any(|key| value.get(key).is_some()) || Format::of(value).is_some()
}

fn repaired(bytes: &[u8]) -> String {
    let json = String::from_utf8_lossy(bytes).replace('\0', "");
    // Escaped backslashes and whole pairs are matched too, so that the scan steps over them.
    let escapes = regex::regex!(r"\\\\|\\u(?i:d[89ab]..)\\u(?i:d[c-f]..)|(?<lone>\\u(?i:d[89a-f][0-9a-f]{2}))");
    let repair = |found: &Captures<'_>| if found.name("lone").is_some() { "\u{fffd}" } else { &found[0] }.to_owned();
    escapes.replace_all(&json, repair).into_owned()
}
