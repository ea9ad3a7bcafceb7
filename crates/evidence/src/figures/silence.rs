//! The stretches in which no source sent anything, by the server's clock. An import does not break one.

use std::cmp::Reverse;

use chrono::TimeDelta;
use serde::Serialize;

use super::MAX_LISTED;
use crate::{Facts, Kind, Period, Record, Timestamp};

/// Longer than a weekend.
pub const SILENCE_HOURS: i64 = 72;

#[derive(Debug, Serialize)]
pub struct Silence {
    pub from: Timestamp,
    pub to: Timestamp,
    /// The record that ended it. `None` if it lasted to the end of the period.
    pub ended_by: Option<u64>,
}

pub(super) struct Silences {
    period: Period,
    since: Option<Timestamp>,
    count: u64,
    longest: Vec<Silence>,
}

impl Silences {
    pub fn new(period: Period) -> Self {
        Self { period, since: period.from, count: 0, longest: Vec::new() }
    }

    pub fn see(&mut self, record: &Record) {
        let header = &record.header;
        let is_live =
            header.known_kind().is_some_and(Kind::is_sourced) && !record.facts.as_ref().is_some_and(Facts::is_imported);
        if header.index == 0 {
            self.since = self.since.max(Some(header.recorded));
        } else if is_live && self.period.contains(header.recorded) {
            self.end(header.recorded, Some(header.index));
        }
    }

    pub fn finish(mut self, until: Timestamp) -> (u64, Vec<Silence>) {
        self.end(until, None);
        (self.count, self.longest)
    }

    fn end(&mut self, to: Timestamp, ended_by: Option<u64>) {
        if let Some(from) = self.since.replace(to).filter(|from| from.plus(TimeDelta::hours(SILENCE_HOURS)) <= to) {
            self.count += 1;
            self.longest.push(Silence { from, to, ended_by });
            self.longest.sort_by_key(|silence| Reverse(silence.to.micros() - silence.from.micros()));
            self.longest.truncate(MAX_LISTED);
        }
    }
}
