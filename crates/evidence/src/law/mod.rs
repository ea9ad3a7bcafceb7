//! What Regulation (EU) 2024/1689 asks of a system, and from when. A paraphrase, not legal advice.

mod declaration;
mod incident;

use chrono::{Datelike, Month, NaiveDate};
pub use declaration::{ANNEX_POINTS, Declaration, Operator};
pub use incident::{Deadline, Duty, Severity, deadlines};
use strum::VariantArray;

/// Every date of the law stands here. They are those of the Regulation as amended by Regulation (EU) 2026/1744.
pub mod dates {
    use chrono::NaiveDate;

    pub const STATED_AS_OF: NaiveDate = date(2026, 12, 25);
    /// From when Articles 12, 14, 19 and 26 apply.
    pub const ANNEX_III: NaiveDate = date(2027, 12, 2);
    pub const ANNEX_I: NaiveDate = date(2028, 8, 2);
    /// Article 111(2), for systems already on the market that public authorities use.
    pub const PUBLIC_AUTHORITIES: NaiveDate = date(2030, 8, 2);
    /// Article 73 lies outside the sections that were deferred.
    pub const INCIDENTS: NaiveDate = date(2026, 8, 2);

    const fn date(year: i32, month: u32, day: u32) -> NaiveDate {
        match NaiveDate::from_ymd_opt(year, month, day) {
            Some(date) => date,
            None => NaiveDate::MIN,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, VariantArray)]
pub enum Provision {
    Recording,
    Risks,
    PostMarket,
    DeployerMonitoring,
    PeriodOfUse,
    ReferenceDatabase,
    MatchedInput,
    Verifiers,
    TwoVerifiers,
    ProviderKeeps,
    DeployerKeeps,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binding {
    Undeclared,
    NotHighRisk,
    NotBiometric,
    /// Union or national law sets 14(5) aside, by the operator's declaration.
    Waived,
    /// It binds the other of provider and deployer, from that date.
    OtherParty(NaiveDate),
    /// The system was on the market before that date, and is caught only after a significant change of design.
    AfterChange(NaiveDate),
    From(NaiveDate),
}

impl Provision {
    /// Its number, and what it requires.
    pub fn text(self) -> (&'static str, &'static str) {
        match self {
            Self::Recording => ("12(1)", "The system can record events automatically over its lifetime"),
            Self::Risks => ("12(2)(a)", "Events that help to spot a risk under 79(1), or a substantial modification"),
            Self::PostMarket => ("12(2)(b)", "Events that help post-market monitoring under Article 72"),
            Self::DeployerMonitoring => ("12(2)(c)", "Events for the deployer's monitoring under 26(5)"),
            Self::PeriodOfUse => ("12(3)(a)", "The start and end of each use"),
            Self::ReferenceDatabase => ("12(3)(b)", "The reference database that input was checked against"),
            Self::MatchedInput => ("12(3)(c)", "The input data that led to a match"),
            Self::Verifiers => ("12(3)(d)", "Who verified the results"),
            Self::TwoVerifiers => {
                ("14(5)", "No action on an identification until two people have separately confirmed it")
            }
            Self::ProviderKeeps => {
                ("19", "The provider keeps the logs for at least six months, unless other law says otherwise")
            }
            Self::DeployerKeeps => {
                ("26(6)", "The deployer keeps the logs for at least six months, unless other law says otherwise")
            }
        }
    }

    /// Whether it is for remote biometric identification alone.
    pub fn is_biometric(self) -> bool {
        matches!(
            self,
            Self::PeriodOfUse | Self::ReferenceDatabase | Self::MatchedInput | Self::Verifiers | Self::TwoVerifiers
        )
    }

    pub fn binding(self, declaration: Option<&Declaration>) -> Binding {
        let Some(declared) = declaration else { return Binding::Undeclared };
        let is_ours = match self {
            // The provider designs for it, and the deployer operates it.
            Self::TwoVerifiers => true,
            Self::DeployerKeeps => declared.operator != Operator::Provider,
            _ => declared.operator != Operator::Deployer,
        };
        match declared.applies_from() {
            _ if self.is_biometric() && !declared.is_remote_biometric() => Binding::NotBiometric,
            None => Binding::NotHighRisk,
            Some(_) if self == Self::TwoVerifiers && declared.two_verifiers_waived => Binding::Waived,
            Some(date) if !is_ours => Binding::OtherParty(date),
            Some(date) if declared.placed.is_some_and(|placed| placed.utc().date_naive() < date) => {
                Binding::AfterChange(date)
            }
            Some(date) => Binding::From(date),
        }
    }
}

impl Binding {
    /// A headline and its reason, as of that day.
    pub fn in_words(self, today: NaiveDate) -> (String, String) {
        let not_applicable = |reason: &str| ("Not applicable".into(), reason.into());
        match self {
            Self::Undeclared => ("Not known".into(), "The operator has not declared the system's risk class.".into()),
            Self::NotHighRisk => not_applicable("It binds only high-risk systems, and this one is declared not to be."),
            Self::NotBiometric => {
                not_applicable("It covers only remote biometric identification, Annex III point 1(a).")
            }
            Self::Waived => (
                "Waived, as declared".into(),
                "Union or national law may set it aside for law enforcement, migration, border control and asylum."
                    .into(),
            ),
            Self::OtherParty(date) => (
                "Binds the other party".into(),
                format!("It is not a duty of the operator's declared role. It applies from {}.", day_in_words(date)),
            ),
            Self::AfterChange(date) => (
                format!("After a change, from {}", day_in_words(date)),
                "It was on the market before then, so only a significant change of design brings it in.".into(),
            ),
            Self::From(date) if date <= today => {
                (format!("Binds since {}", day_in_words(date)), "The system is declared high-risk.".into())
            }
            Self::From(date) => (
                format!("Binds from {}", day_in_words(date)),
                "The system is declared high-risk, and that date is still to come.".into(),
            ),
        }
    }
}

/// What [`Binding::AfterChange`] rests on.
pub fn older_systems() -> String {
    format!(
        "Under Article 111(2), a system that was already on the market is caught only once its design changes significantly; \
         or by {}, if it is meant for public authorities. Have counsel confirm this.",
        day_in_words(dates::PUBLIC_AUTHORITIES)
    )
}

/// `2 December 2027`
pub fn day_in_words(date: NaiveDate) -> String {
    let month = Month::try_from(date.month() as u8).map_or("", |month| month.name());
    format!("{} {month} {}", date.day(), date.year())
}
