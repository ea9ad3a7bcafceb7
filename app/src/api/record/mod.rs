//! One record, inside its proof.

pub mod casework;
pub mod correction;
pub mod guarded;

use std::collections::BTreeMap;

use casework::Casework;
use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_analysis::{PartState, Record};
#[cfg(feature = "ssr")]
use whosent_governance::opening;
#[cfg(feature = "ssr")]
use whosent_governance::read::access;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

/// The record comes only inside its proof, so the page can show nothing of it but the bytes that get verified.
#[derive(Clone, Serialize, Deserialize)]
pub struct RecordDetails {
    pub proof: String,
    /// By record and part. Only the reasons for absence are read from here.
    pub parts: BTreeMap<u64, BTreeMap<String, PartState>>,
    pub effects: Vec<Record>,
    pub has_more_effects: bool,
    pub rights: guarded::Rights,
    pub casework: Casework,
}

#[server(endpoint = "record")]
pub async fn load_record(system: String, index: String) -> Result<RecordDetails, Problem> {
    respond(|request| async move {
        let ledger = request.ledger();
        let by = request.viewer().await?;
        let reader = access::reader(ledger, &by, &system).await?;
        let index = index.parse().map_err(|_| Problem::new(404, "a record is named by its number"))?;
        let trail = reader.trail(index).await?;
        let (effects, has_more_effects) = reader.effects(index).await?;
        Ok(RecordDetails {
            parts: trail.all().map(|record| (record.header.index, record.parts.clone())).collect(),
            proof: String::from_utf8(reader.proof(&trail).await?).map_err(whosent_log::Error::internal)?,
            effects: effects.into_iter().map(whosent_governance::Readable::into_record).collect(),
            has_more_effects,
            casework: Casework::of(ledger, &by, &reader, &trail.record).await?,
            rights: guarded::Rights {
                responds: by.responds_in(&system),
                governs: by.governs(&system),
                grant: opening::grant_for(ledger, &by, &system, &trail.record).await?,
            },
        })
    })
    .await
}
