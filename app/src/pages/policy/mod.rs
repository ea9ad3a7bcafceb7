//! How long a system keeps each part and what it redacts, and every earlier version of that.

mod editor;

use leptos::prelude::*;
use strum::VariantArray;
use whosent_evidence::PartName;

use super::path_piece;
use crate::{
    api::policy::{Policies, PolicyFields, Version, load_policies},
    components::{PageHeading, Time, loaded},
    links::Place,
    words::{contents, label, sentence},
};

#[component]
pub fn PolicyPage() -> impl IntoView {
    let system = path_piece("system");

    let draw = move |Policies { current, may_edit, history }| {
        let place = Place::of(&system());
        let timeline = may_edit.then(|| view! { <a class="button" href=place.page("expiry")>"What expires when"</a> });
        view! {
            <PageHeading title="Retention and redaction" place=place.clone()>{timeline}</PageHeading>
            {if may_edit { editor::editor(place.system.clone(), current, history.first().map_or(0, |version| version.index)) } else { shown(&current) }}
            {versions(&place, history)}
        }
        .into_any()
    };
    loaded(system, load_policies, draw)
}

fn shown(policy: &PolicyFields) -> AnyView {
    let risk = match policy.high_risk {
        Some(_) => {
            "The system is marked as high-risk. Once that duty binds it, an erasure waits until a record is six months old."
        }
        None => "The system is not marked as high-risk.",
    };
    view! {
        <section class="card stack">
            <h2>"How long each part is kept"</h2>
            {terms(policy, |_, term| term.into_any())}
            <p>{risk}</p>
            {policy.other_ground.as_ref().zip(policy.other_term.as_ref()).map(|(ground, term)| view! { <p>{format!("An erasure waits for {term}, under {ground}.")}</p> })}
            {redaction()}
        </section>
    }
    .into_any()
}

fn terms(policy: &PolicyFields, cell: fn(PartName, String) -> AnyView) -> AnyView {
    let row = |&part: &PartName| {
        let readers = match part {
            PartName::Digest | PartName::Detail => "A responder with a grant",
            PartName::Transport => "Its recipient agent",
            _ => "Auditors, responders, compliance",
        };
        let term = cell(part, policy.terms.get(part.as_str()).cloned().unwrap_or_default());
        view! { <tr><th scope="row">{label(part.as_str())}</th><td>{contents(part)}</td><td>{readers}</td><td>{term}</td></tr> }
    };
    let headings =
        ["Part", "Holds", "Read by", "Kept, from its recording"].map(|text| view! { <th scope="col">{text}</th> });
    view! { <div class="scroll"><table class="terms"><thead><tr>{Vec::from(headings)}</tr></thead><tbody>{PartName::VARIANTS.iter().map(row).collect_view()}</tbody></table></div> }
        .into_any()
}

fn redaction() -> AnyView {
    let text = "Secrets of known shapes are stored nowhere. Personal data of known shapes, values under telling field names and \
        the names of persons on record are masked in facts and summaries, and kept in the detail. No rule finds every name.";
    view! { <p class="muted">{text}</p> }.into_any()
}

fn versions(place: &Place, history: Vec<Version>) -> AnyView {
    let none = history.is_empty().then(|| view! { <p class="muted">"The defaults have never been changed."</p> });
    let item = |Version { index, by, time, reason, policy }: Version| {
        view! {
            <li>
                <div class="step-heading"><a href=place.record(index)>{format!("Policy #{index}")}</a><strong>{by}</strong><Time time=time /></div>
                {reason.map(|reason| view! { <p>{sentence(&reason)}</p> })}
                <details><summary>{format!("What policy #{index} says")}</summary>{settings(&policy)}</details>
            </li>
        }
    };
    view! {
        <section class="card stack">
            <div class="card-heading"><h2>"Versions"</h2><a href=place.with("kind", "removal").records()>"What has been removed"</a></div>
            {none}
            <ul class="cases">{history.into_iter().map(item).collect_view()}</ul>
        </section>
    }
    .into_any()
}

/// Only someone with the compliance role is sent the patterns.
fn settings(policy: &PolicyFields) -> AnyView {
    let terms = Vec::from_iter(policy.terms.iter().map(|(part, term)| format!("{part}: {term}"))).join("\n");
    let all = [
        ("Kept", &Some(terms)),
        ("Patterns of secrets", &policy.secret_patterns),
        ("Fields that hold secrets", &policy.secret_fields),
        ("Patterns of personal data", &policy.personal_patterns),
        ("Fields that hold personal data", &policy.personal_fields),
        ("Arguments that name affected persons", &policy.about_arguments),
        ("Attributes that name them", &policy.about_attributes),
        ("Resources that name them", &policy.about_resources),
    ];
    let pair = |(name, value): (&'static str, &Option<String>)| {
        value.clone().filter(|text| !text.is_empty()).map(|text| view! { <dt>{name}</dt><dd><samp>{text}</samp></dd> })
    };
    view! { <dl class="facts">{Vec::from(all.map(pair))}</dl> }.into_any()
}
