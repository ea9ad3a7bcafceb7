//! The tool servers behind the gateway, and each system's rules for it.

use leptos::prelude::*;

use super::{
    heading,
    setting::{list, system_field},
};
use crate::{
    api::admin::{
        setting::RemoveSetting,
        upstreams::{Gateway, PutRules, PutUpstream, Rules, load_gateway},
    },
    components::{FormError, ServerForm, field, lines_field, loaded, pager, secret_field, tick},
};

#[component]
pub fn UpstreamsPage() -> impl IntoView {
    let put = ServerAction::<PutUpstream>::new();
    let remove = ServerAction::<RemoveSetting>::new();
    let set_rules = ServerAction::<PutRules>::new();
    let draw = move |Gateway { upstreams, rules, paging }| {
        let systems: Vec<String> = rules.iter().map(|rules| rules.system.clone()).collect();
        let saved = move || {
            set_rules
                .value()
                .with(|answer| matches!(answer, Some(Ok(()))))
                .then(|| view! { <p class="notice" role="status">"Saved."</p> })
        };
        view! {
            {heading()}
            {paging.map(|paging| pager("/admin/upstreams", paging))}
            <section class="card stack"><h2>"Upstreams"</h2>{list("upstream", upstreams, remove)}<FormError of=remove.value() /></section>
            {form(&systems, put)}
            <section class="card stack">
                <h2>"Rules of each system"</h2>
                {rules.into_iter().map(|rules| rules_form(rules, set_rules)).collect_view()}
                <FormError of=set_rules.value() />
                {saved}
            </section>
        }
        .into_any()
    };
    let query = crate::pages::query_string();
    let changes = move || put.version().get() + remove.version().get() + set_rules.version().get();
    loaded(move || (query(), changes()), |(query, _)| load_gateway(Some(query)), draw)
}

fn form(systems: &[String], put: ServerAction<PutUpstream>) -> AnyView {
    let protocol = view! {
        <label>
            <span>"Protocol"</span>
            <select name="upstream[protocol]"><option value="mcp">"MCP"</option><option value="functions">"Function calls"</option></select>
        </label>
    };
    let target = vec![
        system_field(systems),
        field("upstream[name]", "Name", "crm"),
        protocol.into_any(),
        field("upstream[url]", "URL", "https://crm.example.com/mcp"),
        field("upstream[tools]", "Tools to offer, if it lists none itself", "read_record export_record"),
        field("upstream[timeout]", "Seconds to answer", "60"),
        lines_field(
            "upstream[allow]",
            "Who may use it beside the system's members, one on a line",
            "groups=sales [read_record]\nada\nagent:nightly",
            String::new(),
        ),
        lines_field(
            "upstream[resource_argument]",
            "The argument that names the resource, and a line for each tool that has others",
            "id\nmove_record=from,to",
            String::new(),
        ),
    ];
    let credential = vec![
        secret_field("upstream[credential]", "Stored credential, as the header's value"),
        field("upstream[header]", "Its header", "Authorization"),
        field("upstream[exchange_at]", "Or exchange at the issuer", "corp"),
        field("upstream[audience]", "For the audience", "The URL, as the resource"),
        field("upstream[scope]", "With the scope", ""),
    ];
    view! {
        <ServerForm action=put class="card stack">
            <h2>"Add or replace an upstream"</h2>
            <div class="fields">{target}</div>
            <p class="muted">"It is sent a fresh token for each request, unless you choose otherwise here. A command on standard input and output is added with "<code>"whosent upstream add"</code>"."</p>
            <div class="fields">{credential}</div>
            {crate::pages::approvals::outcome("", put.value())}
            <div><button>"Save the upstream"</button></div>
        </ServerForm>
    }
    .into_any()
}

fn rules_form(
    Rules { system, allows_undirected, registered_agents_only, rate }: Rules,
    save: ServerAction<PutRules>,
) -> AnyView {
    let name = system.clone();
    view! {
        <ServerForm action=save class="inline rules">
            <code>{name}</code>
            <input type="hidden" name="system" value=system />
            {tick("undirected", "Let a call that no directive covers run", allows_undirected)}
            {tick("registered", "Only agents that an admin added", registered_agents_only)}
            <label><span>"Requests a minute, for each person"</span><input name="rate" type="number" min="1" value=rate /></label>
            <button>"Save the rules"</button>
        </ServerForm>
    }
    .into_any()
}
