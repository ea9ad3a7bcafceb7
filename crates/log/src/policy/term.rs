//! A length of time in calendar units, in UTC.

use std::{fmt, str::FromStr};

use chrono::{DateTime, Datelike, Months, NaiveTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use whosent_evidence::Timestamp;

const MAX_MONTHS: u32 = 100 * 12;
const MAX_DAYS: u32 = 100 * 365;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Term {
    Days(u32),
    Months(u32),
}

impl Term {
    /// How long Articles 19 and 26(6) of the AI Act have logs kept.
    pub const DUTY: Self = Self::Months(6);

    /// A term that would end on a day that its month lacks lasts to the end of that month, and so is never short.
    pub fn end(self, start: Timestamp) -> Timestamp {
        match self {
            Self::Days(days) => start.plus(TimeDelta::days(days.into())),
            Self::Months(months) => {
                let end = start.utc().checked_add_months(Months::new(months));
                end.and_then(|end| if end.day() == start.utc().day() { Some(end) } else { next_midnight(end) })
                    .map_or(Timestamp::MAX, Timestamp::from)
            }
        }
    }

    /// The last start whose term has ended by `now`.
    pub fn cutoff(self, now: Timestamp) -> Timestamp {
        match self {
            Self::Days(days) => now.plus(-TimeDelta::days(days.into())),
            Self::Months(months) => {
                let last_moment = |day| Some(next_midnight(day)? - TimeDelta::microseconds(1));
                let start = now.utc().checked_sub_months(Months::new(months));
                start
                    .and_then(|start| if start.day() == now.utc().day() { Some(start) } else { last_moment(start) })
                    .map_or(Timestamp::MIN, Timestamp::from)
            }
        }
    }

    /// Whether it can end before `other` does, from some start.
    pub(super) fn can_end_before(self, other: Self) -> bool {
        // Four years of starts hold every length that months can have.
        let mut starts = (0..4 * 365 + 1).map(|day| Timestamp::from_micros(0).plus(TimeDelta::days(day)));
        starts.any(|start| self.end(start) < other.end(start))
    }
}

fn next_midnight(time: DateTime<Utc>) -> Option<DateTime<Utc>> {
    Some(time.date_naive().succ_opt()?.and_time(NaiveTime::MIN).and_utc())
}

impl FromStr for Term {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, &'static str> {
        let text = text.trim().to_lowercase();
        let (count, unit) = text.split_at(text.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(text.len()));
        match (count.parse().unwrap_or(0), unit.trim().trim_end_matches('s')) {
            (days @ 1..=MAX_DAYS, "day") => Ok(Self::Days(days)),
            (months @ 1..=MAX_MONTHS, "month") => Ok(Self::Months(months)),
            (years @ 1..=100, "year") => Ok(Self::Months(years * 12)),
            _ => Err("a period is a whole number of days, months or years, from 1 day to 100 years"),
        }
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Days(count) | Self::Months(count)) = self;
        let unit = if matches!(self, Self::Days(_)) { "day" } else { "month" };
        write!(f, "{count} {unit}{}", if *count == 1 { "" } else { "s" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cutoff_is_the_last_start_that_has_ended() {
        let first = Timestamp::from_rfc3339("2027-08-01T00:00:00Z").unwrap();
        let moment = TimeDelta::microseconds(1);
        for term in [Term::Days(30), Term::Months(1), Term::DUTY, Term::Months(24)] {
            for now in (0..1200).map(|step| first.plus(TimeDelta::hours(12 * step))) {
                let cutoff = term.cutoff(now);
                assert!(term.end(cutoff) <= now && now < term.end(cutoff.plus(moment)), "{term} at {now}");
            }
        }
    }

    #[test]
    fn six_months_can_be_184_days() {
        assert!(Term::Days(183).can_end_before(Term::DUTY) && !Term::Days(184).can_end_before(Term::DUTY));
    }
}
