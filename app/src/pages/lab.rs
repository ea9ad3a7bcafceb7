//! The demo's tamper lab: forged copies of one log, each put to the real verifier.

use leptos::prelude::*;

use crate::{
    api::lab::{LabCase, load_lab},
    components::{PageHeading, VerdictBanner, findings, loaded},
    verification::{Bundle, Job, State, verify},
};

#[component]
pub fn LabPage() -> impl IntoView {
    loaded(|| (), |()| load_lab(), draw)
}

fn draw(cases: Vec<LabCase>) -> AnyView {
    let chosen = RwSignal::new(0);
    let cases = StoredValue::new(cases);
    let case = move || cases.with_value(|cases| cases.get(chosen.get()).cloned());
    let state = verify(move || {
        case().map(|case| Job { bundle: Bundle::Specimen(case.bundle), given: case.given, system: None })
    });
    let choice = |(index, case): (usize, &LabCase)| {
        view! {
            <button class="card case" aria-pressed=move || (chosen.get() == index).to_string() on:click=move |_| chosen.set(index)>
                <strong>{case.title.clone()}</strong><span>{case.story.clone()}</span>
            </button>
        }
    };
    let choices: Vec<_> = cases.with_value(|cases| cases.iter().enumerate().map(choice).collect());
    let outcome = move || {
        let state = state.get()?;
        let case = untrack(case)?;
        let found = if let State::Verdict(verdict) = &state { Some(findings(verdict)) } else { None };
        let answer = case.witness_answer.map(|answer| view! { <p class="notice bad">{format!("Asked to cosign it, the witness answered {answer}.")}</p> });
        Some(
            view! { <h2>{case.title}</h2> <VerdictBanner state=state key_source="the bundle's key" /> {answer} {found} },
        )
    };
    view! {
        <PageHeading title="Tamper lab" />
        <p class="muted">"Each case is a throwaway copy of the customer support log. The verifier runs in this browser, and is given what an auditor would have: the log's key, the witness's key, and the newest checkpoint that the witness saw."</p>
        <div class="verify">
            <div class="stack">{choices}</div>
            <section class="card stack" aria-label="Verification">{outcome}</section>
        </div>
    }
    .into_any()
}
