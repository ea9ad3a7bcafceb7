//! What stands around every page.

use std::time::Duration;

use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::{components::A, hooks::use_location};

use super::{Changes, Icon, Notices, QueryForm, ServerForm, Shape, Watcher, leave, watch::watch};
use crate::{Visit, api::sign_out::SignOut, links::Place};

/// Turns true once the page's WASM has taken it over.
pub fn is_live() -> ReadSignal<bool> {
    let (is_live, set_live) = signal(false);
    Effect::new(move || set_live.set(true));
    is_live
}

/// Does `work` at that interval, until the page is drawn anew.
pub fn every(interval: Duration, work: impl Fn() + Clone + 'static) {
    Effect::new(move || {
        let timer = set_interval_with_handle(work.clone(), interval).ok();
        on_cleanup(move || timer.iter().for_each(IntervalHandle::clear));
    });
}

#[component]
pub fn Frame(children: Children) -> impl IntoView {
    let visit = Visit::current();
    let watcher = Watcher::default();
    provide_context(watcher);
    provide_context(Changes::default());
    let notices = Notices::default();
    provide_context(notices);
    let alarms: Vec<AnyView> = visit.logs.iter().map(|(system, _)| watch(system.clone(), watcher)).collect();
    load_anew_for_other_systems(visit.loaded_for.clone());
    let brand = view! {
        <a class="brand" href="/" rel=visit.account.is_none().then_some("external")>
            <img src=format!("{}/icon.svg", visit.assets) alt="" />
            "Whosent"
        </a>
    };
    view! {
        <div class=if visit.account.is_some() { "frame" } else { "frame public" } data-live=is_live()>
            <a class="skip" href="#content" rel="external">"Skip to the content"</a>
            <header class="sidebar">{brand} {visit.account.is_some().then(|| navigation(visit.clone()))}</header>
            <main id="content" tabindex="-1">{alarms} {super::vanished::vanished_logs(watcher)} {notices.shown()} {children()}</main>
        </div>
    }
    .into_any()
}

/// The [`Visit`] knows nothing of a system that is not in the menu, so the page is loaded again on entering one.
fn load_anew_for_other_systems(loaded_for: Option<String>) {
    let location = use_location();
    Effect::new(move || {
        let path = location.pathname.get();
        if crate::links::system_in(&path)
            .is_some_and(|system| Some(system) != loaded_for.as_deref() && !Visit::lists(system))
        {
            let query = location.search.get_untracked();
            let mark = if query.is_empty() { "" } else { "?" };
            let _ = window().location().set_href(&format!("{path}{mark}{query}"));
        }
    });
}

fn navigation(visit: Visit) -> AnyView {
    let reads = !visit.reading_roles.is_empty();
    let (logs, has_more) = (visit.logs.clone(), visit.has_more_logs);
    let path = use_location().pathname;
    let listed = visit.logs;
    let current = Memo::new(move |_| {
        path.with(|path| listed.iter().find(|(name, _)| crate::links::system_in(path) == Some(name)).cloned())
    });
    view! {
        <nav aria-label="Main">
            {reads.then(|| view! { <A href="/search"><Icon shape=Shape::Lens />"Search"</A> })}
            <A href="/" exact=true><Icon shape=Shape::Grid />"Systems"</A>
            {reads.then(|| view! { <A href="/inbox"><Icon shape=Shape::Tick />"Inbox"</A><A href="/findings"><Icon shape=Shape::Alert />"All findings"</A> })}
            <For each=move || current.get() key=|(name, _)| name.clone() children=move |(name, title)| (switcher(title, &logs, has_more), log_links(&name)) />
            <div class="group">
                <A href="/my-agents"><Icon shape=Shape::Agent />"My agents"</A>
                {visit.handles_requests.then(|| view! { <A href="/requests"><Icon shape=Shape::List />"Data subject requests"</A><A href="/people"><Icon shape=Shape::Eye />"Find a person"</A> })}
                {visit.links_identities.then(|| view! { <A href="/aliases"><Icon shape=Shape::Person />"Aliases"</A> })}
                {(visit.handles_requests || visit.administers).then(|| view! { <A href="/approvals"><Icon shape=Shape::Lock />"Approvals"</A> })}
                <A href="/verify"><Icon shape=Shape::File />"Verify a file"</A>
                {visit.has_lab.then(|| view! { <A href="/lab"><Icon shape=Shape::Alert />"Tamper lab"</A> })}
                {visit.administers.then(|| view! { <A href="/admin"><Icon shape=Shape::Settings />"Administration"</A> })}
            </div>
        </nav>
        <nav class="account" aria-label="Account">
            <A href="/account"><Icon shape=Shape::Person /><span class="clip">{visit.account}</span></A>
            <ServerForm call={leave::<SignOut>()}><button class="link">"Sign out"</button></ServerForm>
        </nav>
    }
    .into_any()
}

