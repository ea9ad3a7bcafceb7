//! What auditors and responders do with a record: step through a sample, review it, and pin it.

use leptos::prelude::*;
use leptos_router::hooks::use_query_map;
use whosent_analysis::Record;

use crate::{
    api::{
        incidents::file::{ChangeIncident, IncidentAction},
        record::casework::{Casework, ReviewFinding},
    },
    components::{Call, Notice, ServerForm, Time, call, choice_field, hidden, required_field},
    links::{Place, with_query},
};

/// Nothing, unless the address lists a sample that this record is in.
pub fn stepper(place: &Place, index: &str) -> Option<AnyView> {
    let [sample, drawn] = ["sample", "drawn"].map(|name| use_query_map().with_untracked(|query| query.get(name)));
    let sample = sample?;
    let back = drawn.as_ref().map(|query| view! { <a class="button" href=format!("{}?{query}", place.page("report/sample"))>"Back to the sample"</a> });
    let kept =
        [("sample", Some(sample.clone())), ("drawn", drawn)].map(|(name, value)| Some((name.to_owned(), value?)));
    let indexes: Vec<u64> = sample.split('.').map(str::parse).collect::<Result<_, _>>().ok()?;
    let at = indexes.iter().position(|one| one.to_string() == index)?;
    let link = |to: Option<usize>, text: &'static str| {
        indexes.get(to?).map(
            |&index| view! { <a class="button" href=with_query(place.record(index), kept.clone().into_iter().flatten())>{text}</a> },
        )
    };
    let previous = link(at.checked_sub(1), "Previous");
    let next = link(Some(at + 1), "Next");
    let title = format!("Action {} of the {} in the sample", at + 1, indexes.len());
    Some(view! { <nav class="card card-heading" aria-label="Sample"><strong>{title}</strong><div class="actions">{back}{previous}{next}</div></nav> }.into_any())
}

pub fn reviews(place: &Place, record: &Record, work: &Casework) -> Option<AnyView> {
    let item = |(may_open, one): &(bool, Record)| {
        let by = one.person.as_ref().map_or("someone at the command line", |person| person.label());
        view! {
            <li>
                <div class="step-heading"><a href=may_open.then(|| place.record(one.header.index))>{format!("Reviewed by {by}")}</a><Time time=one.header.occurred /></div>
                <p>{one.summary.as_ref().map(|summary| summary.text.clone())}</p>
            </li>
        }
    };
    let fields = vec![
        hidden("system", &place.system),
        hidden("index", record.header.index),
        required_field("note", "What you found. It stays in the log", ""),
    ];
    let form = work.may_review.then(|| view! { <ServerForm call={call::<ReviewFinding>()} class="key-form">{fields}<button>"Mark as reviewed"</button></ServerForm> });
    let items: Vec<_> = work.reviews.iter().map(item).collect();
    (work.may_review || !items.is_empty()).then(|| {
        view! { <section class="card stack" aria-label="Reviews"><h2>"Reviews"</h2><ul class="cases">{items}</ul>{form}</section> }.into_any()
    })
}

pub fn pin(place: &Place, record: &Record, work: Casework) -> Option<AnyView> {
    let first = work.incidents.first()?.0.clone();
    let session = record.facts.as_ref().and_then(|facts| facts.session.clone());
    let session = session.map(|id| view! { <label class="tick"><input type="checkbox" name="typed[session]" value=id />"Its whole session"</label> }.into_any());
    let mut fields = vec![
        hidden("system", &place.system),
        hidden("typed[step]", IncidentAction::Pin),
        hidden("typed[record]", record.header.index),
    ];
    fields.extend([choice_field("index", "Incident file", work.incidents, &first)].into_iter().chain(session));
    let files = place.page("incidents");
    let draw = move || {
        view! { <p class="notice" role="status"><span>"Pinned. "<a href=files.clone()>"See the incident files"</a></span></p> }.into_any()
    };
    let pin = Call::telling(move |_: ChangeIncident, ()| Some(Notice::new(draw.clone())));
    Some(view! { <section class="card stack"><ServerForm call=pin class="inline">{fields}<button>"Pin it"</button></ServerForm></section> }.into_any())
}
