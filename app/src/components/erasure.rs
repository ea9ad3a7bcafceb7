//! The form that erases a person or a record, its preview and its receipt.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Refusal, ServerForm, ask_first, field, hidden};
use crate::{Problem, links::Place};

#[derive(Clone, Serialize, Deserialize)]
pub struct Receipt {
    system: String,
    request: u64,
    is_complete: bool,
    has_candidates: bool,
    lines: Vec<String>,
}

#[cfg(feature = "ssr")]
impl Receipt {
    pub fn of(system: String, erased: &whosent_ledger::Erased) -> Self {
        Self {
            system,
            request: erased.request,
            is_complete: erased.is_complete,
            has_candidates: erased.candidates > 0,
            lines: erased.in_words(),
        }
    }
}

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

#[server(endpoint = "erase")]
pub async fn erase(
    system: String,
    subject: Option<String>,
    issuer: Option<String>,
    record: Option<u64>,
    reason: Option<String>,
) -> Result<Receipt, Problem> {
    use whosent_ledger::Erasing;
    crate::server::respond(|request| async move {
        let (ledger, by) = (request.ledger(), request.viewer().await?);
        let erasing = match subject {
            Some(subject) => Erasing::Person { subject, issuer: crate::server::filled(issuer) },
            None => Erasing::Records(record.into_iter().collect()),
        };
        let erased = ledger.erase(&by, &system, erasing, &reason.unwrap_or_default()).await?;
        Ok(Receipt::of(system, &erased))
    })
    .await
}

#[server(endpoint = "preview-erasure")]
async fn preview_erasure(system: String, subject: String, issuer: Option<String>) -> Result<Vec<String>, Problem> {
    crate::server::respond(|request| async move {
        let erasing = whosent_ledger::Erasing::Person { subject, issuer: crate::server::filled(issuer) };
        Ok(request.ledger().preview_erasure(&request.viewer().await?, &system, erasing).await?.in_words())
    })
    .await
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
        <Refusal of=preview.value() />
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
    view! { <Refusal of=erase.value() /> {receipt} }.into_any()
}
