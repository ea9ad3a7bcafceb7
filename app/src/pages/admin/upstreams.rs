//! The tool servers behind the gateway, and each system's rules for it.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    heading,
    setting::{Listed, RemoveSetting, list, system_field},
};
use crate::{
    Problem,
    components::{Refusal, ServerForm, field, loaded, secret_field, tick},
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Gateway {
    upstreams: Vec<Listed>,
    /// Each system, whether it refuses undirected calls, and whether it takes only registered agents.
    rules: Vec<(String, bool, bool)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Typed {
    name: Option<String>,
    protocol: String,
    url: Option<String>,
    tools: Option<String>,
    resource_argument: Option<String>,
    timeout: Option<String>,
    header: Option<String>,
    credential: Option<String>,
    exchange_at: Option<String>,
    audience: Option<String>,
    scope: Option<String>,
}

#[server(endpoint = "upstreams")]
async fn load_gateway() -> Result<Gateway, Problem> {
    use whosent_ledger::{Setting, Upstream};
    crate::server::respond(|request| async move {
        let (ledger, authority, by) = (request.ledger(), request.authority(), request.viewer().await?);
        let upstreams = ledger.administered_settings::<Upstream>(&by).await?.into_iter().map(|upstream| {
            let resource =
                whosent_identity::Resource { system: upstream.system.clone(), upstream: Some(upstream.name.clone()) };
            Listed {
                key: upstream.key(),
                terms: upstream.terms(),
                place: authority.url_of(&resource),
                name: upstream.name,
            }
        });
        let mut gateway = Gateway { upstreams: upstreams.collect(), rules: Vec::new() };
        for system in super::system_names(ledger, &by).await? {
            let rules = authority.gateway_rules(&system).await?;
            gateway.rules.push((system, rules.refuses_undirected, rules.registered_agents_only));
        }
        Ok(gateway)
    })
    .await
}

#[server(endpoint = "put-upstream")]
async fn put_upstream(system: String, upstream: Typed) -> Result<(), Problem> {
    crate::server::respond(|request| async move {
        let by = request.viewer().await?;
        Ok(request.ledger().put_upstream(&by, &upstream.read(system)?).await?)
    })
    .await
}

#[server(endpoint = "put-gateway-rules")]
async fn put_rules(system: String, refuses: Option<String>, registered: Option<String>) -> Result<(), Problem> {
    crate::server::respond(|request| async move {
        let (refuses_undirected, registered_agents_only) = (refuses.is_some(), registered.is_some());
        let rules = whosent_ledger::GatewayRules { system, refuses_undirected, registered_agents_only };
        Ok(request.ledger().put_setting(&request.viewer().await?, &rules).await?)
    })
    .await
}

#[cfg(feature = "ssr")]
impl Typed {
    fn read(self, system: String) -> Result<whosent_ledger::Upstream, Problem> {
        use whosent_ledger::{Credential, Target, Upstream};

        use crate::server::filled;
        let credential = match (filled(self.credential), filled(self.exchange_at)) {
            (Some(value), None) => {
                Credential::Stored { name: filled(self.header).unwrap_or("Authorization".into()), value }
            }
            (None, Some(issuer)) => {
                Credential::Exchanged { issuer, audience: filled(self.audience), scope: filled(self.scope) }
            }
            (None, None) => Credential::Fresh,
            (Some(_), Some(_)) => return Err(Problem::new(400, "give a stored credential or an issuer, not both")),
        };
        let (url, timeout) =
            (filled(self.url).unwrap_or_default(), filled(self.timeout).map(|seconds| seconds.parse()));
        let timeout = timeout.transpose().map_err(|_| Problem::new(400, "the timeout is a number of seconds"))?;
        Ok(Upstream {
            system,
            name: filled(self.name).unwrap_or_default(),
            target: if self.protocol == "functions" { Target::Functions(url) } else { Target::Mcp(url) },
            credential,
            tools: super::setting::words(self.tools),
            resource_argument: filled(self.resource_argument),
            timeout_seconds: timeout.unwrap_or(Upstream::DEFAULT_TIMEOUT_SECONDS),
        })
    }
}

#[component]
pub fn UpstreamsPage() -> impl IntoView {
    let (put, remove) = (ServerAction::<PutUpstream>::new(), ServerAction::<RemoveSetting>::new());
    let set_rules = ServerAction::<PutRules>::new();
    let draw = move |Gateway { upstreams, rules }| {
        let systems: Vec<String> = rules.iter().map(|(system, ..)| system.clone()).collect();
        let saved = move || {
            set_rules
                .value()
                .with(|answer| matches!(answer, Some(Ok(()))))
                .then(|| view! { <p class="notice" role="status">"Saved."</p> })
        };
        view! {
            {heading()}
            <section class="card stack"><h2>"Upstreams"</h2>{list("upstream", upstreams, remove)}<Refusal of=remove.value() /></section>
            {form(&systems, put)}
            <section class="card stack">
                <h2>"Rules of each system"</h2>
                {rules.into_iter().map(|rules| rules_form(rules, set_rules)).collect_view()}
                <Refusal of=set_rules.value() />
                {saved}
            </section>
        }
        .into_any()
    };
    loaded(move || put.version().get() + remove.version().get() + set_rules.version().get(), |_| load_gateway(), draw)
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
        field("upstream[tools]", "Tools that the consent page offers", "read_record export_record"),
        field("upstream[resource_argument]", "Argument that names the resource", "id"),
        field("upstream[timeout]", "Seconds to answer", "60"),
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
            <Refusal of=put.value() />
            <div><button>"Save the upstream"</button></div>
        </ServerForm>
    }
    .into_any()
}

fn rules_form((system, refuses, registered): (String, bool, bool), save: ServerAction<PutRules>) -> AnyView {
    let name = system.clone();
    view! {
        <ServerForm action=save class="inline rules">
            <code>{name}</code>
            <input type="hidden" name="system" value=system />
            {tick("refuses", "Refuse a call that no directive covers", refuses)}
            {tick("registered", "Only agents that an admin added", registered)}
            <button>"Save the rules"</button>
        </ServerForm>
    }
    .into_any()
}
