//! A record's reviews, and the incident files that it can be pinned to.

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_analysis::Record;
#[cfg(feature = "ssr")]
use whosent_governance::incidents;
#[cfg(feature = "ssr")]
use whosent_governance::reviews;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

#[derive(Clone, Serialize, Deserialize)]
pub struct Casework {
    /// Whether the reader may open each one's own page, and the review.
    pub reviews: Vec<(bool, Record)>,
    pub may_review: bool,
    /// The open files that the reader may pin it to, each with its number and title.
    pub incidents: Vec<(String, String)>,
}

#[cfg(feature = "ssr")]
impl Casework {
    pub async fn of(
        ledger: &whosent_log::Ledger,
        by: &whosent_identity::Viewer,
        reader: &whosent_governance::Reader,
        record: &Record,
    ) -> Result<Self, Problem> {
        let system = &reader.head().name;
        let files = if by.keeps_incidents(system) && reader.covers(record) {
            incidents::list(ledger, by, system).await?
        } else {
            Vec::new()
        };
        Ok(Self {
            reviews: reader
                .reviews(record.header.index)
                .await?
                .into_iter()
                .map(|review| (reader.covers(&review), review.into_record()))
                .collect(),
            may_review: reader.may_review(record),
            incidents: files
                .into_iter()
                .filter(|(_, file)| file.closed.is_none())
                .map(|(index, file)| (index.to_string(), file.title))
                .collect(),
        })
    }
}

#[server(endpoint = "review-finding")]
pub async fn review_finding(system: String, index: u64, note: Option<String>) -> Result<(), Problem> {
    respond(|request| async move {
        Ok(reviews::add(request.ledger(), &request.viewer().await?, &system, index, &note.unwrap_or_default()).await?)
    })
    .await
}
