//! A system's incident files.

pub mod file;

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_evidence::Timestamp;
#[cfg(feature = "ssr")]
use whosent_governance::incidents;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::{links::Place, server::respond};

#[derive(Clone, Serialize, Deserialize)]
pub struct IncidentRow {
    pub index: u64,
    pub title: String,
    pub by: String,
    pub opened: Timestamp,
    pub is_closed: bool,
    pub pins: u64,
}

/// Also returns whether the reader may open one.
#[server(endpoint = "incidents")]
pub async fn load_incidents(system: String) -> Result<(Vec<IncidentRow>, bool), Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        let listed =
            incidents::list(request.ledger(), &by, &system).await?.into_iter().map(|(index, one)| IncidentRow {
                index,
                title: one.title,
                by: one.by,
                opened: one.opened,
                is_closed: one.closed.is_some(),
                pins: one.pins.len() as u64,
            });
        Ok((listed.collect(), by.keeps_incidents(&system)))
    })
    .await
}

#[server(endpoint = "open-incident")]
pub async fn open_incident(system: String, title: Option<String>) -> Result<String, Problem> {
    respond(|request| async move {
        let index =
            incidents::open(request.ledger(), &request.viewer().await?, &system, &title.unwrap_or_default()).await?;
        Ok(request.continue_at(&Place::of(&system).incident(index)))
    })
    .await
}
