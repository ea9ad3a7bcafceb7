//! A finding: something that needs attention, with all that is alike gathered in one.
//!
//! It holds no text of any record, so neither retention nor an erasure has to reach it. A reader learns what it is
//! about from its examples, through the access check.

use std::collections::BTreeMap;

use chrono::{Datelike, NaiveDate, TimeDelta};
use serde::{Deserialize, Serialize};
use whosent_analysis::findings::{Rule, Severity, Status};
use whosent_evidence::{Hash, Kind, Period, Timestamp};
use whosent_log::Case;

pub const DAYS_OF_TREND: usize = 30;
/// The first, and the newest.
const MAX_EXAMPLES: usize = 5;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub rule: Rule,
    /// A keyed hash of the tool, model, source or anchor that it is about.
    pub(crate) key: Hash,
    pub severity: Severity,
    pub status: Status,
    /// An account's name.
    pub owner: Option<String>,
    pub due: Timestamp,
    pub opened: Timestamp,
    /// When its status last changed.
    pub changed: Timestamp,
    /// The file that it was made into.
    pub incident: Option<u64>,
    pub seen: Occurrences,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Occurrences {
    pub count: u64,
    pub first: Timestamp,
    pub last: Timestamp,
    /// The newest days on which it occurred, in UTC and counted from the year 1.
    by_day: BTreeMap<i32, u64>,
    pub examples: Vec<u64>,
}

impl Case for Finding {
    const KIND: Kind = Kind::Finding;
}

impl Finding {
    pub(crate) fn open(rule: Rule, key: Hash, seen: Occurrences, now: Timestamp) -> Self {
        let severity = rule.severity();
        let due = now.plus(severity.time_to_act());
        Self {
            rule,
            key,
            severity,
            status: Status::Open,
            owner: None,
            due,
            opened: now,
            changed: now,
            incident: None,
            seen,
        }
    }

    pub(crate) fn set_status(&mut self, status: Status, now: Timestamp) {
        self.status = status;
        self.changed = now;
        if status == Status::Open {
            self.due = now.plus(self.severity.time_to_act());
        }
    }

    /// Its count tells of all this time, so only a reader who may read all of it is shown the finding.
    pub(crate) fn life(&self) -> Period {
        let end = self.seen.last.max(self.changed).plus(TimeDelta::microseconds(1));
        Period { from: Some(self.seen.first.min(self.opened)), to: Some(end) }
    }
}

impl Occurrences {
    pub(crate) fn new(count: u64, time: Timestamp, example: Option<u64>) -> Self {
        let by_day = [(time.utc().num_days_from_ce(), count)].into();
        Self { count, first: time, last: time, by_day, examples: Vec::from_iter(example) }
    }

    pub(crate) fn add(&mut self, later: Self) {
        self.count += later.count;
        self.first = self.first.min(later.first);
        self.last = self.last.max(later.last);
        later.by_day.into_iter().for_each(|(day, count)| *self.by_day.entry(day).or_default() += count);
        while self.by_day.len() > DAYS_OF_TREND {
            self.by_day.pop_first();
        }
        self.examples.extend(later.examples);
        self.examples.dedup();
        if self.examples.len() > MAX_EXAMPLES {
            self.examples.drain(1..=self.examples.len() - MAX_EXAMPLES);
        }
    }

    /// A count for each of the days up to `today`, the oldest first.
    pub fn trend(&self, today: NaiveDate) -> Vec<u64> {
        let days = std::iter::successors(Some(today), NaiveDate::pred_opt).take(DAYS_OF_TREND);
        let mut counts =
            Vec::from_iter(days.map(|day| self.by_day.get(&day.num_days_from_ce()).copied().unwrap_or_default()));
        counts.reverse();
        counts
    }
}
