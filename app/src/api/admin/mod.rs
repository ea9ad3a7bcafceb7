//! Systems, ingest keys, accounts, issuers, agents, upstreams, webhooks and anchors.
//! The ledger decides who may change them, and records each change.

pub mod accounts;
pub mod agents;
pub mod anchors;
pub mod issuers;
pub mod setting;
pub mod systems;
pub mod upstreams;
pub mod webhooks;

use leptos::server;
use serde::{Deserialize, Serialize};

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

#[derive(Clone, Serialize, Deserialize)]
pub struct Administration {
    pub systems: Vec<systems::System>,
    /// `None` for an admin of only some systems.
    pub accounts: Option<Vec<accounts::Account>>,
}

#[server(endpoint = "admin")]
pub async fn load_administered() -> Result<Administration, Problem> {
    respond(|request| async move {
        let ledger = request.ledger();
        let viewer = request.viewer().await?;
        let systems = systems::list(ledger, &viewer).await?;
        if systems.is_empty() || viewer.administers(None) {
            return Ok(Administration { systems, accounts: Some(accounts::list(ledger, &viewer).await?) });
        }
        Ok(Administration { systems, accounts: None })
    })
    .await
}

#[cfg(feature = "ssr")]
async fn system_names(ledger: &whosent_log::Ledger, by: &whosent_identity::Viewer) -> Result<Vec<String>, Problem> {
    let names: Vec<String> =
        whosent_identity::systems::administered(ledger, by).await?.into_iter().map(|head| head.name).collect();
    (by.administers(None) || !names.is_empty())
        .then_some(names)
        .ok_or_else(|| Problem::new(403, "this needs the admin role"))
}
