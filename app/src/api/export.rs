//! How far the reader's export has got.

use leptos::server;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

#[server(endpoint = "export-progress")]
pub async fn export_progress() -> Result<Option<(u64, u64)>, Problem> {
    respond(|request| async move { Ok(request.exports().progress(&request.viewer().await?)) }).await
}
