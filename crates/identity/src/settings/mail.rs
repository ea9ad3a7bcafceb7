//! The server through which Whosent sends e-mail.

use serde::{Deserialize, Serialize};
use url::Url;
use whosent_log::{Error, Setting};
use whosent_store as store;

use super::{Administered, is_loopback, require};
use crate::viewer::Viewer;

const URL_FORM: &str = "a mail server's URL is smtp://HOST or smtps://HOST, with a port or without";

#[derive(Clone, Serialize, Deserialize)]
pub struct MailServer {
    pub url: String,
    /// The sender's address.
    pub from: String,
    /// A user and a password.
    pub login: Option<(String, String)>,
}

pub struct Endpoint {
    pub host: String,
    pub port: u16,
    pub encryption: Encryption,
}

pub enum Encryption {
    FromTheStart,
    /// Nothing is sent if the server does not offer it.
    StartTls,
    /// Only for a server on the same machine.
    None,
}

impl MailServer {
    /// An installation has one.
    pub const KEY: &str = "default";

    pub fn endpoint(&self) -> Result<Endpoint, Error> {
        let invalid = || Error::Invalid(URL_FORM.into());
        let url = Url::parse(&self.url).map_err(|_| invalid())?;
        let has_no_more = url.username().is_empty() && url.password().is_none() && url.query().is_none();
        require(has_no_more && url.path().len() <= 1, URL_FORM)?;
        let host = url.host_str().ok_or_else(invalid)?;
        // Only under a scheme that it knows does the parser tell an address from a name.
        let is_local = Url::parse(&format!("http://{host}")).is_ok_and(|url| is_loopback(&url));
        let (port, encryption) = match url.scheme() {
            "smtps" => (465, Encryption::FromTheStart),
            "smtp" if is_local => (25, Encryption::None),
            "smtp" => (587, Encryption::StartTls),
            _ => return Err(invalid()),
        };
        Ok(Endpoint { host: host.trim_matches(['[', ']']).into(), port: url.port().unwrap_or(port), encryption })
    }
}

/// One plain address, with no name before it.
pub fn checked_address(typed: &str) -> Result<String, Error> {
    let address = typed.trim().parse::<lettre::Address>();
    address
        .map(|address| address.to_string())
        .map_err(|_| Error::Invalid("give one e-mail address, such as audit@example.com".into()))
}

impl Setting for MailServer {
    const KIND: &str = store::notices::MAIL_SERVER;

    fn key(&self) -> String {
        Self::KEY.into()
    }
}

impl Administered for MailServer {
    fn system(&self) -> Option<&str> {
        None
    }

    fn check(&self, _: &Viewer, _: &[Self]) -> Result<(), Error> {
        self.endpoint()?;
        checked_address(&self.from).map(drop)
    }

    fn describe(&self) -> String {
        format!("at {}", self.url)
    }
}
