//! Sums counts into the hours, days, weeks, months or years of a zone's calendar.

use std::collections::BTreeMap;

use chrono::{Datelike, Days, Months, NaiveDate, NaiveTime, TimeDelta, Timelike};
use chrono_tz::Tz;
use strum::Display;
use whosent_evidence::{Attribution, Period, Timestamp};

use crate::filter::instant_of;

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
}

pub(super) struct Tally {
    pub time: Timestamp,
    pub attribution: Attribution,
    pub count: u64,
}

/// From the first tally to the last, with the empty steps between them. None reaches outside `period`.
pub(super) fn buckets(mut tallies: Vec<Tally>, period: Period, zone: Tz) -> (Step, Vec<Bucket>) {
    tallies.sort_by_key(|tally| tally.time);
    let (Some(first), Some(last)) = (tallies.first(), tallies.last()) else { return Default::default() };
    let step = match (last.time.utc() - first.time.utc()).num_days() {
        ..2 => Step::Hour,
        2..140 => Step::Day,
        140..900 => Step::Week,
        900..4000 => Step::Month,
        _ => Step::Year,
    };
    let mut buckets: Vec<Bucket> = Vec::new();
    for tally in &tallies {
        while buckets.last().is_none_or(|bucket| bucket.to <= tally.time && bucket.to < Timestamp::MAX) {
            let time = buckets.last().map_or(tally.time, |bucket| bucket.to);
            let (from, to) = step.around(time, zone).filter(|&(_, to)| to > time).unwrap_or((time, Timestamp::MAX));
            buckets.push(Bucket { from, to, by_attribution: BTreeMap::new() });
        }
        if let Some(bucket) = buckets.last_mut() {
            *bucket.by_attribution.entry(tally.attribution).or_default() += tally.count;
        }
    }
    for bucket in &mut buckets {
        bucket.from = period.from.map_or(bucket.from, |from| from.max(bucket.from));
        bucket.to = period.to.map_or(bucket.to, |to| to.min(bucket.to));
    }
    (step, buckets)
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
        let midnight = |day: NaiveDate| instant_of(day.and_time(NaiveTime::MIN), zone);
        midnight(first).zip(midnight(next))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_are_the_zones_own_and_a_quiet_one_is_kept() {
        let tally =
            |time| Tally { time: Timestamp::from_rfc3339(time).unwrap(), attribution: Attribution::None, count: 1 };
        let tallies = ["2026-10-23T22:00:00Z", "2026-10-24T21:45:00Z", "2026-10-26T12:00:00Z"].map(tally);
        let (step, buckets) = buckets(tallies.into(), Period::ALL, Tz::Europe__Berlin);
        let seen: Vec<_> =
            buckets.iter().map(|day| (day.from.brief(), day.by_attribution.values().sum::<u64>())).collect();
        let expected = [("2026-10-23T22:00:00Z", 2), ("2026-10-24T22:00:00Z", 0), ("2026-10-25T23:00:00Z", 1)];
        assert_eq!((step, seen), (Step::Day, expected.map(|(from, count)| (from.to_owned(), count)).into()));
    }
}
