//! Where each system's notifications go.

use leptos::prelude::*;
use whosent_analysis::Topic;

use super::{
    heading,
    setting::{edited_key, editing, list, secret_of, system_field},
};
use crate::{
    api::admin::{
        SystemNames,
        setting::{Edited, SettingRow},
        webhooks::{AddWebhook, EditWebhook, WebhookForm, load_webhook, load_webhooks},
    },
    components::{Call, Notice, ServerForm, field, hidden, loaded, pager, required_field, topic_ticks},
};

const PATH: &str = "/admin/webhooks";
const TOLD_OF: &str = "It is told of";

#[component]
pub fn WebhooksPage() -> impl IntoView {
    let query = crate::pages::query_string();
    let key = edited_key();
    let load = async |(query, key): (String, Option<String>)| match key {
        Some(key) => load_webhook(key).await.map(Err),
        None => load_webhooks(Some(query)).await.map(Ok),
    };
    let draw = |answer: Result<_, _>| view! { {heading()} {answer.map_or_else(editor, all)} }.into_any();
    loaded(move || (query(), key()), load, draw)
}

fn all((webhooks, systems): (Vec<SettingRow>, SystemNames)) -> AnyView {
    let add = Call::telling(|_: AddWebhook, (key, secret): (String, String)| {
        let text = format!("This is the secret that the messages of the webhook {key} are signed with.");
        Some(Notice::secret(secret_of("webhook", &key), text, secret))
    });
    let fields = vec![
        system_field(&systems.names),
        field("name", "Name, if the system has several", "security"),
        required_field("url", "URL, such as Slack's", "https://hooks.example.com/…"),
    ];
    view! {
        {systems.paging.map(|paging| pager(PATH, paging))}
        <section class="card stack"><h2>"Webhooks"</h2>{list("webhook", webhooks, Some(PATH))}</section>
        <ServerForm call=add class="card stack">
            <h2>"Add a webhook"</h2>
            <p class="muted">"A message says that something happened and has a link. It holds no content."</p>
            <div class="fields">{fields}</div>
            {topic_ticks(TOLD_OF, Topic::FOR_WEBHOOKS, &Topic::FOR_WEBHOOKS.into())}
            <div><button>"Add the webhook"</button></div>
        </ServerForm>
    }
    .into_any()
}

fn editor(Edited { form: WebhookForm { key, host, topics }, version, .. }: Edited<WebhookForm>) -> AnyView {
    let save = Call::telling(|sent: EditWebhook, ()| Some(Notice::text(format!("The webhook {} is saved.", sent.key))));
    let fields = vec![
        editing(format!("The webhook {key}, at {host}"), &version, PATH),
        hidden("key", key),
        field("url", "A new URL, or nothing to keep the present one", ""),
        topic_ticks(TOLD_OF, Topic::FOR_WEBHOOKS, &topics),
    ];
    view! { <ServerForm call=save class="card stack">{fields}<div><button class="primary">"Save the webhook"</button></div></ServerForm> }.into_any()
}
