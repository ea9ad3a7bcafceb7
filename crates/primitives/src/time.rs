use std::{fmt, str::FromStr};

use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::json;

/// An instant in whole microseconds within the years 1 to 9999, written as `2026-12-01T09:30:00.000000Z`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
pub struct Timestamp(i64);

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum TimeError {
    #[error("not an RFC 3339 time with a zone, such as 2026-12-01T09:30:00Z or 2026-12-01T10:30:00+01:00")]
    NotRfc3339,
    #[error("not in the form 2026-12-01T09:30:00.000000Z")]
    NotCanonical,
    #[error("not within the years 1 to 9999")]
    OutOfRange,
}

impl Timestamp {
    pub const MIN: Self = Self(-62_135_596_800_000_000);
    pub const MAX: Self = Self(253_402_300_799_999_999);

    /// Values outside the range become its nearest end.
    pub fn from_micros(micros: i64) -> Self {
        Self(micros.clamp(Self::MIN.0, Self::MAX.0))
    }

    pub fn from_seconds(seconds: u64) -> Self {
        Self::from_micros(i64::try_from(seconds).unwrap_or(i64::MAX).saturating_mul(1_000_000))
    }

    /// Reads any RFC 3339 spelling. Digits beyond the microsecond are dropped.
    pub fn from_rfc3339(text: &str) -> Result<Self, TimeError> {
        let micros = DateTime::parse_from_rfc3339(text).map_err(|_| TimeError::NotRfc3339)?.timestamp_micros();
        (Self::MIN.0..=Self::MAX.0).contains(&micros).then_some(Self(micros)).ok_or(TimeError::OutOfRange)
    }

    pub fn micros(self) -> i64 {
        self.0
    }

    pub fn utc(self) -> DateTime<Utc> {
        DateTime::from_timestamp_micros(self.0).unwrap_or_default()
    }

    /// RFC 3339 for people to read: a fraction of a second is written only if there is one.
    pub fn brief(self) -> String {
        self.utc().to_rfc3339_opts(SecondsFormat::AutoSi, true)
    }

    pub fn plus(self, delta: TimeDelta) -> Self {
        Self::from_micros(self.0.saturating_add(delta.num_microseconds().unwrap_or(i64::MAX)))
    }

    fn canonical(self) -> String {
        self.utc().to_rfc3339_opts(SecondsFormat::Micros, true)
    }
}

impl<Zone: chrono::TimeZone> From<DateTime<Zone>> for Timestamp {
    fn from(time: DateTime<Zone>) -> Self {
        Self::from_micros(time.timestamp_micros())
    }
}

/// Reads the one spelling that evidence may use.
impl FromStr for Timestamp {
    type Err = TimeError;

    fn from_str(text: &str) -> Result<Self, TimeError> {
        // RFC 3339 fixes the rest. A leap second would be read as the second after it.
        let has_form = matches!(
            text.as_bytes(),
            [_, _, _, _, _, _, _, _, _, _, b'T', _, _, _, _, _, _, b'0'..=b'5', _, b'.', _, _, _, _, _, _, b'Z']
        );
        Self::from_rfc3339(text).ok().filter(|_| has_form).ok_or(TimeError::NotCanonical)
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.canonical())
    }
}

impl fmt::Debug for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.canonical())
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        json::read_text(deserializer, |text| text.parse().map_err(|error| format!("a time is {error}")))
    }
}

/// From `from` up to but not including `to`. A missing end is open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Period {
    pub from: Option<Timestamp>,
    pub to: Option<Timestamp>,
}

impl Period {
    pub const ALL: Self = Self { from: None, to: None };

    pub fn contains(self, time: Timestamp) -> bool {
        !self.starts_after(time) && !self.has_ended_at(time)
    }

    pub fn starts_after(self, time: Timestamp) -> bool {
        self.from.is_some_and(|from| time < from)
    }

    pub fn has_ended_at(self, time: Timestamp) -> bool {
        self.to.is_some_and(|to| to <= time)
    }

    pub fn is_empty(self) -> bool {
        self.from.is_some_and(|from| self.has_ended_at(from))
    }

    /// The times in both. The result may be empty.
    pub fn intersect(self, other: Self) -> Self {
        Self { from: self.from.max(other.from), to: self.to.into_iter().chain(other.to).min() }
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.from.map(Timestamp::brief), self.to.map(Timestamp::brief)) {
            (Some(from), Some(to)) => write!(f, "from {from} up to {to}"),
            (Some(from), None) => write!(f, "from {from} on"),
            (None, Some(to)) => write!(f, "before {to}"),
            (None, None) => f.write_str("of all time"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rfc3339_spelling_gives_the_same_instant() {
        for text in [
            "2026-12-01T09:30:00Z",
            "2026-12-01t09:30:00z",
            "2026-12-01 09:30:00Z",
            "2026-12-01T18:30:00+09:00",
            "2026-12-01T09:30:00-00:00",
            "2026-12-01T09:30:00.000000999999Z",
            "2026-12-01T09:29:60Z",
        ] {
            assert_eq!(Timestamp::from_rfc3339(text).unwrap().to_string(), "2026-12-01T09:30:00.000000Z", "{text}");
        }
    }

    #[test]
    fn evidence_has_one_spelling() {
        assert_eq!("2026-12-01T09:30:00Z".parse::<Timestamp>(), Err(TimeError::NotCanonical));
        for (at, byte) in (0..27).flat_map(|at| (0..128).map(move |byte| (at, byte))) {
            let mut text = *b"2026-12-01T09:29:50.000000Z";
            text[at] = byte;
            let text = str::from_utf8(&text).unwrap();
            assert_eq!(
                text.parse().ok(),
                Timestamp::from_rfc3339(text).ok().filter(|time| time.to_string() == text),
                "{text}"
            );
        }
    }

    #[test]
    fn an_offset_cannot_leave_the_four_digit_years() {
        assert_eq!(Timestamp::MIN.to_string(), "0001-01-01T00:00:00.000000Z");
        assert_eq!(Timestamp::MAX.to_string(), "9999-12-31T23:59:59.999999Z");
        assert_eq!(Timestamp::from_rfc3339("0001-01-01T00:00:00+01:00"), Err(TimeError::OutOfRange));
        assert_eq!(Timestamp::from_rfc3339("9999-12-31T23:59:59-01:00"), Err(TimeError::OutOfRange));
    }
}
