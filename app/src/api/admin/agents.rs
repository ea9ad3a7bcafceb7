//! The agents that get and exchange tokens.

use leptos::server;
#[cfg(feature = "ssr")]
use whosent_identity::settings;
#[cfg(feature = "ssr")]
use whosent_identity::settings::agent;

use super::setting::{Edited, SettingRow};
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
            is_fixed: false,
            terms: agent.redirect_uris.iter().map(|uri| format!("people return to {uri}")).collect(),
            key: agent.name.clone(),
            name: agent.name,
            place: agent.system,
        });
        Ok((listed.collect(), systems))
    })
    .await
}

/// Its system, its name and its redirect URIs.
#[server(endpoint = "agent")]
pub async fn load_agent(name: String) -> Result<Edited<(String, String, String)>, Problem> {
    respond(|request| async move {
        let (agent, version) = super::setting::to_edit::<whosent_identity::Agent>(&request, &name).await?;
        Ok(Edited { form: (agent.system, agent.name, agent.redirect_uris.join(" ")), version, has_secret: true })
    })
    .await
}

#[server(endpoint = "edit-agent")]
pub async fn edit_agent(name: String, redirect_uris: Option<String>, version: String) -> Result<(), Problem> {
    respond(|request| async move {
        let old = super::setting::replaced::<whosent_identity::Agent>(&request, &name, Some(version)).await?;
        let mut agent = old.ok_or_else(|| Problem::changed_meanwhile("agent"))?;
        agent.redirect_uris = uris_in(redirect_uris);
        Ok(settings::put(request.ledger(), &request.viewer().await?, &agent).await?)
    })
    .await
}

/// With a `version`, it replaces that agent's secret.
#[server(endpoint = "add-agent")]
pub async fn add_agent(
    system: String,
    name: Option<String>,
    redirect_uris: Option<String>,
    version: Option<String>,
) -> Result<Option<String>, Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        let name = filled(name).unwrap_or_default();
        super::setting::replaced::<whosent_identity::Agent>(&request, &name, version).await?;
        let uris = uris_in(redirect_uris);
        Ok(Some(agent::add(request.ledger(), &by, &system, &name, uris).await?.expose().into()))
    })
    .await
}

#[cfg(feature = "ssr")]
fn uris_in(field: Option<String>) -> Vec<String> {
    field.iter().flat_map(|text| text.split_whitespace()).map(Into::into).collect()
}
