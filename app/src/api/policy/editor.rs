//! Previews and saves a policy.

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_evidence::Timestamp;
#[cfg(feature = "ssr")]
use whosent_governance::policies;
#[cfg(feature = "ssr")]
use whosent_governance::retention;

use super::PolicyFields;
use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::{filled, respond};

#[derive(Clone, Serialize, Deserialize)]
pub struct Preview {
    pub forecasts: Vec<Forecast>,
    /// The sample in a summary, and in a detail.
    pub tried: Option<(String, String)>,
    pub needs_reason: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Forecast {
    pub part: String,
    pub due: u64,
    pub held: u64,
    pub later: u64,
    pub span: Option<(Timestamp, Timestamp)>,
}

/// Returns `None` once it is saved.
#[server(endpoint = "put-policy")]
pub async fn put_policy(
    system: String,
    policy: PolicyFields,
    sample: Option<String>,
    reason: Option<String>,
    save: Option<String>,
    version: Option<u64>,
) -> Result<Option<Preview>, Problem> {
    respond(|request| async move {
        let ledger = request.ledger();
        let by = request.viewer().await?;
        let policy = policy.read()?;
        if save.is_some() {
            return Ok(policies::replace(ledger, &by, &system, version, policy, filled(reason).as_deref())
                .await
                .map(|_| None)?);
        }
        let sample = filled(sample);
        let tried =
            policies::try_rules(ledger, &by, &system, &policy.rules, sample.as_deref().unwrap_or_default()).await?;
        let forecasts = retention::forecast(ledger, &by, &system, &policy).await?.into_iter();
        let old = policies::list(ledger, &by, &system).await?.into_iter().next().map(|(_, version)| version.policy);
        Ok(Some(Preview {
            forecasts: forecasts
                .map(|one| Forecast {
                    part: one.part.to_string(),
                    due: one.due,
                    held: one.held,
                    later: one.later,
                    span: one.span,
                })
                .collect(),
            tried: sample.map(|_| (tried.summary, tried.detail)),
            needs_reason: policy.needs_reason(&old.unwrap_or_default()),
        }))
    })
    .await
}
