//! Cuts a time into the hours, days, weeks, months or years of a zone's calendar.

use std::collections::BTreeMap;

use chrono::{Datelike, Days, Months, NaiveDate, TimeDelta, Timelike};
use chrono_tz::Tz;
use strum::Display;
use whosent_evidence::{Attribution, Period, Timestamp};

use crate::time::start_of_day;

#[derive(Clone, Copy, Debug, Default, PartialEq, Display)]
#[strum(serialize_all = "snake_case")]
pub enum Step {
    Hour,
    #[default]
    Day,
    Week,
    Month,
    Year,
}

#[derive(Debug, PartialEq)]
pub struct Bucket {
    pub from: Timestamp,
    pub to: Timestamp,
    pub by_attribution: BTreeMap<Attribution, u64>,
    pub unauthorised: u64,
    pub denied: u64,
    /// Overrides and stops by a person.
    pub overrides: u64,
}

/// Empty ones, from that which holds `first` to that which holds `last`.
pub(crate) fn buckets(first: Timestamp, last: Timestamp, zone: Tz) -> (Step, Vec<Bucket>) {
    let step = match (last.utc() - first.utc()).num_days() {
        ..2 => Step::Hour,
        2..140 => Step::Day,
        140..900 => Step::Week,
        900..4000 => Step::Month,
        _ => Step::Year,
    };
    let mut buckets: Vec<Bucket> = Vec::new();
    while buckets.last().is_none_or(|bucket| bucket.to <= last && bucket.to < Timestamp::MAX) {
        let time = buckets.last().map_or(first, |bucket| bucket.to);
        let (from, to) = step.around(time, zone).filter(|&(_, to)| to > time).unwrap_or((time, Timestamp::MAX));
        buckets.push(Bucket { from, to, by_attribution: BTreeMap::new(), unauthorised: 0, denied: 0, overrides: 0 });
    }
    (step, buckets)
}

impl Bucket {
    pub(super) fn cut_to(&mut self, period: Period) {
        self.from = period.from.map_or(self.from, |from| from.max(self.from));
        self.to = period.to.map_or(self.to, |to| to.min(self.to));
    }
}

impl Step {
    fn around(self, time: Timestamp, zone: Tz) -> Option<(Timestamp, Timestamp)> {
        let local = time.utc().with_timezone(&zone);
        let day = local.date_naive();
        let (first, next) = match self {
            Self::Hour => {
                let start = time.plus(-TimeDelta::minutes(local.minute().into()));
                return Some((start, start.plus(TimeDelta::hours(1))));
            }
            Self::Day => (day, day.succ_opt()?),
            Self::Week => {
                let monday = day.checked_sub_days(Days::new(day.weekday().num_days_from_monday().into()))?;
                (monday, monday.checked_add_days(Days::new(7))?)
            }
            Self::Month => (day.with_day(1)?, day.with_day(1)?.checked_add_months(Months::new(1))?),
            Self::Year => (day.with_ordinal(1)?, day.with_ordinal(1)?.checked_add_months(Months::new(12))?),
        };
        let midnight = |day: NaiveDate| start_of_day(day, zone);
        midnight(first).zip(midnight(next))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_are_the_zones_own() {
        let [first, last] =
            ["2026-10-23T22:00:00Z", "2026-10-26T12:00:00Z"].map(|time| Timestamp::from_rfc3339(time).unwrap());
        let (step, buckets) = buckets(first, last, Tz::Europe__Berlin);
        let starts: Vec<_> = buckets.iter().map(|day| day.from.brief()).collect();
        assert_eq!(starts, ["2026-10-23T22:00:00Z", "2026-10-24T22:00:00Z", "2026-10-25T23:00:00Z"]);
        assert_eq!(step, Step::Day);
    }
}
