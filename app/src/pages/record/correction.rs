//! The form that adds a correction to a record.

use leptos::prelude::*;
use whosent_analysis::Record;
use whosent_evidence::Kind;

use crate::{
    api::record::correction::CorrectRecord,
    components::{FormError, ServerForm, field, hidden},
    links::Place,
};

pub fn form(place: &Place, record: &Record, correct: ServerAction<CorrectRecord>) -> Option<AnyView> {
    record.header.known_kind().filter(|kind| Kind::is_sourced(*kind) && record.facts.is_some())?;
    let fields = vec![
        hidden("system", &place.system),
        hidden("index", record.header.index),
        field("text", "What is wrong, and what is right", ""),
    ];
    let form = view! {
        <details class="card">
            <summary>"Correct this record"</summary>
            <p class="muted">"The record is signed and stays as it is. Your correction is shown wherever it is, to everyone who reads it."</p>
            <ServerForm action=correct class="key-form" resets=true>{fields}<button disabled=correct.pending()>"Add the correction"</button></ServerForm>
        </details>
        <FormError of=correct.value() />
    };
    Some(form.into_any())
}
