//! Reads a period from its two ends, as a form or a command gives them.

use chrono_tz::Tz;
use whosent_evidence::Period;
use whosent_governance::{parse_end, parse_time};
use whosent_log::Error;

pub enum PeriodError {
    From(Error),
    To(Error),
    /// The period does not begin before it ends.
    Reversed,
}

/// A date as `to` includes that whole day.
pub fn parse_period(from: Option<&str>, to: Option<&str>, zone: Tz) -> Result<Period, PeriodError> {
    let period = Period {
        from: from.map(|text| parse_time(text, zone)).transpose().map_err(PeriodError::From)?,
        to: to.map(|text| parse_end(text, zone)).transpose().map_err(PeriodError::To)?,
    };
    if period.is_empty() { Err(PeriodError::Reversed) } else { Ok(period) }
}
