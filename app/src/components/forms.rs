//! Forms that change the URL, or leave the page.

use std::collections::BTreeMap;

use leptos::{ev::SubmitEvent, form::FromFormData, prelude::*};
use leptos_router::hooks::use_navigate;
use whosent_evidence::{Period, Timestamp};

use crate::{
    Problem, Visit,
    links::{Place, with_query},
    time::Local,
    words::label,
};

/// Puts its filled fields into the URL of `path`.
#[component]
pub fn QueryForm(path: String, class: &'static str, children: Children) -> impl IntoView {
    let navigate = use_navigate();
    let action = path.clone();
    let submit = move |event: SubmitEvent| {
        let Ok(mut fields) = BTreeMap::<String, String>::from_event(&event) else { return };
        event.prevent_default();
        fields.retain(|_, value| !value.trim().is_empty());
        if !fields.contains_key("from") && !fields.contains_key("to") {
            fields.remove("zone");
        }
        navigate(&with_query(path.clone(), fields.into_iter()), Default::default());
    };
    view! { <form method="get" action=action class=class role="search" on:submit=submit>{children()}</form> }
}

/// The zone goes with the times, so that they mean the same to whoever is sent the URL.
#[component]
pub fn PeriodFields(period: Period) -> impl IntoView {
    let field = |name: &'static str, text: &'static str, time: Option<Timestamp>| {
        let value = time.map(|time| Local::of(time).field());
        view! {
            <label class="time">
                <span>{text}" "<span class="zone">{Visit::zone()}</span></span>
                <input type="datetime-local" name=name value=value max="9999-12-31T23:59" />
            </label>
        }
    };
    view! {
        {field("from", "From", period.from)}
        {field("to", "Up to", period.to)}
        <input type="hidden" name="zone" value=Visit::zone() />
    }
}

/// Chooses a session, a person or a period, on that page of the system.
#[component]
pub fn ExtentForm(place: Place, page: &'static str, button: &'static str) -> impl IntoView {
    let typed = ["session", "person", "issuer"].map(|name| {
        let value = place.term(name).or(place.term("about").filter(|_| name == "person"));
        let text = if name == "issuer" { "Issuer, if the subject is shared".into() } else { label(name) };
        view! { <label><span>{text}</span><input name=name value=value.map(str::to_owned) spellcheck="false" /></label> }
    });
    let period = place.period;
    view! {
        <QueryForm path=Place::of(&place.system).page(page) class="inline">
            {Vec::from(typed)}
            <PeriodFields period=period />
            <button>{button}</button>
        </QueryForm>
    }
}

/// Loads the page that a form's answer names. It is a fresh load, since the [`Visit`] has changed.
pub fn follow(answer: MappedSignal<Option<Result<String, Problem>>>) {
    Effect::new(move || {
        if let Some(Ok(next)) = answer.get() {
            let _ = window().location().set_href(&next);
        }
    });
}
