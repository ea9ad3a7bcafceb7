//! Whether the reader may import transcripts.

use leptos::server;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

#[server(endpoint = "may-import")]
pub async fn may_import(system: String) -> Result<(), Problem> {
    respond(|request| async move { Ok(request.viewer().await?.require_importer(&system)?) }).await
}
