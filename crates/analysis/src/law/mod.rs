//! What Regulation (EU) 2024/1689 asks of a system, and from when. A paraphrase, not legal advice.
//!
//! The words for all of this are in the report's language files.

mod annex;
mod description;
mod incident;

pub use annex::{ANNEX_POINTS, validate_declaration};
use chrono::NaiveDate;
pub use description::Description;
pub use incident::{Assessment, Clock, Deadline, Duty, Exemption, Limit, Major, Severity, deadlines, unsettled_until};
use strum::{Display, VariantArray};
use whosent_evidence::{Circumstance, Declaration, Operator};

/// Every date of the law stands here. They are those of the Regulation as amended by Regulation (EU) 2026/1744.
pub mod dates {
    use chrono::NaiveDate;

    pub const STATED_AS_OF: NaiveDate = date(2026, 12, 30);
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

#[derive(Clone, Copy, Debug, PartialEq, Display, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Provision {
    /// 12(1)
    Recording,
    /// 12(2)(a) to (c)
    Risks,
    PostMarket,
    DeployerMonitoring,
    /// 12(3)(a) to (d)
    PeriodOfUse,
    ReferenceDatabase,
    MatchedInput,
    Verifiers,
    /// 14(5)
    TwoVerifiers,
    /// 19
    ProviderKeeps,
    /// 26(6), (5), (2) and (7)
    DeployerKeeps,
    Monitoring,
    Oversight,
    InformingWorkers,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binding {
    Undeclared,
    NotHighRisk,
    /// Article 2(2) leaves the products of Annex I Section B outside all of these provisions.
    SectionB,
    NotBiometric,
    /// Union or national law sets 14(5) aside, as declared.
    Waived,
    /// The system was on the market before that date, and is caught only by a significant change from then on.
    AfterChange(NaiveDate),
    /// The duty binds the other of provider and deployer, from that date.
    OtherParty(NaiveDate),
    From(NaiveDate, Ground),
}

/// Why the duties start on their day.
#[derive(Clone, Copy, Debug, PartialEq, Display, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Ground {
    HighRisk,
    SignificantChange,
    PublicAuthority,
}

impl Provision {
    /// Those that concern such a system, the duties of its declared role first.
    pub fn concerning(declaration: Option<&Declaration>) -> Vec<Self> {
        let role = declaration.map(|declared| declared.operator);
        let concerns = |provision: &Self| match provision {
            Self::ProviderKeeps => role != Some(Operator::Deployer),
            Self::DeployerKeeps => role != Some(Operator::Provider),
            Self::Monitoring | Self::Oversight => role.is_some_and(|role| role != Operator::Provider),
            Self::InformingWorkers => declaration.is_some_and(|declared| declared.has(Circumstance::Workplace)),
            _ => true,
        };
        let mut all: Vec<Self> = Self::VARIANTS.iter().copied().filter(concerns).collect();
        all.sort_by_key(|provision| {
            (
                role.is_some_and(|role| !provision.is_duty_of(role)),
                *provision == Self::TwoVerifiers && role == Some(Operator::Deployer),
            )
        });
        all
    }

    /// The one that a headline speaks of.
    pub fn leading(declaration: Option<&Declaration>) -> Self {
        match declaration.map(|declared| declared.operator) {
            Some(Operator::Deployer) => Self::DeployerKeeps,
            _ => Self::Recording,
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
        match Binding::of(declared) {
            _ if self.is_biometric() && !declared.is_remote_biometric() => Binding::NotBiometric,
            Binding::From(..) if self == Self::TwoVerifiers && declared.two_verifiers_waived => Binding::Waived,
            Binding::From(date, _) if !self.is_duty_of(declared.operator) => Binding::OtherParty(date),
            binding => binding,
        }
    }

    fn is_duty_of(self, role: Operator) -> bool {
        match self {
            // The provider designs for it, and the deployer operates it.
            Self::TwoVerifiers => true,
            Self::DeployerKeeps | Self::Monitoring | Self::Oversight | Self::InformingWorkers => {
                role != Operator::Provider
            }
            _ => role != Operator::Deployer,
        }
    }
}

impl Binding {
    /// Whether and from when the rules for high-risk systems reach a system, in either role. Each role keeps logs.
    pub fn of(declaration: &Declaration) -> Self {
        if !declaration.high_risk {
            return Self::NotHighRisk;
        }
        if annex::is_in_section_b(declaration) {
            return Self::SectionB;
        }
        let start = rules_start(declaration);
        let [placed, changed] =
            [declaration.placed, declaration.changed].map(|time| time.map(|time| time.utc().date_naive()));
        if placed.is_none_or(|placed| placed >= start) {
            return Self::From(placed.unwrap_or(start), Ground::HighRisk);
        }
        let by_change = changed.filter(|&day| day >= start).map(|day| (day, Ground::SignificantChange));
        let by_use = (dates::PUBLIC_AUTHORITIES, Ground::PublicAuthority);
        let by_use = declaration.has(Circumstance::PublicAuthority).then_some(by_use);
        let earliest = by_change.into_iter().chain(by_use).min_by_key(|&(day, _)| day);
        earliest.map_or(Self::AfterChange(start), |(day, ground)| Self::From(day, ground))
    }

    pub fn binds_on(self, day: NaiveDate) -> bool {
        matches!(self, Self::From(start, _) if start <= day)
    }
}

/// The day from which the rules for high-risk systems apply under the system's Annex.
fn rules_start(declaration: &Declaration) -> NaiveDate {
    if annex::is_product(declaration) { dates::ANNEX_I } else { dates::ANNEX_III }
}
