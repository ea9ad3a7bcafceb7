//! What an organisation declares about a system. Nothing checks that it is true.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use crate::{Hours, Timestamp};

/// A declaration stays in the `facts` for good, so it has no free text. That is in its `summary`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Declaration {
    /// The organisation's own role.
    pub operator: Operator,
    /// Whether the system is high-risk under the AI Act.
    pub high_risk: bool,
    /// The system's point in Annex I or III. A system under Annex III may still not be high-risk, by Article 6(3).
    pub annex: Option<String>,
    /// The start, in UTC, of the day on which it was placed on the market or put into service, if it has been.
    pub placed: Option<Timestamp>,
    /// Whether the exception in Article 14(5) applies, so that one person may verify a match.
    pub two_verifiers_waived: bool,
    /// Likewise, the day of a significant change in its design, as Article 111(2) means it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changed: Option<Timestamp>,
    /// What else decides which law applies.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub circumstances: BTreeSet<Circumstance>,
    /// When it is expected to be in use. With `None`, that is always.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hours: Option<Hours>,
}

/// What the organisation is to the system, in the AI Act's terms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Display, EnumString, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Operator {
    /// The organisation develops the system, or markets it under its own name.
    #[default]
    Provider,
    /// The organisation uses the system.
    Deployer,
    /// The organisation is provider and deployer.
    Both,
}

/// What else decides which law applies.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Circumstance {
    /// The system is meant for use by public authorities: Article 111(2).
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
    /// The Annex point of remote biometric identification.
    pub const REMOTE_BIOMETRIC: &str = "III 1(a)";

    /// Whether that circumstance was declared.
    pub fn has(&self, circumstance: Circumstance) -> bool {
        self.circumstances.contains(&circumstance)
    }

    /// Whether Article 12(3) asks for further records.
    pub fn is_remote_biometric(&self) -> bool {
        self.annex.as_deref() == Some(Self::REMOTE_BIOMETRIC)
    }
}
