//! The limits for reporting an incident, under each regime that a system declares.
//!
//! They are those of Article 73 of the AI Act, Article 33 of the GDPR, Article 5 of Delegated Regulation (EU) 2025/301
//! under DORA, and Article 23(4) of NIS2. All are outer limits: the duty is to report without delay.

use std::collections::BTreeMap;

use chrono::{Months, NaiveDate, TimeDelta};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};
use whosent_evidence::{Circumstance, Declaration, Timestamp};

use super::{Binding, Ground, dates, rules_start};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Display, EnumString, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Severity {
    NotSerious,
    Serious,
    Death,
    Widespread,
}

/// A question that is still open lets its clock run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assessment {
    pub aware: Timestamp,
    pub severity: Severity,
    /// Of personal data.
    pub is_breach: bool,
    /// Whether it infringes obligations that protect fundamental rights: Article 3(49)(c).
    #[serde(default)]
    pub infringes_rights: Option<bool>,
    #[serde(default)]
    pub major: Major,
    /// As NIS2 means it.
    #[serde(default)]
    pub is_significant: Option<bool>,
}

/// Whether it is a major ICT-related incident, as DORA means it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Major {
    #[default]
    Undecided,
    No,
    /// With the time at which it was classified so.
    Since(Timestamp),
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Duty {
    SeriousIncident,
    DataBreach,
    DoraInitial,
    DoraIntermediate,
    DoraFinal,
    Nis2Warning,
    Nis2Notification,
    Nis2Final,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Deadline {
    pub duty: Duty,
    pub clock: Clock,
    /// When the report was sent, on the responder's word.
    pub sent: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Clock {
    Exempt(Exemption),
    /// The clock starts once the report before it is sent.
    Waiting(Limit),
    Due(Timestamp, Limit),
}

#[derive(Clone, Copy, Debug, PartialEq, Display, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Limit {
    FifteenDays,
    TenDays,
    TwoDays,
    HoursOfAwareness72,
    HoursOfAwareness24,
    HoursOfClassification4,
    /// The 24 hours, where the 4 may yet come first.
    Unclassified,
    HoursOfNotice72,
    MonthOfNotice,
}

#[derive(Clone, Copy, Debug, PartialEq, Display, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Exemption {
    NotSerious,
    NotHighRisk,
    SectionB,
    /// Article 111(2).
    OlderSystem,
    /// Article 73 did not apply yet.
    TooEarly,
    /// Article 73(9) or (10).
    OtherRegime,
    NoBreach,
    NotMajor,
    NotSignificant,
}

impl Severity {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::NotSerious => "Not a serious incident",
            Self::Serious => "Serious harm to health, property or the environment, or a breach of fundamental rights",
            Self::Death => "A person's death",
            Self::Widespread => {
                "A widespread infringement, or serious and irreversible disruption of critical infrastructure"
            }
        }
    }
}

impl Assessment {
    /// With the other regimes' questions left open.
    pub fn new(aware: Timestamp, severity: Severity, is_breach: bool) -> Self {
        Self { aware, severity, is_breach, infringes_rights: None, major: Major::Undecided, is_significant: None }
    }

    fn hours_on(&self, hours: i64, limit: Limit) -> Clock {
        Clock::Due(self.aware.plus(TimeDelta::hours(hours)), limit)
    }
}

impl Duty {
    /// Those of the regimes that the system declares.
    pub fn of(declared: Option<&Declaration>) -> Vec<Self> {
        let has = |circumstance| declared.is_some_and(|declared| declared.has(circumstance));
        let applies = |duty: &Self| match duty {
            Self::SeriousIncident | Self::DataBreach => true,
            Self::DoraInitial | Self::DoraIntermediate | Self::DoraFinal => has(Circumstance::FinancialInstitution),
            Self::Nis2Warning | Self::Nis2Notification | Self::Nis2Final => has(Circumstance::Nis2),
        };
        Self::VARIANTS.iter().copied().filter(applies).collect()
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::SeriousIncident => "AI Act Article 73",
            Self::DataBreach => "GDPR Article 33",
            Self::DoraInitial => "DORA, initial notification",
            Self::DoraIntermediate => "DORA, intermediate report",
            Self::DoraFinal => "DORA, final report",
            Self::Nis2Warning => "NIS2, early warning",
            Self::Nis2Notification => "NIS2, incident notification",
            Self::Nis2Final => "NIS2, final report",
        }
    }
}

impl Deadline {
    pub fn due(&self) -> Option<Timestamp> {
        if let Clock::Due(due, _) = self.clock { Some(due) } else { None }
    }

    /// DORA's 24 hours do not bind if the incident is classified only after them.
    pub fn awaits_classification(&self) -> bool {
        matches!(self.clock, Clock::Due(_, Limit::Unclassified))
    }

