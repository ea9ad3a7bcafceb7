//! RFC 8693: an agent passes on what it holds, or less.

use serde_json::Value;
use whosent_log::TokenOrigin;
use whosent_tokens::jwt::narrowed;

use super::{
    ACCESS_TOKEN_TYPE, Client, OAuthError, TokenRequest, TokenResponse,
    grant::{Rights, required, system_of},
};
use crate::{
    Admitted, Authority, Error, Resource,
    authority::{actors, person_claims},
};

const JWT_TYPE: &str = "urn:ietf:params:oauth:token-type:jwt";
/// Each nests the claims one deeper.
const MAX_AGENTS: usize = 32;

impl Authority {
    /// The new actor is the agent of `actor_token`, or else the client.
    pub(super) async fn exchange(&self, client: &Client, request: &TokenRequest) -> Result<TokenResponse, Error> {
        let invalid = OAuthError::InvalidRequest;
        let types = [
            Some(required(&request.subject_token_type, "subject_token_type")?),
            request.requested_token_type.as_deref(),
        ];
        let are_known = types.iter().flatten().all(|name| [ACCESS_TOKEN_TYPE, JWT_TYPE].contains(name));
        invalid.unless(are_known, "only access tokens are exchanged")?;
        let subject = self.presented("subject_token", &request.subject_token, client).await?;
        let delegation = &subject.delegation;
        let chain = &subject.token.chain;
        let holder = delegation.agents().last();
        let actor = match request.actor_token {
            Some(_) => self.actor(request, client, &subject.token.system).await?,
            None => client.id.clone(),
        };
        let is_party = holder == Some(&client.id) || (actor == client.id && system_of(client).is_ok());
        OAuthError::UnauthorizedClient
            .unless(is_party, "the client must hold the token, or be a registered agent that is to")?;
        let is_hop = holder != Some(&actor);
        invalid.unless(delegation.agents().len() < MAX_AGENTS, "a chain has at most 32 agents")?;

        // The token before is linked through the log. Stapled in, it could be taken out and used with its wider rights.
        let mut claims = person_claims(delegation);
        claims["sub"] = chain.subject().into();
        claims["sub_profile"] = chain.person().map_or("ai_agent".into(), |_| Value::Null);
        claims["client_id"] = actor.as_str().into();
        claims["act"] = actors(delegation.agents().iter().chain(is_hop.then_some(&actor)));
        let directed = delegation.directive().map(|given| given.directive.tools());
        let resource = Resource { system: subject.token.system.clone(), upstream: subject.token.upstream.clone() };
        let rights =
            Rights { resource, tools: narrowed(delegation.scope().cloned(), directed), until: delegation.expires() };
        self.issue(claims, self.narrow(rights, request).await?, TokenOrigin::Token(subject.delegation)).await
    }

    async fn actor(&self, request: &TokenRequest, client: &Client, system: &str) -> Result<String, Error> {
        let Admitted { delegation, token, .. } = self.presented("actor_token", &request.actor_token, client).await?;
        let is_agents_own = token.keys.iter().all(|key| key.own)
            && delegation.person().is_none()
            && delegation.agents() == [token.chain.subject()];
        let problem = "actor_token must come from client_credentials, for an agent of the same system";
        OAuthError::InvalidRequest.unless(is_agents_own && token.system == system, problem)?;
        Ok(token.chain.subject().into())
    }

    async fn presented(&self, name: &str, field: &Option<String>, client: &Client) -> Result<Admitted, Error> {
        self.admit(required(field, name)?, client.system.as_deref(), None).await.map_err(|error| match error {
            Error::BadToken { reason, .. } => {
                OAuthError::InvalidRequest.because(format!("{name} is refused: {reason}"))
            }
            other => other,
        })
    }
}
