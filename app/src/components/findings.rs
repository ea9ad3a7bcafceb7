//! A bundle's verdict, check by check.

use leptos::prelude::*;
use whosent_evidence::{
    Period,
    verify::{Attestation, Check, Coverage, Log, Verdict},
};

use super::step;
use crate::{
    time::{Local, period_in_words},
    words::{counted, number, sentence},
};

/// A pass says nothing of any other log or period, so the reader must see which these are.
fn scope(verdict: &Verdict, log: &Log) -> AnyView {
    let period = match &verdict.coverage {
        Some(Coverage::Run { run, .. }) => {
            format!("Records {}", period_in_words(run.period()))
        }
        Some(Coverage::Selection) if verdict.skips == 0 => "Every header, and perhaps not every part".into(),
        Some(Coverage::Selection) => "A selection of records, which may not be all".into(),
        None => "Not known".into(),
    };
    view! {
        <dl class="facts">
            <dt>"Log"</dt><dd><code>{log.origin.clone()}</code></dd>
            <dt>"Covers"</dt><dd><strong>{period}</strong></dd>
            <dt>"Holds"</dt><dd>{format!("{} of the log's {}", number(verdict.records), counted(log.size, "record"))}</dd>
        </dl>
    }
    .into_any()
}

pub fn findings(verdict: &Verdict) -> AnyView {
    let complete = match &verdict.coverage {
        Some(Coverage::Run { run, complete_until, late, withheld_outside }) => {
            let period = period_in_words(Period { from: run.from, to: Some(*complete_until) });
            let late =
                (*late > 0).then(|| format!(" Also {} written later, which may not be all.", counted(*late, "record")));
            let withheld = (*withheld_outside > 0).then(|| {
                format!(
                    " The content of {} that occurred outside the period is withheld.",
                    counted(*withheld_outside, "record")
                )
            });
            format!(
                "It holds every record that was written {period}.{}{}",
                late.unwrap_or_default(),
                withheld.unwrap_or_default()
            )
        }
        _ => String::new(),
    };
    let parts = format!("{} match their hashes in the headers.", counted(verdict.disclosed_parts, "disclosed part"));
    let tokens = format!(
        "The records of {} agree with their tokens. For {}, the person is proven under an issuer's key that you gave.",
        counted(verdict.checked_chains, "action"),
        number(verdict.proven)
    );
    // A failed verdict counts no action as checked.
    let tokens =
        if verdict.failures.is_empty() { tokens } else { "The disclosed tokens support their records.".into() };
    let listed = |counts: &std::collections::BTreeMap<String, u64>| {
        let all: Vec<_> = counts.iter().map(|(name, &count)| format!("{} {name}", number(count))).collect();
        if all.is_empty() { "None".into() } else { all.join(", ") }
    };
    let signed_for = |reach: &Attestation| {
        format!(
            "{} signed for the first {} on {}. ",
            reach.by.join(", "),
            counted(reach.size, "record"),
            Local::of(reach.time).long()
        )
    };
    let (witnessed, timestamped): (String, String) =
        (verdict.witnessed.iter().map(signed_for).collect(), verdict.timestamped.iter().map(signed_for).collect());
    let figures = format!(
        "Every figure and every row of the CSV follows from the records: {}.",
        verdict.recomputed.as_deref().unwrap_or_default()
    );
    let only_signed = verdict.only_signed.iter().map(|claim| view! { <li>{sentence(claim)}</li> });
    let unchecked = verdict.not_checked.iter().map(|gap| view! { <li>{sentence(gap)}</li> });
    let passed_over = (verdict.unknown_timestamps > 0).then(|| {
        let text = format!("{}, of an authority whose root you did not give", number(verdict.unknown_timestamps));
        view! { <dt>"Timestamps passed over"</dt><dd>{text}</dd> }
    });
    view! {
        {verdict.log.as_ref().map(|log| scope(verdict, log))}
        <ol class="checks">
            {step(verdict, Check::Format, "Format", "Every line is well formed and in its place.")}
            {step(verdict, Check::Signature, "Signatures", format!("The log's key signed {} and the checkpoint.", counted(verdict.records, "record")))}
            {step(verdict, Check::Commitment, "Parts", parts)}
            {step(verdict, Check::Chain, "Order", "Each record follows from the one before it.")}
            {step(verdict, Check::Root, "Merkle root", "The lines lead to the checkpoint's root.")}
            {verdict.checks.contains_key(&Check::History).then(|| step(verdict, Check::History, "History", "The log extends its earlier checkpoints."))}
            {step(verdict, Check::Completeness, "Completeness", complete)}
            {verdict.checks.contains_key(&Check::Attribution).then(|| step(verdict, Check::Attribution, "Tokens", tokens))}
            {verdict.checks.contains_key(&Check::Witness).then(|| step(verdict, Check::Witness, "Witnesses", witnessed))}
            {verdict.checks.contains_key(&Check::Timestamp).then(|| step(verdict, Check::Timestamp, "Timestamps", timestamped))}
            {verdict.checks.contains_key(&Check::Manifest).then(|| step(verdict, Check::Manifest, "Manifest", "The log's key signed for every file in the pack."))}
            {verdict.checks.contains_key(&Check::Figures).then(|| step(verdict, Check::Figures, "Figures", figures))}
        </ol>
        {(!verdict.only_signed.is_empty()).then(|| view! { <h3>"On the recorder's signature alone"</h3><ul class="plain">{only_signed.collect_view()}</ul> })}
        {(!verdict.not_checked.is_empty()).then(|| view! { <h3>"Not checked"</h3><ul class="plain">{unchecked.collect_view()}</ul> })}
        {verdict.log.clone().map(|log| view! {
            <dl class="facts">
                <dt>"Parts withheld"</dt><dd>{listed(&verdict.withheld)}</dd>
                <dt>"Other grades, as recorded"</dt><dd>{listed(&verdict.unproven_grades)}</dd>
                {passed_over}
                <dt>"Root hash"</dt><dd><code>{log.root.to_string()}</code></dd>
                <dt>"Key"</dt><dd><code>{log.key}</code></dd>
            </dl>
        })}
    }
    .into_any()
}
