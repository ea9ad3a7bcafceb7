//! OpenTelemetry traces and logs in OTLP's JSON: the GenAI conventions, OpenInference and their dialects.

mod logs;
mod messages;
mod span;
mod trace;

use std::collections::BTreeMap;

pub use logs::log_events;
use serde_json::Value;
pub use span::{Span, spans};
use trace::Trace;
use whosent_evidence::event::Event;

/// Spans end, and so arrive, before their parents. Each waits here until all above it have come.
#[derive(Default)]
pub struct Reader {
    traces: BTreeMap<String, Trace>,
}

pub fn recognises(line: &Value) -> bool {
    span::RESOURCE_SPANS.iter().chain(&logs::RESOURCE_LOGS).any(|name| line[name].is_array())
}

impl Reader {
    pub(crate) fn read(&mut self, document: &Value) -> Vec<Event> {
        self.add(spans(document)).into_iter().chain(log_events(document)).collect()
    }

    /// Returns the events that these spans complete. The same spans always give the same ids.
    pub fn add(&mut self, spans: Vec<Span>) -> Vec<Event> {
        let mut by_trace = BTreeMap::<String, Vec<Span>>::new();
        spans.into_iter().for_each(|span| by_trace.entry(span.trace.clone()).or_default().push(span));
        by_trace.into_iter().flat_map(|(id, spans)| self.traces.entry(id).or_default().add(spans)).collect()
    }

    /// The events of the spans whose parents never came.
    pub fn finish(self) -> Vec<Event> {
        self.traces.into_values().flat_map(Trace::finish).collect()
    }
}
