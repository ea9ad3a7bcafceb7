//! A new installation's first account, and then its first system and ingest key.

use leptos::server;
#[cfg(feature = "ssr")]
use whosent_identity::accounts::first_account;
#[cfg(feature = "ssr")]
use whosent_identity::sources;
#[cfg(feature = "ssr")]
use whosent_identity::systems;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

#[server(endpoint = "setup")]
pub async fn load_setup(code: String) -> Result<usize, Problem> {
    respond(|request| async move {
        first_account::require_setup_code(request.ledger(), &code).await?;
        Ok(whosent_identity::MIN_PASSWORD_CHARS)
    })
    .await
}

#[server(endpoint = "add-first-account")]
pub async fn add_first_account(
    code: String,
    name: String,
    password: String,
    reader: Option<String>,
    zone: Option<String>,
) -> Result<String, Problem> {
    respond(|request| async move {
        let with_compliance = reader.as_deref() == Some("self");
        let signed_in =
            whosent_identity::set_up(request.authority(), &code, (&name, &password), with_compliance).await?;
        let next = request.let_in(&signed_in, "/");
        request.suggest_zone(&zone.unwrap_or_default());
        Ok(next)
    })
    .await
}

/// Returns its name and its ingest key.
#[server(endpoint = "add-first-system")]
pub async fn add_first_system(name: String, title: Option<String>) -> Result<(String, String), Problem> {
    respond(|request| async move {
        let ledger = request.ledger();
        let by = request.viewer().await?;
        let name = name.trim();
        systems::add(ledger, &by, name, title.as_deref()).await?;
        Ok((name.into(), sources::add(ledger, &by, name, "my-agent", None).await?.expose().into()))
    })
    .await
}
