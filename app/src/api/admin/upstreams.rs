//! The tool servers behind the gateway, and each system's rules for it.

use leptos::server;
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use whosent_identity::settings;
#[cfg(feature = "ssr")]
use whosent_identity::settings::rules;

use super::setting::{Edited, SettingRow};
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
    pub version: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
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
    pub forgets_credential: Option<String>,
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
                is_fixed: upstream.url().is_none(),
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
                version: settings::version_of(ledger, &rules)?,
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

/// Its form comes with its system.
#[server(endpoint = "upstream")]
pub async fn load_upstream(key: String) -> Result<Edited<(String, UpstreamForm)>, Problem> {
    respond(|request| async move {
        let (upstream, version) = super::setting::to_edit::<whosent_identity::Upstream>(&request, &key).await?;
        let form = (upstream.system.clone(), UpstreamForm::of(upstream)?);
        Ok(Edited { has_secret: form.1.header.is_some(), form, version })
    })
    .await
}

#[server(endpoint = "put-upstream")]
pub async fn put_upstream(
    system: String,
    upstream: UpstreamForm,
    version: Option<String>,
) -> Result<ProposalOutcome, Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        let key = whosent_identity::Upstream::key_of(&system, &filled(upstream.name.clone()).unwrap_or_default());
        let old = super::setting::replaced(&request, &key, version).await?;
        let upstream = upstream.read(system, old)?;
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
    version: Option<String>,
) -> Result<(), Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        if by.administers(Some(&system)) {
            let now = settings::version_of(request.ledger(), &rules::of_system(request.ledger(), &system).await?)?;
            if version.is_some_and(|seen| seen != now) {
                return Err(Problem::changed_meanwhile("system's set of rules"));
            }
        }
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
    fn of(upstream: whosent_identity::Upstream) -> Result<Self, Problem> {
        use whosent_identity::{Credential, Target};

        let (protocol, url) = match upstream.target {
            Target::Mcp(url) => ("mcp", url),
            Target::Functions(url) => ("functions", url),
            Target::Command(_) => {
                return Err(Problem::new(403, "a command can be changed only at the command line"));
            }
        };
        let own_arguments =
            upstream.resource_arguments.iter().map(|(tool, names)| format!("{tool}={}", names.join(",")));
        let form = Self {
            name: Some(upstream.name),
            protocol: protocol.into(),
            url: Some(url),
            tools: Some(upstream.tools.join(" ")),
            resource_argument: Some(
                Vec::from_iter(upstream.resource_argument.into_iter().chain(own_arguments)).join("\n"),
            ),
            allow: Some(Vec::from_iter(upstream.allowances.iter().map(ToString::to_string)).join("\n")),
            timeout: Some(upstream.timeout_seconds.to_string()),
            ..Self::default()
        };
        Ok(match upstream.credential {
            Credential::Fresh => form,
            Credential::Stored { name, .. } => Self { header: Some(name), ..form },
            Credential::Exchanged { issuer, audience, scope } => {
                Self { exchange_at: Some(issuer), audience, scope, ..form }
            }
        })
    }

    fn read(
        self,
        system: String,
        old: Option<whosent_identity::Upstream>,
    ) -> Result<whosent_identity::Upstream, Problem> {
        use whosent_identity::{Credential, Target, Upstream};

        let url = filled(self.url).unwrap_or_default();
        let target = if self.protocol == "functions" { Target::Functions(url) } else { Target::Mcp(url) };
        let plain = Upstream::new(&system, &filled(self.name).unwrap_or_default(), target);
        let exchange_at = filled(self.exchange_at);
        let stored = match (filled(self.credential), old) {
            (None, Some(old)) if self.forgets_credential.is_none() && exchange_at.is_none() => {
                plain.stored_credential_of(old).map_err(|error| Problem::from(error).at("upstream[credential]"))?
            }
            (typed, _) => typed,
        };
        let credential = match (stored, exchange_at) {
            (Some(value), None) => {
                Credential::Stored { name: filled(self.header).unwrap_or("Authorization".into()), value }
            }
            (None, Some(issuer)) => {
                Credential::Exchanged { issuer, audience: filled(self.audience), scope: filled(self.scope) }
            }
            (None, None) => Credential::Fresh,
            (Some(_), Some(_)) => return Err(Problem::new(400, "give a stored credential or an issuer, not both")),
        };
        let timeout = filled(self.timeout).map(|seconds| seconds.parse());
        let timeout = timeout
            .transpose()
            .map_err(|_| Problem::in_field("upstream[timeout]", "the timeout is a number of seconds"))?;
        let lines = |field: Option<String>| -> Vec<String> {
            field.unwrap_or_default().lines().filter_map(|line| filled(Some(line.into()))).collect()
        };
        let allowances: Result<_, String> = lines(self.allow).iter().map(|line| line.parse()).collect();
        let mut upstream = Upstream {
            credential,
            tools: super::setting::words(self.tools),
            timeout_seconds: timeout.unwrap_or(Upstream::DEFAULT_TIMEOUT_SECONDS),
            allowances: allowances.map_err(|problem| Problem::in_field("upstream[allow]", problem))?,
            ..plain
        };
        lines(self.resource_argument).iter().try_for_each(|line| upstream.add_resource_argument(line))?;
        Ok(upstream)
    }
}
