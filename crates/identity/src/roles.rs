//! Roles, and the periods of records that they cover.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};
use whosent_evidence::{Period, Timestamp};
use whosent_store::system_of;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
    Serialize,
    Deserialize,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    Auditor,
    Responder,
    Compliance,
    Admin,
    /// Connects their own machines, and reads nothing but what was done in their name.
    Member,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeldRole {
    pub role: Role,
    /// `None` for every system, present and future.
    pub system: Option<String>,
    /// The records that it covers.
    pub period: Period,
    /// When the role itself ends.
    pub until: Option<Timestamp>,
}

/// Periods in order, none touching the next.
#[derive(Clone, Debug, PartialEq)]
pub struct Scope(Vec<Period>);

impl Role {
    /// Whether it reads other people's records.
    pub(crate) fn reads(self) -> bool {
        matches!(self, Self::Auditor | Self::Responder | Self::Compliance)
    }
}

impl HeldRole {
    pub fn everywhere(role: Role) -> Self {
        Self { role, system: None, period: Period::ALL, until: None }
    }

    pub(crate) fn covers(&self, log: &str) -> bool {
        self.system.as_deref().is_none_or(|system| system == system_of(log))
    }
}

impl fmt::Display for HeldRole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.role, self.system.as_deref().unwrap_or("every system"))?;
        if self.period != Period::ALL {
            write!(f, ", for records {}", self.period)?;
        }
        self.until.iter().try_for_each(|until| write!(f, ", until {}", until.brief()))
    }
}

impl Scope {
    pub(crate) fn new(periods: impl Iterator<Item = Period>) -> Self {
        let mut periods: Vec<Period> = periods.filter(|period| !period.is_empty()).collect();
        periods.sort_by_key(|period| period.from);
        periods.dedup_by(|next, kept| {
            let touches = kept.to.is_none() || next.from <= kept.to;
            if touches {
                kept.to = kept.to.zip(next.to).map(|(kept, next)| kept.max(next));
            }
            touches
        });
        Self(periods)
    }

    pub fn always() -> Self {
        Self(vec![Period::ALL])
    }

    pub fn periods(&self) -> &[Period] {
        &self.0
    }

    pub fn contains(&self, time: Timestamp) -> bool {
        self.0.iter().any(|period| period.contains(time))
    }

    pub fn covers(&self, period: Period) -> bool {
        self.within(period).periods() == [period]
    }

    pub fn within(&self, asked: Period) -> Self {
        Self::new(self.0.iter().map(|period| period.intersect(asked)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn period(from: Option<i64>, to: Option<i64>) -> Period {
        Period { from: from.map(Timestamp::from_micros), to: to.map(Timestamp::from_micros) }
    }

    #[test]
    fn periods_that_touch_are_joined_and_a_gap_stays_a_gap() {
        let held =
            [period(Some(30), None), period(Some(10), Some(20)), period(None, Some(10)), period(Some(40), Some(50))];
        assert_eq!(Scope::new(held.into_iter()).periods(), [period(None, Some(20)), period(Some(30), None)]);
    }
}
