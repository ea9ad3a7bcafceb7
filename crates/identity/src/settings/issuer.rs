//! Identity providers, and what each is trusted with.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;
use whosent_log::{Error, Setting, names::checked_name};
use whosent_tokens::jwt::{ClaimRule, KeySet};

use super::{Administered, is_loopback, require};
use crate::{roles::Role, viewer::Viewer};

/// An outside identity provider.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Issuer {
    pub name: String,
    /// The exact text of `iss`.
    pub url: String,
    pub client: Option<OidcClient>,
    /// What marks a human. People sign in only at an issuer that has this rule.
    pub human: Option<ClaimRule>,
    pub roles: Vec<RoleRule>,
    /// Asked for at sign-in, beside `openid profile email`.
    pub scopes: Vec<String>,
    /// Whether agents may present its access tokens.
    pub accepts_tokens: bool,
    /// Stands for the whole gateway in those tokens, at a provider that cannot name a URL as the audience.
    pub audience: Option<String>,
    /// The subjects for which it may start a chain.
    pub vouches_for: Vec<String>,
    /// In place of those that discovery would find.
    pub keys: Option<KeySet>,
}

/// Whosent's registration at a provider.
#[derive(Clone, Serialize, Deserialize)]
pub struct OidcClient {
    pub id: String,
    pub secret: Option<String>,
}

/// `ROLE[@SYSTEM]:CLAIM=VALUE`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RoleRule {
    pub role: Role,
    pub system: Option<String>,
    pub when: ClaimRule,
}

impl Issuer {
    /// An issuer that signs people in vouches for them all unless told otherwise; any other, for nobody.
    pub fn with_default_vouching(mut self) -> Self {
        if self.vouches_for.is_empty() && self.human.is_some() {
            self.vouches_for = vec!["*".into()];
        }
        self
    }

    /// For an edit that gives no new secret. Another URL does not get the old one, or an admin could have it sent there.
    pub fn keep_secret_of(&mut self, old: Self) -> Result<(), Error> {
        let Some(client) = self.client.as_mut().filter(|client| client.secret.is_none()) else { return Ok(()) };
        client.secret = old.client.and_then(|client| client.secret);
        require(
            client.secret.is_none() || self.url == old.url,
            "give the client secret again, since the URL has changed",
        )
    }

    pub fn sign_in(&self) -> Option<(&OidcClient, &ClaimRule)> {
        self.client.as_ref().zip(self.human.as_ref())
    }

    /// Whether putting it in the place of `old` could change who signs in, as whom, or what they then read.
    pub(crate) fn changes_sign_in(&self, old: Option<&Self>) -> bool {
        // The secret decides none of that, and a member reads nobody else's records.
        let terms = |issuer: &Self| {
            let (client, human) = issuer.sign_in()?;
            let roles: Vec<&RoleRule> = issuer.roles.iter().filter(|rule| rule.role != Role::Member).collect();
            Some(json!([issuer.url, client.id, human, roles, issuer.scopes, issuer.keys, issuer.vouches_for]))
        };
        terms(self).is_some_and(|new| Some(new) != old.and_then(terms))
    }

    /// What it is trusted with, a line each.
    pub fn terms(&self) -> Vec<String> {
        let sign_in =
            self.sign_in().map(|(client, human)| format!("signs in humans by {human}, as client {}", client.id));
        let audience = self.audience.as_ref().map(|audience| format!(", also for the audience {audience}"));
        let tokens =
            self.accepts_tokens.then(|| format!("its access tokens are accepted{}", audience.unwrap_or_default()));
        let vouching = match self.vouches_for.as_slice() {
            [] => "may only continue a chain".into(),
            [all] if all == "*" => "vouches for all its subjects".into(),
            subjects => format!("vouches for {}", subjects.join(", ")),
        };
        let keys = self.keys.as_ref().map(|keys| format!("has the fixed keys {}", keys.thumbprints().join(", ")));
        let roles = self.roles.iter().map(|rule| format!("gives the role {rule}"));
        let scopes = (!self.scopes.is_empty()).then(|| format!("is asked for the scopes {}", self.scopes.join(", ")));
        [sign_in, scopes, tokens, Some(vouching), keys].into_iter().flatten().chain(roles).collect()
    }
}

impl Setting for Issuer {
    const KIND: &str = "issuer";

    fn key(&self) -> String {
        self.name.clone()
    }
}

impl Administered for Issuer {
    fn system(&self) -> Option<&str> {
        None
    }

    fn check(&self, by: &Viewer, others: &[Self]) -> Result<(), Error> {
        if self.sign_in().is_some() && !by.is_cleared() {
            return Err(Error::Forbidden("an issuer that signs people in must pass the check for approval".into()));
        }
        checked_name("issuer", &self.name)?;
        checked_provider_url(&self.url)?;
        require(others.iter().all(|other| other.url != self.url), "another issuer has that URL")?;
        require(self.client.is_some() || self.human.is_none(), "signing people in needs a client id")?;
        require(
            self.client.iter().flat_map(|client| &client.secret).all(|secret| !secret.is_empty()),
            "the client secret is empty",
        )?;
        require(self.human.is_some() || self.roles.is_empty(), "giving roles needs a rule for who is a human")?;
        require(
            self.accepts_tokens || self.human.is_some(),
            "give a rule for who is a human, so that people can sign in, or accept the issuer's tokens",
        )?;
        let is_ours = |audience: &String| self.client.as_ref().is_some_and(|client| client.id == *audience);
        require(!self.audience.as_ref().is_some_and(is_ours), "the audience must differ from the client id")
    }

    fn describe(&self) -> String {
        format!("{} at {}: {}", self.name, self.url, self.terms().join("; "))
    }
}

/// Keys and secrets travel to and from it.
pub fn checked_provider_url(text: &str) -> Result<Url, Error> {
    let is_private = |url: &Url| url.scheme() == "https" || (url.scheme() == "http" && is_loopback(url));
    let url = Url::parse(text).ok().filter(is_private);
    url.ok_or_else(|| Error::Invalid(format!("\"{text:.200}\" is not a URL with https, or with http on loopback")))
}

impl FromStr for RoleRule {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, &'static str> {
        let read = || {
            let (held, when) = text.split_once(':')?;
            let (role, system) =
                held.split_once('@').map_or((held, None), |(role, system)| (role, Some(system.trim())));
            Some(Self { role: role.trim().parse().ok()?, system: system.map(Into::into), when: when.parse().ok()? })
        };
        read().ok_or("a role's rule is ROLE:CLAIM=VALUE or ROLE@SYSTEM:CLAIM=VALUE, such as auditor:groups=audit")
    }
}

impl fmt::Display for RoleRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.role)?;
        self.system.iter().try_for_each(|system| write!(f, "@{system}"))?;
        write!(f, ":{}", self.when)
    }
}
