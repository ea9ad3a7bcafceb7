//! Adds a correction to a record.

use leptos::server;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

#[server(endpoint = "correct-record")]
pub async fn correct_record(system: String, index: u64, text: Option<String>) -> Result<(), Problem> {
    respond(|request| async move {
        Ok(request
            .ledger()
            .correct(&request.viewer().await?, &system, index, &text.unwrap_or_default())
            .await
            .map(drop)?)
    })
    .await
}
