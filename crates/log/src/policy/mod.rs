//! How long a system keeps each part, and what it redacts. Each version is a record.

pub(crate) mod term;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};
use term::Term;
use whosent_evidence::{Kind, PartName, Timestamp};
use whosent_redact::Rules;
use whosent_store as store;
use whosent_store::{Connection, Head, LogId};

use crate::{
    Error, Ledger,
    cases::{self, Case},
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
    /// Whether arguments and results go into the `detail`.
    pub keeps_arguments: bool,
    /// Without this, a hook's and an import's go there in any case, since a hand-over needs them.
    #[serde(default)]
    pub drops_captured_arguments: bool,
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

impl Case for PolicyVersion {
    const KIND: Kind = Kind::Policy;
}

impl AboutRules {
    pub fn all(&self) -> impl Iterator<Item = &String> {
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
    pub fn for_high_risk(mut self) -> Self {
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

    /// For a policy that is being set. If it keeps less than a high-risk system should, a reason is then on record.
    pub fn note_waiver(&mut self) {
        self.waives_contents = self.lacks_contents();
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

    /// The parts that it could remove sooner than `old` would.
    pub fn parts_kept_shorter(&self, old: &Self) -> impl Iterator<Item = PartName> {
        PartName::VARIANTS.iter().copied().filter(|&part| self.term(part).can_end_before(old.term(part)))
    }

    pub async fn text_access_in(&self, connection: &mut Connection, head: &Head) -> Result<TextAccess, Error> {
        if let Some(chosen) = self.text_access {
            return Ok(chosen);
        }
        if self.is_high_risk || self.about.all().next().is_some() {
            return Ok(TextAccess::OnRecord);
        }
        let has_affected = store::affected::has_any(connection, head).await?;
        Ok(if has_affected { TextAccess::OnRecord } else { TextAccess::Open })
    }

    /// Without its facts, nothing could find a record's other parts for a hold.
    pub fn check(&self) -> Result<(), Error> {
        self.about.check()?;
        match PartName::VARIANTS.iter().find(|&&part| self.term(PartName::Facts).can_end_before(self.term(part))) {
            Some(part) => Err(Error::Invalid(format!("{part} cannot be kept longer than facts"))),
            None => Ok(()),
        }
    }
}

pub async fn in_force(ledger: &Ledger, connection: &mut Connection, log: LogId) -> Result<Policy, Error> {
    Ok(newest(ledger, connection, log).await?.1)
}

/// With its record, unless it is the default.
pub async fn newest(ledger: &Ledger, connection: &mut Connection, log: LogId) -> Result<(Option<u64>, Policy), Error> {
    let log = store::logs::open_log_of(connection, log).await?;
    let newest = cases::newest::<PolicyVersion>(ledger, connection, log).await?;
    Ok(newest.map(|(index, version)| (Some(index), version.policy)).unwrap_or_default())
}
