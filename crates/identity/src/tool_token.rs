//! What an upstream is sent. The agent's own token never reaches a tool, which could use it at the gateway.

use chrono::TimeDelta;
use serde_json::json;
use whosent_evidence::Authorisation;
use whosent_tokens::jwt::scope_of;

use crate::{
    Admitted, Authority, Credential, Error, Issuer, Upstream,
    authority::{actors, person_claims},
    oauth::{ACCESS_TOKEN_TYPE, TOKEN_EXCHANGE},
    settings,
};

const LIFETIME: TimeDelta = TimeDelta::seconds(60);

/// A call that is on record, as its tool is told of it.
#[derive(Clone, Copy)]
pub struct RecordedCall<'a> {
    pub tool: &'a str,
    pub index: u64,
    pub authorisation: Option<Authorisation>,
}

impl Authority {
    /// A header's name and value. `call` is `None` for a request that calls no tool.
    pub async fn credential_for(
        &self,
        upstream: &Upstream,
        caller: &Admitted,
        call: Option<RecordedCall<'_>>,
    ) -> Result<(String, String), Error> {
        let url = upstream.url().unwrap_or_default();
        let token = match &upstream.credential {
            Credential::Stored { name, value } => return Ok((name.clone(), value.clone())),
            Credential::Fresh => self.fresh_token(url, caller, call)?,
            Credential::Exchanged { issuer, audience, scope } => {
                let found = settings::find::<Issuer>(&self.ledger, issuer).await?;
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
        Ok(bearer(&token))
    }

    /// For the gateway's own request for an upstream's tools. `None` if it takes only what an agent's token is exchanged for.
    pub fn credential_for_listing(&self, upstream: &Upstream) -> Result<Option<(String, String)>, Error> {
        Ok(match &upstream.credential {
            Credential::Stored { name, value } => Some((name.clone(), value.clone())),
            Credential::Fresh => {
                let own = &*self.address;
                let claims = json!({"sub": own, "client_id": own, "aud": upstream.url(), "system": upstream.system});
                Some(bearer(&self.sign([claims], self.ledger.now().plus(LIFETIME))?))
            }
            Credential::Exchanged { .. } => None,
        })
    }

    fn fresh_token(&self, audience: &str, caller: &Admitted, call: Option<RecordedCall<'_>>) -> Result<String, Error> {
        let agents = caller.delegation.agents();
        let claims = json!({
            "sub": caller.token.chain.subject(),
            "aud": audience,
            "act": actors(agents),
            "client_id": agents.last(),
            "scope": call.map(|call| scope_of([call.tool])),
            "authorisation": call.and_then(|call| call.authorisation),
            "system": caller.token.system,
            "record": call.map(|call| call.index),
        });
        self.sign([claims, person_claims(&caller.delegation)], self.ledger.now().plus(LIFETIME))
    }
}

fn bearer(token: &str) -> (String, String) {
    ("authorization".into(), format!("Bearer {token}"))
}
