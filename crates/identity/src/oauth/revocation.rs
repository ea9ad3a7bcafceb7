//! RFC 7009: an agent gives up a token.

use whosent_log::{
    TokenStatus,
    delegation::{directives, lineage, tokens},
};

use super::{Client, OAuthError, TokenRequest, grant::required};
use crate::{Authority, Error, Issuer, settings};

impl Authority {
    /// A refresh token takes its directive with it, and an access token all that were passed on from it. One that is
    /// unknown or has ended is no error.
    pub async fn revoke(&self, client: &Client, request: &TokenRequest) -> Result<(), Error> {
        let token = required(&request.token, "token")?;
        let require_party = |is_party| OAuthError::InvalidGrant.unless(is_party, "the token is another client's");
        if let Some(given) = self.directive_of_refresh_token(token).await? {
            require_party(given.directive.agent == client.id)?;
            return Ok(directives::revoke_because(&self.ledger, &given, "that agent gave up its refresh token").await?);
        }
        // Not by `admit`, which also refuses a token that is only paused.
        let checked = match self.check(token, &settings::all::<Issuer>(&self.ledger).await?, None, None).await {
            Err(Error::BadToken { .. }) => return Ok(()),
            checked => checked?,
        };
        OAuthError::UnsupportedTokenType.unless(checked.is_own(), "a provider's token is revoked there")?;
        let delegation = match tokens::accept(&self.ledger, &checked, None).await {
            Ok(TokenStatus::Live(delegation)) => delegation,
            Ok(TokenStatus::Revoked(_))
            | Err(whosent_log::Error::Unauthenticated | whosent_log::Error::NotFound(_)) => {
                return Ok(());
            }
            Err(other) => return Err(other.into()),
        };
        // Whoever passed it on may take it back.
        require_party(delegation.agents().contains(&client.id))?;
        if lineage::endings_of(&self.ledger, &delegation, None).await?.fatal.is_none() {
            lineage::revoke_token(&self.ledger, &delegation, &client.id).await?;
        }
        Ok(())
    }
}
