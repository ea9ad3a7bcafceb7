//! The records that only may be an erased person's. Someone reads each, and then erases or keeps it.

use leptos::prelude::*;

use super::path_piece;
use crate::{
    api::{
        candidates::{Candidate, CandidateList, DecideCandidates, PendingReview, ReadCandidates, load_waiting},
        erasure::Receipt,
    },
    components::{FormError, PageHeading, ServerForm, Time, ask_first, hidden, loaded},
    links::Place,
    words::{counted, label},
};

#[component]
pub fn CandidatesPage() -> impl IntoView {
    let system = path_piece("system");
    let read = ServerAction::<ReadCandidates>::new();
    let decide = ServerAction::<DecideCandidates>::new();
    // What was decided on is no longer a candidate.
    Effect::new(move || {
        if decide.value().with(|answer| matches!(answer, Some(Ok(_)))) {
            read.value().set(None);
        }
    });
    let draw = move |waiting: Vec<PendingReview>| {
        let place = Place::of(&system());
        let none = waiting.is_empty().then(|| view! { <p class="muted">"None are waiting."</p> });
        let items: Vec<AnyView> = waiting.into_iter().map(|one| item(&place, one, read)).collect();
        view! {
            <PageHeading title="Candidates for erasure" place=place />
            <section class="card stack">
                <p class="muted">"An erasure takes only what is the person's beyond doubt. These records match by a name, which others can have too, or name nobody and are in one of the person's sessions. Nothing of them is erased until you confirm it."</p>
                {none}
                <ul class="cases">{items}</ul>
                <FormError of=read.value() />
            </section>
        }
        .into_any()
    };
    let list = loaded(move || (system(), decide.version().get()), |(system, _)| load_waiting(system), draw);
    let receipt = move || decide.value().get()?.ok()?.map(Receipt::shown);
    let form = move || read.value().get()?.ok().map(|read| form(read, decide));
    view! { {list} {receipt} {form} }.into_any()
}

fn item(
    place: &Place,
    PendingReview { log, request, records }: PendingReview,
    read: ServerAction<ReadCandidates>,
) -> AnyView {
    let closed = (log != place.system).then(|| format!(" of the closed log {log}"));
    let fields = vec![hidden("system", &log), hidden("index", request)];
    view! {
        <li>
            <div class="step-heading"><a href=place.record(request)>{format!("Request #{request}")}</a><span>{counted(records, "record")}{closed}</span></div>
            <ServerForm action=read>{fields}<button disabled=read.pending()>"Read the excerpts, on record"</button></ServerForm>
        </li>
    }
    .into_any()
}

fn form(CandidateList { log, request, candidates }: CandidateList, decide: ServerAction<DecideCandidates>) -> AnyView {
    let place = Place::of(&log);
    let fields = vec![hidden("system", &log), hidden("index", request)];
    let items: Vec<AnyView> = candidates.into_iter().map(|one| candidate(&place, one)).collect();
    let question = "Erase the parts that you marked? This cannot be undone.".into();
    view! {
        <ServerForm action=decide class="card stack">
            <h2>{format!("Candidates of request #{request}")}</h2>
            {fields}
            <ul class="cases">{items}</ul>
            <FormError of=decide.value() />
            <div><button class="primary" disabled=decide.pending() on:click=ask_first(question)>"Carry out these decisions"</button></div>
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
