//! OpenID Connect Back-Channel Logout: a provider says that a person's session there has ended.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use chrono::TimeDelta;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use whosent_evidence::{Timestamp, json};
use whosent_log::{Ticket, tickets};

use crate::{Authority, Error, Issuer, OAuthError, accounts::leavers, oidc::client_of, provider::Asker};

const LOGOUT_EVENT: &str = "http://schemas.openid.net/event/backchannel-logout";
/// Providers that follow the first edition of the specification send no `exp`.
const MAX_AGE: TimeDelta = TimeDelta::minutes(10);
const CLOCK_SKEW: TimeDelta = TimeDelta::seconds(60);

#[derive(Deserialize)]
struct Header {
    alg: String,
    kid: Option<String>,
    crit: Option<Value>,
}

#[derive(Deserialize)]
struct Claims {
    iss: String,
    aud: Value,
    iat: f64,
    exp: Option<f64>,
    jti: String,
    events: Value,
    sub: Option<String>,
    sid: Option<String>,
    nonce: Option<Value>,
}

/// A logout that has been carried out, and must not end a later session.
#[derive(Serialize, Deserialize)]
struct Seen;

impl Ticket for Seen {
    const KIND: &str = "logout";
}

impl Authority {
    /// `issuer` is the name in the route.
    pub async fn log_out(&self, issuer: &str, logout_token: &str) -> Result<(), Error> {
        let issuer = self.issuer_named(issuer).await?;
        let claims = self.signed_claims(&issuer, logout_token).await?;
        let now = self.ledger.now();
        claims.check(&issuer, now)?;
        let key = format!("{} {}", issuer.url, claims.jti);
        if tickets::find::<Seen>(&self.ledger, &key).await?.is_some() {
            return Ok(());
        }
        leavers::log_out(&self.ledger, &issuer, claims.sub.as_deref(), claims.sid.as_deref()).await?;
        Ok(tickets::keep(&self.ledger, &key, &Seen, now.plus(MAX_AGE + CLOCK_SKEW)).await?)
    }

    async fn signed_claims(&self, issuer: &Issuer, token: &str) -> Result<Claims, Error> {
        let pieces: Result<[&str; 3], _> = token.splitn(4, '.').collect::<Vec<_>>().try_into();
        let [header, payload, signature] = pieces.map_err(|_| refused("is not a signed JWT"))?;
        let message = format!("{header}.{payload}");
        let Header { alg, kid, crit } = object(header)?;
        let keys = self.providers.trusted(issuer, kid.as_deref(), Asker::Anyone).await?.keys;
        if crit.is_some() || !keys.has_signed(&alg, kid.as_deref(), message.as_bytes(), &decode(signature)?) {
            return Err(refused("is not signed by that issuer with RS256, ES256 or EdDSA"));
        }
        object(payload)
    }
}

impl Claims {
    fn check(&self, issuer: &Issuer, now: Timestamp) -> Result<(), Error> {
        let client = Value::from(client_of(issuer)?.id.as_str());
        let is_ours = self.aud == client || self.aud.as_array().is_some_and(|all| all.contains(&client));
        let issued = time(self.iat);
        let is_recent = issued <= now.plus(CLOCK_SKEW) && now < issued.plus(MAX_AGE);
        let checks = [
            (self.iss == issuer.url, "is from another issuer"),
            (is_ours, "is for another client"),
            (is_recent, "was not issued in the last 10 minutes"),
            (self.exp.is_none_or(|exp| now < time(exp)), "has expired"),
            (self.events[LOGOUT_EVENT].is_object(), "does not name the logout event"),
            (self.nonce.is_none(), "has a nonce, as an ID token does"),
            (self.sub.is_some() || self.sid.is_some(), "has neither sub nor sid"),
        ];
        checks.into_iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, problem)| Err(refused(problem)))
    }
}

fn object<T: DeserializeOwned>(piece: &str) -> Result<T, Error> {
    let text = String::from_utf8(decode(piece)?).map_err(|_| refused("is not UTF-8"))?;
    json::parse_object(&text).map_err(|error| refused(&format!("is malformed: {:.200}", error.to_string())))
}

fn decode(piece: &str) -> Result<Vec<u8>, Error> {
    BASE64_URL_SAFE_NO_PAD.decode(piece).map_err(|_| refused("is not base64url"))
}

fn time(seconds: f64) -> Timestamp {
    Timestamp::from_micros((seconds * 1e6) as i64)
}

fn refused(problem: &str) -> Error {
    OAuthError::InvalidRequest.because(format!("the logout token {problem}"))
}
