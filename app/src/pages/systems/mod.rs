//! The first page: what waits for the reader, and which of their systems need attention.

mod provisions;
mod table;

use leptos::prelude::*;
use leptos_router::hooks::use_query_map;

use crate::{
    Visit,
    api::{
        inbox::TaskRow,
        systems::{Portfolio, load_systems},
    },
    components::{PageHeading, loaded, pager},
    links::{Place, with_query},
    words::{counted, number},
};

const FILTERS: [(&str, &str); 4] =
    [("", "All"), ("findings", "With findings"), ("high_risk", "High-risk"), ("undeclared", "Not declared")];

#[component]
pub fn SystemsPage() -> impl IntoView {
    loaded(super::query_string(), |query| load_systems(Some(query)), draw)
}

fn draw(portfolio: Portfolio) -> AnyView {
    let Portfolio { total, is_new, all_tasks, .. } = portfolio;
    let reads_nothing = (Visit::current().administers && total == 0 && !is_new).then(|| {
        view! { <p class="notice"><span>"The admin role reads no system's records. Systems, ingest keys and accounts are under "<a href="/admin">"Administration"</a>"."</span></p> }
    });
    let link = |(name, title): &(String, String)| view! { <a class="button" href=Place::of(name).overview()>{title.clone()}</a> };
    let others = (!portfolio.other_logs.is_empty()).then(|| view! { <nav class="actions" aria-label="Other logs">{portfolio.other_logs.iter().map(link).collect_view()}</nav> });
    view! {
        <PageHeading title="Systems" />
        {omitted_groups()}
        {is_new.then(super::setup::first_system)}
        {Visit::current().has_lab.then(tour)}
        {reads_nothing}
        {(all_tasks > 0).then(|| waiting(portfolio.tasks.clone(), all_tasks))}
        {(total == 0 && portfolio.other_logs.is_empty()).then(|| no_system(portfolio.missing_claims.clone()))}
        {(total > 0).then(|| systems(&portfolio))}
        {others}
    }
    .into_any()
}

fn waiting(tasks: Vec<TaskRow>, all: usize) -> AnyView {
    let more = (all > tasks.len())
        .then(|| view! { <a href="/inbox">{format!("All {} in your inbox", number(all as u64))}</a> });
    view! { <section class="card stack" aria-label="Waiting for you"><div class="card-heading"><h2>"Waiting for you"</h2>{more}</div>{super::inbox::list(tasks)}</section> }.into_any()
}

fn systems(portfolio: &Portfolio) -> AnyView {
    let choice = |name: &'static str, (value, text): (&'static str, &'static str)| {
        view! { <a href=href_with(name, value) aria-current=(asked(name) == value).then_some("true")>{text}</a> }
    };
    let summary = match portfolio.with_findings {
        0 => format!("No finding is open in {}.", counted(portfolio.total as u64, "system")),
        some => {
            format!("Findings are open in {} of {}.", number(some as u64), counted(portfolio.total as u64, "system"))
        }
    };
    let body = match (portfolio.systems.is_empty(), asked("view").as_str()) {
        (true, _) => view! { <section class="card empty"><h2>"No system matches"</h2></section> }.into_any(),
        (_, "provisions") => provisions::grid(portfolio),
        _ => table::table(portfolio),
    };
    view! {
        <div class="toolbar">
            <p><strong>{summary}</strong>" "<span class="muted">"A finding is something that Whosent noticed and that needs attention."</span></p>
            <div class="actions">
                <nav class="segments" aria-label="Which systems">{Vec::from(FILTERS.map(|filter| choice("only", filter)))}</nav>
                <nav class="segments" aria-label="View">{Vec::from([("", "Table"), ("provisions", "Provisions")].map(|view| choice("view", view)))}</nav>
            </div>
        </div>
        {portfolio.paging.clone().map(|paging| pager("/", paging))}
        {body}
    }
    .into_any()
}

fn asked(name: &str) -> String {
    use_query_map().with_untracked(|query| query.get(name)).unwrap_or_default()
}

/// This page's first, with that choice changed.
fn href_with(name: &str, value: &str) -> String {
    let pairs = ["system", "only", "order", "view"]
        .map(|own| (own.to_owned(), if own == name { value.into() } else { asked(own) }));
    with_query("/".into(), pairs.into_iter().filter(|(_, value)| !value.is_empty()))
}

fn no_system(missing_claims: Vec<String>) -> AnyView {
    let missing = missing_claims.into_iter().map(|claim| view! { <p>"Roles here depend on the claim "<code>{claim}</code>", which your provider did not send."</p> });
    view! {
        <section class="card empty">
            <h2>"No system is open to you"</h2>
            <p>"Your account has no role that reads records, or that role has ended. An admin can give you one."</p>
            {missing.collect_view()}
            <a class="button" href="/my-agents">"See what agents did in your name"</a>
        </section>
    }
    .into_any()
}

/// Only the demo has it, and its links lead into the demo's data.
fn tour() -> AnyView {
    let unauthorised = Place::of("support").with("authorisation", "unauthorised").records();
    view! {
        <p class="notice">
            <span>
                "New here? In three steps: see "<a href="/findings">"what needs attention"</a>", open "
                <a href=unauthorised>"an action that nobody authorised"</a>" to follow it back to a person, and then watch your browser "
                <a href="/lab">"catch a forged record"</a>"."
            </span>
        </p>
    }
    .into_any()
}

fn omitted_groups() -> Option<AnyView> {
    let text = "Your provider left your groups out of the sign-in, as Entra does for someone in more than 200, so roles \
        that depend on a group are missing. An admin can map app roles instead, or give you the role here.";
    (asked("groups") == "omitted").then(|| view! { <p class="notice warn" role="alert">{text}</p> }.into_any())
}
