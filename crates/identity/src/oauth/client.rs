//! Agents as OAuth clients: those that an admin registered, and those that registered themselves (RFC 7591).

use std::net::IpAddr;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use whosent_evidence::Timestamp;
use whosent_log::{Ticket, tickets};

use super::OAuthError;
use crate::{Agent, Authority, Error, checked_redirect_uri, random_id, settings, sign_in::throttle};

/// No admin's agent has this in its name, so one that names itself cannot pass for one.
const SELF_NAMED: char = '~';
const MAX_NAME_CHARS: usize = 40;
const MAX_REDIRECT_URIS: usize = 10;
const REGISTRATIONS_PER_ADDRESS: i64 = 300;
const KEPT_UNUSED: TimeDelta = TimeDelta::days(7);
const KEPT_AFTER_CONSENT: TimeDelta = TimeDelta::days(400);

#[derive(Clone, Serialize, Deserialize)]
pub struct Client {
    pub(super) id: String,
    /// `None` if it registered itself.
    pub(super) system: Option<String>,
    pub(super) added: Timestamp,
    redirect_uris: Vec<String>,
}

/// What a client says of itself. Other members are passed over.
#[derive(Deserialize)]
pub struct Registration {
    client_name: Option<String>,
    redirect_uris: Vec<String>,
}

impl Ticket for Client {
    const KIND: &str = "client";
}

impl Authority {
    /// The client gets no secret, and can do nothing until a person directs it.
    pub async fn register(&self, asked: Registration, from: IpAddr) -> Result<Value, Error> {
        let Registration { client_name, redirect_uris } = asked;
        OAuthError::InvalidRedirectUri
            .unless((1..=MAX_REDIRECT_URIS).contains(&redirect_uris.len()), "give 1 to 10 redirect URIs")?;
        for uri in &redirect_uris {
            checked_redirect_uri(uri).map_err(|problem| OAuthError::InvalidRedirectUri.because(problem.to_string()))?;
        }
        throttle(&self.ledger, &[(&["registration", &crate::network_of(from).to_string()], REGISTRATIONS_PER_ADDRESS)])
            .await?;
        let id = format!("{}{SELF_NAMED}{:.10}", slug(client_name.as_deref().unwrap_or_default()), random_id()?);
        let client = Client { id, system: None, added: Timestamp::MIN, redirect_uris };
        tickets::keep(&self.ledger, &client.id, &client, self.ledger.now().plus(KEPT_UNUSED)).await?;
        Ok(json!({
            "client_id": client.id,
            "client_name": client_name.unwrap_or_default(),
            "redirect_uris": client.redirect_uris,
            "token_endpoint_auth_method": "none",
            "grant_types": ["authorization_code", "refresh_token"],
            "response_types": ["code"],
        }))
    }

    pub async fn authenticate(&self, id: &str, secret: Option<&str>) -> Result<Client, Error> {
        let client = match id.contains(SELF_NAMED) {
            true => self.client(id).await?,
            false => {
                let agent = settings::find::<Agent>(&self.ledger, id).await?;
                agent.filter(|agent| secret.is_some_and(|secret| agent.has_secret(secret))).map(Client::from)
            }
        };
        client.ok_or_else(|| OAuthError::InvalidClient.because("the client id or its secret is wrong"))
    }

    pub(super) async fn client(&self, id: &str) -> Result<Option<Client>, Error> {
        Ok(match id.contains(SELF_NAMED) {
            true => tickets::find(&self.ledger, id).await?,
            false => settings::find::<Agent>(&self.ledger, id).await?.map(Client::from),
        })
    }

    /// A registration that a person has used outlasts every directive that they can give.
    pub(super) async fn keep_client(&self, client: &Client) -> Result<(), Error> {
        if client.system.is_none() {
            tickets::keep(&self.ledger, &client.id, client, self.ledger.now().plus(KEPT_AFTER_CONSENT)).await?;
        }
        Ok(())
    }
}

impl Client {
    /// `asked` if it is registered, or the only one that is.
    pub(super) fn redirect_uri(&self, asked: Option<&str>) -> Option<String> {
        let comparable = |uri: &str| {
            let (mut url, is_local) = checked_redirect_uri(uri).ok()?;
            if is_local {
                url.set_port(None).ok()?;
            }
            Some(url)
        };
        match (asked, self.redirect_uris.as_slice()) {
            (None, [only]) => Some(only.clone()),
            (None, _) => None,
            (Some(asked), all) => {
                let wanted = comparable(asked)?;
                all.iter().any(|uri| comparable(uri).as_ref() == Some(&wanted)).then(|| asked.into())
            }
        }
    }
}

impl From<Agent> for Client {
    fn from(agent: Agent) -> Self {
        Self { id: agent.name, system: Some(agent.system), added: agent.added, redirect_uris: agent.redirect_uris }
    }
}

/// `Claude Code (crm)` as `claude-code-crm`.
fn slug(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let joined = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    format!("{:.MAX_NAME_CHARS$}", if joined.is_empty() { "agent" } else { &joined })
}
