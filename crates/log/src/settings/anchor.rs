//! A witness or a Rekor, to which every log's checkpoints go.

use serde::{Deserialize, Serialize};
use whosent_evidence::{VerifierKey, rekor::TrustedRoot};

use super::Setting;
use crate::Error;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AnchorService {
    pub name: String,
    pub url: String,
    pub vouching: AnchorKind,
    /// The least time between two checkpoints of one log.
    pub every_seconds: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AnchorKind {
    Witness(Box<VerifierKey>),
    /// With the text of its trusted root, unless it is the public one.
    Rekor(Option<String>),
}

impl AnchorService {
    pub fn new(name: &str, url: &str, vouching: AnchorKind, every_seconds: Option<u32>) -> Self {
        // The public Rekor is a commons, and each entry stays in it for good.
        let usual = if matches!(vouching, AnchorKind::Witness(_)) { 60 } else { 3600 };
        let url = url.trim().trim_end_matches('/').into();
        Self { name: name.trim().into(), url, vouching, every_seconds: every_seconds.unwrap_or(usual) }
    }

    /// What its anchors are stored under, so that they stay its own whatever it is named.
    pub fn identity(&self) -> String {
        match &self.vouching {
            AnchorKind::Witness(key) => key.to_string(),
            AnchorKind::Rekor(_) => self.url.clone(),
        }
    }
}

impl AnchorKind {
    pub fn witness(key: &str) -> Result<Self, Error> {
        let key: VerifierKey =
            key.trim().parse().map_err(|error| Error::Invalid(format!("the witness's key: {error}")))?;
        if !key.is_cosigner() {
            return Err(Error::Invalid("that is a log's key, not a witness's".into()));
        }
        Ok(Self::Witness(key.into()))
    }

    pub fn trusted_root(&self) -> Result<TrustedRoot, Error> {
        let Self::Rekor(Some(text)) = self else { return Ok(TrustedRoot::default()) };
        text.parse().map_err(|error| Error::Invalid(format!("the trusted root: {error}")))
    }
}

impl Setting for AnchorService {
    const KIND: &str = "anchor";

    fn key(&self) -> String {
        self.name.clone()
    }
}
