//! The planned pauses that explain a silence in a report.

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_evidence::Period;
#[cfg(feature = "ssr")]
use whosent_governance::pauses;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::{filled, respond};

#[derive(Clone, Serialize, Deserialize)]
pub struct Pauses {
    /// Each with its record, period, source and reason.
    pub all: Vec<(u64, Period, Option<String>, Option<String>)>,
    pub may_change: bool,
}

#[server(endpoint = "pauses")]
pub async fn load_pauses(system: String) -> Result<Pauses, Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        let all = pauses::list(request.ledger(), &by, &system).await?.into_iter();
        Ok(Pauses {
            all: all.map(|one| (one.index, one.period, one.source, one.reason)).collect(),
            may_change: by.governs(&system),
        })
    })
    .await
}

#[server(endpoint = "plan-pause")]
pub async fn plan_pause(
    system: String,
    from: Option<String>,
    to: Option<String>,
    source: Option<String>,
    reason: Option<String>,
) -> Result<(), Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        let period = super::read_period(from, to, request.zone())?;
        let ends = period.from.zip(period.to).ok_or_else(|| Problem::new(400, "give the pause's start and its end"))?;
        let source = filled(source);
        let reason = reason.unwrap_or_default();
        Ok(pauses::plan(request.ledger(), &by, &system, ends, source.as_deref(), &reason).await.map(drop)?)
    })
    .await
}

#[server(endpoint = "withdraw-pause")]
pub async fn withdraw_pause(system: String, index: u64) -> Result<(), Problem> {
    respond(
        |request| async move { Ok(pauses::withdraw(request.ledger(), &request.viewer().await?, &system, index).await?) },
    )
    .await
}
