//! A witness, a Rekor or a timestamp authority, to which every log's checkpoints go.

use serde::{Deserialize, Serialize};
use whosent_evidence::{VerifierKey, rekor::TrustedRoot, rfc3161::Roots};

use super::Setting;
use crate::Error;

#[derive(Clone, Serialize, Deserialize)]
pub struct AnchorService {
    pub name: String,
    pub url: String,
    pub vouching: AnchorKind,
    /// The least time between two checkpoints of one log.
    pub every_seconds: u32,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AnchorKind {
    Witness(Box<VerifierKey>),
    /// With the text of its trusted root, unless it is the public one.
    Rekor(Option<String>),
    Tsa(TimestampAuthority),
}

/// A service that signs timestamps as in RFC 3161.
#[derive(Clone, Serialize, Deserialize)]
pub struct TimestampAuthority {
    /// In PEM. A token is kept only if they vouch for its signer.
    pub roots: String,
    /// A user and a password, for HTTP's Basic scheme.
    pub login: Option<(String, String)>,
}

impl AnchorService {
    pub fn new(name: &str, url: &str, vouching: AnchorKind, every_seconds: Option<u32>) -> Self {
        // The public Rekor is a commons, and each entry stays in it for good. An authority is often paid by the token.
        let usual = if matches!(vouching, AnchorKind::Witness(_)) { 60 } else { 3600 };
        // An authority is asked at its very URL. The others' routes lie below theirs.
        let is_tsa = matches!(vouching, AnchorKind::Tsa(_));
        let url = if is_tsa { url.trim() } else { url.trim().trim_end_matches('/') }.into();
        Self { name: name.trim().into(), url, vouching, every_seconds: every_seconds.unwrap_or(usual) }
    }

    /// What its anchors are stored under, so that they stay its own whatever it is named.
    pub fn identity(&self) -> String {
        match &self.vouching {
            AnchorKind::Witness(key) => key.to_string(),
            AnchorKind::Rekor(_) | AnchorKind::Tsa(_) => self.url.clone(),
        }
    }

    /// For the journal, which holds no secret.
    pub(crate) fn without_login(mut self) -> Self {
        if let AnchorKind::Tsa(authority) = &mut self.vouching {
            authority.login = None;
        }
        self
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

    pub fn in_words(&self) -> String {
        match self {
            Self::Witness(key) => format!("a witness with the key {key}"),
            Self::Rekor(_) => "a Rekor".into(),
            Self::Tsa(_) => "a timestamp authority".into(),
        }
    }

    pub fn trusted_root(&self) -> Result<TrustedRoot, Error> {
        let Self::Rekor(Some(text)) = self else { return Ok(TrustedRoot::default()) };
        text.parse().map_err(|error| Error::Invalid(format!("the trusted root: {error}")))
    }
}

impl TimestampAuthority {
    pub fn roots(&self) -> Result<Roots, Error> {
        self.roots.parse().map_err(|error| Error::Invalid(format!("the file of roots: {error}")))
    }
}

impl Setting for AnchorService {
    const KIND: &str = "anchor";

    fn key(&self) -> String {
        self.name.clone()
    }
}
