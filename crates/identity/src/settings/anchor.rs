//! What an admin may set up as a witness, a Rekor or a timestamp authority.

use url::Url;
use whosent_log::{AnchorKind, AnchorService, Error, names::checked_name};

use super::{Administered, issuer::checked_provider_url, require};
use crate::viewer::Viewer;

const MAX_SERVICES: usize = 32;
const MAX_EVERY_SECONDS: u32 = 7 * 24 * 3600;

impl Administered for AnchorService {
    fn system(&self) -> Option<&str> {
        None
    }

    fn check(&self, _: &Viewer, others: &[Self]) -> Result<(), Error> {
        checked_name("anchor", &self.name)?;
        let url = match &self.vouching {
            // Many authorities have no HTTPS. The request is only a digest, and the answer is signed.
            AnchorKind::Tsa(authority) if authority.login.is_none() => {
                let url = Url::parse(&self.url).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
                url.ok_or_else(|| Error::Invalid("an authority's URL starts with http:// or https://".into()))?
            }
            _ => checked_provider_url(&self.url)?,
        };
        if let AnchorKind::Tsa(authority) = &self.vouching {
            authority.roots()?;
        }
        let is_plain =
            url.username().is_empty() && url.password().is_none() && url.query().is_none() && url.fragment().is_none();
        require(is_plain, "an anchor's URL has no user name, password, query or fragment")?;
        self.vouching.trusted_root()?;
        require(
            (1..=MAX_EVERY_SECONDS).contains(&self.every_seconds),
            "the time between checkpoints is from 1 second to 7 days",
        )?;
        require(
            others.iter().all(|other| other.identity() != self.identity()),
            "that service is there under another name",
        )?;
        require(others.len() < MAX_SERVICES, "an installation has at most 32 anchors")
    }

    fn describe(&self) -> String {
        let what = self.vouching.in_words();
        format!("{}, {what}, at {}, every {} seconds", self.name, self.url, self.every_seconds)
    }
}