    /// Whether the limit passed before a report was sent.
    pub fn is_missed(&self, now: Timestamp) -> bool {
        !self.awaits_classification() && self.due().is_some_and(|due| due < self.sent.unwrap_or(now))
    }
}

/// The day from which the high-risk rules apply, if Article 73 formally applies at that time and they do not yet.
pub fn unsettled_until(declaration: &Declaration, aware: Timestamp) -> Option<NaiveDate> {
    Some(rules_start(declaration)).filter(|&start| aware.utc().date_naive() < start)
}

/// The one that ends first leads. Those that have not begun, or do not apply, follow.
pub fn deadlines(
    assessment: &Assessment,
    reported: &BTreeMap<Duty, Timestamp>,
    declared: Option<&Declaration>,
) -> Vec<Deadline> {
    let deadline = |duty| Deadline {
        duty,
        clock: clock(duty, assessment, reported, declared),
        sent: reported.get(&duty).copied(),
    };
    let mut all: Vec<Deadline> = Duty::of(declared).into_iter().map(deadline).collect();
    all.sort_by_key(|one| (matches!(one.clock, Clock::Exempt(_)), one.due().unwrap_or(Timestamp::MAX)));
    all
}

fn clock(
    duty: Duty,
    found: &Assessment,
    reported: &BTreeMap<Duty, Timestamp>,
    declared: Option<&Declaration>,
) -> Clock {
    let after = |earlier: Duty, limit: Limit, end: fn(Timestamp) -> Timestamp| {
        reported.get(&earlier).map_or(Clock::Waiting(limit), |&sent| Clock::Due(end(sent), limit))
    };
    match duty {
        Duty::SeriousIncident => serious_incident(found, declared),
        Duty::DataBreach if !found.is_breach => Clock::Exempt(Exemption::NoBreach),
        Duty::DataBreach => found.hours_on(72, Limit::HoursOfAwareness72),
        Duty::DoraInitial | Duty::DoraIntermediate | Duty::DoraFinal if found.major == Major::No => {
            Clock::Exempt(Exemption::NotMajor)
        }
        Duty::DoraInitial => dora_initial(found),
        Duty::DoraIntermediate => {
            after(Duty::DoraInitial, Limit::HoursOfNotice72, |sent| sent.plus(TimeDelta::hours(72)))
        }
        Duty::DoraFinal => after(Duty::DoraIntermediate, Limit::MonthOfNotice, a_month_on),
        Duty::Nis2Warning | Duty::Nis2Notification | Duty::Nis2Final if found.is_significant == Some(false) => {
            Clock::Exempt(Exemption::NotSignificant)
        }
        Duty::Nis2Warning => found.hours_on(24, Limit::HoursOfAwareness24),
        Duty::Nis2Notification => found.hours_on(72, Limit::HoursOfAwareness72),
        Duty::Nis2Final => after(Duty::Nis2Notification, Limit::MonthOfNotice, a_month_on),
    }
}

fn serious_incident(found: &Assessment, declared: Option<&Declaration>) -> Clock {
    let (days, limit) = match found.severity {
        Severity::NotSerious => return Clock::Exempt(Exemption::NotSerious),
        Severity::Serious => (15, Limit::FifteenDays),
        Severity::Widespread => (2, Limit::TwoDays),
        Severity::Death => (10, Limit::TenDays),
    };
    let day = found.aware.utc().date_naive();
    let has_other_regime = declared.is_some_and(|declared| declared.has(Circumstance::EquivalentReporting));
    let exemption = match declared.map(Binding::of) {
        Some(Binding::NotHighRisk) => Exemption::NotHighRisk,
        Some(Binding::SectionB) => Exemption::SectionB,
        Some(Binding::AfterChange(_)) => Exemption::OlderSystem,
        Some(Binding::From(start, ground)) if ground != Ground::HighRisk && day < start => Exemption::OlderSystem,
        _ if day < dates::INCIDENTS => Exemption::TooEarly,
        _ if has_other_regime && found.infringes_rights == Some(false) => Exemption::OtherRegime,
        _ => return found.hours_on(days * 24, limit),
    };
    Clock::Exempt(exemption)
}

/// Four hours from classification, and 24 from awareness unless it was classified after those.
fn dora_initial(found: &Assessment) -> Clock {
    let Major::Since(classified) = found.major else { return found.hours_on(24, Limit::Unclassified) };
    let four = classified.plus(TimeDelta::hours(4));
    let twenty_four = found.aware.plus(TimeDelta::hours(24));
    if classified <= twenty_four && twenty_four < four {
        Clock::Due(twenty_four, Limit::HoursOfAwareness24)
    } else {
        Clock::Due(four, Limit::HoursOfClassification4)
    }
}

fn a_month_on(start: Timestamp) -> Timestamp {
    start.utc().checked_add_months(Months::new(1)).map_or(Timestamp::MAX, Timestamp::from)
}
