//! Who besides the operator has signed for a log, and how far.

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_evidence::Timestamp;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

#[derive(Clone, Serialize, Deserialize)]
pub struct Integrity {
    pub size: u64,
    pub last_recorded: Timestamp,
    pub anchors: Vec<Anchor>,
    /// In seconds, like the next.
    pub longest_wait: Option<u64>,
    /// Of the oldest record that no anchor covers.
    pub present_wait: Option<u64>,
    /// Each key with the record that brought it, and when.
    pub keys: Vec<(String, Option<(u64, Timestamp)>)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Anchor {
    pub name: String,
    /// `None` for a Rekor or a timestamp authority.
    pub witness: Option<String>,
    pub reach: Option<(u64, Timestamp)>,
    pub problem: Option<String>,
    pub is_conflict: bool,
    pub takes_retired_key: bool,
}

#[cfg(feature = "ssr")]
impl Integrity {
    pub async fn of(reader: &whosent_governance::Reader, now: Timestamp) -> Result<Self, Problem> {
        let found = reader.integrity().await?;
        let head = reader.head();
        let anchor =
            |whosent_governance::AnchorHealth { name, witness, reach, problem, is_conflict, takes_retired_key }| {
                Anchor {
                    takes_retired_key,
                    witness: witness.map(Into::into),
                    reach: reach.map(|(size, time)| (size.min(head.checkpoint.size), time)),
                    name,
                    problem,
                    is_conflict,
                }
            };
        let seconds = |span: chrono::TimeDelta| span.num_seconds().max(0).unsigned_abs();
        let later = found
            .rotations
            .into_iter()
            .filter_map(|header| Some((header.next_key?, Some((header.index, header.recorded)))));
        Ok(Self {
            size: head.checkpoint.size,
            last_recorded: head.last_recorded,
            anchors: found.anchors.into_iter().map(anchor).collect(),
            longest_wait: found.longest_wait.map(seconds),
            present_wait: found.waiting_since.map(|since| seconds(now.utc() - since.utc())),
            keys: [(head.key.clone(), None)].into_iter().chain(later).collect(),
        })
    }
}

#[server(endpoint = "integrity")]
pub async fn load_integrity(system: String) -> Result<Integrity, Problem> {
    respond(|request| async move { Integrity::of(&request.reader(&system).await?, request.ledger().now()).await }).await
}
