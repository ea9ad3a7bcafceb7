//! The limits for reporting an incident. They run from awareness, and the duty is to report at once.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use super::{Declaration, Operator, dates, day_in_words};
use crate::Timestamp;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Display, EnumString, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Severity {
    NotSerious,
    Serious,
    Death,
    Widespread,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Duty {
    SeriousIncident,
    DataBreach,
}

pub struct Deadline {
    pub duty: Duty,
    /// With the length of the limit. `None` where the duty does not apply.
    pub due: Option<(Timestamp, String)>,
    pub explanation: String,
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

    /// With the paragraph of Article 73.
    fn days(self) -> Option<(i64, u8)> {
        match self {
            Self::NotSerious => None,
            Self::Serious => Some((15, 2)),
            Self::Widespread => Some((2, 3)),
            Self::Death => Some((10, 4)),
        }
    }
}

impl Duty {
    pub fn title(self) -> &'static str {
        match self {
            Self::SeriousIncident => "AI Act Article 73",
            Self::DataBreach => "GDPR Article 33",
        }
    }
}

pub fn deadlines(
    aware: Timestamp,
    severity: Severity,
    is_breach: bool,
    declared: Option<&Declaration>,
) -> [Deadline; 2] {
    let limit = severity.days().filter(|_| declared.is_none_or(|declared| declared.high_risk));
    let explanation = match (limit, declared) {
        (None, _) if severity == Severity::NotSerious => "It is not assessed as a serious incident.".into(),
        (None, _) => "The system is declared not to be high-risk.".into(),
        (Some(_), None) => "It applies only if the system is high-risk, which has not been declared.".into(),
        (Some(_), Some(declared)) => {
            let whom = match declared.operator {
                Operator::Deployer => {
                    "Tell the provider at once, then the importer or distributor and the authority. The limit is yours if the provider cannot be reached (26(5))."
                }
                _ => {
                    "Report at once to the market surveillance authority where it occurred, or to the AI Office if that supervises you. An incomplete first report is allowed."
                }
            };
            let from = declared.applies_from().filter(|&from| aware.utc().date_naive() < from);
            let open = from.map(|from| format!(
                " Ask counsel whether it binds yet: Article 73 applies from {}, but the high-risk rules that it rests on from {}.",
                day_in_words(dates::INCIDENTS),
                day_in_words(from)
            ));
            format!("{whom}{}", open.unwrap_or_default())
        }
    };
    let breach = match is_breach {
        true => {
            "The controller notifies the supervisory authority without undue delay, unless the breach is unlikely to put people at risk. A processor tells the controller."
        }
        false => "It is not assessed as a breach of personal data.",
    };
    [
        Deadline {
            duty: Duty::SeriousIncident,
            due: limit.map(|(days, paragraph)| {
                (aware.plus(TimeDelta::days(days)), format!("{days} days, under 73({paragraph})"))
            }),
            explanation,
        },
        Deadline {
            duty: Duty::DataBreach,
            due: is_breach.then(|| (aware.plus(TimeDelta::hours(72)), "72 hours".into())),
            explanation: breach.into(),
        },
    ]
}
