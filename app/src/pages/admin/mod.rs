//! Systems, ingest keys, accounts, issuers, agents, upstreams, webhooks and anchors.
//! The ledger decides who may change them, and records each change.

mod accounts;
mod agents;
mod anchors;
mod issuers;
mod setting;
mod systems;
mod upstreams;
mod webhooks;

pub use agents::AgentsPage;
pub use anchors::AnchorsPage;
pub use issuers::IssuersPage;
use leptos::prelude::*;
use leptos_router::components::A;
use serde::{Deserialize, Serialize};
pub use upstreams::UpstreamsPage;
pub use webhooks::WebhooksPage;

use crate::{
    Problem,
    components::{PageHeading, loaded},
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Administered {
    systems: Vec<systems::System>,
    /// `None` for an admin of only some systems.
    accounts: Option<Vec<accounts::Account>>,
}

#[server(endpoint = "admin")]
async fn load_administered() -> Result<Administered, Problem> {
    crate::server::respond(|request| async move {
        let (ledger, viewer) = (request.ledger(), request.viewer().await?);
        let systems = systems::list(ledger, &viewer).await?;
        if systems.is_empty() || viewer.administers(None) {
            return Ok(Administered { systems, accounts: Some(accounts::list(ledger, &viewer).await?) });
        }
        Ok(Administered { systems, accounts: None })
    })
    .await
}

#[component]
pub fn AdminPage() -> impl IntoView {
    let (system_forms, account_forms) = (systems::Forms::new(), accounts::Forms::new());
    let draw = move |Administered { systems, accounts }| {
        let names: Vec<String> = systems.iter().map(|system| system.name.clone()).collect();
        view! {
            {heading()}
            {systems::draw(systems, accounts.is_some(), system_forms)}
            {accounts.map(|accounts| accounts::draw(accounts, &names, account_forms))}
        }
        .into_any()
    };
    loaded(move || system_forms.changes() + account_forms.changes(), |_| load_administered(), draw)
}

fn heading() -> AnyView {
    let tabs = [
        ("/admin", "Systems and accounts"),
        ("/admin/issuers", "Issuers"),
        ("/admin/agents", "Agents"),
        ("/admin/upstreams", "Upstreams"),
        ("/admin/webhooks", "Webhooks"),
        ("/admin/anchors", "Anchors"),
    ];
    let tabs = tabs.map(|(href, text)| view! { <A href=href exact=true>{text}</A> });
    view! { <PageHeading title="Administration" /> <nav class="tabs" aria-label="Settings">{Vec::from(tabs)}</nav> }
        .into_any()
}

#[cfg(feature = "ssr")]
async fn system_names(ledger: &whosent_ledger::Ledger, by: &whosent_ledger::Viewer) -> Result<Vec<String>, Problem> {
    let names: Vec<String> = ledger.administered_systems(by).await?.into_iter().map(|head| head.name).collect();
    (by.administers(None) || !names.is_empty())
        .then_some(names)
        .ok_or_else(|| Problem::new(403, "this needs the admin role"))
}

fn options(values: &[String]) -> impl IntoView + use<> {
    values.iter().map(|value| view! { <option>{value.clone()}</option> }).collect::<Vec<_>>()
}
