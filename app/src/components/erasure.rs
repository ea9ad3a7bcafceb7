//! The form that erases a person or a record, its preview and its receipt.

use leptos::prelude::*;

use super::{Call, Notice, ServerForm, hidden, required_field};
use crate::{
    Visit,
    api::erasure::{Erase, PreviewErasure, Receipt},
    links::Place,
};

impl Receipt {
    /// `whom` says who or what was erased.
    pub fn notice(self, whom: String) -> Notice {
        Notice::new(move || self.clone().shown(&whom))
    }

    fn shown(self, whom: &str) -> AnyView {
        let Self { system, request, is_complete, has_candidates, lines } = self;
        let place = Place::of(&system);
        view! {
            <div class="notice stack" class:warn=!is_complete || has_candidates role="status">
                <strong>{format!("Erasure of {whom} in {}", Visit::title_of(&system))}</strong>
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
    let previewed = RwSignal::new(None::<Vec<String>>);
    let preview = Call::asking::<PreviewErasure>(move |lines| _ = previewed.try_set(Some(lines)));
    let counts = move || {
        let lines = previewed.get()?.into_iter().map(|line| view! { <p>{line}</p> });
        Some(view! { <div class="notice stack" role="status">{lines.collect_view()}</div> })
    };
    view! {
        <ServerForm call=preview class="inline">
            {hidden("system", system)}
            {person}
            <button>"Preview the erasure"</button>
        </ServerForm>
        {counts}
    }
    .into_any()
}

/// `target` has the fields that say what is erased.
pub fn erase_form(system: String, target: AnyView, button: &'static str, question: String) -> AnyView {
    let erase = Call::telling(|sent: Erase, receipt| {
        let record = sent.record.map(|index| format!("record #{index}"));
        Some(receipt.notice(sent.subject.or(record).unwrap_or_default()))
    });
    view! { <ServerForm call=erase question=question class="inline">
            {hidden("system", system)}
            {target}
            {required_field("reason", "Reason for erasing", "")}
            <button>{button}</button>
        </ServerForm>
    }
    .into_any()
}
