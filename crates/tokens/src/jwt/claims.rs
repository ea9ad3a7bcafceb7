//! What one segment of a chain says.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use serde::Deserialize;
use serde_json::{Map, Value};
use whosent_primitives::Timestamp;

use super::{Fault, TokenError, tools_in};

/// How far an issuer's clock may be ahead. The end of a token gets no such grace.
const CLOCK_SKEW: TimeDelta = TimeDelta::seconds(60);
const CLIENT_CLAIMS: [&str; 4] = ["client_id", "azp", "cid", "appid"];

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Claims {
    pub iss: String,
    pub sub: String,
    aud: Audience,
    exp: f64,
    nbf: Option<f64>,
    iat: Option<f64>,
    scope: Option<Scope>,
    act: Option<Actor>,
    pub prv: Option<String>,
    pub psh: Option<String>,
    pub pis: Option<String>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "aud must be a string or a list of strings")]
enum Audience {
    One(String),
    Many(Vec<String>),
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "scope must be a string or a list of strings")]
enum Scope {
    Words(String),
    List(Vec<String>),
}

/// RFC 8693's `act`: the present actor, around those that came before.
#[derive(Clone, Debug, PartialEq, Deserialize)]
struct Actor {
    sub: String,
    act: Option<Box<Actor>>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

impl Claims {
    pub fn name(&self) -> String {
        format!("the token from {:.200}", self.iss)
    }

    pub fn audiences(&self) -> BTreeSet<&str> {
        match &self.aud {
            Audience::One(audience) => BTreeSet::from([audience.as_str()]),
            Audience::Many(audiences) => audiences.iter().map(String::as_str).collect(),
        }
    }

    /// From the person outward.
    pub fn agents(&self) -> Vec<String> {
        let newest_first = std::iter::successors(self.act.as_ref(), |actor| actor.act.as_deref());
        let mut agents: Vec<String> = newest_first.map(|actor| actor.sub.clone()).collect();
        agents.reverse();
        agents
    }

    /// Keycloak, Okta and Entra write no `act`, and name only the client that the token was issued to.
    pub fn unlisted_agent(&self) -> Option<String> {
        CLIENT_CLAIMS
            .iter()
            .find_map(|&name| self.others.get(name)?.as_str())
            .filter(|_| self.act.is_none())
            .map(Into::into)
    }

    pub fn expires(&self) -> Timestamp {
        time(self.exp)
    }

    pub fn issued(&self) -> Option<Timestamp> {
        self.iat.or(self.nbf).map(time)
    }

    pub fn tools_by_scope(&self) -> Option<BTreeSet<String>> {
        self.scope.as_ref()?.tools()
    }

    pub fn tools_by_scp(&self) -> Option<BTreeSet<String>> {
        self.scp()?.tools()
    }

    /// Okta and Entra write this in place of `scope`.
    fn scp(&self) -> Option<Scope> {
        Scope::deserialize(self.others.get("scp")?).ok()
    }

    fn scope_text(&self) -> Option<String> {
        self.scope.clone().or_else(|| self.scp()).map(|scope| scope.text())
    }

    pub fn adds_one_actor_to(&self, before: &Self) -> bool {
        self.act.as_ref().is_some_and(|actor| actor.act.as_deref() == before.act.as_ref())
    }

    pub fn require_valid_at(&self, at: Timestamp) -> Result<(), TokenError> {
        let end = self.expires();
        Fault::Expired.unless(at < end, || format!("{} expired at {}", self.name(), end.brief()))?;
        [self.nbf, self.iat].into_iter().flatten().map(time).try_for_each(|start| {
            Fault::NotYetValid
                .unless(start <= at.plus(CLOCK_SKEW), || format!("{} starts at {}", self.name(), start.brief()))
        })
    }

    /// What this segment allows and the one before it did not.
    pub fn widenings_of(&self, before: &Self) -> Vec<String> {
        let added = |what: &str, now: BTreeSet<&str>, then: BTreeSet<&str>| {
            let new: Vec<&str> = now.difference(&then).copied().collect();
            (!new.is_empty()).then(|| format!("{} widens the {what} to {:.200}", self.name(), new.join(", ")))
        };
        let scope = match (&self.scope_text(), &before.scope_text()) {
            (Some(now), Some(then)) => {
                added("scope", now.split_whitespace().collect(), then.split_whitespace().collect())
            }
            (None, Some(_)) => Some(format!("{} widens the scope, by naming none", self.name())),
            (_, None) => None,
        };
        added("audience", self.audiences(), before.audiences()).into_iter().chain(scope).collect()
    }

    /// Providers mark their service accounts each in their own way, and may be set up not to.
    pub fn sign_of_a_machine(&self) -> Option<&'static str> {
        let claim = |name: &str| self.others.get(name).and_then(Value::as_str).unwrap_or_default();
        let lists = |name: &str, word: &str| claim(name).split(' ').any(|listed| listed == word);
        let signs = [
            ("its being the client", CLIENT_CLAIMS.iter().any(|name| claim(name) == self.sub)),
            ("Keycloak's user name", claim("preferred_username").starts_with("service-account-")),
            ("Entra's token type", claim("idtyp") == "app" || lists("xms_idrel", "7")),
            ("Entra's mark of an agent's account", lists("xms_sub_fct", "13")),
            ("Auth0's kind of subject", self.sub.ends_with("@clients") || lists("sub_profile", "ai_agent")),
        ];
        signs.into_iter().find_map(|(sign, is_there)| is_there.then_some(sign))
    }
}

impl Scope {
    fn text(&self) -> String {
        match self {
            Self::Words(words) => words.clone(),
            Self::List(words) => words.join(" "),
        }
    }

    /// `None` if it names no tool, as with a provider's ordinary scopes.
    fn tools(&self) -> Option<BTreeSet<String>> {
        Some(tools_in(&self.text())).filter(|tools| !tools.is_empty())
    }
}

fn time(seconds: f64) -> Timestamp {
    Timestamp::from_micros((seconds * 1e6) as i64)
}
