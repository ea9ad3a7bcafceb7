//! The form that adds a correction to a record.

use leptos::prelude::*;
use whosent_analysis::Record;
use whosent_evidence::Kind;

use crate::{
    api::record::correction::CorrectRecord,
    components::{ServerForm, call, hidden, required_field},
    links::Place,
};

pub fn form(place: &Place, record: &Record) -> Option<AnyView> {
    record.header.known_kind().filter(|kind| Kind::is_sourced(*kind) && record.facts.is_some())?;
    let fields = vec![
        hidden("system", &place.system),
        hidden("index", record.header.index),
        required_field("text", "What is wrong, and what is right", ""),
    ];
    let form = view! {
        <details class="card">
            <summary>"Correct this record"</summary>
            <p class="muted">"The record is signed and stays as it is. Your correction is shown wherever it is, to everyone who reads it."</p>
            <ServerForm call={call::<CorrectRecord>()} question="Add this correction? It cannot be taken back." class="key-form">{fields}<button>"Add the correction"</button></ServerForm>
        </details>
    };
    Some(form.into_any())
}
