//! What the server functions for all kinds of settings share.

use leptos::server;
use serde::{Deserialize, Serialize};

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
    use whosent_ledger::{Agent, AnchorService, Issuer, Setting, Upstream, Webhook};
    respond(|request| async move {
        let (ledger, by) = (request.ledger(), request.viewer().await?);
        Ok(match kind.as_str() {
            Issuer::KIND => ledger.remove_setting::<Issuer>(&by, &key).await,
            Agent::KIND => ledger.remove_setting::<Agent>(&by, &key).await,
            Upstream::KIND => ledger.remove_setting::<Upstream>(&by, &key).await,
            AnchorService::KIND => ledger.remove_setting::<AnchorService>(&by, &key).await,
            Webhook::KIND => ledger.remove_setting::<Webhook>(&by, &key).await,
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
