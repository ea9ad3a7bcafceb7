//! Links the identities that are one person's.

use leptos::server;
use whosent_analysis::figures::Identity;
#[cfg(feature = "ssr")]
use whosent_governance::aliases;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::{filled, respond};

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
        for (field, subject, issuer) in [("issuer", &subject, &issuer), ("other_issuer", &other_subject, &other_issuer)]
        {
            let issuers = aliases::issuers_of_account(request.ledger(), &by, subject).await?;
            if filled(issuer.clone()).is_none() && !issuers.is_empty() {
                let problem = format!(
                    "{subject} signs in at {}, and with no issuer the link would match none of their records",
                    issuers.join(" and ")
                );
                return Err(Problem::in_field(field, problem));
            }
        }
        Ok(aliases::link(request.ledger(), &by, &(subject, issuer), &(other_subject, other_issuer)).await?)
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
