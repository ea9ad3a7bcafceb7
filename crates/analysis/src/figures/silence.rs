//! The stretches in which no source sent anything, as version 1 of the figures counts them.

use std::cmp::Reverse;

use chrono::TimeDelta;
use serde::Serialize;
use whosent_evidence::{Facts, Kind, Period, Timestamp};

use super::MAX_LISTED;
use crate::Record;

/// Longer than a weekend.
const SILENCE_HOURS: i64 = 72;

#[derive(Clone, Debug, Serialize)]
pub(super) struct Silent {
    silent_periods: u64,
    longest_silences: Vec<Silence>,
}

#[derive(Clone, Debug, Serialize)]
struct Silence {
    from: Timestamp,
    to: Timestamp,
    /// The record that ended it. `None` if it lasted to the end of the period.
    ended_by: Option<u64>,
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

    pub fn finish(mut self, until: Timestamp) -> Silent {
        self.end(until, None);
        Silent { silent_periods: self.count, longest_silences: self.longest }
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
