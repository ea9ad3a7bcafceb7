//! Asks a provider, with a person's refresh token, whether they are still there and what their claims now are.

use reqwest::StatusCode;
use serde_json::{Map, Value};
use whosent_tokens::jwt::{self, Segment};

use crate::{
    Authority, Error, Issuer, Recheck,
    accounts::leavers,
    oidc::{client_of, human_of},
    provider::{Declined, failure},
};

/// These describe how the person signed in, and a refresh need not repeat them.
const SIGN_IN_CLAIMS: [&str; 6] = ["acr", "amr", "aud", "auth_time", "azp", "iss"];

#[derive(Debug)]
pub enum Rechecked {
    Confirmed,
    Left,
    /// The provider said nothing of the person. It is asked again in a few minutes.
    Failed(Error),
}

impl Authority {
    /// Checks one person who is due, and acts on the answer. `None` if nobody is.
    pub async fn recheck_next(&self) -> Result<Option<Rechecked>, Error> {
        let Some(mut recheck) = leavers::take_recheck(&self.ledger).await? else { return Ok(None) };
        match self.recheck(&mut recheck).await {
            Err(error @ (Error::Provider(_) | Error::SignInRefused(_))) => {
                leavers::postpone_recheck(&self.ledger, &recheck).await?;
                Ok(Some(Rechecked::Failed(error)))
            }
            other => other.map(Some),
        }
    }

    async fn recheck(&self, recheck: &mut Recheck) -> Result<Rechecked, Error> {
        let form = [("grant_type", "refresh_token"), ("refresh_token", &recheck.refresh_token)];
        let tokens = match self.providers.request_tokens(&recheck.issuer, &form).await? {
            Ok(tokens) => tokens,
            Err(declined) if refuses_the_grant(&declined) => {
                leavers::end_leaver(&self.ledger, recheck, "no longer accepts their refresh token").await?;
                return Ok(Rechecked::Left);
            }
            Err(declined) => return Err(failure(&recheck.issuer, declined)),
        };
        // The old token may be spent, so the new one is stored before anything else can fail.
        if let Some(token) = tokens["refresh_token"].as_str() {
            leavers::rotate_refresh_token(&self.ledger, recheck, token).await?;
        }
        let claims = self.present_claims(recheck, &tokens).await?;
        if let Some(reason) = human_of(&recheck.issuer)?.unmet_by(&claims) {
            let reason = format!("no longer shows them to meet the rule for a human: {reason}");
            leavers::end_leaver(&self.ledger, recheck, &reason).await?;
            return Ok(Rechecked::Left);
        }
        leavers::confirm_recheck(&self.ledger, recheck, &claims).await?;
        Ok(Rechecked::Confirmed)
    }

    /// `tokens` is the answer to a refresh, which need not hold an ID token.
    async fn present_claims(&self, recheck: &Recheck, tokens: &Value) -> Result<Value, Error> {
        let Recheck { issuer, subject, claims: before, .. } = recheck;
        let id_token = match tokens["id_token"].as_str() {
            Some(id_token) => Some(self.refreshed_id_token(issuer, subject, id_token).await?),
            None => None,
        };
        let describes_sign_in = |name: &str| SIGN_IN_CLAIMS.contains(&name);
        let is_whole =
            |token: &Segment| before.keys().all(|name| describes_sign_in(name) || !token.claim(name).is_null());
        let mut claims = match (id_token, self.providers.userinfo(issuer, tokens, subject).await) {
            (Some(token), Ok(userinfo)) => token.claims_with(userinfo.unwrap_or_default()),
            (Some(token), Err(_)) if is_whole(&token) => token.claims_with(Map::new()),
            (None, Ok(Some(userinfo))) => userinfo.into(),
            (None, Ok(None)) => return Err(failure(issuer, "its refresh gave no ID token, and it has no userinfo")),
            // Claims that could not be fetched must not count as taken away.
            (_, Err(error)) => return Err(error),
        };
        if let Some(claims) = claims.as_object_mut() {
            for (name, value) in before.iter().filter(|(name, _)| describes_sign_in(name)) {
                claims.entry(name).or_insert_with(|| value.clone());
            }
        }
        Ok(claims)
    }

    async fn refreshed_id_token(&self, issuer: &Issuer, subject: &str, id_token: &str) -> Result<Segment, Error> {
        let trust = self.trust_for(issuer, id_token).await?;
        let chain = jwt::verify(id_token, &trust, &client_of(issuer)?.id, self.ledger.now());
        let chain = chain.map_err(|refusal| failure(issuer, format!("its ID token is refused: {}", refusal.detail)))?;
        if chain.newest().claim("sub") != subject {
            return Err(failure(issuer, "its refresh gave an ID token for another subject"));
        }
        Ok(chain.newest().clone())
    }
}

/// Any other error is about Whosent's client or the provider itself. Glewlwyd answers a bare 400.
fn refuses_the_grant(declined: &Declined) -> bool {
    match &declined.code {
        Some(code) => code == "invalid_grant" && declined.status.is_client_error(),
        None => declined.status == StatusCode::BAD_REQUEST,
    }
}
