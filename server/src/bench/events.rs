//! Invented events. They are cheap to make, since the sender shares the machine with the server.

use std::ops::Range;

use chrono::TimeDelta;
use whosent_evidence::Timestamp;

/// Ten million then span a year.
const SECONDS_APART: i64 = 3;
const PER_SESSION: u64 = 20;
const PERSONS: u64 = 50_000;
const CUSTOMERS: u64 = 50_000;
/// One session in ten is a trace.
const PER_TRACE: u64 = 10 * PER_SESSION;
pub const WORKERS: u64 = 10;
pub const TOOLS: u64 = 12;
pub const TEXT: &str = "Look up the open invoices of this customer, compare each with its purchase order and the goods \
    received, and prepare a short note on every difference for the team in accounts";

#[derive(Clone, Copy)]
pub struct Events {
    start: Timestamp,
}

/// As unordered as the ids that real sources make.
pub fn scrambled(number: u64) -> u64 {
    number.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23)
}

pub fn session_of(number: u64) -> String {
    format!("s-{:016x}", scrambled(number / PER_SESSION))
}

pub fn person_of(number: u64) -> u64 {
    (scrambled(number / PER_SESSION) >> 8) % PERSONS
}

pub fn resource_of(number: u64) -> String {
    format!("erp/customers/c-{}", (scrambled(number / PER_SESSION) >> 32) % CUSTOMERS)
}

/// The last trace that began at or before that event.
pub fn trace_at(number: u64) -> String {
    format!("{0:016x}{0:016x}", scrambled(number / PER_TRACE))
}

pub fn subject(person: u64) -> String {
    format!("person-{person}@invented.example")
}

impl Events {
    pub fn up_to(end: Timestamp, count: u64) -> Self {
        Self { start: end.plus(TimeDelta::seconds(-SECONDS_APART * count.cast_signed())) }
    }

    pub fn time_of(self, number: u64) -> Timestamp {
        self.start.plus(TimeDelta::seconds(SECONDS_APART * number.cast_signed()))
    }

    pub fn batch(self, numbers: Range<u64>) -> String {
        format!("[{}]", numbers.map(|number| self.one(number)).collect::<Vec<_>>().join(","))
    }

    /// A call, or for an odd number the result of the call before it. One call in a hundred fails.
    fn one(self, number: u64) -> String {
        let call = scrambled(number / 2);
        let person = person_of(number);
        let worker = (scrambled(number / PER_SESSION) >> 24) % WORKERS;
        let tool = (call >> 8) % TOOLS;
        let id = scrambled(number);
        let session = session_of(number);
        let subject = subject(person);
        let time = self.time_of(number);
        let origin = if number % PER_TRACE < PER_SESSION { trace_at(number) + "/" } else { "e-".into() };
        let outcome = if (call >> 16).is_multiple_of(100) { "error" } else { "success" };
        let own = match number % 2 {
            0 => format!(r#""kind":"tool_call","arguments":{{"customer":"c-{number}","status":"open","limit":50}}"#),
            _ => format!(r#""kind":"tool_result","outcome":"{outcome}","result":{{"invoices":3,"next":null}}"#),
        };
        format!(
            r#"{{{own},"id":"{origin}{id:016x}","call_id":"call-{call:016x}","time":"{time}","session":"{session}",
"person":{{"subject":"{subject}","name":"Invented Person {person}"}},"agents":["planner","worker-{worker}"],
"tool":"tool_{tool}","resource":"{}","model":"model-1","text":"{TEXT}, as step {number} of the day's work."}}"#,
            resource_of(number)
        )
    }
}
