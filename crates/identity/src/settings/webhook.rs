//! Where a system's notices go, and how they are signed.

use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use whosent_log::{Error, Ledger, Setting, keys::random};
use whosent_store as store;

use super::{Administered, issuer::checked_provider_url, put};
use crate::viewer::Viewer;

#[derive(Clone, Serialize, Deserialize)]
pub struct Webhook {
    pub system: String,
    /// Slack's is a secret in itself.
    pub url: String,
    key: [u8; 32],
}

/// Returns the new secret for its signatures, in the form of Standard Webhooks.
pub async fn set(ledger: &Ledger, by: &Viewer, system: &str, url: &str) -> Result<String, Error> {
    let webhook = Webhook { system: system.into(), url: url.trim().into(), key: random()? };
    put(ledger, by, &webhook).await?;
    Ok(format!("whsec_{}", BASE64_STANDARD.encode(webhook.key)))
}

impl Webhook {
    /// The header `webhook-signature`.
    pub fn sign(&self, id: &str, seconds: i64, body: &str) -> Result<String, Error> {
        let mut mac = Hmac::<Sha256>::new_from_slice(&self.key).map_err(Error::internal)?;
        mac.update(format!("{id}.{seconds}.{body}").as_bytes());
        Ok(format!("v1,{}", BASE64_STANDARD.encode(mac.finalize().into_bytes())))
    }

    pub fn host(&self) -> String {
        url::Url::parse(&self.url).ok().and_then(|url| Some(url.host()?.to_string())).unwrap_or_default()
    }
}

impl Setting for Webhook {
    const KIND: &str = store::notices::WEBHOOK;

    fn key(&self) -> String {
        self.system.clone()
    }
}

impl Administered for Webhook {
    fn system(&self) -> Option<&str> {
        Some(&self.system)
    }

    fn check(&self, _: &Viewer, _: &[Self]) -> Result<(), Error> {
        checked_provider_url(&self.url).map(drop)
    }

    fn describe(&self) -> String {
        format!("of {}, at {}", self.system, self.host())
    }
}
