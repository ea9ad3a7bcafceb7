//! The first page: every log that the reader may open.

use leptos::prelude::*;
use leptos_router::hooks::use_query_map;

use crate::{
    Visit,
    api::systems::{SystemList, SystemRow, load_systems},
    components::{PageHeading, Time, loaded, pager},
    links::Place,
    time::period_in_words,
    words::{number, sentence},
};

#[component]
pub fn SystemsPage() -> impl IntoView {
    let draw = |SystemList { systems, paging, is_new, approvals, missing_claims }| {
        view! {
            <PageHeading title="Systems" />
            {omitted_groups()}
            {(approvals > 0).then(|| view! {
                <p class="notice"><a href="/approvals">{format!("Requests that wait for your approval: {approvals}")}</a></p>
            })}
            {is_new.then(super::setup::first_system)}
            {(Visit::current().administers && paging.is_none() && systems.iter().all(|system| system.declared.is_none()) && !is_new).then(|| view! {
                <p class="notice">
                    <span>
                        "The admin role reads no system's records. Systems, ingest keys and accounts are under "
                        <a href="/admin">"Administration"</a>"."
                    </span>
                </p>
            })}
            {(systems.is_empty() && paging.is_none()).then(|| view! {
                <section class="card empty">
                    <h2>"No system is open to you"</h2>
                    <p>"Your account has no role that reads records, or that role has ended. An admin can give you one."</p>
                    {missing_claims.into_iter().map(|claim| view! {
                        <p>"Roles here depend on the claim "<code>{claim}</code>", which your provider did not send."</p>
                    }).collect_view()}
                    <a class="button" href="/my-agents">"See what agents did in your name"</a>
                </section>
            })}
            {paging.map(|paging| pager("/", paging))}
            <div class="systems">{systems.into_iter().map(card).collect_view()}</div>
        }
        .into_any()
    };
    loaded(super::query_string(), |query| load_systems(Some(query)), draw)
}

fn omitted_groups() -> Option<AnyView> {
    let text = "Your provider left your groups out of the sign-in, as Entra does for someone in more than 200, so roles \
        that depend on a group are missing. An admin can map app roles instead, or give you the role here.";
    let is_omitted = use_query_map().with_untracked(|query| query.get_str("groups") == Some("omitted"));
    is_omitted.then(|| view! { <p class="notice warn" role="alert">{text}</p> }.into_any())
}

fn card(system: SystemRow) -> AnyView {
    let covered = system.periods.into_iter().map(period_in_words).collect::<Vec<_>>().join(" and ");
    let href = Place::of(&system.name).overview();
    let rel = (!Visit::lists(&system.name)).then_some("external");
    view! {
        <a class="card" href=href rel=rel>
            <h2>{system.title}</h2>
            <code class="muted">{system.name}</code>
            <dl class="facts">
                <dt>"Records in the log"</dt><dd>{number(system.size)}</dd>
                <dt>"Last written"</dt><dd><Time time=system.last_recorded /></dd>
                {system.declared.map(|[class, article, binding]| view! { <dt>"Declared as"</dt><dd>{class}</dd><dt>{article}</dt><dd>{binding}</dd> })}
                <dt>"You may read"</dt><dd>{sentence(&format!("records {covered}"))}</dd>
            </dl>
        </a>
    }
    .into_any()
}
