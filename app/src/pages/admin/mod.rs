//! Systems, ingest keys, accounts, issuers, agents, upstreams, webhooks, e-mail and anchors.
//! The ledger decides who may change them, and records each change.

mod accounts;
mod agents;
mod anchors;
mod issuers;
mod machines;
mod mail;
mod setting;
mod systems;
mod upstreams;
mod webhooks;

pub use agents::AgentsPage;
pub use anchors::AnchorsPage;
pub use issuers::IssuersPage;
use leptos::prelude::*;
use leptos_router::components::A;
pub use machines::MachinesPage;
pub use mail::MailPage;
pub use upstreams::UpstreamsPage;
pub use webhooks::WebhooksPage;

use crate::{
    api::admin::{Administration, load_administered},
    components::{PageHeading, loaded, pager},
};

#[component]
pub fn AdminPage() -> impl IntoView {
    let draw = move |Administration { systems, accounts, system_paging, account_paging }| {
        let names: Vec<String> = systems.iter().map(|system| system.name.clone()).collect();
        view! {
            {heading()}
            {system_paging.map(|paging| pager("/admin", paging))}
            {systems::draw(systems, accounts.is_some())}
            {account_paging.map(|paging| pager("/admin", paging))}
            {accounts.map(|accounts| accounts::draw(accounts, &names))}
        }
        .into_any()
    };

    loaded(super::query_string(), |query| load_administered(Some(query)), draw)
}

fn heading() -> AnyView {
    let tabs = [
        ("/admin", "Systems and accounts"),
        ("/admin/machines", "Machines"),
        ("/admin/issuers", "Issuers"),
        ("/admin/agents", "Agents"),
        ("/admin/upstreams", "Upstreams"),
        ("/admin/webhooks", "Webhooks"),
        ("/admin/mail", "E-mail"),
        ("/admin/anchors", "Anchors"),
    ];
    let tabs = tabs.map(|(href, text)| view! { <A href=href exact=true>{text}</A> });
    view! { <PageHeading title="Administration" /> <nav class="tabs" aria-label="Settings">{Vec::from(tabs)}</nav> }
        .into_any()
}

fn options(values: &[String]) -> impl IntoView + use<> {
    values.iter().map(|value| view! { <option>{value.clone()}</option> }).collect::<Vec<_>>()
}
