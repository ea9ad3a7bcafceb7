//! One data subject request: its clock, what is left to do, its history and its reply.

use leptos::prelude::*;
use whosent_evidence::Timestamp;

use crate::{
    Visit,
    api::requests::{
        RequestKind, RequestRow,
        request::{RequestAction, RequestDetails, TakeRequestStep, load_request},
    },
    components::{Icon, PageHeading, ServerForm, Shape, Time, call, choice_field, hidden, loaded, required_field},
    links::with_query,
    pages::path_piece,
    words::{counted, label},
};

#[component]
pub fn RequestPage() -> impl IntoView {
    let index = path_piece("index");
    let draw = move |shown: RequestDetails| {
        let title = format!("{} request #{}", label(&shown.listed.kind.to_string()), shown.listed.number);
        let downloads = downloads(&shown);
        view! {
            <PageHeading title=title>{downloads}</PageHeading>
            <div class="incident">
                <div class="stack">{particulars(&shown)}{to_do(&shown)}{history(&shown)}</div>
                <div class="stack">{forms(&shown)}</div>
            </div>
        }
        .into_any()
    };
    loaded(index, load_request, draw)
}

fn downloads(shown: &RequestDetails) -> AnyView {
    let RequestRow { number, kind, state, .. } = &shown.listed;
    let has_copy =
        *kind == RequestKind::Access && shown.confirmed_by.is_some() && !state.is_closed() && !shown.found.is_empty();
    let copy = with_query(format!("/v1/requests/{number}/export"), [("zone".into(), Visit::zone())].into_iter());
    view! {
        <div class="actions">
            <a class="button" rel="external" href=format!("/v1/requests/{number}/letter")><Icon shape=Shape::Download />"Reply letter"</a>
            {has_copy.then(|| view! { <a class="button" rel="external" href=copy title="The export is recorded in the log"><Icon shape=Shape::Download />"Letter with the person's data"</a> })}
        </div>
    }
    .into_any()
}

fn particulars(shown: &RequestDetails) -> AnyView {
    let RequestRow { person, owner, received, due, state, .. } = shown.listed.clone();
    let found = shown.found.iter().map(|(place, records)| {
        view! { <div><a href=place.records()>{format!("{} in {}", counted(*records, "record"), Visit::title_of(&place.system))}</a></div> }
    });
    let none = shown.found.is_empty().then_some("None that were made in their name or are about them");
    view! {
        <section class="card stack">
            <dl class="facts">
                <dt>"Person"</dt><dd>{person.unwrap_or_else(|| "Erased".into())}</dd>
                <dt>"Received"</dt><dd>{received}</dd>
                <dt>"Answer by"</dt><dd>{due}" "{state.badge()}</dd>
                <dt>"Owner"</dt><dd>{owner}</dd>
                <dt>"Identity"</dt><dd>{shown.confirmed_by.as_ref().map_or("Not confirmed".into(), |by| format!("Confirmed by {by}"))}</dd>
                <dt>"Records"</dt><dd>{found.collect_view()}{none}</dd>
            </dl>
        </section>
    }
    .into_any()
}

fn to_do(shown: &RequestDetails) -> Option<AnyView> {
    let page = shown.person_page.clone().filter(|_| !shown.listed.state.is_closed())?;
    let how = match shown.listed.kind {
        RequestKind::Access => {
            "Once the identity is confirmed, download the letter with the person's data. Read it for other people's data before you send it."
        }
        RequestKind::Correction => {
            "Open each record that is wrong, and add a correction there. It then appears in the letter."
        }
        RequestKind::Erasure => {
            "Erase the person in each system, and review any candidates. Save the letter before you close the request, since the register then forgets who asked."
        }
        RequestKind::Restriction => "Restrict the person in each system. It then appears in the letter.",
    };
    let open = shown.unsettled.iter().map(|text| view! { <p class="notice warn">{text.clone()}</p> });
    Some(view! { <section class="card stack"><h2>"What to do"</h2>{open.collect_view()}<p>{how}</p><div><a class="button" href=page>"Open the person"</a></div></section> }.into_any())
}

fn history(shown: &RequestDetails) -> Option<AnyView> {
    let item = |(time, by, text): &(Timestamp, String, String)| {
        view! { <li><div class="step-heading"><strong>{by.clone()}</strong><Time time=*time /></div><p>{text.clone()}</p></li> }
    };
    (!shown.events.is_empty()).then(|| {
        view! { <section class="card stack" aria-label="History"><h2>"History"</h2><ul class="cases">{shown.events.iter().map(item).collect_view()}</ul></section> }.into_any()
    })
}

fn forms(shown: &RequestDetails) -> Vec<AnyView> {
    let RequestRow { number, owner, state, person, kind, .. } = &shown.listed;
    let form = |step: RequestAction, input: AnyView, button: AnyView| {
        let fields = vec![input, hidden("index", number), hidden("step", step)];
        let question = match step {
            RequestAction::Close if *kind == RequestKind::Erasure => {
                "Close the request? The register then forgets who asked, and your notes. This cannot be undone."
            }
            RequestAction::Extend => "Extend the time to answer? This can be done only once.",
            _ => "",
        };
        view! { <ServerForm call={call::<TakeRequestStep>()} question=question class="card stack">{fields}<div>{button}</div></ServerForm> }
            .into_any()
    };
    let button = |text: &'static str| view! { <button>{text}</button> }.into_any();
    if state.is_closed() {
        return person
            .iter()
            .map(|_| form(RequestAction::Reopen, ().into_any(), button("Open the request again")))
            .collect();
    }
    let confirm = shown.confirmed_by.is_none().then(|| match shown.may_confirm {
        true => form(RequestAction::Confirm, required_field("text", "How you checked who is asking", "They signed in to their account"), button("Confirm the identity")),
        false => view! { <p class="card muted">"A colleague with the compliance role confirms who is asking, since you entered the request."</p> }.into_any(),
    });
    let handlers = shown.handlers.iter().map(|name| (name.clone(), name.clone())).collect();
    let close = view! { <button class="primary">"Close as answered"</button> }.into_any();
    let forms = [
        confirm,
        (shown.handlers.len() > 1)
            .then(|| form(RequestAction::Assign, choice_field("text", "Owner", handlers, owner), button("Assign"))),
        Some(form(RequestAction::Note, required_field("text", "Note", ""), button("Add the note"))),
        shown.may_extend.then(|| {
            form(
                RequestAction::Extend,
                required_field("text", "Why more time is needed. The person must be told", ""),
                button("Extend by two months"),
            )
        }),
        Some(form(
            RequestAction::Refuse,
            required_field("text", "Ground for refusing, which stands in the letter", ""),
            button("Refuse"),
        )),
        Some(form(RequestAction::Close, ().into_any(), close)),
    ];
    forms.into_iter().flatten().collect()
}
