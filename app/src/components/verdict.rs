//! How a verification is shown. Green is kept for a pass under a key that the reader supplied.

use leptos::{
    ev::SubmitEvent,
    html::{Input, Textarea},
    prelude::*,
};
use whosent_evidence::verify::{Check, CheckState, Status, Verdict};

use super::{Icon, Shape};
use crate::{
    verification::State,
    words::{number, sentence},
};

/// `key_source` names where the key came from when the reader gave none.
#[component]
pub fn VerdictBanner(state: State, key_source: &'static str) -> impl IntoView {
    let (class, shape, title, detail) = match &state {
        State::Progress(_, 0) => ("pending", Shape::Shield, "Checking in this browser…".into(), String::new()),
        State::Progress(done, all) => {
            let detail = format!("{} of {} records", number(*done), number(*all));
            ("pending", Shape::Shield, "Checking in this browser…".into(), detail)
        }
        State::Error(cause) => ("warn", Shape::Alert, "Not checked".into(), sentence(cause)),
        State::Verdict(verdict) => conclusion(verdict, key_source),
    };
    let progress = match state {
        State::Progress(done, all @ 1..) => {
            Some(view! { <progress value=done max=all aria-label="Records checked" /> })
        }
        _ => None,
    };
    view! {
        <div class=format!("verdict {class}") role=if class == "bad" { "alert" } else { "status" }>
            <Icon shape=shape />
            <div><strong>{title}</strong><p>{detail}</p>{progress}</div>
        </div>
    }
    .into_any()
}

fn conclusion(verdict: &Verdict, key_source: &str) -> (&'static str, Shape, String, String) {
    let is_pinned = verdict.log.as_ref().is_some_and(|log| log.pinned);
    // With no key of the reader's, that is always one of the things left unchecked.
    let lacks_only_the_key = !is_pinned && verdict.not_checked.len() == 1;
    let (class, shape, title, detail) = match verdict.status {
        Status::Failed => ("bad", Shape::Cross, "Verification failed".into(), "Do not rely on what is shown here."),
        Status::Passed => {
            ("good", Shape::Shield, "Verified against your key".into(), "Every check ran in this browser.")
        }
        Status::Incomplete if lacks_only_the_key => (
            "partial",
            Shape::Shield,
            format!("Verified against {key_source}"),
            "Every check ran in this browser. To know whose log this is, give a key that you obtained separately.",
        ),
        Status::Incomplete => {
            ("warn", Shape::Alert, "Verified in part".into(), "Nothing failed, but some things could not be checked.")
        }
    };
    let has_unchecked_tokens =
        verdict.withheld.contains_key("proof") && verdict.unproven_grades.contains_key("verified");
    let all = if has_unchecked_tokens { "Every check but that of withheld tokens" } else { "Every check" };
    (class, shape, title, detail.replace("Every check", all))
}

/// One line of a list of checks. `passed` is what a pass means; a failure speaks for itself.
pub fn step(verdict: &Verdict, check: Check, title: &'static str, passed: impl Into<String>) -> AnyView {
    let (class, shape, state, lines) = match verdict.checks.get(&check) {
        Some(CheckState::Passed) if check == Check::Commitment && verdict.disclosed_parts == 0 => {
            ("skipped", Shape::Dash, "not checked", vec!["No part is disclosed, so only headers are checked.".into()])
        }
        Some(CheckState::Passed) => ("good", Shape::Tick, "passed", vec![passed.into()]),
        Some(CheckState::Failed) => {
            let failures = verdict.failures.iter().filter(|failure| failure.check == check);
            let lines = failures.map(|failure| match failure.index {
                Some(index) => format!("Record {index}: {}.", failure.problem),
                None => sentence(&failure.problem.to_string()),
            });
            ("bad", Shape::Cross, "failed", lines.collect())
        }
        None => ("skipped", Shape::Dash, "not checked", vec!["Not checked.".into()]),
    };
    view! {
        <li class=class>
            <Icon shape=shape />
            <div>
                <strong>{title}<span class="unseen">": "{state}</span></strong>
                {lines.into_iter().map(|line| view! { <p>{line}</p> }).collect_view()}
            </div>
        </li>
    }
    .into_any()
}

#[component]
pub fn KeyForm(key: RwSignal<Option<String>>) -> impl IntoView {
    let field = NodeRef::<Input>::new();
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        key.set(field.get().map(|field| field.value().trim().to_owned()).filter(|typed| !typed.is_empty()));
    };
    view! {
        <form class="key-form" on:submit=submit>
            <label>
                <span>"A verifier key that you obtained separately"</span>
                <input node_ref=field prop:value=move || key.get().unwrap_or_default() placeholder="whosent-…+…+…"
                    autocomplete="off" spellcheck="false" />
            </label>
            <button>"Use this key"</button>
        </form>
    }
    .into_any()
}

#[component]
pub fn PolicyForm(policy: RwSignal<Option<String>>) -> impl IntoView {
    let words = TrustWords {
        unset: "Give a witness policy",
        set: "Your witness policy applies",
        label: "The witnesses that you trust, with keys that you had from them",
        example: "witness audit NAME+ID+KEY\nquorum audit",
        button: "Use this policy",
    };
    trust_form(policy, words)
}

#[component]
pub fn RootsForm(roots: RwSignal<Option<String>>) -> impl IntoView {
    let words = TrustWords {
        unset: "Give the roots of timestamp authorities",
        set: "Your roots for timestamps apply",
        label: "The certificates of the timestamp authorities that you trust, in PEM",
        example: "-----BEGIN CERTIFICATE-----",
        button: "Use these roots",
    };
    trust_form(roots, words)
}

struct TrustWords {
    unset: &'static str,
    set: &'static str,
    label: &'static str,
    example: &'static str,
    button: &'static str,
}

fn trust_form(text: RwSignal<Option<String>>, words: TrustWords) -> AnyView {
    let TrustWords { unset, set, label, example, button } = words;
    let field = NodeRef::<Textarea>::new();
    let is_live = super::is_live();
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        text.set(field.get().map(|field| field.value()).filter(|typed| !typed.trim().is_empty()));
    };
    view! {
        <details>
            <summary>{move || if is_live.get() && text.get().is_some() { set } else { unset }}</summary>
            <form class="stack" on:submit=submit>
                <label>
                    <span>{label}</span>
                    <textarea node_ref=field prop:value=move || text.get().unwrap_or_default() placeholder=example spellcheck="false"></textarea>
                </label>
                <div><button>{button}</button></div>
            </form>
        </details>
    }
    .into_any()
}
