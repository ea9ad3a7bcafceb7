//! The records that only may be an erased person's. Someone reads each, and then erases or keeps it.

use std::collections::BTreeMap;

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_evidence::Timestamp;
#[cfg(feature = "ssr")]
use whosent_governance::erasure::candidates;

#[cfg(feature = "ssr")]
use crate::server::respond;
use crate::{Problem, api::erasure::Receipt};

#[derive(Clone, Serialize, Deserialize)]
pub struct PendingReview {
    pub log: String,
    pub request: u64,
    pub records: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct CandidateList {
    pub log: String,
    pub request: u64,
    pub candidates: Vec<Candidate>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Candidate {
    pub index: u64,
    pub kind: String,
    pub occurred: Timestamp,
    pub sender: Option<String>,
    pub is_by_name: bool,
    pub excerpts: Vec<(String, Option<String>)>,
}

#[server(endpoint = "candidates")]
pub async fn load_waiting(system: String) -> Result<Vec<PendingReview>, Problem> {
    respond(|request| async move {
        let waiting = candidates::waiting(request.ledger(), &request.viewer().await?, &system).await?;
        Ok(waiting
            .into_iter()
            .map(|one| PendingReview { log: one.log, request: one.request, records: one.records })
            .collect())
    })
    .await
}

#[server(endpoint = "read-candidates")]
pub async fn read_candidates(system: String, index: u64) -> Result<CandidateList, Problem> {
    respond(|request| async move {
        let candidates = candidates::read(request.ledger(), &request.viewer().await?, &system, index).await?;
        let candidates = candidates.into_iter().map(|one| Candidate {
            index: one.record.header.index,
            kind: one.record.header.kind.clone(),
            occurred: one.record.header.occurred,
            sender: one.record.person.as_ref().map(|person| person.label().into()),
            is_by_name: one.is_by_name,
            excerpts: one.excerpts.into_iter().map(|(part, text)| (part.to_string(), text)).collect(),
        });
        Ok(CandidateList { log: system, request: index, candidates: candidates.collect() })
    })
    .await
}

/// Each of the `decisions` is named `r` and a record's number, and is `erase` or `keep`.
#[server(endpoint = "decide-candidates")]
pub async fn decide_candidates(
    system: String,
    index: u64,
    decisions: Option<BTreeMap<String, String>>,
) -> Result<Option<Receipt>, Problem> {
    respond(|request| async move {
        let chosen = |wanted: &str| {
            let names = decisions.iter().flatten().filter(|(_, decision)| *decision == wanted);
            names.filter_map(|(name, _)| name.strip_prefix('r')?.parse().ok()).collect()
        };
        let decisions = whosent_governance::Decisions { erase: chosen("erase"), keep: chosen("keep") };
        let erased = candidates::decide(request.ledger(), &request.viewer().await?, &system, index, decisions).await?;
        Ok(erased.map(|erased| Receipt::of(whosent_log::system_of(&system).into(), &erased)))
    })
    .await
}
