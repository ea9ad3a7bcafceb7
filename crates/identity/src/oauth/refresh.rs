//! Refresh tokens. Each works once. A second use shows that two parties hold it, and ends its directive (RFC 9700).

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use whosent_evidence::Timestamp;
use whosent_log::{GivenDirective, Ticket, delegation::directives, tickets};

use super::{
    Client, OAuthError, TokenRequest, TokenResponse,
    grant::{ended, required},
};
use crate::{Authority, Error};

/// One client's processes refresh at the same moment, and one that lost the answer asks again.
const GRACE: TimeDelta = TimeDelta::seconds(30);

#[derive(Clone, Serialize, Deserialize)]
struct Refresh {
    system: String,
    directive: u64,
    /// The directive's. In the successor of a restored log, another directive can have its index.
    salt: Option<String>,
    used: Option<Use>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Use {
    at: Timestamp,
    /// Redeems the [`Answer`].
    answer: String,
}

/// Kept for the grace alone, since it holds live tokens.
#[derive(Serialize, Deserialize)]
struct Answer {
    asked_for: [Option<String>; 3],
    response: TokenResponse,
}

impl Ticket for Refresh {
    const KIND: &str = "refresh";
}

impl Ticket for Answer {
    const KIND: &str = "refreshed";
}

impl Authority {
    pub(super) async fn issue_refresh_token(&self, given: &GivenDirective) -> Result<String, Error> {
        let salt = Some(given.directive.salt.clone());
        let refresh = Refresh { system: given.system.clone(), directive: given.index, salt, used: None };
        Ok(tickets::issue(&self.ledger, &refresh, given.directive.until).await?.expose().into())
    }

    /// The token is marked as used last, so that a request that is refused does not cost it.
    pub(super) async fn refresh(&self, client: &Client, request: &TokenRequest) -> Result<TokenResponse, Error> {
        let secret = required(&request.refresh_token, "refresh_token")?;
        let _turn = self.refreshing.of(secret).lock().await;
        let found = self.refresh_token(secret).await?;
        let (refresh, given) = found.filter(|(_, given)| given.directive.agent == client.id).ok_or_else(ended)?;
        if let Some(used) = refresh.used {
            return self.answer_again(used, &given, request).await;
        }
        let response = self.directed_token(client, &given.system, given.index, request).await?;
        let at = self.ledger.now();
        let answer = Answer { asked_for: asked_for(request), response };
        let used = Use { at, answer: tickets::issue(&self.ledger, &answer, at.plus(GRACE)).await?.expose().into() };
        let mark = |stored: &mut Option<Refresh>| Some(stored.as_mut()?.used.get_or_insert(used.clone()).clone());
        let first = tickets::change(&self.ledger, secret, given.directive.until, mark).await?.ok_or_else(ended)?;
        // Another server may have come first.
        if first.answer == used.answer { Ok(answer.response) } else { self.answer_again(first, &given, request).await }
    }

    /// The directive of a refresh token, used or not.
    pub(super) async fn directive_of_refresh_token(&self, secret: &str) -> Result<Option<GivenDirective>, Error> {
        Ok(self.refresh_token(secret).await?.map(|(_, given)| given))
    }

    async fn refresh_token(&self, secret: &str) -> Result<Option<(Refresh, GivenDirective)>, Error> {
        let Some(refresh) = tickets::find::<Refresh>(&self.ledger, secret).await? else { return Ok(None) };
        let given = match directives::find(&self.ledger, &refresh.system, refresh.directive).await {
            Err(whosent_log::Error::NotFound(_)) => return Ok(None),
            found => found?,
        };
        let is_its_own = refresh.salt.iter().all(|salt| *salt == given.directive.salt);
        Ok((is_its_own && given.is_in_force(self.ledger.now())).then_some((refresh, given)))
    }

    async fn answer_again(
        &self,
        used: Use,
        given: &GivenDirective,
        request: &TokenRequest,
    ) -> Result<TokenResponse, Error> {
        let since = self.ledger.now().utc() - used.at.utc();
        if since >= GRACE {
            let cause = "one of its refresh tokens was used again, and so may have been stolen";
            directives::revoke_because(&self.ledger, given, cause).await?;
            return Err(
                OAuthError::InvalidGrant.because("the refresh token was used before, so its directive is revoked")
            );
        }
        let answer = tickets::find::<Answer>(&self.ledger, &used.answer).await?;
        let answer = answer.filter(|answer| answer.asked_for == asked_for(request)).ok_or_else(ended)?;
        Ok(TokenResponse { expires_in: (answer.response.expires_in - since.num_seconds()).max(0), ..answer.response })
    }
}

fn asked_for(request: &TokenRequest) -> [Option<String>; 3] {
    [&request.resource, &request.audience, &request.scope].map(Clone::clone)
}
