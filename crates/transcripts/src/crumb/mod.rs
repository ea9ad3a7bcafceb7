//! The ledgers of Crumb, another recorder: checked offline, and read as events.

mod check;
mod hashing;

pub(crate) use check::objection;
pub use check::{ANCHORS_FILE, KEY_FILE, Key, Trust, Verdict, is_ledger, verify};
use serde_json::Value;
use whosent_analysis::event::Event;
use whosent_evidence::Person;

use crate::{
    item::{Call, short_name},
    json::{owned_at, text_at, texts, time_of},
};

#[derive(Default)]
pub(crate) struct Reader {
    /// Crumb has no sessions, so a ledger is one, named after its first record.
    session: Option<String>,
}

pub(crate) fn recognises(line: &Value) -> bool {
    ["seq", "prev_hash", "entry_hash"].iter().all(|key| line.get(key).is_some())
}

impl Reader {
    /// The record's verdict goes into the text: no grade here can rest on another recorder's word.
    pub fn read(&mut self, record: &Value) -> Option<Event> {
        let hash = text_at(record, "/entry_hash")?;
        let base = Event {
            id: Some(format!("crumb/{hash}")),
            time: time_of(&record["ts"]),
            session: Some(self.session.get_or_insert_with(|| short_name("crumb", &[hash])).clone()),
            person: owned_at(record, "/actor_identity").map(Person::from_subject),
            agents: agents(record),
            outcome: text_at(record, "/outcome").and_then(|word| word.parse().ok()),
            ..Event::default()
        };
        let event =
            Call::of_tool(None, text_at(record, "/action")?, record["resource_id"].clone(), None).into_event(base);
        let verdict = text_at(record, "/on_behalf_assertion").map(|word| format!("Crumb recorded it as {word}."));
        Some(Event { text: verdict, ..event })
    }
}

/// From the person outward.
fn agents(record: &Value) -> Vec<String> {
    let mut chain: Vec<String> =
        texts(crate::json::first_of(record, &["actor_chain", "agent_id"])).map(Into::into).collect();
    chain.reverse();
    chain
}
