//! The agents that get and exchange tokens.

use leptos::prelude::*;

use super::{
    heading,
    setting::{list, system_field},
};
use crate::{
    api::admin::{
        SystemNames,
        agents::{AddAgent, load_agents},
        setting::{RemoveSetting, SettingRow},
    },
    components::{FormError, ServerForm, ShownOnce, field, loaded, pager},
};

#[component]
pub fn AgentsPage() -> impl IntoView {
    let add = ServerAction::<AddAgent>::new();
    let remove = ServerAction::<RemoveSetting>::new();
    let draw = move |(agents, systems): (Vec<SettingRow>, SystemNames)| {
        let fields = vec![
            system_field(&systems.names),
            field("name", "Name, which is its client id", "researcher"),
            field("redirect_uris", "Redirect URIs, if people direct it", "https://app.example.com/callback"),
        ];
        view! {
            {heading()}
            {systems.paging.map(|paging| pager("/admin/agents", paging))}
            <section class="card stack"><h2>"Agents"</h2>{list("agent", agents, remove)}<FormError of=remove.value() /></section>
            <ServerForm action=add class="card stack">
                <h2>"Add an agent, or replace its secret"</h2>
                <p class="muted">"Only these can be delegated to. A stock MCP client needs no entry: it registers itself, unless the system's rules forbid that."</p>
                <div class="fields">{fields}</div>
                <ShownOnce what="This is the agent's client secret." of=add.value() />
                <div><button>"Make a client secret"</button></div>
            </ServerForm>
        }
        .into_any()
    };
    let query = crate::pages::query_string();
    loaded(move || (query(), add.version().get() + remove.version().get()), |(query, _)| load_agents(Some(query)), draw)
}
