//! Erases a person or a record, or previews what that would remove.

use leptos::server;
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use whosent_governance::erasure;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::{filled, respond};

#[derive(Clone, Serialize, Deserialize)]
pub struct Receipt {
    pub system: String,
    pub request: u64,
    pub is_complete: bool,
    pub has_candidates: bool,
    pub lines: Vec<String>,
}

#[cfg(feature = "ssr")]
impl Receipt {
    pub fn of(system: String, erased: &whosent_governance::Erased) -> Self {
        Self {
            system,
            request: erased.request,
            is_complete: erased.is_complete,
            has_candidates: erased.candidates > 0,
            lines: erased.in_words(),
        }
    }
}

#[server(endpoint = "erase")]
pub async fn erase(
    system: String,
    subject: Option<String>,
    issuer: Option<String>,
    record: Option<u64>,
    reason: Option<String>,
) -> Result<Receipt, Problem> {
    use whosent_governance::Erasing;
    respond(|request| async move {
        let ledger = request.ledger();
        let by = request.viewer().await?;
        let erasing = match subject {
            Some(subject) => Erasing::Person { subject, issuer: filled(issuer) },
            None => Erasing::Records(record.into_iter().collect()),
        };
        let erased = erasure::erase(ledger, &by, &system, erasing, &reason.unwrap_or_default()).await?;
        Ok(Receipt::of(system, &erased))
    })
    .await
}

#[server(endpoint = "preview-erasure")]
pub async fn preview_erasure(system: String, subject: String, issuer: Option<String>) -> Result<Vec<String>, Problem> {
    respond(|request| async move {
        let erasing = whosent_governance::Erasing::Person { subject, issuer: filled(issuer) };
        Ok(erasure::preview(request.ledger(), &request.viewer().await?, &system, erasing).await?.in_words())
    })
    .await
}
