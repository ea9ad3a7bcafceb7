//! Links the identities that are one person's.

use leptos::server;
use whosent_analysis::figures::Identity;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

#[server(endpoint = "aliases")]
pub async fn load_aliases() -> Result<Vec<Vec<Identity>>, Problem> {
    respond(|request| async move { Ok(request.ledger().aliases(&request.viewer().await?).await?) }).await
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
        Ok(request.ledger().link_identities(&by, &(subject, issuer), &(other_subject, other_issuer)).await?)
    })
    .await
}

#[server(endpoint = "unlink-identity")]
pub async fn unlink_identity(subject: String, issuer: Option<String>) -> Result<(), Problem> {
    respond(|request| async move {
        Ok(request.ledger().unlink_identity(&request.viewer().await?, &(subject, issuer)).await?)
    })
    .await
}
