//! The tool servers behind the gateway, and each system's rules for it.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    heading,
    setting::{Listed, RemoveSetting, list, system_field},
};
use crate::{
    Problem,
    components::{Refusal, ServerForm, field, lines_field, loaded, secret_field, tick},
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Gateway {
    upstreams: Vec<Listed>,
    rules: Vec<Rules>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Rules {
    system: String,
    allows_undirected: bool,
    registered_agents_only: bool,
    rate: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Typed {
    name: Option<String>,
    protocol: String,
    url: Option<String>,
    tools: Option<String>,
    resource_argument: Option<String>,
    allow: Option<String>,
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
            let rules = ledger.gateway_rules(&system).await?;
            gateway.rules.push(Rules {
                system,
                allows_undirected: rules.allows_undirected,
                registered_agents_only: rules.registered_agents_only,
                rate: rules.rate().get(),
            });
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
async fn put_rules(
    system: String,
    undirected: Option<String>,
    registered: Option<String>,
    rate: Option<String>,
) -> Result<(), Problem> {
    crate::server::respond(|request| async move {
        let by = request.viewer().await?;
        let rate = crate::server::filled(rate).map(|rate| rate.parse()).transpose();
        let rules = whosent_ledger::GatewayRules {
            system,
            allows_undirected: undirected.is_some(),
            registered_agents_only: registered.is_some(),
            requests_per_minute: rate.map_err(|_| Problem::new(400, "the requests a minute are a number above 0"))?,
        };
        Ok(request.ledger().put_gateway_rules(&by, &rules).await?)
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
        let target = if self.protocol == "functions" { Target::Functions(url) } else { Target::Mcp(url) };
        let lines = |field: Option<String>| -> Vec<String> {
            field.unwrap_or_default().lines().filter_map(|line| filled(Some(line.into()))).collect()
        };
        let allowances: Result<_, String> = lines(self.allow).iter().map(|line| line.parse()).collect();
        let mut upstream = Upstream {
            credential,
            tools: super::setting::words(self.tools),
            timeout_seconds: timeout.unwrap_or(Upstream::DEFAULT_TIMEOUT_SECONDS),
            allowances: allowances.map_err(|problem| Problem::new(400, problem))?,
            ..Upstream::new(&system, &filled(self.name).unwrap_or_default(), target)
        };
        lines(self.resource_argument).iter().try_for_each(|line| upstream.add_resource_argument(line))?;
        Ok(upstream)
    }
}

#[component]
pub fn UpstreamsPage() -> impl IntoView {
    let (put, remove) = (ServerAction::<PutUpstream>::new(), ServerAction::<RemoveSetting>::new());
    let set_rules = ServerAction::<PutRules>::new();
    let draw = move |Gateway { upstreams, rules }| {
        let systems: Vec<String> = rules.iter().map(|rules| rules.system.clone()).collect();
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
            <Refusal of=put.value() />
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
