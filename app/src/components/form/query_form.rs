//! Forms that change the URL.

use std::collections::BTreeMap;

use leptos::{ev::SubmitEvent, form::FromFormData, prelude::*};
use leptos_router::hooks::use_navigate;
use wasm_bindgen::JsCast;
use web_sys::{HtmlFormElement, HtmlInputElement};
use whosent_evidence::{Period, Timestamp};

use crate::{
    Visit,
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
        fields.values_mut().for_each(|value| *value = value.trim().into());
        fields.retain(|_, value| !value.is_empty());
        keep_exact_times(&event_target(&event), &mut fields);
        if !fields.contains_key("from") && !fields.contains_key("to") {
            fields.remove("zone");
        }
        navigate(&with_query(path.clone(), fields.into_iter()), Default::default());
    };
    view! { <form method="get" action=action class=class role="search" on:submit=submit>{children()}</form> }
}

/// A time on the reader's clocks is ambiguous in the hour that they repeat. So one that was left alone goes as it came.
fn keep_exact_times(form: &HtmlFormElement, fields: &mut BTreeMap<String, String>) {
    for name in ["from", "to"] {
        let input = form.query_selector(&format!("[name={name}]")).ok().flatten();
        let input = input.and_then(|input| input.dyn_into::<HtmlInputElement>().ok());
        let untouched =
            input.filter(|input| input.default_value().starts_with(&input.value()) && fields.contains_key(name));
        fields.extend(untouched.and_then(|input| Some((name.into(), input.get_attribute("data-exact")?))));
    }
}

/// The zone goes with the times, so that they mean the same to whoever is sent the URL.
#[component]
pub fn PeriodFields(period: Period) -> impl IntoView {
    let field = |name: &'static str, text: &'static str, time: Option<Timestamp>| {
        let value = time.map(|time| Local::of(time).field());
        view! {
            <label class="time">
                <span>{text}" "<span class="zone">{Visit::zone()}</span></span>
                <input type="datetime-local" name=name value=value data-exact=time.map(|time| time.brief()) max="9999-12-31T23:59" />
            </label>
        }
    };
    view! {
        {field("from", "From", period.from)}
        {field("to", "Up to", period.to)}
        <input type="hidden" name="zone" value=Visit::zone() />
    }
}

/// Chooses a session, a person or a period, on that page of the system. Its `children` act on that choice, so they are
/// hidden while the fields show another.
#[component]
pub fn ExtentForm(place: Place, page: &'static str, button: &'static str, children: Children) -> impl IntoView {
    let is_changed = RwSignal::new(false);
    let typed = ["session", "person", "issuer"].map(|name| {
        let value = place.term(name).or(place.term("about").filter(|_| name == "person"));
        let text = if name == "issuer" { "Issuer, if the subject is shared".into() } else { label(name) };
        view! { <label><span>{text}</span><input name=name value=value.map(str::to_owned) spellcheck="false" /></label> }
    });
    let period = place.period;
    // The address can stay the same, and the page must still be drawn anew.
    let changes = super::Changes::current();
    view! { <div on:input=move |_| is_changed.set(true) on:submit=move |_| changes.note()>
            <QueryForm path=Place::of(&place.system).page(page) class="inline">
                {Vec::from(typed)}
                <PeriodFields period=period />
                <button>{button}</button>
            </QueryForm>
        </div>
        <p class="notice" hidden=move || !is_changed.get()>{format!("Press “{button}” to go on with this choice.")}</p>
        <div class="stack" hidden=is_changed>{children()}</div>
    }
}
