//! The agents that get and exchange tokens.

use leptos::prelude::*;

use super::{
    heading,
    setting::{edited_key, editing, list, secret_of, system_field},
};
use crate::{
    api::admin::{
        SystemNames,
        agents::{AddAgent, EditAgent, load_agent, load_agents},
        setting::{Edited, SettingRow},
    },
    components::{Call, Notice, ServerForm, filled_field, hidden, loaded, pager, required_field},
};

const PATH: &str = "/admin/agents";

#[component]
pub fn AgentsPage() -> impl IntoView {
    let query = crate::pages::query_string();
    let key = edited_key();
    let load = async |(query, key): (String, Option<String>)| match key {
        Some(name) => load_agent(name).await.map(Err),
        None => load_agents(Some(query)).await.map(Ok),
    };
    let draw = |answer: Result<_, _>| view! { {heading()} {answer.map_or_else(editor, all)} }.into_any();
    loaded(move || (query(), key()), load, draw)
}

fn all((agents, systems): (Vec<SettingRow>, SystemNames)) -> AnyView {
    let fields = vec![
        system_field(&systems.names),
        required_field("name", "Name, which is its client id", "researcher"),
        redirect_uris(None),
    ];
    view! {
        {systems.paging.map(|paging| pager(PATH, paging))}
        <section class="card stack"><h2>"Agents"</h2>{list("agent", agents, Some(PATH))}</section>
        <ServerForm call=new_secret() class="card stack">
            <h2>"Add an agent"</h2>
            <p class="muted">"Only these can be delegated to. A stock MCP client needs no entry: it registers itself, unless the system's rules forbid that."</p>
            <div class="fields">{fields}</div>
            <div><button>"Make a client secret"</button></div>
        </ServerForm>
    }
    .into_any()
}

fn editor(Edited { form: (system, name, uris), version, .. }: Edited<(String, String, String)>) -> AnyView {
    let save = Call::telling(|sent: EditAgent, ()| Some(Notice::text(format!("The agent {} is saved.", sent.name))));
    let edit = vec![
        editing(format!("The agent {name} of {system}"), &version, PATH),
        hidden("name", &name),
        redirect_uris(Some(uris.clone())),
    ];
    let replace = vec![
        hidden("system", system),
        hidden("name", &name),
        hidden("redirect_uris", uris),
        hidden("version", version),
    ];
    let question = format!("Replace the secret of {name}? The present one stops working at once.");
    view! {
        <ServerForm call=save class="card stack">{edit}<div><button class="primary">"Save the agent"</button></div></ServerForm>
        <ServerForm call=new_secret() class="card" question=question>{replace}<button>"Replace its secret"</button></ServerForm>
    }
    .into_any()
}

fn redirect_uris(value: Option<String>) -> AnyView {
    filled_field("redirect_uris", "Redirect URIs, if people direct it", "https://app.example.com/callback", value)
}

fn new_secret() -> Call {
    Call::telling(|sent: AddAgent, secret: Option<String>| {
        let name = sent.name.unwrap_or_default();
        Some(Notice::secret(
            secret_of("agent", &name),
            format!("This is the client secret of the agent {name}."),
            secret?,
        ))
    })
}
