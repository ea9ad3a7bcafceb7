//! OpenTelemetry traces and logs in OTLP's JSON: the GenAI conventions, OpenInference, OpenLLMetry, Langfuse, Vercel's
//! AI SDK, and what Claude Code and Codex send.

mod attributes;
mod calls;
mod claude_spans;
mod dialect;
pub mod export;
mod log_calls;
mod logs;
mod messages;
mod runs;
mod span;
mod threads;
mod trace;
mod tree;

use std::collections::{HashMap, VecDeque};

use attributes::short_resource;
pub use logs::{LogRecord, Logs, Reading, logs};
use serde_json::Value;
pub use span::{Span, spans};
pub use threads::{Thread, Threads};
pub use trace::read_trace;
use whosent_analysis::event::Event;

use crate::{Unread, lines};

/// Of files, so many spans and log records are held. Past it, the oldest are read with what has come.
const MAX_HELD: usize = 50_000;

/// Reads files. A trace may be spread over several, and its spans stand in any order, so they wait for the last.
#[derive(Default)]
pub(crate) struct Reader {
    traces: HashMap<String, Vec<Span>>,
    oldest_first: VecDeque<String>,
    held_spans: usize,
    records: Vec<LogRecord>,
    threads: Threads,
}

pub fn recognises(line: &Value) -> bool {
    span::RESOURCE_SPANS.iter().chain(&logs::RESOURCE_LOGS).any(|name| line[name].is_array())
}

/// JSON in which a broken character or deep nesting costs only itself.
pub fn parse(bytes: &[u8]) -> Result<Value, serde_json::Error> {
    lines::parse_whole(bytes).map(|(value, _)| value.unwrap_or_default())
}

impl Reader {
    pub fn read(&mut self, document: &Value, unread: &mut Unread) -> Vec<Event> {
        if !recognises(document) {
            unread.add("a line that is no export of OTLP".into());
        }
        let Logs { records, spans: of_logs, threads } = logs(document, unread);
        threads.0.into_iter().for_each(|(id, thread)| _ = self.threads.learn(id, thread));
        self.records.extend(records);
        for span in spans(document, unread).into_iter().chain(of_logs) {
            self.oldest_first.extend((!self.traces.contains_key(&span.trace)).then(|| span.trace.clone()));
            self.traces.entry(span.trace.clone()).or_default().push(span);
            self.held_spans += 1;
        }
        let mut events = if self.records.len() > MAX_HELD { self.read_logs() } else { Vec::new() };
        while self.held_spans > MAX_HELD && self.oldest_first.len() > 1 {
            events.extend(self.read_oldest());
        }
        events
    }

    pub fn finish(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        while !self.oldest_first.is_empty() {
            events.extend(self.read_oldest());
        }
        events.extend(self.read_logs());
        events
    }

    fn read_oldest(&mut self) -> Vec<Event> {
        let spans = self.oldest_first.pop_front().and_then(|trace| self.traces.remove(&trace)).unwrap_or_default();
        self.held_spans -= spans.len();
        read_trace(vec![spans], true)
    }

    fn read_logs(&mut self) -> Vec<Event> {
        self.records.drain(..).flat_map(|record| record.events(&self.threads)).collect()
    }
}
