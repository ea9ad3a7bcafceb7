//! An OpenID Connect ID token, as evidence that a human signed in.

use serde::Deserialize;
use serde_json::{Map, Value};
use whosent_primitives::Timestamp;

use super::{
    ClaimRule, Claims, Fault, Segment, TokenError, TrustSet,
    rule::{EMAIL_VERIFIED, has_verified_email},
    verify,
};

/// What an ID token must say.
pub struct SignInTerms<'a> {
    pub issuer: &'a str,
    pub client_id: &'a str,
    pub nonce: &'a str,
    pub human: &'a ClaimRule,
}

/// A human's sign-in. Only [`SignInTerms::verify`] makes one.
#[derive(Debug)]
pub struct VerifiedSignIn {
    token: Segment,
    /// The ID token's, and any that the userinfo endpoint added.
    claims: Value,
}

impl SignInTerms<'_> {
    pub fn verify(&self, id_token: &str, trust: &TrustSet, at: Timestamp) -> Result<VerifiedSignIn, TokenError> {
        let chain = verify(id_token, trust, self.client_id, at)?;
        let token = chain.newest();
        let claims = &chain.newest().claims;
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
        require(Fault::NotAHuman, self.human.is_matched_by(&token.all_claims), &rule)?;
        Ok(VerifiedSignIn { token: token.clone(), claims: token.all_claims.clone() })
    }
}

impl VerifiedSignIn {
    pub fn token(&self) -> &Segment {
        &self.token
    }

    pub fn subject(&self) -> &str {
        &self.token.claims.sub
    }

    pub fn name(&self) -> Option<&str> {
        self.text(&["name", "email", "preferred_username"])
    }

    pub fn verified_email(&self) -> Option<&str> {
        self.text(&["email"]).filter(|_| has_verified_email(&self.claims))
    }

    /// The first of these claims that is text.
    pub fn text(&self, names: &[&str]) -> Option<&str> {
        names.iter().map(|name| &self.claims[name]).filter_map(Value::as_str).find(|text| !text.trim().is_empty())
    }

    pub fn claims(&self) -> &Value {
        &self.claims
    }

    /// Adds what the provider's userinfo endpoint says, and then requires the whole rule for a human.
    pub fn judged_by(mut self, human: &ClaimRule, userinfo: Map<String, Value>) -> Result<Self, TokenError> {
        self.claims = self.token.claims_with(userinfo);
        if Claims::deserialize(&self.claims).is_ok_and(|claims| claims.sign_of_a_machine().is_some()) {
            return Err(Fault::NotAHuman.because("the account bears the mark of a service account"));
        }
        let Some(reason) = human.unmet_by(&self.claims) else { return Ok(self) };
        Err(Fault::NotAHuman.because(format!("the account does not meet its issuer's rule for a human, as {reason}")))
    }

    /// The part of a rule that the ID token alone shows to a verifier. Nobody signs the answer of userinfo.
    pub fn provable_part_of(&self, human: &ClaimRule) -> ClaimRule {
        human.condition_matching(&self.token.all_claims).unwrap_or_else(ClaimRule::anyone)
    }
}

impl Segment {
    /// An ID token's claims, and those of `userinfo` that it lacks.
    pub fn claims_with(&self, mut userinfo: Map<String, Value>) -> Value {
        let mut own = self.all_claims.as_object().cloned().unwrap_or_default();
        own.retain(|_, value| !value.is_null());
        // One source's mark of a verified address must not vouch for the other's address.
        if own.get("email") != userinfo.get("email") {
            let other = if own.contains_key("email") { &mut userinfo } else { &mut own };
            other.retain(|name, _| !EMAIL_VERIFIED.contains(&name.as_str()));
        }
        userinfo.extend(own);
        userinfo.into()
    }
}
