//! Systems, ingest keys and accounts. The ledger decides who may change them, and records each change.

mod accounts;
mod systems;

use leptos::prelude::*;
use serde::{Deserialize, Serialize};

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
            <PageHeading title="Administration" />
            {systems::draw(systems, accounts.is_some(), system_forms)}
            {accounts.map(|accounts| accounts::draw(accounts, &names, account_forms))}
        }
        .into_any()
    };
    loaded(move || system_forms.changes() + account_forms.changes(), |_| load_administered(), draw)
}

fn options(values: &[String]) -> impl IntoView + use<> {
    values.iter().map(|value| view! { <option>{value.clone()}</option> }).collect::<Vec<_>>()
}

/// For a button whose effect cannot be taken back.
fn ask_first(question: String) -> impl Fn(leptos::ev::MouseEvent) {
    move |click| {
        if window().confirm_with_message(&question) != Ok(true) {
            click.prevent_default();
        }
    }
}
