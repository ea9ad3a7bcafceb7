//! What an upstream is sent. The agent's own token never reaches a tool, which could use it at the gateway.

use chrono::TimeDelta;
use serde_json::json;
use whosent_evidence::token::scope_of;
use whosent_ledger::{Credential, Issuer, Receipt, Upstream};

use crate::{
    Admitted, Authority, Error,
    authority::{actors, person_claims},
    oauth::{ACCESS_TOKEN_TYPE, TOKEN_EXCHANGE},
};

const LIFETIME: TimeDelta = TimeDelta::seconds(60);

impl Authority {
    /// A header's name and value. `call` is the tool and its record, unless the request calls none.
    pub async fn credential_for(
        &self,
        upstream: &Upstream,
        caller: &Admitted,
        call: Option<(&str, &Receipt)>,
    ) -> Result<(String, String), Error> {
        let url = upstream.url().unwrap_or_default();
        let token = match &upstream.credential {
            Credential::Stored { name, value } => return Ok((name.clone(), value.clone())),
            Credential::Fresh => self.fresh_token(url, caller, call)?,
            Credential::Exchanged { issuer, audience, scope } => {
                let found = self.ledger.setting::<Issuer>(issuer).await?;
                let issuer = found.ok_or_else(|| Error::Provider(format!("there is no issuer named {issuer}")))?;
                let mut form = vec![
                    ("grant_type", TOKEN_EXCHANGE),
                    ("subject_token", &caller.token.jwt),
                    ("subject_token_type", ACCESS_TOKEN_TYPE),
                    audience.as_ref().map_or(("resource", url), |audience| ("audience", audience)),
                ];
                form.extend(scope.as_deref().map(|scope| ("scope", scope)));
                self.providers.request_token(&issuer, &form, "access_token").await?
            }
        };
        Ok(("authorization".into(), format!("Bearer {token}")))
    }

    fn fresh_token(&self, audience: &str, caller: &Admitted, call: Option<(&str, &Receipt)>) -> Result<String, Error> {
        let agents = caller.mandate.agents();
        let claims = json!({
            "sub": caller.token.chain.subject(),
            "aud": audience,
            "act": actors(agents),
            "client_id": agents.last(),
            "scope": call.map(|(tool, _)| scope_of([tool])),
            "authorisation": call.and_then(|(_, receipt)| receipt.authorisation),
            "system": caller.token.system,
            "record": call.map(|(_, receipt)| receipt.index),
        });
        self.sign([claims, person_claims(&caller.mandate)], self.ledger.now().plus(LIFETIME))
    }
}
