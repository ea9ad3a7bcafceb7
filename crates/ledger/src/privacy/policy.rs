//! How long a system keeps each part, and what it redacts. Each version is a record.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;
use sqlx::AnyConnection;
use strum::{Display, EnumString, VariantArray};
use whosent_analysis::figures::PolicyInForce;
use whosent_evidence::{Kind, PartName, Timestamp};

use super::{Term, name_of, stated};
use crate::{
    Error, Head, Ledger, Rules, Viewer,
    entry::Entry,
    redact,
    store::{
        logs::{lineage_of, open_log_of},
        sql,
    },
    writing::{Case, Writing},
};

/// The parts that make up the log which the six months are about. The others are extras.
const UNDER_DUTY: [PartName; 5] =
    [PartName::Facts, PartName::Person, PartName::About, PartName::Summary, PartName::Proof];
const MAX_ABOUT_RULES: usize = 100;
const MAX_ABOUT_RULE_BYTES: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Policy {
    /// By part. One that is left out has its default.
    terms: BTreeMap<String, Term>,
    /// Whether the system is high-risk, and so is to keep its logs for six months.
    pub is_high_risk: bool,
    /// Whether arguments and results go into the `detail`. A hook's and an import's always do.
    pub keeps_arguments: bool,
    pub rules: Rules,
    #[serde(default)]
    pub about: AboutRules,
    /// With `None`, free text is read on record if the system is high-risk or has affected persons.
    #[serde(default)]
    pub text_access: Option<TextAccess>,
    #[serde(default)]
    pub other_duty: Option<OtherDuty>,
    /// Whether a reason is on record why this high-risk system keeps less of its arguments and results.
    #[serde(default)]
    waives_contents: bool,
}

/// A ground beside the AI Act on which an erasure must wait.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OtherDuty {
    /// Such as the name of a statute. The person is told it.
    pub ground: String,
    /// From a record's recording.
    pub term: Term,
}

/// Where an event names the people whom it affects, beside its `about`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AboutRules {
    /// The names of arguments, at any depth.
    pub arguments: Vec<String>,
    /// The names of span attributes, or of an event's own further members.
    pub attributes: Vec<String>,
    /// What stands before the subject in a resource, such as `applicants/`.
    pub resources: Vec<String>,
}

/// How a reader gets to see the masked free text of a session.
#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TextAccess {
    Open,
    /// With one click, which is on record.
    OnRecord,
    Grant,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PolicyVersion {
    pub policy: Policy,
    pub by: String,
    pub time: Timestamp,
    pub reason: Option<String>,
}

/// A sample text as it would be stored.
pub struct Tried {
    pub summary: String,
    pub detail: String,
}

impl Case for PolicyVersion {
    const KIND: Kind = Kind::Policy;
}

impl AboutRules {
    fn all(&self) -> impl Iterator<Item = &String> {
        self.arguments.iter().chain(&self.attributes).chain(&self.resources)
    }

    fn check(&self) -> Result<(), Error> {
        let fits = |rule: &String| !rule.trim().is_empty() && rule.len() <= MAX_ABOUT_RULE_BYTES;
        (self.all().count() <= MAX_ABOUT_RULES && self.all().all(fits)).then_some(()).ok_or_else(|| {
            Error::Invalid(format!(
                "a policy names up to {MAX_ABOUT_RULES} places for affected persons, each in 1 to {MAX_ABOUT_RULE_BYTES} bytes"
            ))
        })
    }
}

impl Policy {
    pub fn term(&self, part: PartName) -> Term {
        self.terms.get(part.as_str()).copied().unwrap_or_else(|| match part {
            PartName::About => self.term(PartName::Person),
            PartName::Facts | PartName::Person | PartName::Proof => Term::Months(24),
            PartName::Summary | PartName::Digest => Term::Months(12),
            PartName::Detail => Term::Days(30),
            PartName::Transport => Term::Days(7),
        })
    }

    pub fn with_term(mut self, part: PartName, term: Term) -> Self {
        self.terms.insert(part.to_string(), term);
        self
    }

    /// Keeps arguments and results for six months, or as long as the facts if that is less, unless that was waived.
    pub(crate) fn for_high_risk(mut self) -> Self {
        self.is_high_risk = true;
        if self.waives_contents {
            return self;
        }
        self.keeps_arguments = true;
        let facts = self.term(PartName::Facts);
        match self.term(PartName::Detail).can_end_before(Term::DUTY) {
            true => self.with_term(PartName::Detail, if facts.can_end_before(Term::DUTY) { facts } else { Term::DUTY }),
            false => self,
        }
    }

    fn lacks_contents(&self) -> bool {
        self.is_high_risk && (!self.keeps_arguments || self.term(PartName::Detail).can_end_before(Term::DUTY))
    }

    /// Why putting this in the place of `old` needs a reason, if it does.
    pub fn needs_reason(&self, old: &Self) -> Option<String> {
        let short =
            UNDER_DUTY.into_iter().filter(|&part| self.is_high_risk && self.term(part).can_end_before(Term::DUTY));
        let short = short.map(|part| part.to_string()).reduce(|all, part| format!("{all} and {part}"));
        let short = short.map(|parts| format!("a high-risk system would keep {parts} for less than six months"));
        let opens_text = self.text_access == Some(TextAccess::Open) && old.text_access != self.text_access;
        let others = [
            (self.lacks_contents(), "a high-risk system would not keep arguments and results for six months"),
            (old.is_high_risk && !self.is_high_risk, "the system would no longer count as high-risk"),
            (opens_text, "free text would always be read with no record of it"),
        ];
        short.or_else(|| others.into_iter().find_map(|(applies, why)| applies.then(|| why.into())))
    }

