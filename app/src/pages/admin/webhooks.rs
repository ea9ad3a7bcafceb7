//! Where each system's notifications go.

use leptos::prelude::*;

use super::{
    heading,
    setting::{list, system_field},
};
use crate::{
    api::admin::{
        SystemNames,
        setting::{RemoveSetting, SettingRow},
        webhooks::{SetWebhook, load_webhooks},
    },
    components::{FormError, ServerForm, ShownOnce, field, loaded, pager},
};

#[component]
pub fn WebhooksPage() -> impl IntoView {
    let set = ServerAction::<SetWebhook>::new();
    let remove = ServerAction::<RemoveSetting>::new();
    let draw = move |(webhooks, systems): (Vec<SettingRow>, SystemNames)| {
        let fields =
            vec![system_field(&systems.names), field("url", "URL, such as Slack's", "https://hooks.example.com/…")];
        view! {
            {heading()}
            {systems.paging.map(|paging| pager("/admin/webhooks", paging))}
            <section class="card stack"><h2>"Webhooks"</h2>{list("webhook", webhooks, remove)}<FormError of=remove.value() /></section>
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
    let query = crate::pages::query_string();
    loaded(
        move || (query(), set.version().get() + remove.version().get()),
        |(query, _)| load_webhooks(Some(query)),
        draw,
    )
}
