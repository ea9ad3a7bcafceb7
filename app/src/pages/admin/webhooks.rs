//! Where each system's notifications go.

use leptos::prelude::*;

use super::{
    heading,
    setting::{list, secret_of, system_field},
};
use crate::{
    api::admin::{
        SystemNames,
        setting::SettingRow,
        webhooks::{SetWebhook, load_webhooks},
    },
    components::{Call, Notice, ServerForm, loaded, pager, required_field},
};

#[component]
pub fn WebhooksPage() -> impl IntoView {
    let draw = move |(webhooks, systems): (Vec<SettingRow>, SystemNames)| {
        let set = Call::telling(|SetWebhook { system, .. }, secret: Option<String>| {
            let text = format!("This is the secret that the messages of {system} are signed with.");
            Some(Notice::secret(secret_of("webhook", &system), text, secret?))
        });
        let fields = vec![
            system_field(&systems.names),
            required_field("url", "URL, such as Slack's", "https://hooks.example.com/…"),
        ];
        view! {
            {heading()}
            {systems.paging.map(|paging| pager("/admin/webhooks", paging))}
            <section class="card stack"><h2>"Webhooks"</h2>{list("webhook", webhooks, None)}</section>
            <ServerForm call=set class="card stack">
                <h2>"Set a system's webhook"</h2>
                <p class="muted">"It is told of access requests, decisions, break-glass and unauthorised actions, with a link and no content."</p>
                <div class="fields">{fields}</div>
                <div><button>"Save the webhook"</button></div>
            </ServerForm>
        }
        .into_any()
    };

    loaded(crate::pages::query_string(), |query| load_webhooks(Some(query)), draw)
}