    pub(crate) async fn text_access_in(
        &self,
        connection: &mut AnyConnection,
        head: &Head,
    ) -> Result<TextAccess, Error> {
        if let Some(chosen) = self.text_access {
            return Ok(chosen);
        }
        if self.is_high_risk || self.about.all().next().is_some() {
            return Ok(TextAccess::OnRecord);
        }
        let affected =
            sql!("SELECT 1 FROM affected_records WHERE log IN ").then(lineage_of(head.successor.unwrap_or(head.id)));
        let has_affected = affected.then(sql!(" LIMIT 1")).optional(connection).await?.is_some();
        Ok(if has_affected { TextAccess::OnRecord } else { TextAccess::Open })
    }

    /// Without its facts, nothing could find a record's other parts for a hold.
    pub(super) fn check(&self) -> Result<(), Error> {
        self.about.check()?;
        match PartName::VARIANTS.iter().find(|&&part| self.term(PartName::Facts).can_end_before(self.term(part))) {
            Some(part) => Err(Error::Invalid(format!("{part} cannot be kept longer than facts"))),
            None => Ok(()),
        }
    }
}

impl Ledger {
    /// Newest first, each with its record. Only `compliance` is shown the patterns, which may themselves be personal.
    pub async fn policies(&self, by: &Viewer, system: &str) -> Result<Vec<(u64, PolicyVersion)>, Error> {
        let head = self.system_for(by, system).await?;
        let mut versions = self.cases::<PolicyVersion>(&mut *self.0.database.read().await?, head.id).await?;
        if !by.governs(system) {
            versions.iter_mut().for_each(|(_, version)| version.policy.rules = Rules::default());
        }
        Ok(versions)
    }

    /// Returns the index of its record. It acts on new records at once, and on old ones at the next retention run.
    pub async fn set_policy(
        &self,
        by: &Viewer,
        system: &str,
        mut policy: Policy,
        reason: Option<&str>,
    ) -> Result<u64, Error> {
        let head = self.governed(by, system).await?;
        policy.check()?;
        let mut writing = Writing::begin(self, system).await?;
        let redactor = writing.redactor.clone().with_rules(&policy.rules)?;
        let reason = reason.map(|reason| stated(&redactor, "a reason", reason)).transpose()?;
        if let (Some(why), None) =
            (policy.needs_reason(&self.policy_in(&mut writing.transaction, head.id).await?), &reason)
        {
            return Err(Error::Invalid(format!("give a reason, since {why}")));
        }
        policy.waives_contents = policy.lacks_contents();
        if let Some(duty) = &mut policy.other_duty {
            duty.ground = stated(&redactor, "the other ground for keeping records", &duty.ground)?;
        }
        let time = writing.log.recorded();
        writing.protect_policy(&policy).await?;
        let index = writing.add_policy(by, PolicyVersion { policy, by: name_of(by), time, reason }).await?;
        writing.commit().await.map(|()| index)
    }

    /// Nothing is stored.
    pub async fn try_rules(&self, by: &Viewer, system: &str, rules: &Rules, sample: &str) -> Result<Tried, Error> {
        self.governed(by, system).await?;
        let redactor = self.redactor(system).await?.with_rules(rules)?;
        Ok(Tried { summary: redactor.readable(sample), detail: redactor.without_secrets(sample).into_owned() })
    }

    pub(crate) async fn policy_in(&self, connection: &mut AnyConnection, log: i64) -> Result<Policy, Error> {
        Ok(self.newest_policy(connection, log).await?.1)
    }

    /// With its record, unless it is the default.
    pub(super) async fn newest_policy(
        &self,
        connection: &mut AnyConnection,
        log: i64,
    ) -> Result<(Option<u64>, Policy), Error> {
        let log = open_log_of(connection, log).await?;
        let newest =
            self.cases_where::<PolicyVersion>(connection, log, sql!(" ORDER BY idx DESC LIMIT 1")).await?.pop();
        Ok(newest.map(|(index, version)| (Some(index), version.policy)).unwrap_or_default())
    }
}

impl Writing {
    /// Returns the index of its record.
    pub(super) async fn add_policy(&mut self, by: &Viewer, version: PolicyVersion) -> Result<u64, Error> {
        let PolicyVersion { policy, reason, .. } = &version;
        let terms: BTreeMap<_, _> =
            PartName::VARIANTS.iter().map(|&part| (part.as_str(), policy.term(part).to_string())).collect();
        let kept = terms.iter().map(|(part, term)| format!("{part} for {term}")).collect::<Vec<_>>().join(", ");
        let because = reason.as_ref().map(|reason| format!("{}{reason}", PolicyInForce::REASON)).unwrap_or_default();
        let duty =
            policy.other_duty.as_ref().map(|duty| format!(". Erasure waits for {}, under {}", duty.term, duty.ground));
        let deed = format!("set a policy that keeps {kept}{}{because}", duty.unwrap_or_default());
        let mut entry = Entry::own(Kind::Policy, "set", by, &deed, &self.ledger.0.keys)?;
        let Policy { is_high_risk, keeps_arguments, .. } = policy;
        let public = json!({
            "terms": terms,
            "high_risk": is_high_risk,
            "keeps_arguments": keeps_arguments,
            "rules": policy.rules.count(),
            "about_rules": policy.about.all().count(),
            "text_access": policy.text_access,
        });
        entry.facts.policy = Some(public);
        let index = self.push(entry);
        self.save(index, &version).await?;
        redact::renew(&mut self.transaction, self.log.head().id).await?;
        Ok(index)
    }
}
