//! The agents that get and exchange tokens.

use leptos::server;
#[cfg(feature = "ssr")]
use whosent_identity::settings;
#[cfg(feature = "ssr")]
use whosent_identity::settings::agent;

use super::setting::SettingRow;
use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::{filled, respond};

/// Also returns the systems that the reader administers.
#[server(endpoint = "agents")]
pub async fn load_agents(query: Option<String>) -> Result<(Vec<SettingRow>, super::SystemNames), Problem> {
    respond(|request| async move {
        let ledger = request.ledger();
        let by = request.viewer().await?;
        let systems = super::system_names(ledger, &by, query).await?;
        let mut all = settings::administered::<whosent_identity::Agent>(ledger, &by).await?;
        all.retain(|one| systems.names.contains(&one.system));
        let listed = all.into_iter().map(|agent| SettingRow {
            terms: agent.redirect_uris.iter().map(|uri| format!("people return to {uri}")).collect(),
            key: agent.name.clone(),
            name: agent.name,
            place: agent.system,
        });
        Ok((listed.collect(), systems))
    })
    .await
}

#[server(endpoint = "add-agent")]
pub async fn add_agent(
    system: String,
    name: Option<String>,
    redirect_uris: Option<String>,
) -> Result<Option<String>, Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        let name = filled(name).unwrap_or_default();
        let uris = redirect_uris.iter().flat_map(|text| text.split_whitespace()).map(Into::into).collect();
        Ok(Some(agent::add(request.ledger(), &by, &system, &name, uris).await?.expose().into()))
    })
    .await
}
