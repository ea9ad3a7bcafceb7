//! The tool servers behind the gateway, and each system's rules for it.

use leptos::server;
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use whosent_identity::settings;
#[cfg(feature = "ssr")]
use whosent_identity::settings::rules;

use super::setting::SettingRow;
#[cfg(feature = "ssr")]
use crate::server::{filled, respond};
use crate::{Problem, api::approvals::ProposalOutcome};

#[derive(Clone, Serialize, Deserialize)]
pub struct Gateway {
    pub upstreams: Vec<SettingRow>,
    pub rules: Vec<Rules>,
    pub paging: Option<crate::api::paging::Paging>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Rules {
    pub system: String,
    pub allows_undirected: bool,
    pub registered_agents_only: bool,
    pub rate: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UpstreamForm {
    pub name: Option<String>,
    pub protocol: String,
    pub url: Option<String>,
    pub tools: Option<String>,
    pub resource_argument: Option<String>,
    pub allow: Option<String>,
    pub timeout: Option<String>,
    pub header: Option<String>,
    pub credential: Option<String>,
    pub exchange_at: Option<String>,
    pub audience: Option<String>,
    pub scope: Option<String>,
}

#[server(endpoint = "upstreams")]
pub async fn load_gateway(query: Option<String>) -> Result<Gateway, Problem> {
    use whosent_identity::Upstream;
    use whosent_log::Setting;
    respond(|request| async move {
        let ledger = request.ledger();
        let authority = request.authority();
        let by = request.viewer().await?;
        let systems = super::system_names(ledger, &by, query).await?;
        let mut all = settings::administered::<Upstream>(ledger, &by).await?;
        all.retain(|one| systems.names.contains(&one.system));
        let upstreams = all.into_iter().map(|upstream| {
            let resource =
                whosent_identity::Resource { system: upstream.system.clone(), upstream: Some(upstream.name.clone()) };
            SettingRow {
                key: upstream.key(),
                terms: upstream.terms(),
                place: authority.url_of(&resource),
                name: upstream.name,
            }
        });
        let mut gateway = Gateway { upstreams: upstreams.collect(), rules: Vec::new(), paging: systems.paging };
        for system in systems.names {
            let rules = rules::of_system(ledger, &system).await?;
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
pub async fn put_upstream(system: String, upstream: UpstreamForm) -> Result<ProposalOutcome, Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        let upstream = upstream.read(system)?;
        let proposed =
            whosent_identity::accounts::approvals::propose_upstream(request.ledger(), &by, &upstream).await?;
        Ok(ProposalOutcome::new(request.address(), None, proposed.approvers))
    })
    .await
}

#[server(endpoint = "put-gateway-rules")]
pub async fn put_rules(
    system: String,
    undirected: Option<String>,
    registered: Option<String>,
    rate: Option<String>,
) -> Result<(), Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        let rate = filled(rate).map(|rate| rate.parse()).transpose();
        let rules = whosent_log::GatewayRules {
            system,
            allows_undirected: undirected.is_some(),
            registered_agents_only: registered.is_some(),
            requests_per_minute: rate.map_err(|_| Problem::new(400, "the requests a minute are a number above 0"))?,
        };
        Ok(rules::put(request.ledger(), &by, &rules).await?)
    })
    .await
}

#[cfg(feature = "ssr")]
impl UpstreamForm {
    fn read(self, system: String) -> Result<whosent_identity::Upstream, Problem> {
        use whosent_identity::{Credential, Target, Upstream};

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
        let url = filled(self.url).unwrap_or_default();
        let timeout = filled(self.timeout).map(|seconds| seconds.parse());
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
