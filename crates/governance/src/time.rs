//! Times as people type them.

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, Offset, TimeDelta, TimeZone};
use chrono_tz::Tz;
use whosent_analysis::figures::Zone;
use whosent_evidence::{Period, Timestamp};
use whosent_log::Error;

/// Reads RFC 3339, or a date or a date and time on the clocks of `zone`. A date stands for its first moment.
pub fn parse_time(text: &str, zone: Tz) -> Result<Timestamp, Error> {
    let text = text.trim();
    // A URL that was typed by hand turns the plus sign of an offset into a space.
    let with_plus = text.rsplit_once(' ').map(|(time, offset)| format!("{time}+{offset}"));
    let exact =
        [Some(text), with_plus.as_deref()].into_iter().flatten().find_map(|text| Timestamp::from_rfc3339(text).ok());
    let local = || {
        let formats = ["%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%d %H:%M"];
        let time = formats.iter().find_map(|format| NaiveDateTime::parse_from_str(text, format).ok());
        time.or_else(|| Some(text.parse::<NaiveDate>().ok()?.and_time(NaiveTime::MIN)))
    };
    exact.or_else(|| instant_of(local().filter(|_| text.find('-') == Some(4))?, zone)).ok_or_else(|| {
        Error::Invalid(format!("\"{text:.40}\" is not a time such as 2026-12-01 or 2026-12-01T09:30:00+01:00"))
    })
}

/// As [`parse_time`], for what goes on record. An earlier year is a slip, such as 0026 for 2026.
pub fn parse_recent_time(text: &str, zone: Tz) -> Result<Timestamp, Error> {
    let time = parse_time(text, zone)?;
    let is_recent = time.utc().with_timezone(&zone).year() >= 2000;
    is_recent.then_some(time).ok_or_else(|| Error::Invalid(format!("\"{text:.40}\" lies before the year 2000")))
}

/// The end of a period. A time is the first moment left out, and a date includes its day.
pub fn parse_end(text: &str, zone: Tz) -> Result<Timestamp, Error> {
    let start = parse_time(text, zone)?;
    let next_day = text.trim().parse::<NaiveDate>().ok().and_then(|day| day.succ_opt());
    Ok(next_day.and_then(|day| start_of_day(day, zone)).unwrap_or(start))
}

pub fn parse_zone(name: &str) -> Result<Tz, Error> {
    name.trim()
        .parse()
        .map_err(|_| Error::Invalid(format!("\"{name:.40}\" is not a time zone such as Europe/Berlin or UTC")))
}

pub(crate) fn start_of_day(day: NaiveDate, zone: Tz) -> Option<Timestamp> {
    instant_of(day.and_time(NaiveTime::MIN), zone)
}

/// A time that the clocks skip stands for an hour later, and one that they repeat for its first turn.
fn instant_of(local: NaiveDateTime, zone: Tz) -> Option<Timestamp> {
    let candidates = [Some(local), local.checked_add_signed(TimeDelta::hours(1))];
    candidates.iter().flatten().find_map(|time| zone.from_local_datetime(time).earliest()).map(Timestamp::from)
}

/// The zone's offsets during a period, as far as it lies between the year 2000 and `now`.
pub(crate) fn offsets_of(zone: Tz, period: Period, now: Timestamp) -> Zone {
    const YEAR_2000: u64 = 946_684_800;
    let offset_at = |time: Timestamp| zone.offset_from_utc_datetime(&time.utc().naive_utc()).fix().local_minus_utc();
    let start = period.from.unwrap_or(Timestamp::MIN).max(Timestamp::from_seconds(YEAR_2000));
    let end = period.to.map_or(now, |to| to.min(now));
    let mut offsets = vec![(start, offset_at(start))];
    let midnight = Timestamp::from(start.utc().date_naive().and_time(NaiveTime::MIN).and_utc());
    for day in (0..).map(|days| midnight.plus(TimeDelta::days(days))).take_while(|&day| day < end) {
        let before = offset_at(day);
        if before != offset_at(day.plus(TimeDelta::days(1))) {
            let change = (1..=24 * 60)
                .map(|minute| day.plus(TimeDelta::minutes(minute)))
                .find(|&time| offset_at(time) != before);
            offsets.extend(change.filter(|&time| time > start).map(|time| (time, offset_at(time))));
        }
    }
    Zone { offsets }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_without_an_offset_is_read_in_the_zone() {
        for (text, expected) in [
            ("2026-07-01", "2026-06-30T22:00:00Z"),
            ("2026-12-01T09:30", "2026-12-01T08:30:00Z"),
            ("2026-12-01 09:30:15", "2026-12-01T08:30:15Z"),
            ("2026-12-01T09:30:00 09:00", "2026-12-01T00:30:00Z"),
            ("2026-03-29T02:30", "2026-03-29T01:30:00Z"),
        ] {
            assert_eq!(parse_time(text, Tz::Europe__Berlin).unwrap().brief(), expected, "{text}");
        }
        assert_eq!(parse_end("2026-10-25", Tz::Europe__Berlin).unwrap().brief(), "2026-10-25T23:00:00Z");
        assert_eq!(parse_end("2026-10-25T00:00", Tz::Europe__Berlin).unwrap().brief(), "2026-10-24T22:00:00Z");
        for text in ["01/12/2026", "01-12-26", "2026-02-30", "yesterday"] {
            assert!(parse_time(text, Tz::UTC).is_err(), "{text}");
        }
    }
}
