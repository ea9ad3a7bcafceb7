//! Where each system's notifications go.

use std::collections::{BTreeMap, BTreeSet};

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_analysis::Topic;
#[cfg(feature = "ssr")]
use whosent_identity::{Webhook, settings};
#[cfg(feature = "ssr")]
use whosent_log::Setting;

use super::setting::{Edited, SettingRow};
use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::{filled, respond, ticked_topics};

/// Its URL can be a secret, so a form has only the host.
#[derive(Clone, Serialize, Deserialize)]
pub struct WebhookForm {
    pub key: String,
    pub host: String,
    pub topics: BTreeSet<Topic>,
}

/// Also returns the systems that the reader administers.
#[server(endpoint = "webhooks")]
pub async fn load_webhooks(query: Option<String>) -> Result<(Vec<SettingRow>, super::SystemNames), Problem> {
    use whosent_service::messages::{Addressee, trouble};
    respond(|request| async move {
        let ledger = request.ledger();
        let by = request.viewer().await?;
        let systems = super::system_names(ledger, &by, query).await?;
        let mut all = settings::administered::<Webhook>(ledger, &by).await?;
        all.retain(|one| systems.names.contains(&one.system));
        let failures = whosent_log::outbox::failures(ledger).await?;
        let listed = all.into_iter().map(|one| {
            let trouble = trouble(&failures, |to| *to == Addressee::Webhook(one.key()));
            SettingRow {
                is_fixed: false,
                place: one.host(),
                key: one.key(),
                name: one.key(),
                terms: trouble.into_iter().chain(one.topics.iter().map(|topic| topic.meaning().into())).collect(),
            }
        });
        Ok((listed.collect(), systems))
    })
    .await
}

#[server(endpoint = "webhook")]
pub async fn load_webhook(key: String) -> Result<Edited<WebhookForm>, Problem> {
    respond(|request| async move {
        let (webhook, version) = super::setting::to_edit::<Webhook>(&request, &key).await?;
        Ok(Edited {
            form: WebhookForm { key, host: webhook.host(), topics: webhook.topics },
            version,
            has_secret: true,
        })
    })
    .await
}

/// Returns its key and its secret.
#[server(endpoint = "add-webhook")]
pub async fn add_webhook(
    system: String,
    name: Option<String>,
    url: Option<String>,
    topics: Option<BTreeMap<String, String>>,
) -> Result<(String, String), Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        let webhook = Webhook::new(&system, filled(name).as_deref(), &url.unwrap_or_default(), ticked_topics(topics))?;
        super::setting::replaced::<Webhook>(&request, &webhook.key(), None).await?;
        settings::put(request.ledger(), &by, &webhook).await?;
        Ok((webhook.key(), webhook.secret()))
    })
    .await
}

/// It keeps its secret, and with no `url` its URL.
#[server(endpoint = "edit-webhook")]
pub async fn edit_webhook(
    key: String,
    url: Option<String>,
    topics: Option<BTreeMap<String, String>>,
    version: String,
) -> Result<(), Problem> {
    respond(|request| async move {
        let old = super::setting::replaced::<Webhook>(&request, &key, Some(version)).await?;
        let mut webhook = old.ok_or_else(|| Problem::changed_meanwhile("webhook"))?;
        webhook.url = filled(url).unwrap_or(webhook.url);
        webhook.topics = ticked_topics(topics);
        Ok(settings::put(request.ledger(), &request.viewer().await?, &webhook).await?)
    })
    .await
}