/// With many systems, it offers a search of them all in place of a list.
fn switcher(title: String, logs: &[(String, String)], has_more: bool) -> AnyView {
    let link = |(name, title): &(String, String)| view! { <a href=Place::of(name).overview()><span class="clip">{title.clone()}</span></a> };
    let choices = match has_more {
        true => view! { <QueryForm path="/".into() class="stack"><input type="search" name="system" aria-label="Find a system" placeholder="Find a system" /></QueryForm> }.into_any(),
        false => logs.iter().map(link).collect_view().into_any(),
    };
    view! { <details class="switcher"><summary title="Go to another system"><span class="clip">{title}</span></summary>{choices}</details> }.into_any()
}

/// The pages of the log that the reader is in.
fn log_links(name: &str) -> AnyView {
    let place = Place::of(name);
    let pages = [
        ("findings", Shape::Alert, "Findings"),
        ("sources", Shape::Tool, "Sources"),
        ("report", Shape::File, "Report"),
        ("incidents", Shape::Alert, "Incidents"),
        ("access", Shape::Lock, "Access"),
        ("holds", Shape::File, "Holds"),
        ("policy", Shape::Settings, "Policy"),
        ("data", Shape::List, "Data inventory"),
    ];
    let link = |(page, shape, text)| view! { <A href=place.page(page)><Icon shape=shape />{text}</A> };
    let governance = (!name.starts_with('_')).then(|| Vec::from(pages.map(link)));
    let sessions = governance.is_some().then(|| link(("sessions", Shape::Agent, "Sessions")));
    view! {
        <div class="log">
                <A href=place.overview() exact=true><Icon shape=Shape::Chart />"Overview"</A>
                {sessions}
                <A href=place.records()><Icon shape=Shape::List />"Records"</A>
                <A href=place.verify()><Icon shape=Shape::Shield />"Verify"</A>
                <A href=place.page("integrity")><Icon shape=Shape::Eye />"Integrity"</A>
                {governance}
        </div>
    }
    .into_any()
}

#[component]
pub fn PageHeading(
    #[prop(into)] title: String,
    /// The system that the page belongs to.
    #[prop(optional)]
    place: Option<Place>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let lenience = place.as_ref().filter(|place| Visit::allows_undirected(&place.system)).map(|_| {
        view! { <p class="notice warn">"Calls outside an authorisation run in this system, and are only flagged."</p> }
    });
    let system = place.map(|place| (Visit::title_of(&place.system), Place::of(&place.system).overview()));
    let full_title = system.as_ref().map_or(title.clone(), |(system, _)| format!("{title} · {system}"));
    view! {
        <Title text=full_title />
        <div class="page-heading">
            <div>
                {system.map(|(system, href)| view! { <a class="above" href=href>{system}</a> })}
                <h1>{title}</h1>
            </div>
            {children.map(|children| children())}
        </div>
        {lenience}
    }
    .into_any()
}
