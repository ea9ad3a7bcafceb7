//! Adds a correction to a record.

use leptos::server;
#[cfg(feature = "ssr")]
use whosent_governance::requests;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

#[server(endpoint = "correct-record")]
pub async fn correct_record(system: String, index: u64, text: Option<String>) -> Result<(), Problem> {
    respond(|request| async move {
        Ok(requests::correct(request.ledger(), &request.viewer().await?, &system, index, &text.unwrap_or_default())
            .await
            .map(drop)?)
    })
    .await
}
