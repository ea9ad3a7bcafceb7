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
        let signed_in = whosent_identity::sign_in(request.authority(), &name, &password, request.client()).await?;
        let next = request.let_in(&signed_in, &next.unwrap_or_default());
        request.suggest_zone(&zone.unwrap_or_default());
        Ok(next)
    })
    .await
}

/// Their names, and whether everyone but the emergency account must use one.
#[server(endpoint = "providers")]
pub async fn load_providers() -> Result<(Vec<String>, bool), Problem> {
    use whosent_log::{SignInRules, settings};
    respond(|request| async move {
        let rules = settings::find::<SignInRules>(request.ledger(), SignInRules::KEY).await?.unwrap_or_default();
        Ok((request.authority().sign_in_issuers().await?, rules.emergency_account.is_some()))
    })
    .await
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
        let next =
            request.let_in(&whosent_identity::accept_invitation(request.authority(), &code, &password).await?, "/");
        request.suggest_zone(&zone.unwrap_or_default());
        Ok(next)
    })
    .await
}
