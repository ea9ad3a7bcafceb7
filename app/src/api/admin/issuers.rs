//! The identity providers that sign people in, and whose tokens count.

use leptos::server;
#[cfg(feature = "ssr")]
use whosent_identity::accounts::approvals;
#[cfg(feature = "ssr")]
use whosent_identity::settings;

use super::setting::{Edited, SettingRow};
#[cfg(feature = "ssr")]
use crate::server::{filled, respond};
use crate::{Problem, api::approvals::ProposalOutcome};

#[server(endpoint = "issuers")]
pub async fn load_issuers() -> Result<Vec<SettingRow>, Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        if !by.administers(None) {
            return Err(Problem::new(403, "this needs the admin role for every system"));
        }
        let issuers = settings::administered::<whosent_identity::Issuer>(request.ledger(), &by).await?;
        let listed = issuers.into_iter().map(|issuer| {
            let uris = issuer.sign_in().map(|_| {
                [
                    format!("its redirect URI is {}", request.authority().callback_url(&issuer.name)),
                    format!("its back-channel logout URI is {}", request.authority().logout_url(&issuer.name)),
                ]
            });
            SettingRow {
                is_fixed: false,
                terms: issuer.terms().into_iter().chain(uris.into_iter().flatten()).collect(),
                key: issuer.name.clone(),
                name: issuer.name,
                place: issuer.url,
            }
        });
        Ok(listed.collect())
    })
    .await
}

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct IssuerForm {
    pub name: Option<String>,
    pub url: Option<String>,
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
    pub human: Option<String>,
    pub roles: Option<String>,
    pub scopes: Option<String>,
    pub accepts_tokens: Option<String>,
    pub audience: Option<String>,
    pub vouches_for: Option<String>,
    pub keys: Option<String>,
}

#[server(endpoint = "issuer")]
pub async fn load_issuer(name: String) -> Result<Edited<IssuerForm>, Problem> {
    respond(|request| async move {
        let (issuer, version) = super::setting::to_edit::<whosent_identity::Issuer>(&request, &name).await?;
        let has_secret = issuer.client.as_ref().is_some_and(|client| client.secret.is_some());
        Ok(Edited { form: IssuerForm::of(issuer), version, has_secret })
    })
    .await
}

#[server(endpoint = "put-issuer")]
pub async fn put_issuer(
    #[server(default)] issuer: IssuerForm,
    version: Option<String>,
) -> Result<ProposalOutcome, Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        by.require_installation_admin()?;
        let mut issuer = issuer.read()?;
        if let Some(old) = super::setting::replaced(&request, &issuer.name, version).await? {
            issuer.keep_secret_of(old).map_err(|error| Problem::from(error).at("issuer[client_secret]"))?;
        }
        for system in issuer.roles.iter().filter_map(|rule| rule.system.as_deref()) {
            let found = whosent_log::heads::named(request.ledger(), system).await;
            found.map_err(|error| Problem::in_field("issuer[roles]", error.to_string()))?;
        }
        let reached = request.authority().try_issuer(&issuer).await;
        reached.map_err(|error| Problem::in_field("issuer[url]", error.to_string()))?;
        let proposed = approvals::propose_issuer(request.ledger(), &by, issuer).await?;
        Ok(ProposalOutcome::new(request.address(), proposed.invitation, proposed.approvers))
    })
    .await
}

#[cfg(feature = "ssr")]
impl IssuerForm {
    fn of(issuer: whosent_identity::Issuer) -> Self {
        Self {
            name: Some(issuer.name),
            url: Some(issuer.url),
            client_id: issuer.client.map(|client| client.id),
            client_secret: None,
            human: issuer.human.map(|rule| rule.to_string()),
            roles: Some(Vec::from_iter(issuer.roles.iter().map(ToString::to_string)).join("\n")),
            scopes: Some(issuer.scopes.join(" ")),
            accepts_tokens: issuer.accepts_tokens.then(String::new),
            audience: issuer.audience,
            vouches_for: Some(issuer.vouches_for.join(" ")),
            keys: issuer.keys.and_then(|keys| serde_json::to_string_pretty(&keys).ok()),
        }
    }

    fn read(self) -> Result<whosent_identity::Issuer, Problem> {
        use super::setting::words;
        let invalid = |field: &'static str| move |problem: &str| Problem::in_field(field, problem);
        let rules = self.roles.iter().flat_map(|text| text.lines()).filter(|line| !line.trim().is_empty());
        let keys = filled(self.keys).map(|text| text.parse()).transpose();
        let issuer = whosent_identity::Issuer {
            name: filled(self.name).unwrap_or_default(),
            url: filled(self.url).unwrap_or_default(),
            client: filled(self.client_id)
                .map(|id| whosent_identity::OidcClient { id, secret: filled(self.client_secret) }),
            human: filled(self.human).map(|rule| rule.parse()).transpose().map_err(invalid("issuer[human]"))?,
            roles: rules.map(str::parse).collect::<Result<_, _>>().map_err(invalid("issuer[roles]"))?,
            scopes: words(self.scopes),
            accepts_tokens: self.accepts_tokens.is_some(),
            audience: filled(self.audience),
            vouches_for: words(self.vouches_for),
            keys: keys.map_err(|problem| invalid("issuer[keys]")(&format!("the JWK Set cannot be used: {problem}")))?,
        };
        Ok(issuer.with_default_vouching())
    }
}
