//! Systems, ingest keys, accounts, issuers, agents, upstreams, webhooks, e-mail and anchors.
//! The ledger decides who may change them, and records each change.

pub mod accounts;
pub mod agents;
pub mod anchors;
pub mod issuers;
pub mod machines;
pub mod mail;
pub mod setting;
pub mod systems;
pub mod upstreams;
pub mod webhooks;

use leptos::server;
use serde::{Deserialize, Serialize};

use super::paging::Paging;
use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

#[derive(Clone, Serialize, Deserialize)]
pub struct Administration {
    pub systems: Vec<systems::System>,
    /// `None` for an admin of only some systems.
    pub accounts: Option<Vec<accounts::Account>>,
    pub system_paging: Option<Paging>,
    pub account_paging: Option<Paging>,
}

/// One page of the systems that the reader administers. A page of settings lists and offers only these.
#[derive(Clone, Serialize, Deserialize)]
pub struct SystemNames {
    pub names: Vec<String>,
    pub paging: Option<Paging>,
}

#[server(endpoint = "admin")]
pub async fn load_administered(query: Option<String>) -> Result<Administration, Problem> {
    respond(|request| async move {
        let ledger = request.ledger();
        let viewer = request.viewer().await?;
        let (heads, system_paging) = administered(ledger, &viewer, query.as_deref()).await?;
        let mut accounts = if viewer.administers(None) { Some(accounts::list(ledger, &viewer).await?) } else { None };
        let account_paging =
            accounts.as_mut().and_then(|all| Paging::cut(all, "account", query.as_deref(), |one| one.name.clone()));
        Ok(Administration {
            systems: systems::list(ledger, &viewer, heads).await?,
            accounts,
            system_paging,
            account_paging,
        })
    })
    .await
}

#[cfg(feature = "ssr")]
async fn system_names(
    ledger: &whosent_log::Ledger,
    by: &whosent_identity::Viewer,
    query: Option<String>,
) -> Result<SystemNames, Problem> {
    let (heads, paging) = administered(ledger, by, query.as_deref()).await?;
    Ok(SystemNames { names: heads.into_iter().map(|head| head.name).collect(), paging })
}

#[cfg(feature = "ssr")]
async fn administered(
    ledger: &whosent_log::Ledger,
    by: &whosent_identity::Viewer,
    query: Option<&str>,
) -> Result<(Vec<whosent_log::Head>, Option<Paging>), Problem> {
    let mut heads = whosent_identity::systems::administered(ledger, by).await?;
    if heads.is_empty() && !by.administers(None) {
        return Err(Problem::new(403, "this needs the admin role"));
    }
    let paging = Paging::cut(&mut heads, "system", query, |head| format!("{} {}", head.name, head.title));
    Ok((heads, paging))
}
