//! Where each system's notifications go.

use leptos::server;
#[cfg(feature = "ssr")]
use whosent_identity::settings;
#[cfg(feature = "ssr")]
use whosent_identity::settings::webhook;

use super::setting::SettingRow;
use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

/// Also returns the systems that the reader administers.
#[server(endpoint = "webhooks")]
pub async fn load_webhooks(query: Option<String>) -> Result<(Vec<SettingRow>, super::SystemNames), Problem> {
    respond(|request| async move {
        let ledger = request.ledger();
        let by = request.viewer().await?;
        let systems = super::system_names(ledger, &by, query).await?;
        let mut all = settings::administered::<whosent_identity::Webhook>(ledger, &by).await?;
        all.retain(|one| systems.names.contains(&one.system));
        let webhooks = all.into_iter();
        let listed = webhooks.map(|one| SettingRow {
            is_fixed: false,
            place: one.host(),
            key: one.system.clone(),
            name: one.system,
            terms: Vec::new(),
        });
        Ok((listed.collect(), systems))
    })
    .await
}

#[server(endpoint = "set-webhook")]
pub async fn set_webhook(system: String, url: Option<String>) -> Result<Option<String>, Problem> {
    respond(|request| async move {
        Ok(Some(webhook::set(request.ledger(), &request.viewer().await?, &system, &url.unwrap_or_default()).await?))
    })
    .await
}
