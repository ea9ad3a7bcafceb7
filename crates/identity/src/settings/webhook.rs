//! Where a system's notices go, and how they are signed.

use std::collections::BTreeSet;

use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use whosent_analysis::Topic;
use whosent_log::{Error, Setting, keys::random, names::checked_name};
use whosent_store as store;

use super::{Administered, issuer::checked_provider_url, require};
use crate::viewer::Viewer;

const MAX_PER_SYSTEM: usize = 10;

#[derive(Clone, Serialize, Deserialize)]
pub struct Webhook {
    pub system: String,
    /// Tells it from the system's other webhooks. One of them may have none.
    #[serde(default)]
    pub name: Option<String>,
    #[serde(default = "usual_topics")]
    pub topics: BTreeSet<Topic>,
    /// Slack's is a secret in itself.
    pub url: String,
    key: [u8; 32],
}

impl Webhook {
    /// With a new secret.
    pub fn new(system: &str, name: Option<&str>, url: &str, topics: BTreeSet<Topic>) -> Result<Self, Error> {
        let name = name.map(|name| checked_name("webhook", name.trim()).map(Into::into)).transpose()?;
        Ok(Self { system: system.into(), name, topics, url: url.trim().into(), key: random()? })
    }

    /// What it is signed with, in the form of Standard Webhooks.
    pub fn secret(&self) -> String {
        format!("whsec_{}", BASE64_STANDARD.encode(self.key))
    }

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

/// What a webhook is told of unless its admin chooses.
pub fn usual_topics() -> BTreeSet<Topic> {
    [Topic::Access, Topic::Unauthorised, Topic::Report].into()
}

pub fn key_of(system: &str, name: Option<&str>) -> String {
    name.map_or(system.into(), |name| format!("{system}/{name}"))
}

impl Setting for Webhook {
    const KIND: &str = store::notices::WEBHOOK;

    fn key(&self) -> String {
        key_of(&self.system, self.name.as_deref())
    }
}

impl Administered for Webhook {
    fn system(&self) -> Option<&str> {
        Some(&self.system)
    }

    fn check(&self, _: &Viewer, others: &[Self]) -> Result<(), Error> {
        let has_room = others.iter().filter(|other| other.system == self.system).count() < MAX_PER_SYSTEM;
        require(has_room, &format!("a system can have {MAX_PER_SYSTEM} webhooks; remove one first"))?;
        require(!self.topics.is_empty(), "choose what the webhook is told of")?;
        require(self.topics.iter().all(|topic| Topic::FOR_WEBHOOKS.contains(topic)), "a webhook has no inbox")?;
        checked_provider_url(&self.url).map(drop)
    }

    fn describe(&self) -> String {
        let name = self.name.as_ref().map(|name| format!("{name} ")).unwrap_or_default();
        let topics = Vec::from_iter(self.topics.iter().map(Topic::to_string)).join(", ");
        format!("{name}of {}, at {}, for: {topics}", self.system, self.host())
    }
}
