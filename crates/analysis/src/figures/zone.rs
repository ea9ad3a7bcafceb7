//! The time zone by whose days the figures count.

use chrono::{NaiveDate, TimeDelta};
use serde::{Deserialize, Serialize};
use whosent_evidence::Timestamp;

/// A verifier has no database of zones, so the figures carry the offsets. The default is UTC.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Zone {
    /// Oldest first: from when each offset holds, in seconds east of UTC. The first holds before its time too.
    pub offsets: Vec<(Timestamp, i32)>,
}

impl Zone {
    pub fn day_of(&self, time: Timestamp) -> NaiveDate {
        let later = self.offsets.partition_point(|&(from, _)| from <= time);
        let offset = self.offsets.get(later.saturating_sub(1)).map_or(0, |&(_, offset)| offset);
        time.plus(TimeDelta::seconds(offset.into())).utc().date_naive()
    }
}
