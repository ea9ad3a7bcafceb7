//! Actions over time, by attribution grade.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use whosent_evidence::{Attribution, Timestamp};

#[derive(Clone, Serialize, Deserialize)]
pub struct Column {
    pub from: Timestamp,
    pub to: Timestamp,
    pub by_attribution: BTreeMap<Attribution, u64>,
    pub unauthorised: u64,
    pub denied: u64,
    pub overrides: u64,
}
