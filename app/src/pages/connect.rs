//! Where `whosent connect` sends a team member, to let their machine record in their name.

use leptos::prelude::*;
use leptos_router::hooks::use_query_map;

use crate::{
    api::connect::{ConnectMachine, connectable},
    components::{Call, PageHeading, ServerForm, loaded},
};

#[component]
pub fn ConnectPage() -> impl IntoView {
    let query = use_query_map();
    let draw = move |systems: Vec<(String, String)>| {
        let key = query.with(|query| query.get("key")).unwrap_or_default();
        let is_connected = RwSignal::new(false);
        let connect = Call::asking::<ConnectMachine>(move |()| _ = is_connected.try_set(true));
        let body = move || {
            match is_connected.get() { true => view! { <p class="notice" role="status">"This machine is connected. Go back to your terminal."</p> }.into_any(),
            _ if systems.is_empty() => {
                view! { <p class="notice warn">"You are a member of no system. An admin can give you the member role."</p> }.into_any()
            }
            _ => form(key.clone(), systems.clone(), connect.clone()),
        }
        };
        view! { <PageHeading title="Connect a machine" /><section class="card stack consent">{body}</section> }
            .into_any()
    };
    loaded(|| (), |()| connectable(), draw)
}

fn form(key: String, systems: Vec<(String, String)>, connect: Call) -> AnyView {
    let code = whosent_document::text::connection_code(&key);
    view! {
        <p class="sentence">"Go on only if you have just run "<code>"whosent connect"</code>" yourself, and it shows the code "<strong>{code}</strong>"."</p>
        <p class="muted">
            "Claude Code and Codex on that machine will then record your prompts, their replies, and each tool call with its \
             arguments and result, in your name. Auditors read the start of each text, with personal data masked. The rest \
             needs a grant, and you can see each use of one under My agents."
        </p>
        <ServerForm call=connect class="inline">
            <input type="hidden" name="key" value=key />
            <label>
                <span>"System"</span>
                <select name="system">{systems.into_iter().map(|(name, title)| view! { <option value=name>{title}</option> }).collect_view()}</select>
            </label>
            <button class="primary">"Connect"</button>
        </ServerForm>
    }
    .into_any()
}
