//! A system's declaration and its policy, as their tables in the file and back.

use anyhow::{Context, Result, anyhow};
use chrono::{NaiveDate, NaiveTime};
use strum::VariantArray;
use toml::value::Datetime;
use whosent_analysis::law::Description;
use whosent_evidence::{Declaration, PartName, Timestamp};
use whosent_governance::declarations;
use whosent_log::{AboutRules, OtherDuty, Policy, Redactor};
use whosent_redact::Rules;

use super::{
    document::{self, Arguments},
    settings::parsed,
};

/// What a policy's table leaves out is as in this one.
pub(super) fn defaults(is_declared_high_risk: bool) -> Policy {
    if is_declared_high_risk { Policy::default().for_high_risk() } else { Policy::default() }
}

impl document::Declaration {
    pub fn of(declaration: &Declaration, description: &Description) -> Self {
        let Description { purpose, overseer, entity, provider, version } = description.clone();
        let day = |start: Timestamp| start.utc().date_naive().to_string().parse().ok();
        Self {
            purpose: purpose.unwrap_or_default(),
            role: declaration.operator,
            overseer: overseer.unwrap_or_default(),
            high_risk: declaration.high_risk,
            annex: declaration.annex.clone(),
            placed: declaration.placed.and_then(day),
            changed: declaration.changed.and_then(day),
            entity,
            provider,
            system_version: version,
            hours: declaration.hours.as_ref().map(ToString::to_string),
            circumstances: declaration.circumstances.clone(),
            two_verifiers_waived: declaration.two_verifiers_waived,
        }
    }

    /// As it would be stored.
    pub fn checked(&self) -> Result<(Declaration, Description)> {
        let declaration = Declaration {
            operator: self.role,
            high_risk: self.high_risk,
            annex: self.annex.clone(),
            placed: self.placed.map(start_of).transpose().context("placed")?,
            changed: self.changed.map(start_of).transpose().context("changed")?,
            two_verifiers_waived: self.two_verifiers_waived,
            circumstances: self.circumstances.clone(),
            hours: parsed("hours", &self.hours)?.pop(),
        };
        let description = Description {
            entity: self.entity.clone(),
            provider: self.provider.clone(),
            version: self.system_version.clone(),
            ..Description::new(&self.purpose, &self.overseer)
        };
        Ok(declarations::checked(declaration, description)?)
    }
}

impl document::Policy {
    /// It has no reason.
    pub fn of(policy: &Policy) -> Self {
        let Rules { secret_patterns, secret_fields, personal_patterns, personal_fields } = policy.rules.clone();
        let AboutRules { arguments, attributes, resources } = policy.about.clone();
        let duty =
            |duty: &OtherDuty| document::OtherDuty { ground: duty.ground.clone(), period: duty.term.to_string() };
        Self {
            reason: None,
            high_risk: Some(policy.is_high_risk),
            keep_arguments: Some(match (policy.keeps_arguments, policy.drops_captured_arguments) {
                (true, _) => Arguments::All,
                (false, false) => Arguments::HooksAndImports,
                (false, true) => Arguments::None,
            }),
            free_text: policy.text_access,
            secret_patterns,
            secret_fields,
            personal_patterns,
            personal_fields,
            about_arguments: arguments,
            about_attributes: attributes,
            about_resources: resources,
            keep: PartName::VARIANTS.iter().map(|&part| (part.to_string(), policy.term(part).to_string())).collect(),
            other_duty: policy.other_duty.as_ref().map(duty),
        }
    }

    pub fn checked(&self, mut policy: Policy) -> Result<Policy> {
        for (part, term) in &self.keep {
            let parts = || Vec::from_iter(PartName::VARIANTS.iter().map(ToString::to_string)).join(", ");
            let name = part.parse().map_err(|_| anyhow!("keep: {part:.40} is not one of the parts {}", parts()))?;
            policy = policy.with_term(name, term.parse().map_err(|error| anyhow!("keep.{part}: {error}"))?);
        }
        policy.is_high_risk = self.high_risk.unwrap_or(policy.is_high_risk);
        if let Some(arguments) = self.keep_arguments {
            policy.keeps_arguments = arguments == Arguments::All;
            policy.drops_captured_arguments = arguments == Arguments::None;
        }
        policy.text_access = self.free_text;
        policy.rules = Rules {
            secret_patterns: self.secret_patterns.clone(),
            secret_fields: self.secret_fields.clone(),
            personal_patterns: self.personal_patterns.clone(),
            personal_fields: self.personal_fields.clone(),
        };
        policy.about = AboutRules {
            arguments: self.about_arguments.clone(),
            attributes: self.about_attributes.clone(),
            resources: self.about_resources.clone(),
        };
        if let Some(document::OtherDuty { ground, period }) = &self.other_duty {
            let term = period.parse().map_err(|error| anyhow!("other_duty.period: {error}"))?;
            policy.other_duty = Some(OtherDuty { ground: ground.trim().into(), term });
        }
        policy.check()?;
        Redactor::default().with_rules(&policy.rules)?;
        Ok(policy)
    }
}

fn start_of(day: Datetime) -> Result<Timestamp> {
    let day: NaiveDate = day.to_string().parse().context("it must be a day, such as 2026-03-01")?;
    Ok(day.and_time(NaiveTime::MIN).and_utc().into())
}
