//! What the reader may verify of a log.

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_evidence::Period;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

#[derive(Clone, Serialize, Deserialize)]
pub struct VerifiableLog {
    pub size: u64,
    /// Whose parts the reader may take away. Empty if they may not export.
    pub periods: Vec<Period>,
}

#[server(endpoint = "verify")]
pub async fn load_offer(system: String) -> Result<VerifiableLog, Problem> {
    respond(|request| async move {
        let reader = request.reader(&system).await?;
        Ok(VerifiableLog { size: reader.head().checkpoint.size, periods: reader.export_periods() })
    })
    .await
}
