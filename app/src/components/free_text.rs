//! The button that opens a session's free text, in a system that shows it only on record.

use leptos::prelude::*;
use whosent_analysis::{Absence, PartState, Record};
use whosent_evidence::PartName;

use super::{Icon, ServerForm, Shape, call, hidden};
use crate::api::free_text::OpenText;

pub enum TextOf {
    Session(String),
    Record(u64),
}

pub fn is_unopened(record: &Record) -> bool {
    record.part(PartName::Summary) == Some(PartState::Absent(Absence::Unopened))
}

pub fn text_opener(system: &str, of: TextOf) -> AnyView {
    let target = match of {
        TextOf::Session(id) => hidden("session", id),
        TextOf::Record(index) => hidden("index", index),
    };
    let fields = vec![hidden("system", system), target];
    view! {
        <ServerForm call={call::<OpenText>()} class="notice opener">
            {fields}
            <Icon shape=Shape::Lock />
            <span>"Free text can hold personal data that no rule masks, so it is closed. Opening it for an hour is recorded, and the people concerned can see that it happened."</span>
            <button>"Open the text"</button>
        </ServerForm>
    }
    .into_any()
}
