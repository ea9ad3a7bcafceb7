//! How far each live source's events lag.

use serde::{Deserialize, Serialize};
use whosent_evidence::Timestamp;

#[derive(Clone, Serialize, Deserialize)]
pub struct Source {
    pub name: String,
    pub last: Timestamp,
    pub delay_seconds: u64,
}

#[cfg(feature = "ssr")]
impl From<whosent_governance::Arrivals> for Source {
    fn from(arrivals: whosent_governance::Arrivals) -> Self {
        Self { name: arrivals.source, last: arrivals.last, delay_seconds: arrivals.delay.num_seconds().unsigned_abs() }
    }
}
