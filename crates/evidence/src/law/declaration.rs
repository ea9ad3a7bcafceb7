//! What the operator declares about a system. Nothing checks that it is true.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use super::dates;
use crate::Timestamp;

const REMOTE_BIOMETRIC: &str = "III 1(a)";
const PRODUCTS: &str = "I";
const PURPOSE: &str = "Purpose: ";
const OVERSEER: &str = "\nOverseen by: ";

pub const ANNEX_POINTS: [(&str, &str); 14] = [
    (PRODUCTS, "a product, or its safety component, under Union harmonisation law"),
    (REMOTE_BIOMETRIC, "remote biometric identification"),
    ("III 1(b)", "biometric categorisation"),
    ("III 1(c)", "emotion recognition"),
    ("III 2", "critical infrastructure"),
    ("III 3", "education and vocational training"),
    ("III 4", "employment and the management of workers"),
    ("III 5(a)", "eligibility for public benefits and services"),
    ("III 5(b)", "creditworthiness"),
    ("III 5(c)", "life and health insurance"),
    ("III 5(d)", "emergency calls and triage"),
    ("III 6", "law enforcement"),
    ("III 7", "migration, asylum and border control"),
    ("III 8", "justice and democratic processes"),
];

/// It stays in the `facts` for good, so it has no free text. The purpose and the overseer are in the `summary`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Declaration {
    pub operator: Operator,
    pub high_risk: bool,
    /// One of [`ANNEX_POINTS`]. A system under Annex III may still not be high-risk, by Article 6(3).
    pub annex: Option<String>,
    /// The start, in UTC, of the day on which it was placed on the market or put into service, if it has been.
    pub placed: Option<Timestamp>,
    pub two_verifiers_waived: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Display, EnumString, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Operator {
    Provider,
    Deployer,
    Both,
}

impl Declaration {
    /// With its Annex point in the usual spelling.
    pub fn checked(self) -> Result<Self, String> {
        let plain = |text: &str| {
            text.to_lowercase()
                .replace("annex", "")
                .replace("point", "")
                .replace(|letter: char| !letter.is_alphanumeric(), "")
        };
        let find = |typed: &str| {
            let point = ANNEX_POINTS.iter().find(|(point, _)| plain(point) == plain(typed));
            point
                .map(|(point, _)| (*point).to_owned())
                .ok_or_else(|| format!("the Annex point is one of {}", ANNEX_POINTS.map(|(point, _)| point).join(", ")))
        };
        let checked = Self { annex: self.annex.as_deref().map(find).transpose()?, ..self };
        if checked.high_risk && checked.annex.is_none() {
            return Err("a high-risk system needs its Annex point".into());
        }
        if checked.two_verifiers_waived && !checked.is_remote_biometric() {
            return Err("only remote biometric identification has two verifiers to waive".into());
        }
        Ok(checked)
    }

    pub fn is_remote_biometric(&self) -> bool {
        self.annex.as_deref() == Some(REMOTE_BIOMETRIC)
    }

    /// `None` unless it is high-risk.
    pub fn applies_from(&self) -> Option<NaiveDate> {
        self.high_risk.then(|| if self.annex.as_deref() == Some(PRODUCTS) { dates::ANNEX_I } else { dates::ANNEX_III })
    }

    pub fn class_in_words(&self) -> String {
        let class = if self.high_risk { "High-risk" } else { "Not high-risk" };
        let point = ANNEX_POINTS.iter().find(|(point, _)| Some(*point) == self.annex.as_deref());
        point.map_or(class.into(), |(point, what)| format!("{class}: Annex {}, {what}", point.replace(' ', " point ")))
    }

    pub fn role_in_words(&self) -> &'static str {
        match self.operator {
            Operator::Provider => "Provider",
            Operator::Deployer => "Deployer",
            Operator::Both => "Provider and deployer",
        }
    }

    /// The text of its record's `summary`. Each is one line.
    pub fn summary(purpose: &str, overseer: &str) -> String {
        format!("{PURPOSE}{purpose}{OVERSEER}{overseer}")
    }

    pub fn purpose_and_overseer(summary: &str) -> Option<(&str, &str)> {
        summary.strip_prefix(PURPOSE)?.split_once(OVERSEER)
    }
}
