//! The token endpoint. Every token that it issues is on record before it leaves.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use whosent_evidence::Timestamp;
use whosent_log::{
    Ticket, TokenOrigin,
    delegation::{directives, lineage, tokens},
    tickets,
};
use whosent_tokens::jwt::{scope_of, tools_in};

use super::{ACCESS_TOKEN_TYPE, Client, OAuthError, TOKEN_EXCHANGE};
use crate::{
    Authority, Error, Issuer, Resource,
    accounts::confirmations,
    authority::{actors, subject_id},
    provider::code_challenge,
    settings,
};

/// The form's fields. Those that no grant here reads are passed over, as RFC 6749 asks.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TokenRequest {
    pub grant_type: String,
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
    pub code: Option<String>,
    pub code_verifier: Option<String>,
    pub redirect_uri: Option<String>,
    pub refresh_token: Option<String>,
    pub subject_token: Option<String>,
    pub subject_token_type: Option<String>,
    pub actor_token: Option<String>,
    pub requested_token_type: Option<String>,
    pub resource: Option<String>,
    pub audience: Option<String>,
    pub scope: Option<String>,
    /// For the revocation endpoint.
    pub token: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct TokenResponse {
    pub access_token: String,
    pub(super) token_type: String,
    pub(super) issued_token_type: String,
    pub(super) expires_in: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) scope: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) refresh_token: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Code {
    pub system: String,
    pub directive: u64,
    pub redirect_uri: String,
    pub challenge: String,
}

/// The most that a new token may be given.
pub(super) struct Rights {
    pub resource: Resource,
    /// `None` for no limit.
    pub tools: Option<BTreeSet<String>>,
    pub until: Timestamp,
}

impl Ticket for Code {
    const KIND: &str = "code";
}

impl Authority {
    pub async fn grant(&self, client: &Client, request: &TokenRequest) -> Result<TokenResponse, Error> {
        let granted = match request.grant_type.as_str() {
            "authorization_code" => self.redeem_code(client, request).await,
            "refresh_token" => self.refresh(client, request).await,
            "client_credentials" => self.own_token(client, request).await,
            TOKEN_EXCHANGE => self.exchange(client, request).await,
            "" => Err(OAuthError::InvalidRequest.because("grant_type is missing")),
            _ => Err(OAuthError::UnsupportedGrantType.because("the metadata lists the grant types")),
        };
        granted.map_err(|error| match error {
            Error::Ledger(whosent_log::Error::Unauthenticated | whosent_log::Error::NotFound(_)) => ended(),
            other => other,
        })
    }

    /// The first token under a directive, for the agent that it names.
    pub async fn directed_token(
        &self,
        client: &Client,
        system: &str,
        index: u64,
        request: &TokenRequest,
    ) -> Result<TokenResponse, Error> {
        let given = directives::find(&self.ledger, system, index).await?;
        let directive = given.directive.clone();
        let is_local = directive.issuer == self.ledger.installation();
        let is_trusted =
            is_local || settings::all::<Issuer>(&self.ledger).await?.iter().any(|one| one.url == directive.issuer);
        if !(given.is_in_force(self.ledger.now())
            && directive.agent == client.id
            && client.added <= directive.from
            && is_trusted)
        {
            return Err(ended());
        }
        let is_confirmed =
            is_local || confirmations::claims_of(&self.ledger, &directive.issuer, &directive.subject).await?.is_some();
        OAuthError::InvalidGrant
            .unless(is_confirmed, "the person's provider has not confirmed them lately; they must sign in again")?;
        self.require_welcome(client, system).await?;
        let resource = Resource { system: system.into(), upstream: directive.upstream.clone() };
        let rights = Rights { resource, tools: Some(directive.tools()), until: directive.until };
        let claims = json!({"sub": directive.subject, "sub_id": subject_id(&given.person), "act": actors([&client.id]), "client_id": client.id});
        let mut response =
            self.issue(claims, self.narrow(rights, request).await?, TokenOrigin::Directive(given.clone())).await?;
        response.refresh_token = Some(self.issue_refresh_token(&given).await?);
        Ok(response)
    }

    async fn redeem_code(&self, client: &Client, request: &TokenRequest) -> Result<TokenResponse, Error> {
        let challenge = code_challenge(required(&request.code_verifier, "code_verifier")?);
        let code = tickets::redeem::<Code>(&self.ledger, required(&request.code, "code")?).await?;
        let code = code.filter(|code| {
            code.challenge == challenge && request.redirect_uri.as_ref().is_none_or(|uri| *uri == code.redirect_uri)
        });
        let code = code.ok_or_else(|| {
            OAuthError::InvalidGrant.because("the code is unknown, used or expired, or its verifier is wrong")
        })?;
        self.directed_token(client, &code.system, code.directive, request).await
    }

