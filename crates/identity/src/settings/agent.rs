//! Agents that an admin registers as OAuth clients.

use serde::{Deserialize, Serialize};
use url::Url;
use whosent_evidence::{Hash, Timestamp};
use whosent_log::{Error, Ledger, Secret, Setting, names::checked_name, secret::secret_hash};

use super::{Administered, find, is_loopback, put, require};
use crate::viewer::Viewer;

const MAX_REDIRECT_URIS: usize = 10;
const MAX_URI_BYTES: usize = 1024;
/// Every other scheme is taken to be a desktop application's own.
const BROWSER_SCHEMES: [&str; 11] =
    ["about", "blob", "data", "file", "filesystem", "ftp", "http", "javascript", "vbscript", "ws", "wss"];

/// An agent that an admin registered. Its name is its OAuth client id.
#[derive(Clone, Serialize, Deserialize)]
pub struct Agent {
    pub name: String,
    pub system: String,
    /// Where a person may be sent back to after the consent page.
    pub redirect_uris: Vec<String>,
    /// What was given to an earlier agent of this name is not this one's.
    pub added: Timestamp,
    secret_hash: Hash,
}

/// Returns its client secret. Adding an agent again replaces the secret.
pub async fn add(
    ledger: &Ledger,
    by: &Viewer,
    system: &str,
    name: &str,
    redirect_uris: Vec<String>,
) -> Result<Secret, Error> {
    let secret = Secret::new("agent")?;
    let added = find::<Agent>(ledger, name).await?.map_or(ledger.now(), |replaced| replaced.added);
    let secret_hash = secret.hash();
    put(ledger, by, &Agent { name: name.into(), system: system.into(), redirect_uris, added, secret_hash }).await?;
    Ok(secret)
}

impl Agent {
    pub fn has_secret(&self, secret: &str) -> bool {
        secret_hash(secret) == self.secret_hash
    }
}

impl Setting for Agent {
    const KIND: &str = "agent";

    fn key(&self) -> String {
        self.name.clone()
    }
}

impl Administered for Agent {
    fn system(&self) -> Option<&str> {
        Some(&self.system)
    }

    fn check(&self, _: &Viewer, _: &[Self]) -> Result<(), Error> {
        checked_name("agent", &self.name)?;
        require(self.redirect_uris.len() <= MAX_REDIRECT_URIS, "an agent has at most 10 redirect URIs")?;
        self.redirect_uris.iter().try_for_each(|uri| checked_redirect_uri(uri).map(drop))
    }

    fn describe(&self) -> String {
        let returns = self.redirect_uris.iter().map(|uri| format!(", returning to {uri}"));
        format!("{} of {}{}", self.name, self.system, returns.collect::<String>())
    }
}

/// Also returns whether it is on the person's own machine, where RFC 8252 lets the port vary.
pub fn checked_redirect_uri(text: &str) -> Result<(Url, bool), Error> {
    let url = Url::parse(text).ok().filter(|url| text.len() <= MAX_URI_BYTES && url.fragment().is_none());
    let placed = url.map(|url| (url.scheme() == "http" && is_loopback(&url), url));
    let safe = placed.filter(|(is_local, url)| *is_local || !BROWSER_SCHEMES.contains(&url.scheme()));
    safe.map(|(is_local, url)| (url, is_local)).ok_or_else(|| {
        Error::Invalid(
            "a redirect URI uses https, http on loopback or an application's own scheme, and has no fragment".into(),
        )
    })
}
