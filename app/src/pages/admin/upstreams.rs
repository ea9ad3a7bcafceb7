//! The tool servers behind the gateway, and each system's rules for it.

use leptos::prelude::*;

use super::{
    heading,
    setting::{edited_key, editing, list, system_field},
};
use crate::{
    api::{
        admin::{
            setting::Edited,
            upstreams::{Gateway, PutRules, PutUpstream, Rules, UpstreamForm, load_gateway, load_upstream},
        },
        approvals::ProposalOutcome,
    },
    components::{
        Call, Notice, ServerForm, choice_field, filled_field, hidden, lines_field, loaded, pager, required_field,
        secret_field, tick,
    },
};

const PATH: &str = "/admin/upstreams";

#[component]
pub fn UpstreamsPage() -> impl IntoView {
    let query = crate::pages::query_string();
    let key = edited_key();
    let load = async |(query, key): (String, Option<String>)| match key {
        Some(key) => load_upstream(key).await.map(Err),
        None => load_gateway(Some(query)).await.map(Ok),
    };
    let draw = |answer: Result<_, _>| view! { {heading()} {answer.map_or_else(editor, all)} }.into_any();
    loaded(move || (query(), key()), load, draw)
}

fn all(Gateway { upstreams, rules, paging }: Gateway) -> AnyView {
    let systems: Vec<String> = rules.iter().map(|rules| rules.system.clone()).collect();
    let which = vec![system_field(&systems), required_field("upstream[name]", "Name", "crm")];
    view! {
        {paging.map(|paging| pager(PATH, paging))}
        <section class="card stack"><h2>"Upstreams"</h2>{list("upstream", upstreams, Some(PATH))}</section>
        {form(view! { <h2>"Add an upstream"</h2> }.into_any(), which, UpstreamForm::default(), false)}
        <section class="card stack"><h2>"Rules of each system"</h2>{rules.into_iter().map(rules_form).collect_view()}</section>
    }
    .into_any()
}

fn editor(Edited { form: (system, old), version, has_secret }: Edited<(String, UpstreamForm)>) -> AnyView {
    let name = old.name.clone().unwrap_or_default();
    let title = editing(format!("The upstream {name} of {system}"), &version, PATH);
    form(title, vec![hidden("system", system), hidden("upstream[name]", name)], old, has_secret)
}

/// `target` begins with the fields that say which upstream it is.
fn form(title: AnyView, mut target: Vec<AnyView>, old: UpstreamForm, has_secret: bool) -> AnyView {
    let protocols = vec![("mcp".into(), "MCP".into()), ("functions".into(), "Function calls".into())];
    target.extend([
        choice_field("upstream[protocol]", "Protocol", protocols, &old.protocol),
        filled_field("upstream[url]", "URL", "https://crm.example.com/mcp", old.url),
        filled_field(
            "upstream[tools]",
            "Tools to offer, if it lists none itself",
            "read_record export_record",
            old.tools,
        ),
        filled_field("upstream[timeout]", "Seconds to answer", "60", old.timeout),
        lines_field(
            "upstream[allow]",
            "Who may use it beside the system's members, one on a line",
            "groups=sales [read_record]\nada\nagent:nightly",
            old.allow.unwrap_or_default(),
        ),
        lines_field(
            "upstream[resource_argument]",
            "The argument that names the resource, and a line for each tool that has others",
            "id\nmove_record=from,to",
            old.resource_argument.unwrap_or_default(),
        ),
    ]);
    let stored =
        if has_secret { "Stored credential, if it is a new one" } else { "Stored credential, as the header's value" };
    let mut credential = vec![
        secret_field("upstream[credential]", stored),
        filled_field("upstream[header]", "Its header", "Authorization", old.header),
        filled_field("upstream[exchange_at]", "Or exchange at the issuer", "corp", old.exchange_at),
        filled_field("upstream[audience]", "For the audience", "The URL, as the resource", old.audience),
        filled_field("upstream[scope]", "With the scope", "", old.scope),
    ];
    credential.extend(
        has_secret.then(|| tick("upstream[forgets_credential]", "Delete the credential that is stored", false)),
    );
    let put = Call::telling(|_: PutUpstream, outcome: ProposalOutcome| {
        outcome.notice("").or(Some(Notice::text("The upstream is saved.")))
    });
    view! {
        <ServerForm call=put class="card stack">
            {title}
            <div class="fields">{target}</div>
            <p class="muted">"It is sent a fresh token for each request, unless you choose otherwise here. A command on standard input and output is added with "<code>"whosent upstream add"</code>"."</p>
            <div class="fields">{credential}</div>
            <div><button>"Save the upstream"</button></div>
        </ServerForm>
    }
    .into_any()
}

fn rules_form(Rules { system, allows_undirected, registered_agents_only, rate, version }: Rules) -> AnyView {
    let name = system.clone();
    let save = Call::telling(|sent: PutRules, ()| Some(Notice::text(format!("Saved the rules of {}.", sent.system))));
    view! {
        <ServerForm call=save class="inline rules">
            <code>{name}</code>
            {hidden("system", system)}
            {hidden("version", version)}
            {tick("undirected", "Let a call that no authorisation covers run", allows_undirected)}
            {tick("registered", "Only agents that an admin added", registered_agents_only)}
            <label><span>"Requests a minute, for each person"</span><input name="rate" type="number" min="1" value=rate /></label>
            <button>"Save the rules"</button>
        </ServerForm>
    }
    .into_any()
}
