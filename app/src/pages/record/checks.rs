//! The browser's check of a record's proof, step by step.

use leptos::prelude::*;
use whosent_analysis::{PartState, Record};
use whosent_evidence::verify::{Check, CheckState, Verdict};

use crate::{
    components::{KeyForm, VerdictBanner, step},
    kept::kept_key,
    links::Place,
    verification::{Bundle, Given, Job, State, reject, verify},
    words::{counted, number},
};

/// Also returns how far the check has got. `record` is what the page found in `proof`.
pub fn checks(
    place: &Place,
    proof: String,
    record: Option<Record>,
    issuers: RwSignal<Option<String>>,
) -> (AnyView, Signal<State>) {
    let key = kept_key(&place.system);
    let system = Some(place.system.clone());
    let state = verify(move || {
        Some(Job {
            bundle: Bundle::Proof(proof.clone()),
            given: Given { key: key.get(), issuers: issuers.get(), ..Given::default() },
            system: system.clone(),
        })
    });
    let is_found = record.is_some();
    let state = Signal::derive(move || {
        let mut state = state.get().unwrap_or(State::Progress(0, 0));
        if let (State::Verdict(verdict), false) = (&mut state, is_found) {
            reject(verdict, Check::Format, "the proof does not hold the record that was asked for".into());
        }
        state
    });
    let steps = move || match state.get() {
        State::Verdict(verdict) => Some(steps(&verdict, record.as_ref())),
        _ => None,
    };
    let panel = view! {
        <aside class="card stack" aria-label="Verification">
            {move || view! { <VerdictBanner state=state.get() key_source="the server's key" /> }}
            <noscript>"The check needs JavaScript and WebAssembly."</noscript>
            {steps}
            <KeyForm key=key />
        </aside>
    };
    (panel.into_any(), state)
}

fn steps(verdict: &Verdict, record: Option<&Record>) -> AnyView {
    let signed = match verdict.records.saturating_sub(1) {
        0 => "The log's key signed this record's header, and the checkpoint.".into(),
        causes => format!(
            "The log's key signed this header, {} that led to it or report the same, and the checkpoint.",
            counted(causes, "record")
        ),
    };
    let states = || record.iter().flat_map(|record| record.parts.values());
    let parts = match states().filter(|&&state| state == PartState::Disclosed).count() {
        0 => "No part of this record is shown, so only its header is checked.".into(),
        shown => format!("Each part that is shown ({shown} of {}) matches its hash in the header.", states().count()),
    };
    let size = verdict.log.as_ref().map_or(0, |log| log.size);
    let proven = format!(
        "With {} of other subtrees, it leads to the root of the checkpoint of {} records.",
        if verdict.skips == 1 { "1 hash".into() } else { format!("{} hashes", verdict.skips) },
        number(size)
    );
    let only_if_failed = |check: Check, title: &'static str| {
        (verdict.checks.get(&check) == Some(&CheckState::Failed)).then(|| step(verdict, check, title, ""))
    };
    view! {
        <ol class="checks">
            {only_if_failed(Check::Format, "Format")}
            {step(verdict, Check::Signature, "Signature", signed)}
            {step(verdict, Check::Commitment, "Parts", parts)}
            {only_if_failed(Check::Chain, "Order")}
            {step(verdict, Check::Root, "Merkle proof", proven)}
            {only_if_failed(Check::History, "History")}
            {only_if_failed(Check::Completeness, "Completeness")}
            {only_if_failed(Check::Attribution, "Tokens")}
            {only_if_failed(Check::Timestamp, "Timestamps")}
        </ol>
        {verdict.log.clone().map(|log| view! {
            <dl class="facts narrow">
                <dt>"Root"</dt><dd><code>{log.root.to_string()}</code></dd>
                <dt>"Key"</dt><dd><code>{log.key}</code></dd>
            </dl>
        })}
        <p class="muted">"A pass shows that this is what was recorded, not that the source told the truth."</p>
    }
    .into_any()
}
