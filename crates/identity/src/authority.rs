//! Whosent as an OAuth issuer: its address, its key, and the resources that its tokens are for.

use std::sync::Arc;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use whosent_evidence::Timestamp;
use whosent_log::{Delegation, Ledger};
use whosent_tokens::{
    jwt::{self, Jwk, KeySet},
    proof::IssuerKey,
};

use crate::{
    Error,
    provider::Providers,
    random_id,
    settings::issuer::{Issuer, checked_provider_url},
    turns::Turns,
};

pub const DEFAULT_TOKEN_SECONDS: u32 = 600;
const GATEWAY: &str = "/gateway/";

#[derive(Clone)]
pub struct Authority {
    pub(crate) ledger: Ledger,
    /// Where people and agents reach the server, with no slash at the end. It is the `iss` of its tokens.
    pub(crate) address: Arc<str>,
    pub(crate) token_lifetime: TimeDelta,
    pub(crate) providers: Arc<Providers>,
    pub(crate) refreshing: Arc<Turns>,
}

/// A system's whole gateway, or one upstream of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resource {
    pub system: String,
    pub upstream: Option<String>,
}

impl Authority {
    pub fn new(ledger: Ledger, address: &str, token_seconds: u32) -> Self {
        let token_lifetime = TimeDelta::seconds(token_seconds.into());
        Self { ledger, address: address.into(), token_lifetime, providers: Arc::default(), refreshing: Arc::default() }
    }

    pub fn keys(&self) -> KeySet {
        self.key().into()
    }

    pub fn url_of(&self, resource: &Resource) -> String {
        let upstream = resource.upstream.as_ref().map(|name| format!("/{name}")).unwrap_or_default();
        format!("{}{GATEWAY}{}{upstream}", self.address, resource.system)
    }

    pub fn http(&self) -> Result<&reqwest::Client, Error> {
        self.providers.http()
    }

    /// Fails unless the issuer answers under its URL. One that only has fixed keys is never asked.
    pub async fn try_issuer(&self, issuer: &Issuer) -> Result<(), Error> {
        if issuer.keys.is_some() && issuer.sign_in().is_none() {
            return Ok(());
        }
        checked_provider_url(&issuer.url)?;
        self.providers.discover(issuer).await.map(drop)
    }

    pub(crate) fn resource_at(&self, url: &str) -> Option<Resource> {
        let path = url.strip_prefix(&*self.address)?.strip_prefix(GATEWAY)?.trim_end_matches('/');
        let (system, upstream) = path.split_once('/').map_or((path, None), |(system, rest)| (system, Some(rest)));
        Some(Resource { system: system.into(), upstream: upstream.map(Into::into) })
    }

    pub(crate) fn key(&self) -> Jwk {
        self.ledger.token_signer().verifying_key().into()
    }

    pub(crate) fn archived_key(&self) -> IssuerKey {
        let issuer = self.address.to_string();
        let jwk = self.key().to_json();
        IssuerKey { issuer, jwk, own: true, vouches_for: vec!["*".into()], human: None }
    }

    /// An access token as in RFC 9068. Claims that are `null` are left out.
    pub(crate) fn sign(&self, claims: impl IntoIterator<Item = Value>, until: Timestamp) -> Result<String, Error> {
        let issued = self.ledger.now().utc().timestamp();
        let expires = until.utc().timestamp();
        let own = json!({"iss": *self.address, "iat": issued, "exp": expires, "jti": random_id()?});
        let all = claims.into_iter().chain([own]).filter_map(|claims| claims.as_object().cloned()).flatten();
        let all = all.collect::<serde_json::Map<_, _>>().into_iter().filter(|(_, value)| !value.is_null());
        Ok(jwt::sign("at+jwt", &all.collect(), self.ledger.token_signer()))
    }
}

impl Resource {
    pub(crate) fn contains(&self, other: &Self) -> bool {
        self.system == other.system && (self.upstream.is_none() || self.upstream == other.upstream)
    }
}

/// RFC 8693's `act` for agents that run from the person outward.
pub(crate) fn actors<'a>(agents: impl IntoIterator<Item = &'a String>) -> Value {
    agents.into_iter().fold(Value::Null, |before, agent| match before {
        Value::Null => json!({"sub": agent}),
        before => json!({"sub": agent, "act": before}),
    })
}

/// `sub` alone does not say whose subject it is. RFC 9493's `sub_id` does, and only a person has one.
pub(crate) fn person_claims(delegation: &Delegation) -> Value {
    json!({"sub_id": delegation.person().map(subject_id)})
}

pub(crate) fn subject_id(person: &whosent_evidence::Person) -> Value {
    json!({"format": "iss_sub", "iss": person.issuer, "sub": person.subject})
}
