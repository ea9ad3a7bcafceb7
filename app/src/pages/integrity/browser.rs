//! What this browser knows of a log without taking the server's word.

use leptos::prelude::*;
use whosent_evidence::verify::{Attestation, Check, Verdict};

use crate::{
    components::{KeyForm, PolicyForm, RootsForm, VerdictBanner, Watcher, checkpoint_link, is_live, size_of, step},
    kept::{kept_key, kept_policy, kept_tsa_roots},
    links::Place,
    time::Local,
    verification::{Bundle, Given, Job, State, verify},
    words::{counted, number},
};

pub fn memory(system: &str) -> AnyView {
    let system = system.to_owned();
    let watcher = use_context::<Watcher>();
    let is_live = is_live();
    let remembered = move || {
        let Some(memory) = watcher.filter(|_| is_live.get()).and_then(|watcher| watcher.memory(&system)) else {
            return view! { <p>"It has not kept a checkpoint of this log yet."</p> }.into_any();
        };
        view! {
            <dl class="facts">
                <dt>"Last verified"</dt><dd>{format!("A checkpoint of {}", counted(size_of(&memory.checkpoint), "record"))}</dd>
                <dt>"Key, as first seen"</dt><dd><code>{memory.key}</code></dd>
            </dl>
            <div class="actions">{save_link(&system, &memory.checkpoint)}</div>
        }
        .into_any()
    };
    view! {
        <section class="card stack" aria-label="This browser">
            <h2>"This browser is a witness"</h2>
            <p class="muted">"On each visit it demands proof that the log extends what it saw before. Its code comes from the server, so also save a checkpoint for "<code>"whosent verify --since"</code>"."</p>
            {remembered}
        </section>
    }
    .into_any()
}

pub fn own_check(place: &Place) -> AnyView {
    let key = kept_key(&place.system);
    let policy = kept_policy();
    let roots = kept_tsa_roots();
    let place = place.clone();
    let state = verify(move || {
        let given = Given { key: key.get(), policy: policy.get(), tsa_roots: roots.get(), ..Given::default() };
        Some(Job { bundle: Bundle::Outline(place.api("consistency")), given, system: Some(place.system.clone()) })
    });
    let outcome = move || {
        let state = state.get()?;
        Some(match state {
            State::Verdict(verdict) => steps(&verdict),
            state => view! { <VerdictBanner state=state key_source="the server's key" /> }.into_any(),
        })
    };
    view! {
        <section class="card stack" aria-label="Verification">
            <h2>"The checkpoint and its anchors, checked here"</h2>
            {outcome}
            <KeyForm key=key />
            <PolicyForm policy=policy />
            <RootsForm roots=roots />
        </section>
    }
    .into_any()
}

fn steps(verdict: &Verdict) -> AnyView {
    let size = verdict.log.as_ref().map_or(0, |log| log.size);
    let key = if verdict.log.as_ref().is_some_and(|log| log.pinned) {
        "the key that you gave"
    } else {
        "the key that the server names"
    };
    let signed_for = |reach: Option<&Attestation>| {
        let words = |reach: &Attestation| {
            format!(
                "{} of {}, by {}, on {}.",
                number(reach.size),
                counted(size, "record"),
                reach.by.join(", "),
                Local::of(reach.time).long()
            )
        };
        reach.map(words).unwrap_or_default()
    };
    let others = [Check::Format, Check::Root, Check::History]
        .into_iter()
        .filter(|&check| verdict.failures.iter().any(|failure| failure.check == check));
    view! {
        <ol class="checks">
            {others.map(|check| step(verdict, check, "History", "")).collect_view()}
            {step(verdict, Check::Signature, "Signed", format!("A checkpoint of {}, under {key}. The records themselves are checked under Verify.", counted(size, "record")))}
            {step(verdict, Check::Witness, "Witnessed under your policy", signed_for(verdict.witnessed.as_ref()))}
            {step(verdict, Check::Timestamp, "Timestamped by the public Rekor, or under your roots", signed_for(verdict.timestamped.last()))}
        </ol>
        {verdict.not_checked.iter().map(|gap| view! { <p class="muted">{format!("Not checked: {gap}.")}</p> }).collect_view()}
    }
    .into_any()
}

/// Later exports from this browser are cut so that they can be compared with the saved file.
fn save_link(system: &str, note: &str) -> AnyView {
    let link = checkpoint_link("Save this checkpoint", system, note);
    let system = system.to_owned();
    let size = size_of(note);
    view! { <span on:click=move |_| crate::kept::note_saved(&system, size)>{link}</span> }.into_any()
}
