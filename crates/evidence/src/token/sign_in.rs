//! An OpenID Connect ID token, as evidence that a human signed in.

use serde_json::Value;

use super::{ClaimRule, Fault, Refusal, Segment, TrustSet, verify};
use crate::Timestamp;

/// What an ID token must say.
pub struct SignInTerms<'a> {
    pub issuer: &'a str,
    pub client_id: &'a str,
    pub nonce: &'a str,
    pub human: &'a ClaimRule,
}

/// A human's sign-in. Only [`SignInTerms::verify`] makes one.
#[derive(Debug)]
pub struct VerifiedSignIn(Segment);

impl SignInTerms<'_> {
    pub fn verify(&self, id_token: &str, trust: &TrustSet, at: Timestamp) -> Result<VerifiedSignIn, Refusal> {
        let chain = verify(id_token, trust, self.client_id, at)?;
        let (token, claims) = (chain.newest(), &chain.newest().claims);
        let require = |fault: Fault, holds, problem: &str| fault.unless(holds, || format!("the ID token {problem}"));
        require(Fault::UntrustedIssuer, claims.iss == self.issuer, "is from another issuer")?;
        require(Fault::WrongNonce, token.claim("nonce") == self.nonce, "answers another request")?;
        // Zitadel names the project beside the client. `azp` then says which of them asked.
        let asker = token.claim("azp");
        let is_ours = asker == self.client_id || (asker.is_null() && claims.audiences().len() == 1);
        require(Fault::WrongAudience, is_ours, "was issued to another client")?;
        let is_direct = chain.segments().len() == 1 && token.claim("act").is_null();
        require(Fault::NotAHuman, is_direct, "was issued to someone who acts for its subject")?;
        require(Fault::NotAHuman, chain.person().is_some(), "bears the mark of a service account")?;
        let rule = format!("does not meet its issuer's rule for a human, {}", self.human);
        require(Fault::NotAHuman, self.human.holds_for(&token.all_claims), &rule)?;
        Ok(VerifiedSignIn(token.clone()))
    }
}

impl VerifiedSignIn {
    pub fn token(&self) -> &Segment {
        &self.0
    }

    pub fn subject(&self) -> &str {
        &self.0.claims.sub
    }

    pub fn name(&self) -> Option<&str> {
        self.text(&["name", "email", "preferred_username"])
    }

    /// The first of these claims that is text.
    pub fn text(&self, names: &[&str]) -> Option<&str> {
        names.iter().map(|name| self.0.claim(name)).filter_map(Value::as_str).find(|text| !text.trim().is_empty())
    }

    pub fn meets(&self, rule: &ClaimRule) -> bool {
        rule.holds_for(&self.0.all_claims)
    }
}
