//! What the server functions for all kinds of settings share.

use leptos::server;
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use whosent_identity::settings;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

/// A setting without its secrets.
#[derive(Clone, Serialize, Deserialize)]
pub struct SettingRow {
    pub key: String,
    pub name: String,
    pub place: String,
    pub terms: Vec<String>,
}

#[server(endpoint = "remove-setting")]
pub async fn remove_setting(kind: String, key: String) -> Result<(), Problem> {
    use whosent_identity::{Agent, Issuer, Upstream, Webhook};
    use whosent_log::{AnchorService, Setting};
    respond(|request| async move {
        let ledger = request.ledger();
        let by = request.viewer().await?;
        Ok(match kind.as_str() {
            Issuer::KIND => settings::remove::<Issuer>(ledger, &by, &key).await,
            Agent::KIND => settings::remove::<Agent>(ledger, &by, &key).await,
            Upstream::KIND => settings::remove::<Upstream>(ledger, &by, &key).await,
            AnchorService::KIND => settings::remove::<AnchorService>(ledger, &by, &key).await,
            Webhook::KIND => settings::remove::<Webhook>(ledger, &by, &key).await,
            _ => return Err(Problem::new(400, "there is no such kind of setting")),
        }?)
    })
    .await
}

/// Names that were typed with spaces or commas between them.
#[cfg(feature = "ssr")]
pub fn words(field: Option<String>) -> Vec<String> {
    let text = field.unwrap_or_default();
    text.split(|letter: char| letter.is_whitespace() || letter == ',')
        .filter(|word| !word.is_empty())
        .map(Into::into)
        .collect()
}
