//! Reads a file's lines and parses them. In a long file, other threads parse the next lines while these are used.

use std::{
    collections::VecDeque,
    io::{self, BufRead, Read},
    sync::mpsc::{self, Receiver},
    vec,
};

use serde_json::Value;

use crate::lines::{MAX_LINE_BYTES, UNREADABLE, parse};

/// Many readers want only a file's first lines, and a hook should start no thread.
const PARSED_IN_PLACE_BYTES: usize = 1 << 20;
const BYTES_PER_CHUNK: usize = 64 << 10;
const BYTES_AHEAD: usize = 4 * BYTES_PER_CHUNK;

pub(crate) struct Parsed {
    pub value: Option<Value>,
    pub problem: Option<&'static str>,
    /// Whether it is the last and has no end.
    pub is_unfinished: bool,
}

pub(crate) struct ReadAhead<'a> {
    input: Box<dyn BufRead + 'a>,
    bytes_read: usize,
    /// Each chunk with the place in the file at which it starts.
    parsing: VecDeque<(usize, Receiver<Vec<Parsed>>)>,
    ready: vec::IntoIter<Parsed>,
}

/// A line's bytes, or why there are none.
type Unparsed = Result<Vec<u8>, &'static str>;

impl<'a> ReadAhead<'a> {
    pub fn new(input: Box<dyn BufRead + 'a>) -> Self {
        Self { input, bytes_read: 0, parsing: VecDeque::new(), ready: vec::IntoIter::default() }
    }

    fn start_parsing(&mut self) {
        while self.parsing.front().is_none_or(|(start, _)| self.bytes_read - start < BYTES_AHEAD) {
            let start = self.bytes_read;
            let next = || (self.bytes_read - start < BYTES_PER_CHUNK).then(|| self.read_line()).flatten();
            let chunk = Vec::from_iter(std::iter::from_fn(next));
            if chunk.is_empty() {
                return;
            }
            let (answer, answered) = mpsc::channel();
            rayon::spawn(move || drop(answer.send(chunk.into_iter().map(Parsed::of).collect())));
            self.parsing.push_back((start, answered));
        }
    }

    fn read_line(&mut self) -> Option<Unparsed> {
        self.try_read_line().unwrap_or_else(|_| {
            self.input = Box::new(io::empty());
            Some(Err(UNREADABLE))
        })
    }

    fn try_read_line(&mut self) -> io::Result<Option<Unparsed>> {
        let mut line = Vec::new();
        self.bytes_read += self.input.by_ref().take(MAX_LINE_BYTES + 1).read_until(b'\n', &mut line)?;
        if line.len() as u64 <= MAX_LINE_BYTES {
            return Ok((!line.is_empty()).then_some(Ok(line)));
        }
        if !line.ends_with(b"\n") {
            self.input.skip_until(b'\n')?;
        }
        Ok(Some(Err("longer than 128 MiB; skipped")))
    }
}

impl Iterator for ReadAhead<'_> {
    type Item = Parsed;

    fn next(&mut self) -> Option<Parsed> {
        if self.bytes_read < PARSED_IN_PLACE_BYTES {
            return self.read_line().map(Parsed::of);
        }
        if self.ready.len() == 0 {
            self.start_parsing();
            self.ready = self.parsing.pop_front()?.1.recv().ok()?.into_iter();
        }
        self.ready.next()
    }
}

impl Parsed {
    fn of(line: Unparsed) -> Self {
        let (value, problem) = line.as_ref().map_or_else(|&problem| (None, Some(problem)), |bytes| parse(bytes));
        Self { value, problem, is_unfinished: line.is_ok_and(|bytes| !bytes.ends_with(b"\n")) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lines_of_a_long_file_come_in_order_with_their_damage() {
        let line = |number: usize| match number % 1000 {
            999 => "torn\n".into(),
            _ => format!("{{\"number\":{number},\"text\":\"{}\"}}\n", "x".repeat(number % 700)),
        };
        let text = (0..9000).map(line).collect::<String>() + "{\"number\":";
        assert!(text.len() > 2 * PARSED_IN_PLACE_BYTES);
        let read = ReadAhead::new(Box::new(text.as_bytes()));
        let found =
            read.map(|one| (one.value.map(|value| value["number"].clone()), one.problem.is_some(), one.is_unfinished));
        let sound = |number: usize| Some(number).filter(|&number| number % 1000 != 999 && number < 9000);
        let expected =
            (0..=9000).map(|number| (sound(number).map(Value::from), sound(number).is_none(), number == 9000));
        assert!(found.eq(expected));
    }
}
