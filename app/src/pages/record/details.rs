//! Everything else that a record holds, and why any part of it is not shown.

use leptos::prelude::*;
use whosent_evidence::{PartName, PartState, Record};

use crate::{
    components::{Time, outcome_badge},
    links::Place,
    words::label,
};

pub fn details(place: &Place, record: &Record) -> AnyView {
    let (facts, person) = (record.facts.clone().unwrap_or_default(), record.person.clone());
    let time = |time| view! { <Time time=time /><span class="muted">" · "{time.brief()}</span> }.into_any();
    let code = |text: Option<String>| text.map(|text| view! { <code>{text}</code> }.into_any());
    let session =
        facts.session.map(|id| view! { <a href=place.with("session", &id).records()><code>{id.clone()}</code></a> });
    let unproven = facts
        .outcome
        .is_none()
        .then(|| view! { <span class="muted">" · as the server finds it in later records"</span> });
    let rows = [
        ("Occurred", Some(time(record.header.occurred))),
        ("Recorded", Some(time(record.header.recorded))),
        ("Source's own time", facts.claimed_time.map(time)),
        ("Outcome", outcome_badge(record).map(|badge| (badge, unproven).into_any())),
        ("Upstream", code(facts.upstream)),
        ("Resource", code(facts.resource)),
        ("Subject", code(person.as_ref().map(|person| person.subject.clone()))),
        ("Issuer", code(person.and_then(|person| person.issuer))),
        ("Session", session.map(IntoAny::into_any)),
        ("Model", code(facts.model)),
        ("Source", code(facts.source)),
        ("Source's id", code(facts.id)),
        ("Call id", code(facts.call_id)),
        ("Leaf hash", code(Some(record.leaf_hash.to_string()))),
    ];
    let rows = rows.into_iter().filter_map(|(name, value)| Some(view! { <dt>{name}</dt><dd>{value?}</dd> }));
    view! {
        <section class="card stack"><h2>"Details"</h2><dl class="facts">{rows.collect_view()}</dl></section>
        {parts(record)}
    }
    .into_any()
}

fn parts(record: &Record) -> AnyView {
    let mut parts: Vec<_> = record.parts.iter().collect();
    parts.sort_by_key(|(name, _)| name.parse::<PartName>().ok());
    let row = |(name, &state): (&String, &PartState)| {
        view! {
            <tr>
                <th scope="row">{label(name)}</th>
                <td>{name.parse().ok().map(contents)}</td>
                <td class=if state == PartState::Altered { "failed" } else { "muted" }>{state.explanation()}</td>
            </tr>
        }
    };
    view! {
        <section class="card flush">
            <div class="card-heading">
                <h2>"Parts"</h2>
                <span class="muted">"That a part exists is signed. Why one is withheld is the server's word."</span>
            </div>
            <table><tbody>{parts.into_iter().map(row).collect_view()}</tbody></table>
        </section>
    }
    .into_any()
}

fn contents(name: PartName) -> &'static str {
    match name {
        PartName::Facts => "Agents, tool, outcome and grades",
        PartName::Person => "Who the person is",
        PartName::Summary => "The readable text",
        PartName::Proof => "Directive and tokens",
        PartName::Digest => "A hash of the arguments or result",
        PartName::Detail => "Fuller text, arguments and results",
        PartName::Transport => "The message's ciphertext",
    }
}
