//! A witness or a Rekor, to which every log's checkpoints go.

use serde::{Deserialize, Serialize};
use whosent_evidence::{VerifierKey, rekor::TrustedRoot};

use super::{Setting, checked_provider_url, require};
use crate::{Error, Viewer, admin::checked_name};

const MAX_SERVICES: usize = 32;
const MAX_EVERY_SECONDS: u32 = 7 * 24 * 3600;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AnchorService {
    pub name: String,
    pub url: String,
    pub vouching: Vouching,
    /// The least time between two checkpoints of one log.
    pub every_seconds: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Vouching {
    Witness(Box<VerifierKey>),
    /// With the text of its trusted root, unless it is the public one.
    Rekor(Option<String>),
}

impl AnchorService {
    pub fn new(name: &str, url: &str, vouching: Vouching, every_seconds: Option<u32>) -> Self {
        // The public Rekor is a commons, and each entry stays in it for good.
        let usual = if matches!(vouching, Vouching::Witness(_)) { 60 } else { 3600 };
        let url = url.trim().trim_end_matches('/').into();
        Self { name: name.trim().into(), url, vouching, every_seconds: every_seconds.unwrap_or(usual) }
    }

    /// What its anchors are stored under, so that they stay its own whatever it is named.
    pub(crate) fn identity(&self) -> String {
        match &self.vouching {
            Vouching::Witness(key) => key.to_string(),
            Vouching::Rekor(_) => self.url.clone(),
        }
    }
}

impl Vouching {
    pub fn witness(key: &str) -> Result<Self, Error> {
        let key: VerifierKey =
            key.trim().parse().map_err(|error| Error::Invalid(format!("the witness's key: {error}")))?;
        require(key.is_cosigner(), "that is a log's key, not a witness's")?;
        Ok(Self::Witness(key.into()))
    }

    pub(crate) fn trusted_root(&self) -> Result<TrustedRoot, Error> {
        let Self::Rekor(Some(text)) = self else { return Ok(TrustedRoot::default()) };
        text.parse().map_err(|error| Error::Invalid(format!("the trusted root: {error}")))
    }
}

impl Setting for AnchorService {
    const KIND: &str = "anchor";

    fn key(&self) -> String {
        self.name.clone()
    }

    fn system(&self) -> Option<&str> {
        None
    }

    fn check(&self, _: &Viewer, others: &[Self]) -> Result<(), Error> {
        checked_name("anchor", &self.name)?;
        let url = checked_provider_url(&self.url)?;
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
        let what = match &self.vouching {
            Vouching::Witness(key) => format!("a witness with the key {key}"),
            Vouching::Rekor(_) => "a Rekor".into(),
        };
        format!("{}, {what}, at {}, every {} seconds", self.name, self.url, self.every_seconds)
    }
}
