//! Everything else that a record holds, and why any part of it is not shown.

use leptos::prelude::*;
use whosent_analysis::PartState;
use whosent_evidence::{Kind, PartName};

use super::trail::Trail;
use crate::{
    components::{Time, outcome_badge},
    links::Place,
    words::{contents, label},
};

pub fn details(place: &Place, trail: &Trail) -> AnyView {
    let record = &trail.record;
    let facts = record.facts.clone().unwrap_or_default();
    let person = record.person.clone();
    let time = |time| view! { <Time time=time /><span class="muted">" · "{time.brief()}</span> }.into_any();
    let code = |text: Option<String>| text.map(|text| view! { <code>{text}</code> }.into_any());
    let search = |name: &str, value: Option<&str>| {
        value.map(|value| {
            view! { <a href=place.with(name, value).records()><code>{value.to_owned()}</code></a> }.into_any()
        })
    };
    let resource = search("resource", facts.resource.as_deref());
    let trace = search("trace", facts.trace());
    let route = facts.known_route();
    let session =
        facts.session.map(|id| view! { <a href=place.step(&id, record.header.index)><code>{id.clone()}</code></a> });
    let about: Vec<_> = record
        .about
        .iter()
        .map(|one| view! { <div><a href=place.affected(one)><code>{one.clone()}</code></a></div> })
        .collect();
    let is_sourced = record.header.known_kind().is_some_and(Kind::is_sourced);
    let masking = is_sourced.then(|| view! { <p class="muted">"Personal data of known shapes, and the names of persons on record, are masked. No rule finds every name."</p> });
    let rows = [
        ("Occurred", Some(time(record.header.occurred))),
        ("Recorded", Some(time(record.header.recorded))),
        ("Source's own time", facts.claimed_time.map(time)),
        ("Outcome", outcome_badge(record)),
        ("Upstream", code(facts.upstream)),
        ("Resource", resource),
        ("Subject", code(person.as_ref().map(|person| person.subject.clone()))),
        ("Issuer", code(person.and_then(|person| person.issuer))),
        ("Affected persons", (!about.is_empty()).then(|| about.into_any())),
        ("Session", session.map(IntoAny::into_any)),
        ("Trace", trace),
        ("Model", code(facts.model)),
        ("Source", code(facts.source)),
        ("Route", route.map(|how| label(crate::words::route(how)).into_any())),
        ("Source's id", code(facts.id)),
        ("Call id", code(facts.call_id)),
        ("Leaf hash", code(Some(record.leaf_hash.to_string()))),
    ];
    let rows = rows.into_iter().filter_map(|(name, value)| Some(view! { <dt>{name}</dt><dd>{value?}</dd> }));
    view! {
        <section class="card stack"><h2>"Details"</h2><dl class="facts">{rows.collect_view()}</dl>{masking}</section>
        {parts(place, trail)}
    }
    .into_any()
}

fn parts(place: &Place, trail: &Trail) -> AnyView {
    let record = &trail.record;
    let mut parts: Vec<_> = record.parts.iter().collect();
    parts.sort_by_key(|(name, _)| name.parse::<PartName>().ok());
    let row = |(name, &state): (&String, &PartState)| {
        let removal =
            trail.removal_of(name).map(|index| view! { <a href=place.record(index)>{format!("Removal #{index}")}</a> });
        view! {
            <tr>
                <th scope="row">{label(name)}</th>
                <td>{name.parse().ok().map(contents)}</td>
                <td class=if state == PartState::Altered { "failed" } else { "muted" }>{state.explanation()}" "{removal}</td>
            </tr>
        }
    };
    view! {
        <section class="card flush">
            <div class="card-heading">
                <h2>"Parts"</h2>
                <span class="muted">"That a part exists is signed. So is a removal. Why one is withheld is the server's word."</span>
            </div>
            <table><tbody>{parts.into_iter().map(row).collect_view()}</tbody></table>
        </section>
    }
    .into_any()
}
