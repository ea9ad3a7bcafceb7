//! Where each system's notifications go.

use leptos::prelude::*;

use super::{
    heading,
    setting::{Listed, RemoveSetting, list, system_field},
};
use crate::{
    Problem,
    components::{Refusal, ServerForm, ShownOnce, field, loaded},
};

/// Also returns the systems that the reader administers.
#[server(endpoint = "webhooks")]
async fn load_webhooks() -> Result<(Vec<Listed>, Vec<String>), Problem> {
    crate::server::respond(|request| async move {
        let (ledger, by) = (request.ledger(), request.viewer().await?);
        let webhooks = ledger.administered_settings::<whosent_ledger::Webhook>(&by).await?.into_iter();
        let listed = webhooks.map(|one| Listed {
            place: one.host(),
            key: one.system.clone(),
            name: one.system,
            terms: Vec::new(),
        });
        Ok((listed.collect(), super::system_names(ledger, &by).await?))
    })
    .await
}

#[server(endpoint = "set-webhook")]
async fn set_webhook(system: String, url: Option<String>) -> Result<Option<String>, Problem> {
    crate::server::respond(|request| async move {
        Ok(Some(request.ledger().set_webhook(&request.viewer().await?, &system, &url.unwrap_or_default()).await?))
    })
    .await
}

#[component]
pub fn WebhooksPage() -> impl IntoView {
    let (set, remove) = (ServerAction::<SetWebhook>::new(), ServerAction::<RemoveSetting>::new());
    let draw = move |(webhooks, systems): (Vec<Listed>, Vec<String>)| {
        let fields = vec![system_field(&systems), field("url", "URL, such as Slack's", "https://hooks.example.com/…")];
        view! {
            {heading()}
            <section class="card stack"><h2>"Webhooks"</h2>{list("webhook", webhooks, remove)}<Refusal of=remove.value() /></section>
            <ServerForm action=set class="card stack">
                <h2>"Set a system's webhook"</h2>
                <p class="muted">"It is told of access requests, decisions, break-glass and unauthorised actions, with a link and no content."</p>
                <div class="fields">{fields}</div>
                <ShownOnce what="This is the secret that its messages are signed with." of=set.value() />
                <div><button>"Save the webhook"</button></div>
            </ServerForm>
        }
        .into_any()
    };
    loaded(move || set.version().get() + remove.version().get(), |_| load_webhooks(), draw)
}
