//! A SIEM, to which the server forwards records.

use std::collections::BTreeSet;

use rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};
use serde::{Deserialize, Serialize};
use url::Url;
use whosent_log::{ADMIN_LOG, Error, Setting, names::checked_name, system_of};

use super::{Administered, issuer::checked_provider_url, require};
use crate::viewer::Viewer;

const MAX_SIEMS: usize = 8;
const SYSLOG_PORT: u16 = 6514;

#[derive(Clone, Serialize, Deserialize)]
pub struct Siem {
    pub name: String,
    pub receiver: Receiver,
    /// With none, it gets every system's log and that of the installation.
    pub systems: BTreeSet<String>,
    /// Splunk's token, or for JSON the value of the header `Authorization`.
    pub credential: Option<String>,
    /// In PEM. They stand in for this machine's own roots.
    pub roots: Option<String>,
    /// A certificate and its private key in PEM, for a receiver that asks for one.
    pub client_identity: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Receiver {
    /// The URL of Splunk's HTTP Event Collector.
    Hec(String),
    /// A URL that takes a JSON array. It can be a secret in itself.
    Json(String),
    /// `HOST` or `HOST:PORT`, for syslog over TLS.
    Syslog(String),
}

impl Siem {
    pub fn gets(&self, log: &str) -> bool {
        self.systems.is_empty() || self.systems.contains(system_of(log))
    }

    pub fn trusted_roots(&self) -> Result<Option<Vec<CertificateDer<'static>>>, Error> {
        self.roots.as_deref().map(|pem| certificates(pem, "the file of roots")).transpose()
    }

    pub fn client_key(&self) -> Result<Option<(Vec<CertificateDer<'static>>, PrivateKeyDer<'static>)>, Error> {
        let Some(pem) = &self.client_identity else { return Ok(None) };
        let key = PrivateKeyDer::from_pem_slice(pem.as_bytes());
        let key =
            key.map_err(|_| Error::Invalid("the client's identity holds no unencrypted private key in PEM".into()))?;
        Ok(Some((certificates(pem, "the client's identity")?, key)))
    }
}

impl Receiver {
    pub fn host_and_port(&self) -> Result<(String, u16), Error> {
        let invalid = || Error::Invalid("a syslog receiver is HOST or HOST:PORT".into());
        let url = match self {
            Self::Hec(url) | Self::Json(url) => checked_provider_url(url)
                .map_err(|_| Error::Invalid("a SIEM's URL has https, or http on loopback".into()))?,
            Self::Syslog(address) if address.contains(['/', '@', '?', '#']) => return Err(invalid()),
            Self::Syslog(address) => Url::parse(&format!("syslog://{address}")).map_err(|_| invalid())?,
        };
        require(url.username().is_empty() && url.password().is_none(), "a SIEM's URL holds no password")?;
        let host = url.host_str().ok_or_else(invalid)?.trim_matches(['[', ']']);
        Ok((host.into(), url.port_or_known_default().unwrap_or(SYSLOG_PORT)))
    }

    /// It holds no secret.
    pub fn in_words(&self) -> String {
        let (host, port) = self.host_and_port().unwrap_or_default();
        let protocol = match self {
            Self::Hec(_) => "Splunk's HEC",
            Self::Json(_) => "JSON over HTTP",
            Self::Syslog(_) => "syslog over TLS",
        };
        format!("at {host}, port {port}, by {protocol}")
    }
}

impl Setting for Siem {
    const KIND: &str = "SIEM";

    fn key(&self) -> String {
        self.name.clone()
    }
}

impl Administered for Siem {
    fn system(&self) -> Option<&str> {
        None
    }

    fn check(&self, by: &Viewer, others: &[Self]) -> Result<(), Error> {
        // An admin reads no records, and could otherwise have them all sent to a host of their own.
        if !by.is_operator() {
            return Err(Error::Forbidden("a SIEM can be added only at the command line".into()));
        }
        checked_name("SIEM", &self.name)?;
        self.systems
            .iter()
            .filter(|name| *name != ADMIN_LOG)
            .try_for_each(|name| checked_name("system", name).map(drop))?;
        self.receiver.host_and_port()?;
        match (&self.receiver, &self.credential) {
            (Receiver::Hec(_), None) => require(false, "Splunk's HEC needs its token as the credential"),
            (Receiver::Syslog(_), Some(_)) => require(false, "syslog takes no credential, but a client's identity"),
            (_, Some(text)) => {
                require(!text.is_empty() && !text.contains(char::is_control), "a credential is one line")
            }
            (_, None) => Ok(()),
        }?;
        self.trusted_roots()?;
        self.client_key()?;
        require(others.len() < MAX_SIEMS, &format!("an installation has at most {MAX_SIEMS} SIEMs"))
    }

    fn describe(&self) -> String {
        let named = self.systems.iter().cloned().reduce(|all, name| format!("{all}, {name}"));
        format!("{}, {}, for {}", self.name, self.receiver.in_words(), named.as_deref().unwrap_or("every log"))
    }
}

fn certificates(pem: &str, what: &str) -> Result<Vec<CertificateDer<'static>>, Error> {
    let all: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem.as_bytes()).collect();
    all.ok().filter(|all| !all.is_empty()).ok_or_else(|| Error::Invalid(format!("{what} holds no certificate in PEM")))
}
