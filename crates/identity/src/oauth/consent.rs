//! The authorization endpoint. What the person consents to there is the directive.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use url::Url;
use whosent_evidence::Timestamp;
use whosent_log::{delegation::directives, tickets};
use whosent_tokens::{
    directive::{Directive, Permission},
    jwt::tools_in,
};

use super::{Client, OAuthError, grant::Code};
use crate::{
    Authority, Error, Resource, Upstream, Viewer, checked_tool, internal, random_id,
    settings::{self, rules},
};

pub const MAX_DIRECTIVE_DAYS: i64 = 90;
const MAX_PERMISSIONS: usize = 200;
const CODE_LIFETIME: TimeDelta = TimeDelta::minutes(2);
/// The length of a SHA-256 value in base64url.
const CHALLENGE_BYTES: usize = 43;

/// What the person chose.
pub struct Consent {
    pub permissions: Vec<Permission>,
    pub until: Timestamp,
}

/// One that has been checked.
#[derive(Serialize, Deserialize)]
pub(crate) struct AuthorizationRequest {
    pub resource: Resource,
    pub(super) client: Client,
    pub(super) redirect_uri: String,
    state: Option<String>,
    challenge: String,
    pub(super) tools: BTreeSet<String>,
}

#[derive(Deserialize)]
struct Query {
    response_type: String,
    client_id: String,
    code_challenge: String,
    code_challenge_method: String,
    redirect_uri: Option<String>,
    state: Option<String>,
    resource: Option<String>,
    scope: Option<String>,
}

impl Authority {
    /// Returns where the browser goes next: to the person's provider, or for a local account back to the agent.
    pub async fn consent(&self, by: &Viewer, query: &str, consent: Consent, browser: &str) -> Result<String, Error> {
        let request = self.authorization_request(query).await?;
        let person = by.person().ok_or(whosent_log::Error::Unauthenticated)?;
        self.choices_of(&person, &request).await?.require_all(&consent.permissions)?;
        let issuer = person.issuer.unwrap_or_default();
        let directive =
            self.draft_directive((&issuer, &person.subject), &request.client.id, &request.resource, consent).await?;
        if issuer != self.ledger.installation() {
            return self.begin_directive(directive, request, browser).await;
        }
        let index = directives::give(&self.ledger, by.actor(), &request.resource.system, &directive).await?;
        self.code_for(request, index).await
    }

    /// Returns the URL that tells the agent's application so.
    pub async fn decline(&self, query: &str) -> Result<String, Error> {
        self.answer(&self.authorization_request(query).await?, ("error", "access_denied"))
    }

    pub async fn draft_directive(
        &self,
        (issuer, subject): (&str, &str),
        agent: &str,
        resource: &Resource,
        Consent { permissions, until }: Consent,
    ) -> Result<Directive, Error> {
        let from = self.ledger.now();
        let invalid = OAuthError::InvalidRequest;
        invalid
            .unless((1..=MAX_PERMISSIONS).contains(&permissions.len()), "choose at least one tool, and at most 200")?;
        permissions.iter().try_for_each(|permission| checked_tool(&permission.tool).map(drop))?;
        let latest = from.plus(TimeDelta::days(MAX_DIRECTIVE_DAYS));
        invalid.unless(from < until && until <= latest, "an authorisation ends in the future, within 90 days")?;
        Ok(Directive {
            log: directives::directable_system(&self.ledger, &resource.system).await?.1,
            issuer: issuer.into(),
            subject: subject.into(),
            agent: agent.into(),
            upstream: resource.upstream.clone(),
            permissions,
            from,
            until,
            salt: random_id()?,
        })
    }

    /// The URL that hands the agent's application its code for a directive that is on record.
    pub(crate) async fn code_for(&self, request: AuthorizationRequest, directive: u64) -> Result<String, Error> {
        self.keep_client(&request.client).await?;
        let system = request.resource.system.clone();
        let redirect_uri = request.redirect_uri.clone();
        let code = Code { system, directive, redirect_uri, challenge: request.challenge.clone() };
        let code = tickets::issue(&self.ledger, &code, self.ledger.now().plus(CODE_LIFETIME)).await?;
        self.answer(&request, ("code", code.expose()))
    }

    /// A fault is shown to the person and never sent on, or anyone who registers could use this to redirect.
    pub(super) async fn authorization_request(&self, query: &str) -> Result<AuthorizationRequest, Error> {
        let invalid = OAuthError::InvalidRequest;
        let query: Query = serde_urlencoded::from_str(query)
            .map_err(|problem| invalid.because(format!("the agent's request is incomplete: {problem}")))?;
        let uses_pkce = query.code_challenge_method == "S256" && query.code_challenge.len() == CHALLENGE_BYTES;
        invalid
            .unless(query.response_type == "code" && uses_pkce, "the agent must ask for a code, with PKCE's S256")?;
        let client = self.client(&query.client_id).await?;
        let client = client.ok_or_else(|| invalid.because("the agent is not registered, or no longer"))?;
        let redirect_uri = client.redirect_uri(query.redirect_uri.as_deref());
        let redirect_uri =
            redirect_uri.ok_or_else(|| invalid.because("the agent did not register that redirect URI"))?;
        let own = client.system.clone().map(|system| Resource { system, upstream: None });
        let resource = query.resource.map_or(own.clone(), |url| self.resource_at(&url));
        let resource = resource.filter(|resource| own.as_ref().is_none_or(|own| own.contains(resource)));
        let resource =
            resource.ok_or_else(|| invalid.because("the resource must be a gateway URL of the agent's system"))?;
        self.require_resource(&resource).await?;
        self.require_welcome(&client, &resource.system).await?;
        let mut tools = tools_in(&query.scope.unwrap_or_default());
        tools.retain(|tool| checked_tool(tool).is_ok());
        Ok(AuthorizationRequest {
            resource,
            client,
            redirect_uri,
            state: query.state,
            challenge: query.code_challenge,
            tools,
        })
    }

    /// A system without an upstream takes no agent that an admin did not register, so none can write to its log.
    pub(super) async fn require_welcome(&self, client: &Client, system: &str) -> Result<(), Error> {
        let is_welcome = match &client.system {
            Some(own) => own == system,
            None => {
                let has_upstream =
                    settings::all::<Upstream>(&self.ledger).await?.iter().any(|one| one.system == system);
                has_upstream && !rules::of_system(&self.ledger, system).await?.registered_agents_only
            }
        };
        OAuthError::UnauthorizedClient
            .unless(is_welcome, "that system takes only the agents that an admin registered for it")
    }

    pub(super) async fn require_resource(&self, resource: &Resource) -> Result<(), Error> {
        let Some(name) = &resource.upstream else { return Ok(()) };
        let upstream = settings::find::<Upstream>(&self.ledger, &Upstream::key_of(&resource.system, name)).await?;
        OAuthError::InvalidTarget.unless(upstream.is_some(), "the gateway has no such upstream")
    }

    fn answer(&self, request: &AuthorizationRequest, outcome: (&str, &str)) -> Result<String, Error> {
        let mut url = Url::parse(&request.redirect_uri).map_err(internal)?;
        let state = request.state.as_deref().map(|state| ("state", state));
        url.query_pairs_mut().extend_pairs([outcome, ("iss", &self.address)]).extend_pairs(state);
        Ok(url.into())
    }
}