    /// For an agent that acts for nobody, and to name it as the actor of an exchange.
    async fn own_token(&self, client: &Client, request: &TokenRequest) -> Result<TokenResponse, Error> {
        let resource = Resource { system: system_of(client)?.into(), upstream: None };
        let rights = self.narrow(Rights { resource, tools: None, until: Timestamp::MAX }, request).await?;
        let claims =
            json!({"sub": client.id, "sub_profile": "ai_agent", "act": actors([&client.id]), "client_id": client.id});
        self.issue(claims, rights, TokenOrigin::Undirected(None)).await
    }

    /// Asking for more than `rights` is refused rather than cut down, so that an agent knows what it holds.
    pub(super) async fn narrow(&self, mut rights: Rights, request: &TokenRequest) -> Result<Rights, Error> {
        for url in [&request.resource, &request.audience].into_iter().flatten() {
            let asked = self.resource_at(url).filter(|asked| rights.resource.contains(asked));
            let within = format!("the token can be only for {}, or an upstream of it", self.url_of(&rights.resource));
            rights.resource = asked.ok_or_else(|| OAuthError::InvalidTarget.because(within))?;
            self.require_resource(&rights.resource).await?;
        }
        let scope = request.scope.as_deref().unwrap_or_default();
        let asked = Some(tools_in(scope)).filter(|asked| !asked.is_empty());
        // A mistyped scope must not leave a token with more than was meant.
        let is_understood = scope.split_whitespace().all(|word| word == "offline_access" || !tools_in(word).is_empty());
        OAuthError::InvalidScope.unless(is_understood, "a scope is tool: and a tool's name")?;
        let is_within = asked.as_ref().zip(rights.tools.as_ref()).is_none_or(|(asked, held)| asked.is_subset(held));
        OAuthError::InvalidScope.unless(is_within, "a token can name only tools that were passed on to it")?;
        rights.tools = asked.or(rights.tools);
        OAuthError::InvalidScope
            .unless(rights.tools.as_ref().is_none_or(|tools| !tools.is_empty()), "no tool is left to pass on")?;
        Ok(rights)
    }

    pub(super) async fn issue(
        &self,
        claims: Value,
        rights: Rights,
        origin: TokenOrigin,
    ) -> Result<TokenResponse, Error> {
        let now = self.ledger.now();
        let scope = rights.tools.map(scope_of);
        let until = rights.until.min(now.plus(self.token_lifetime));
        let access_token = self.sign([claims, json!({"aud": self.url_of(&rights.resource), "scope": scope})], until)?;
        let issuers = settings::all::<Issuer>(&self.ledger).await?;
        let token = self.check(&access_token, &issuers, None, None).await.map_err(|error| match error {
            Error::BadToken { reason, .. } => {
                OAuthError::InvalidGrant.because(format!("the new token would be refused: {reason}"))
            }
            other => other,
        })?;
        let delegation = tokens::record(&self.ledger, &token, origin).await?;
        // Asked once more, so that nothing slips through while an agent or an issuer is being removed.
        if let Some(reason) = lineage::endings_of(&self.ledger, &delegation, token.upstream.as_deref()).await?.fatal {
            return Err(OAuthError::InvalidGrant.because(format!("the grant has ended: {reason}")));
        }
        let expires_in = (delegation.expires().utc() - now.utc()).num_seconds();
        Ok(TokenResponse {
            access_token,
            token_type: "Bearer".into(),
            issued_token_type: ACCESS_TOKEN_TYPE.into(),
            expires_in,
            scope,
            refresh_token: None,
        })
    }
}

pub(super) fn system_of(client: &Client) -> Result<&str, Error> {
    client
        .system
        .as_deref()
        .ok_or_else(|| OAuthError::UnauthorizedClient.because("this grant is for agents that an admin registered"))
}

pub(super) fn required<'a>(field: &'a Option<String>, name: &str) -> Result<&'a str, Error> {
    field.as_deref().map(str::trim).ok_or_else(|| OAuthError::InvalidRequest.because(format!("{name} is missing")))
}

pub(super) fn ended() -> Error {
    OAuthError::InvalidGrant.because("the grant is unknown, used or another client's, or its directive has ended")
}
