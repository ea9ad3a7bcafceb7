//! A stand-in for an identity provider: a key that exists only while the demo is written.

use anyhow::Result;
use chrono::TimeDelta;
use ed25519_dalek::SigningKey;
use serde_json::Value;
use whosent_evidence::Timestamp;
use whosent_identity::Issuer;
use whosent_tokens::jwt::{self, Jwk};

pub struct StandIn {
    pub issuer: Issuer,
    key: SigningKey,
}

impl StandIn {
    pub fn new(name: &str, url: String) -> Result<Self> {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed)?;
        let key = SigningKey::from_bytes(&seed);
        let keys = Some(Jwk::from(key.verifying_key()).into());
        Ok(Self { issuer: Issuer { name: name.into(), url, accepts_tokens: true, keys, ..Issuer::default() }, key })
    }

    /// `claims` is an object.
    pub fn sign(&self, mut claims: Value, now: Timestamp) -> String {
        claims["iss"] = self.issuer.url.as_str().into();
        claims["iat"] = now.utc().timestamp().into();
        claims["exp"] = now.plus(TimeDelta::minutes(10)).utc().timestamp().into();
        jwt::sign("JWT", &claims, &self.key)
    }
}
