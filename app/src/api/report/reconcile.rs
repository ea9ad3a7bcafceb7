//! Compares a source's own ids or daily counts with the log.

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_document::Block;
use whosent_evidence::Period;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ReconcileForm {
    pub source: String,
    /// `ids` or `counts`.
    pub sort: String,
    pub list: String,
}

#[server(endpoint = "reconcilable")]
pub async fn load_period(system: String, query: Option<String>) -> Result<Period, Problem> {
    respond(|request| async move { Ok(request.reader_and_query(&system, query, &[]).await?.1.filter.period) }).await
}

#[server(endpoint = "reconcile")]
pub async fn reconcile(
    system: String,
    from: Option<String>,
    to: Option<String>,
    typed: ReconcileForm,
) -> Result<Vec<Block>, Problem> {
    use whosent_governance::Claim;
    respond(|request| async move {
        let reader = request.reader(&system).await?;
        let period = super::read_period(from, to, request.zone())?;
        let claim = if typed.sort == "counts" { Claim::daily_counts(&typed.list) } else { Claim::ids(&typed.list) }?;
        let found = reader.reconcile(typed.source.trim(), period, request.zone(), &claim).await?;
        Ok(whosent_service::reconciliation::blocks(found))
    })
    .await
}
