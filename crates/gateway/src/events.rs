//! Server-sent events. The agent is sent their bytes as they came.

use axum::body::Bytes;

/// A comment, which clients pass over.
const STRAY: &[u8] = b": stray";

/// Splits a stream of server-sent events at its blank lines.
#[derive(Default)]
pub struct Splitter {
    unsplit: Vec<u8>,
    /// No event ends before this.
    searched: usize,
}

pub struct Event(pub Bytes);

impl Splitter {
    pub fn feed(&mut self, bytes: &[u8]) {
        self.unsplit.extend_from_slice(bytes);
    }

    pub fn next_event(&mut self) -> Option<Event> {
        let is_end =
            |end: &usize| [&b"\n\n"[..], b"\n\r\n", b"\r\r"].iter().any(|blank| self.unsplit[..*end].ends_with(blank));
        let end = (self.searched..=self.unsplit.len()).find(is_end);
        self.searched = if end.is_some() { 0 } else { self.unsplit.len() };
        Some(Event(self.unsplit.drain(..end?).collect()))
    }
}

impl Event {
    /// For one line of JSON.
    pub fn of(message: impl std::fmt::Display) -> Self {
        Self(format!("event: message\ndata: {message}\n\n").into())
    }

    /// For a command's message that may belong to another request than the one on whose stream it goes.
    pub fn stray(message: &str) -> Self {
        Self([STRAY, b"\n", &Self::of(message).0].concat().into())
    }

    pub fn is_stray(&self) -> bool {
        self.0.starts_with(STRAY)
    }

    pub fn has_id(&self) -> bool {
        self.values_of(b"id:").next().is_some()
    }

    pub fn data(&self) -> Vec<u8> {
        self.values_of(b"data:").collect::<Vec<_>>().join(&b'\n')
    }

    /// With one line of JSON in place of its data.
    pub fn carrying(&self, message: &str) -> Self {
        let id = self.values_of(b"id:").last().map(|id| [b"id:", id, b"\n"].concat()).unwrap_or_default();
        Self([&id[..], &Self::of(message).0].concat().into())
    }

    fn values_of(&self, field: &[u8]) -> impl Iterator<Item = &[u8]> {
        without_mark(&self.0).split(|byte| b"\r\n".contains(byte)).filter_map(move |line| line.strip_prefix(field))
    }
}

pub fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mcp::Message;

    #[test]
    fn an_answer_is_found_however_the_stream_is_written_and_cut() {
        let stream = "\u{feff}: ping\r\n\r\nid: 1\nretry: 1.5\ndata\n\nnew: field\r\ndata: {\"id\": 1,\r\ndata:\"result\": \"\\ud83d\"}\r\n\r\n";
        for size in [1, 3, stream.len()] {
            let mut splitter = Splitter::default();
            let mut events = Vec::new();
            for piece in stream.as_bytes().chunks(size) {
                splitter.feed(piece);
                events.extend(std::iter::from_fn(|| splitter.next_event()));
            }
            assert_eq!(events.iter().flat_map(|event| event.0.to_vec()).collect::<Vec<_>>(), stream.as_bytes());
            let answers = |event: &Event| Message::read(&event.data()).is_some_and(|one| one.answers(&1.0.into()));
            let read: Vec<_> = events.iter().map(|event| (event.has_id(), answers(event))).collect();
            assert_eq!(read, [(false, false), (true, false), (false, true)]);
        }
    }
}
