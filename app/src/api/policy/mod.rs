//! How long a system keeps each part and what it redacts, and every earlier version of that.

pub mod editor;

use std::collections::BTreeMap;

use leptos::server;
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use strum::VariantArray;
#[cfg(feature = "ssr")]
use whosent_evidence::PartName;
use whosent_evidence::Timestamp;
#[cfg(feature = "ssr")]
use whosent_governance::policies;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::{filled, respond};

/// A policy as its form holds it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PolicyFields {
    /// By part.
    pub terms: BTreeMap<String, String>,
    pub high_risk: Option<String>,
    /// `all`, `none`, or empty for those of hooks and imports.
    pub arguments: Option<String>,
    pub secret_patterns: Option<String>,
    pub secret_fields: Option<String>,
    pub personal_patterns: Option<String>,
    pub personal_fields: Option<String>,
    pub about_arguments: Option<String>,
    pub about_attributes: Option<String>,
    pub about_resources: Option<String>,
    /// Empty for the default.
    pub text_access: Option<String>,
    pub other_ground: Option<String>,
    pub other_term: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Policies {
    pub current: PolicyFields,
    pub may_edit: bool,
    /// Newest first.
    pub history: Vec<Version>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Version {
    pub index: u64,
    pub by: String,
    pub time: Timestamp,
    pub reason: Option<String>,
    pub policy: PolicyFields,
}

#[server(endpoint = "policy")]
pub async fn load_policies(system: String) -> Result<Policies, Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        let versions = policies::list(request.ledger(), &by, &system).await?;
        Ok(Policies {
            current: PolicyFields::of(&versions.first().map(|(_, version)| version.policy.clone()).unwrap_or_default()),
            may_edit: by.governs(&system),
            history: versions
                .into_iter()
                .map(|(index, version)| Version {
                    index,
                    policy: PolicyFields::of(&version.policy),
                    by: version.by,
                    time: version.time,
                    reason: version.reason,
                })
                .collect(),
        })
    })
    .await
}

#[cfg(feature = "ssr")]
impl PolicyFields {
    fn of(policy: &whosent_log::Policy) -> Self {
        let (rules, lines) = (&policy.rules, |rules: &[String]| Some(rules.join("\n")));
        Self {
            terms: PartName::VARIANTS.iter().map(|&part| (part.to_string(), policy.term(part).to_string())).collect(),
            high_risk: policy.is_high_risk.then(String::new),
            arguments: match policy.keeps_arguments {
                true => Some("all".into()),
                false => policy.drops_captured_arguments.then(|| "none".into()),
            },
            secret_patterns: lines(&rules.secret_patterns),
            secret_fields: lines(&rules.secret_fields),
            personal_patterns: lines(&rules.personal_patterns),
            personal_fields: lines(&rules.personal_fields),
            about_arguments: lines(&policy.about.arguments),
            about_attributes: lines(&policy.about.attributes),
            about_resources: lines(&policy.about.resources),
            text_access: policy.text_access.map(|access| access.to_string()),
            other_ground: policy.other_duty.as_ref().map(|duty| duty.ground.clone()),
            other_term: policy.other_duty.as_ref().map(|duty| duty.term.to_string()),
        }
    }

    fn read(self) -> Result<whosent_log::Policy, Problem> {
        let lines = |field: Option<String>| {
            field
                .iter()
                .flat_map(|text| text.lines())
                .map(str::trim)
                .filter(|line| !line.is_empty())
                .map(Into::into)
                .collect()
        };
        let mut policy = whosent_log::Policy::default();
        policy.is_high_risk = self.high_risk.is_some();
        policy.keeps_arguments = self.arguments.as_deref() == Some("all");
        policy.drops_captured_arguments = self.arguments.as_deref() == Some("none");
        policy.rules = whosent_governance::Rules {
            secret_patterns: lines(self.secret_patterns),
            secret_fields: lines(self.secret_fields),
            personal_patterns: lines(self.personal_patterns),
            personal_fields: lines(self.personal_fields),
        };
        policy.about = whosent_log::AboutRules {
            arguments: lines(self.about_arguments),
            attributes: lines(self.about_attributes),
            resources: lines(self.about_resources),
        };
        let text_access = filled(self.text_access).map(|word| word.parse()).transpose();
        policy.text_access = text_access.map_err(|_| Problem::new(400, "choose how free text is read"))?;
        policy.other_duty = match [self.other_ground, self.other_term].map(filled) {
            [Some(ground), Some(term)] => Some(whosent_log::OtherDuty {
                ground,
                term: term.parse().map_err(|problem| Problem::new(400, problem))?,
            }),
            [None, None] => None,
            _ => return Err(Problem::new(400, "give both the other ground for keeping records and its period")),
        };
        PartName::VARIANTS.iter().try_fold(policy, |policy, &part| {
            let term = self.terms.get(part.as_str()).map_or("", String::as_str).parse();
            Ok(policy.with_term(
                part,
                term.map_err(|problem| {
                    Problem::in_field(&format!("policy[terms][{part}]"), format!("{part}: {problem}"))
                })?,
            ))
        })
    }
}
