//! Which issuers count, and whose people each may name.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Claims, Fault, Jwk, KeySet, Segment, TokenError};
use crate::{pattern, proof::IssuerKey};

/// By the exact text of `iss`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct TrustSet(pub BTreeMap<String, Issuer>);

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Issuer {
    #[serde(rename = "jwks")]
    pub keys: KeySet,
    /// The subjects for which it may start a chain. The first `*` in each stands for any text. `None` checks nothing.
    pub vouches_for: Option<Vec<String>>,
}

impl TrustSet {
    /// Trusts a key as the recorder did when it archived it.
    pub fn add(&mut self, archived: &IssuerKey) {
        let Some(key) = Jwk::read(&archived.jwk) else { return };
        let vouches_for = Some(archived.vouches_for.clone());
        let issuer = self.0.entry(archived.issuer.clone());
        issuer.and_modify(|known| known.keys.add(key.clone())).or_insert(Issuer { keys: key.into(), vouches_for });
    }

    /// Refuses a chain's root if this set has its issuer, and that may not name its subject.
    pub(crate) fn require_vouching(&self, root: &Segment) -> Result<(), TokenError> {
        self.0.get(root.issuer()).map_or(Ok(()), |issuer| issuer.vouch_for(&root.claims).map(drop))
    }

    pub(super) fn issuer(&self, name: &str) -> Result<&Issuer, TokenError> {
        self.0.get(name).ok_or_else(|| Fault::UntrustedIssuer.because(format!("{name:.200} is not in the trust set")))
    }
}

impl Issuer {
    /// Returns a warning if there is no rule to go by.
    pub(super) fn vouch_for(&self, root: &Claims) -> Result<Option<String>, TokenError> {
        let Claims { iss, sub, .. } = root;
        let Some(patterns) = &self.vouches_for else {
            return Ok(Some(format!(
                "vouching was not checked: the trust set does not say whose people {iss} may name"
            )));
        };
        let is_theirs = patterns.iter().any(|pattern| pattern::matches(pattern, sub));
        Fault::NotVouchedFor.unless(is_theirs, || format!("{iss} may not start a chain for {sub:.200}")).map(|()| None)
    }
}
