//! The agents that get and exchange tokens.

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
#[server(endpoint = "agents")]
async fn load_agents() -> Result<(Vec<Listed>, Vec<String>), Problem> {
    crate::server::respond(|request| async move {
        let (ledger, by) = (request.ledger(), request.viewer().await?);
        let listed =
            ledger.administered_settings::<whosent_ledger::Agent>(&by).await?.into_iter().map(|agent| Listed {
                terms: agent.redirect_uris.iter().map(|uri| format!("people return to {uri}")).collect(),
                key: agent.name.clone(),
                name: agent.name,
                place: agent.system,
            });
        Ok((listed.collect(), super::system_names(ledger, &by).await?))
    })
    .await
}

#[server(endpoint = "add-agent")]
async fn add_agent(
    system: String,
    name: Option<String>,
    redirect_uris: Option<String>,
) -> Result<Option<String>, Problem> {
    crate::server::respond(|request| async move {
        let (by, name) = (request.viewer().await?, crate::server::filled(name).unwrap_or_default());
        let uris = redirect_uris.iter().flat_map(|text| text.split_whitespace()).map(Into::into).collect();
        Ok(Some(request.ledger().add_agent(&by, &system, &name, uris).await?.expose().into()))
    })
    .await
}

#[component]
pub fn AgentsPage() -> impl IntoView {
    let (add, remove) = (ServerAction::<AddAgent>::new(), ServerAction::<RemoveSetting>::new());
    let draw = move |(agents, systems): (Vec<Listed>, Vec<String>)| {
        let fields = vec![
            system_field(&systems),
            field("name", "Name, which is its client id", "researcher"),
            field("redirect_uris", "Redirect URIs, if people direct it", "https://app.example.com/callback"),
        ];
        view! {
            {heading()}
            <section class="card stack"><h2>"Agents"</h2>{list("agent", agents, remove)}<Refusal of=remove.value() /></section>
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
    loaded(move || add.version().get() + remove.version().get(), |_| load_agents(), draw)
}
