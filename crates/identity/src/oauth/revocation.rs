//! RFC 7009: an agent gives up a token.

use whosent_ledger::{self as ledger, Issuer, Standing};

use super::{Client, OAuthError, TokenRequest, grant::required};
use crate::{Authority, Error};

impl Authority {
    /// A refresh token takes its directive with it, and an access token all that were passed on from it. One that is
    /// unknown or has ended is no error.
    pub async fn revoke(&self, client: &Client, request: &TokenRequest) -> Result<(), Error> {
        let token = required(&request.token, "token")?;
        let require_party = |is_party| OAuthError::InvalidGrant.unless(is_party, "the token is another client's");
        if let Some(given) = self.directive_of_refresh_token(token).await? {
            require_party(given.directive.agent == client.id)?;
            return Ok(self.ledger.revoke_directive_because(&given, "that agent gave up its refresh token").await?);
        }
        // Not by `admit`, which also refuses a token that is only paused.
        let checked = match self.check(token, &self.ledger.settings::<Issuer>().await?, None, None).await {
            Err(Error::BadToken { .. }) => return Ok(()),
            checked => checked?,
        };
        OAuthError::UnsupportedTokenType.unless(checked.is_own(), "a provider's token is revoked there")?;
        let mandate = match self.ledger.accept_token(&checked, None).await {
            Ok(Standing::Live(mandate)) => mandate,
            Ok(Standing::Revoked(_)) | Err(ledger::Error::Unauthenticated | ledger::Error::NotFound(_)) => {
                return Ok(());
            }
            Err(other) => return Err(other.into()),
        };
        // Whoever passed it on may take it back.
        require_party(mandate.agents().contains(&client.id))?;
        if self.ledger.endings_of(&mandate, None).await?.fatal.is_none() {
            self.ledger.revoke_delegation(&mandate, &client.id).await?;
        }
        Ok(())
    }
}
