//! The identity providers that sign people in, and whose tokens count.

use leptos::server;
#[cfg(feature = "ssr")]
use whosent_identity::accounts::approvals;
#[cfg(feature = "ssr")]
use whosent_identity::settings;

use super::setting::SettingRow;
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

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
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

#[server(endpoint = "put-issuer")]
pub async fn put_issuer(issuer: IssuerForm) -> Result<ProposalOutcome, Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        let proposed = approvals::propose_issuer(request.ledger(), &by, issuer.read()?).await?;
        Ok(ProposalOutcome::new(request.address(), proposed.invitation, proposed.approvers))
    })
    .await
}

#[cfg(feature = "ssr")]
impl IssuerForm {
    fn read(self) -> Result<whosent_identity::Issuer, Problem> {
        use super::setting::words;
        let invalid = |problem: &str| Problem::new(400, problem);
        let rules = self.roles.iter().flat_map(|text| text.lines()).filter(|line| !line.trim().is_empty());
        let keys = filled(self.keys).map(|text| text.parse()).transpose();
        let issuer = whosent_identity::Issuer {
            name: filled(self.name).unwrap_or_default(),
            url: filled(self.url).unwrap_or_default(),
            client: filled(self.client_id)
                .map(|id| whosent_identity::OidcClient { id, secret: filled(self.client_secret) }),
            human: filled(self.human).map(|rule| rule.parse()).transpose().map_err(invalid)?,
            roles: rules.map(str::parse).collect::<Result<_, _>>().map_err(invalid)?,
            scopes: words(self.scopes),
            accepts_tokens: self.accepts_tokens.is_some(),
            audience: filled(self.audience),
            vouches_for: words(self.vouches_for),
            keys: keys.map_err(|problem| invalid(&format!("the JWK Set cannot be used: {problem}")))?,
        };
        Ok(issuer.with_default_vouching())
    }
}
