//! The reports and packs that have left, each with its checkpoint and digest.

use leptos::server;
use whosent_evidence::{Issued, Timestamp};

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

/// With its record, and to whom and when it was issued.
pub type IssuedRow = (u64, String, Timestamp, Issued);

#[server(endpoint = "issued-reports")]
pub async fn load_issued(system: String) -> Result<Vec<IssuedRow>, Problem> {
    respond(|request| async move {
        let all = request.reader(&system).await?.issued_reports().await?;
        Ok(all.into_iter().map(|(index, report)| (index, report.by, report.time, report.issued)).collect())
    })
    .await
}
