//! The hours in which a system is expected to be in use.

use std::{fmt, str::FromStr};

use chrono::Weekday;
use serde::{Deserialize, Serialize};

const MINUTES_PER_DAY: u16 = 24 * 60;
const FORM: &str = "give the expected hours as days, times and a zone, such as \"Mon-Fri 08:00-18:00 Europe/Berlin\"";

/// The days and times in which a system is expected to be in use.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hours {
    /// Monday first.
    pub days: [bool; 7],
    /// In minutes after midnight. An end that is not after the start lies on the next day.
    pub start: u16,
    /// Likewise.
    pub end: u16,
    /// The zone's IANA name.
    pub zone: String,
}

impl Hours {
    /// How long the system is in use on each of its days.
    pub fn minutes_per_day(&self) -> i64 {
        let length = (i64::from(self.end) - i64::from(self.start)).rem_euclid(MINUTES_PER_DAY.into());
        if length == 0 { MINUTES_PER_DAY.into() } else { length }
    }

    /// The system's days, Monday first.
    pub fn weekdays(&self) -> impl Iterator<Item = Weekday> {
        let week = std::iter::successors(Some(Weekday::Mon), |day| Some(day.succ()));
        week.zip(self.days).filter(|&(_, is_expected)| is_expected).map(|(day, _)| day)
    }

    /// `08:00-18:00`
    pub fn times(&self) -> String {
        [self.start, self.end].map(|minutes| format!("{:02}:{:02}", minutes / 60, minutes % 60)).join("-")
    }
}

impl FromStr for Hours {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, &'static str> {
        let text = text.replace(['–', '—'], "-");
        let read = || {
            let (rest, zone) = text.trim().rsplit_once(char::is_whitespace)?;
            let rest: String = rest.split_whitespace().collect();
            let (days, times) = rest.split_at(rest.find(|letter: char| letter.is_ascii_digit())?);
            let (start, end) = times.split_once('-')?;
            Some(Self { days: days_in(days)?, start: minutes(start)?, end: minutes(end)?, zone: zone.into() })
        };
        read().ok_or(FORM)
    }
}

impl fmt::Display for Hours {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let days: Vec<String> = self.weekdays().map(|day| day.to_string()).collect();
        write!(f, "{} {} {}", days.join(","), self.times(), self.zone)
    }
}

fn days_in(list: &str) -> Option<[bool; 7]> {
    let mut days = [false; 7];
    for range in list.trim_end_matches(',').split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let first = first.parse::<Weekday>().ok()?;
        let last = last.parse::<Weekday>().ok()?;
        for offset in 0..=last.days_since(first) {
            days[(first.num_days_from_monday() + offset) as usize % 7] = true;
        }
    }
    Some(days)
}

fn minutes(time: &str) -> Option<u16> {
    let (hour, minute) = time.split_once([':', '.']).unwrap_or((time, "0"));
    let hour = hour.parse::<u8>().ok()?;
    let minute = minute.parse::<u8>().ok().filter(|&minute| minute < 60)?;
    Some(u16::from(hour) * 60 + u16::from(minute)).filter(|&minutes| minutes <= MINUTES_PER_DAY)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hours_are_read_as_people_type_them() {
        for (typed, expected, minutes) in [
            ("Mon-Fri 08:00-18:00 Europe/Berlin", "Mon,Tue,Wed,Thu,Fri 08:00-18:00 Europe/Berlin", 600),
            (" monday – wednesday, Sat  8 – 17.30 UTC", "Mon,Tue,Wed,Sat 08:00-17:30 UTC", 570),
            ("Sat-Mon 22:00-06:00 UTC", "Mon,Sat,Sun 22:00-06:00 UTC", 480),
            ("Sun 0-24 UTC", "Sun 00:00-24:00 UTC", 1440),
        ] {
            let hours: Hours = typed.parse().unwrap();
            assert_eq!((hours.to_string().as_str(), hours.minutes_per_day()), (expected, minutes));
            assert_eq!(expected.parse(), Ok(hours));
        }
        for typed in ["", "Mon-Fri 08:00-18:00", "8-18 UTC", "Mon 8-25 UTC", "Mon 8:61-9 UTC", "Noon 8-9 UTC"] {
            assert_eq!(typed.parse::<Hours>(), Err(FORM), "{typed}");
        }
    }
}
