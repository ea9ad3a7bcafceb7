//! Ends the reader's session.

use leptos::server;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

#[server(endpoint = "sign-out")]
pub async fn sign_out() -> Result<String, Problem> {
    respond(|request| async move {
        request.end_session().await?;
        Ok(request.continue_at("/sign-in"))
    })
    .await
}
