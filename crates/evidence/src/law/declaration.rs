//! What an organisation declares about a system. Nothing checks that it is true.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use super::Hours;
use crate::Timestamp;

const REMOTE_BIOMETRIC: &str = "III 1(a)";
const SECTION_B: &str = "I B";

/// `I` names no section, and is read as Section A, which asks more.
pub const ANNEX_POINTS: [&str; 16] = [
    "I",
    "I A",
    SECTION_B,
    REMOTE_BIOMETRIC,
    "III 1(b)",
    "III 1(c)",
    "III 2",
    "III 3",
    "III 4",
    "III 5(a)",
    "III 5(b)",
    "III 5(c)",
    "III 5(d)",
    "III 6",
    "III 7",
    "III 8",
];

/// It stays in the `facts` for good, so it has no free text. That is in its [`super::Description`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Declaration {
    pub operator: Operator,
    pub high_risk: bool,
    /// One of [`ANNEX_POINTS`]. A system under Annex III may still not be high-risk, by Article 6(3).
    pub annex: Option<String>,
    /// The start, in UTC, of the day on which it was placed on the market or put into service, if it has been.
    pub placed: Option<Timestamp>,
    pub two_verifiers_waived: bool,
    /// Likewise, the day of a significant change in its design, as Article 111(2) means it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changed: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub circumstances: BTreeSet<Circumstance>,
    /// When it is expected to be in use. With `None`, that is always.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hours: Option<Hours>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Display, EnumString, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Operator {
    #[default]
    Provider,
    Deployer,
    Both,
}

/// What else decides which law applies.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Circumstance {
    /// It is meant for use by public authorities: Article 111(2).
    PublicAuthority,
    /// Articles 19(2), 26(6) and 74(6), and DORA.
    FinancialInstitution,
    /// Article 26(7).
    Workplace,
    /// Other Union law has equivalent duties to report: Article 73(9) or (10).
    EquivalentReporting,
    /// An essential or important entity.
    Nis2,
}

impl Declaration {
    /// With its Annex point in the usual spelling.
    pub fn checked(self) -> Result<Self, String> {
        let checked = Self { annex: self.annex.as_deref().map(annex_point).transpose()?, ..self };
        if checked.high_risk && checked.annex.is_none() {
            return Err("a high-risk system needs its Annex point".into());
        }
        if checked.two_verifiers_waived && !checked.is_remote_biometric() {
            return Err("only remote biometric identification has two verifiers to waive".into());
        }
        if checked.changed.is_some_and(|changed| checked.placed.is_none_or(|placed| changed < placed)) {
            return Err("a significant change needs an earlier day on which the system was placed on the market".into());
        }
        Ok(checked)
    }

    pub fn has(&self, circumstance: Circumstance) -> bool {
        self.circumstances.contains(&circumstance)
    }

    pub fn is_remote_biometric(&self) -> bool {
        self.annex.as_deref() == Some(REMOTE_BIOMETRIC)
    }

    pub(super) fn is_product(&self) -> bool {
        self.annex.as_deref().is_some_and(|point| !point.starts_with("III"))
    }

    pub(super) fn is_in_section_b(&self) -> bool {
        self.annex.as_deref() == Some(SECTION_B)
    }
}

fn annex_point(typed: &str) -> Result<String, String> {
    let plain = |text: &str| {
        let bare = ["annex", "point", "section"].iter().fold(text.to_lowercase(), |text, word| text.replace(word, ""));
        bare.replace(|letter: char| !letter.is_alphanumeric(), "")
    };
    let point = ANNEX_POINTS.into_iter().find(|point| plain(point) == plain(typed));
    point.map(Into::into).ok_or_else(|| format!("the Annex point is one of {}", ANNEX_POINTS.join(", ")))
}
