//! Which issuers count, and whose people each may name.

use std::collections::BTreeMap;

use super::{Claims, Fault, KeySet, Refusal};

/// By the exact text of `iss`.
#[derive(Clone, Default)]
pub struct TrustSet(pub BTreeMap<String, Issuer>);

#[derive(Clone)]
pub struct Issuer {
    pub keys: KeySet,
    /// The subjects for which it may start a chain. The first `*` in each stands for any text. `None` checks nothing.
    pub vouches_for: Option<Vec<String>>,
}

impl TrustSet {
    pub(super) fn issuer(&self, name: &str) -> Result<&Issuer, Refusal> {
        self.0.get(name).ok_or_else(|| Fault::UntrustedIssuer.because(format!("{name:.200} is not in the trust set")))
    }
}

impl Issuer {
    /// Returns a warning if there is no rule to go by.
    pub(super) fn vouch_for(&self, root: &Claims) -> Result<Option<String>, Refusal> {
        let Claims { iss, sub, .. } = root;
        Fault::Malformed.unless(!sub.trim().is_empty(), || "claims: the subject is blank".into())?;
        let Some(patterns) = &self.vouches_for else {
            return Ok(Some(format!(
                "vouching was not checked: the trust set does not say whose people {iss} may name"
            )));
        };
        let is_theirs = patterns.iter().any(|pattern| matches(pattern, sub));
        Fault::NotVouchedFor.unless(is_theirs, || format!("{iss} may not start a chain for {sub:.200}")).map(|()| None)
    }
}

fn matches(pattern: &str, subject: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => subject.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => pattern == subject,
    }
}
