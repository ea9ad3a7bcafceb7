//! The records that only may be an erased person's. Someone reads each, and then erases or keeps it.

use leptos::prelude::*;

use super::path_piece;
use crate::{
    api::{
        candidates::{Candidate, CandidateList, DecideCandidates, PendingReview, ReadCandidates, load_waiting},
        erasure::Receipt,
    },
    components::{Call, PageHeading, ServerForm, Time, hidden, loaded},
    links::Place,
    words::{counted, label},
};

#[component]
pub fn CandidatesPage() -> impl IntoView {
    let system = path_piece("system");
    let draw = move |waiting: Vec<PendingReview>| {
        let place = Place::of(&system());
        let none = waiting.is_empty().then(|| view! { <p class="muted">"None are waiting."</p> });
        let excerpts = RwSignal::new(None);
        let read = Call::asking::<ReadCandidates>(move |list| _ = excerpts.try_set(Some(list)));
        let items: Vec<AnyView> = waiting.into_iter().map(|one| item(&place, one, read.clone())).collect();
        view! {
            <PageHeading title="Candidates for erasure" place=place />
            <section class="card stack">
                <p class="muted">"An erasure takes only what is the person's beyond doubt. These records match by a name, which others can have too, or name nobody and are in one of the person's sessions. Nothing of them is erased until you confirm it."</p>
                {none}
                <ul class="cases">{items}</ul>
            </section>
            {move || excerpts.get().map(form)}
 } .into_any()
    };
    loaded(system, load_waiting, draw)
}

fn item(place: &Place, PendingReview { log, request, records }: PendingReview, read: Call) -> AnyView {
    let closed = (log != place.system).then(|| format!(" of the closed log {log}"));
    let fields = vec![hidden("system", &log), hidden("index", request)];
    view! {
        <li>
            <div class="step-heading"><a href=place.record(request)>{format!("Request #{request}")}</a><span>{counted(records, "record")}{closed}</span></div>
            <ServerForm call=read>{fields}<button>"Read the excerpts, on record"</button></ServerForm>
        </li>
    }
    .into_any()
}

fn form(CandidateList { log, request, candidates }: CandidateList) -> AnyView {
    let place = Place::of(&log);
    let fields = vec![hidden("system", &log), hidden("index", request)];
    let items: Vec<AnyView> = candidates.into_iter().map(|one| candidate(&place, one)).collect();
    let question = "Erase the parts that you marked? This cannot be undone.";
    let decide = Call::telling(|_: DecideCandidates, receipt: Option<Receipt>| {
        Some(receipt?.notice("the candidates that you marked".into()))
    });
    view! {
        <ServerForm call=decide question=question class="card stack">
            <h2>{format!("Candidates of request #{request}")}</h2>
            {fields}
            <ul class="cases">{items}</ul>
            <div><button class="primary">"Carry out these decisions"</button></div>
        </ServerForm>
    }
    .into_any()
}

fn candidate(place: &Place, Candidate { index, kind, occurred, sender, is_by_name, excerpts }: Candidate) -> AnyView {
    let excerpt = |(part, text): (String, Option<String>)| {
        view! { <dt>{label(&part)}</dt><dd><samp>{text.unwrap_or_else(|| "Withheld: its use is restricted.".into())}</samp></dd> }
    };
    let choices = [("erase", "It is the person's: erase these parts"), ("keep", "It is not: keep it")].map(|(value, text)| {
        view! { <label class="tick"><input type="radio" name=format!("decisions[r{index}]") value=value />{text}</label> }
    });
    view! {
        <li>
            <div class="step-heading">
                <a href=place.record(index)>{format!("{} #{index}", label(&kind))}</a>
                <span>{sender.map(|sender| format!("in the name of {sender}"))}</span>
                <span class="badge">{if is_by_name { "A name matches" } else { "In their session" }}</span>
                <Time time=occurred />
            </div>
            <dl class="facts">{excerpts.into_iter().map(excerpt).collect_view()}</dl>
            <div class="actions" role="radiogroup" aria-label=format!("Record {index}")>{Vec::from(choices)}</div>
        </li>
    }
    .into_any()
}
