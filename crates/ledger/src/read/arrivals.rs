//! How promptly each source's events arrive.

use chrono::TimeDelta;
use sqlx::{Row, any::AnyRow};
use whosent_evidence::{IMPORT_SOURCE, Timestamp};

use super::Reader;
use crate::{Error, Filter, store::sql};

/// One source, among the log's newest [`Self::AMONG`] records.
pub struct Arrivals {
    pub source: String,
    pub last: Timestamp,
    /// The longest time from an event to its record.
    pub delay: TimeDelta,
}

impl Arrivals {
    pub const AMONG: u64 = 1000;
}

impl Reader {
    /// Of the live sources, the latest first. An import is late by its nature.
    pub async fn arrivals(&self) -> Result<Vec<Arrivals>, Error> {
        let (size, in_scope) = (self.head.checkpoint.size, self.matching(&Filter::default()).await?);
        let select = sql!(
            "SELECT source, MAX(recorded) AS last, MAX(recorded - occurred) AS delay FROM records WHERE log = ? AND idx >= ?
             AND idx < ? AND attribution IS NOT NULL AND source <> ? AND source NOT LIKE ? ",
            self.head.id,
            size.saturating_sub(Arrivals::AMONG),
            size,
            IMPORT_SOURCE,
            format!("{IMPORT_SOURCE}:%")
        );
        let read = |row: &AnyRow| {
            Ok(Arrivals {
                source: row.try_get("source")?,
                last: Timestamp::from_micros(row.try_get("last")?),
                delay: TimeDelta::microseconds(row.try_get("delay")?),
            })
        };
        let select = select.then(in_scope).then(sql!(" GROUP BY 1 ORDER BY 2 DESC, 1"));
        select.rows(&mut *self.ledger.0.database.read().await?).await?.iter().map(read).collect()
    }
}
