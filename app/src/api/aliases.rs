//! Links the identities that are one person's.

use leptos::server;
use whosent_analysis::figures::Identity;
#[cfg(feature = "ssr")]
use whosent_governance::aliases;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

/// Also returns the issuer of local accounts.
#[server(endpoint = "aliases")]
pub async fn load_aliases() -> Result<(Vec<Vec<Identity>>, String), Problem> {
    respond(|request| async move {
        Ok((aliases::list(request.ledger(), &request.viewer().await?).await?, request.ledger().installation().into()))
    })
    .await
}

#[server(endpoint = "link-identities")]
pub async fn link_identities(
    subject: String,
    issuer: Option<String>,
    other_subject: String,
    other_issuer: Option<String>,
) -> Result<(), Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        let (one, other) = ((subject, issuer), (other_subject, other_issuer));
        for (field, identity) in [("issuer", &one), ("other_issuer", &other)] {
            let is_whole = aliases::require_issuer(request.ledger(), &by, identity).await;
            is_whole.map_err(|error| Problem::from(error).at(field))?;
        }
        Ok(aliases::link(request.ledger(), &by, &one, &other).await?)
    })
    .await
}

#[server(endpoint = "unlink-identity")]
pub async fn unlink_identity(subject: String, issuer: Option<String>) -> Result<(), Problem> {
    respond(|request| async move {
        Ok(aliases::unlink(request.ledger(), &request.viewer().await?, &(subject, issuer)).await?)
    })
    .await
}
