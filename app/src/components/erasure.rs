//! The form that erases a person or a record, its preview and its receipt.

use leptos::prelude::*;

use super::{FormError, ServerForm, ask_first, field, hidden};
use crate::{
    api::erasure::{Erase, PreviewErasure, Receipt},
    links::Place,
};

impl Receipt {
    pub fn shown(self) -> AnyView {
        let Self { system, request, is_complete, has_candidates, lines } = self;
        let place = Place::of(&system);
        view! {
            <div class="notice stack" class:warn=!is_complete || has_candidates role="status">
                {lines.into_iter().map(|line| view! { <p>{line}</p> }).collect_view()}
                <a href=place.record(request)>{format!("Request #{request}, with its removals")}</a>
                {has_candidates.then(|| view! { <a href=place.page("candidates")>"Review the candidates"</a> })}
            </div>
        }
        .into_any()
    }
}

/// `person` has the fields that say who would be erased.
pub fn erasure_preview(system: String, person: AnyView) -> AnyView {
    let preview = ServerAction::<PreviewErasure>::new();
    let counts = move || {
        let lines = preview.value().get()?.ok()?.into_iter().map(|line| view! { <p>{line}</p> });
        Some(view! { <div class="notice stack" role="status">{lines.collect_view()}</div> })
    };
    view! {
        <ServerForm action=preview class="inline">
            {hidden("system", system)}
            {person}
            <button disabled=preview.pending()>"Preview the erasure"</button>
        </ServerForm>
        <FormError of=preview.value() />
        {counts}
    }
    .into_any()
}

/// `target` has the fields that say what is erased.
pub fn erase_form(
    system: String,
    target: AnyView,
    button: &'static str,
    question: String,
    erase: ServerAction<Erase>,
) -> AnyView {
    view! {
        <ServerForm action=erase class="inline">
            {hidden("system", system)}
            {target}
            {field("reason", "Reason for erasing", "")}
            <button disabled=erase.pending() on:click=ask_first(question)>{button}</button>
        </ServerForm>
    }
    .into_any()
}

pub fn erasure_receipt(erase: ServerAction<Erase>) -> AnyView {
    let receipt = move || erase.value().get()?.ok().map(Receipt::shown);
    view! { <FormError of=erase.value() /> {receipt} }.into_any()
}
