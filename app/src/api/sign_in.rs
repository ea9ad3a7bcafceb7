//! The ways to a session: a provider, a password, and a one-time invitation.

use leptos::server;
#[cfg(feature = "ssr")]
use whosent_identity::accounts::credentials;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

#[server(endpoint = "sign-in")]
pub async fn sign_in(
    name: String,
    password: String,
    next: Option<String>,
    zone: Option<String>,
) -> Result<String, Problem> {
    respond(|request| async move {
        request.begin_session(&whosent_identity::sign_in(request.ledger(), &name, &password, request.client()).await?);
        request.suggest_zone(&zone.unwrap_or_default());
        Ok(request.continue_at(&next.unwrap_or_default()))
    })
    .await
}

#[server(endpoint = "providers")]
pub async fn load_providers() -> Result<Vec<String>, Problem> {
    respond(|request| async move { Ok(request.authority().sign_in_issuers().await?) }).await
}

#[server(endpoint = "invitation")]
pub async fn load_invitation(code: String) -> Result<(String, usize), Problem> {
    respond(|request| async move {
        let name = credentials::invited_name(request.ledger(), &code).await.map_err(|error| match error {
            whosent_log::Error::Unauthenticated => {
                Problem::new(404, "this invitation is unknown, used or expired; ask an admin for a new one")
            }
            other => other.into(),
        })?;
        Ok((name, whosent_identity::MIN_PASSWORD_CHARS))
    })
    .await
}

#[server(endpoint = "accept-invitation")]
pub async fn accept_invitation(code: String, password: String, zone: Option<String>) -> Result<String, Problem> {
    respond(|request| async move {
        request.begin_session(&whosent_identity::accept_invitation(request.ledger(), &code, &password).await?);
        request.suggest_zone(&zone.unwrap_or_default());
        Ok(request.continue_at("/"))
    })
    .await
}
