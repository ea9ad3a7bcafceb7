//! Reads a record's detail and digest under a grant.

use std::collections::BTreeMap;

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_evidence::{Part, Timestamp};
#[cfg(feature = "ssr")]
use whosent_governance::opening;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

/// What the reader may do with this record.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Rights {
    pub responds: bool,
    pub governs: bool,
    /// The request that covers it, and when that ends.
    pub grant: Option<(u64, Timestamp)>,
}

#[server(endpoint = "open-record")]
pub async fn open_record(system: String, index: u64) -> Result<BTreeMap<String, Part>, Problem> {
    respond(|request| async move {
        Ok(opening::open_record(request.ledger(), &request.viewer().await?, &system, index).await?.into_parts())
    })
    .await
}
