//! A team's own rules. Each opens a finding when enough new records in one day match its search.

use chrono_tz::UTC;
use serde::{Deserialize, Serialize};
use whosent_analysis::Change;
use whosent_evidence::Kind;
use whosent_identity::Viewer;
use whosent_log::{Error, Ledger, LogTransaction, Setting, settings};
use whosent_store::{self as store, system_of};

use super::require_keeper;
use crate::{Reader, filter::Filter, saved_searches::checked_name};

const MAX_RULES: usize = 50;
const MAX_THRESHOLD: u64 = 1_000_000;
/// A rule watches what a system does, and no person. Nor has it a period.
const FILTERS: [&str; 9] = ["q", "agent", "tool", "resource", "kind", "outcome", "gap", "attribution", "authorisation"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TeamRule {
    pub system: String,
    pub name: String,
    /// The names and values of its filters.
    pub pairs: Vec<(String, String)>,
    /// How many records must match in one day of UTC.
    pub threshold: u64,
}

impl Setting for TeamRule {
    const KIND: &str = "finding rule";

    fn key(&self) -> String {
        format!("{}/{}", self.system, self.name)
    }
}

impl TeamRule {
    /// As it would be stored.
    pub fn checked(self) -> Result<Self, Error> {
        self.filter()?;
        if !(1..=MAX_THRESHOLD).contains(&self.threshold) {
            return Err(Error::Invalid(format!("threshold: it is a number from 1 to {MAX_THRESHOLD}")));
        }
        Ok(Self { name: checked_name(&self.name)?, ..self })
    }

    pub(super) fn filter(&self) -> Result<Filter, Error> {
        let mut filter = Filter::default();
        for (name, value) in &self.pairs {
            if !FILTERS.contains(&name.as_str()) {
                return Err(Error::Invalid(format!(
                    "a rule cannot go by {name:.40}, but only by {}",
                    FILTERS.join(", ")
                )));
            }
            filter.set(name, value, UTC)?;
        }
        if filter.terms().is_empty() {
            return Err(Error::Invalid("a rule needs words or a filter".into()));
        }
        Ok(filter)
    }
}

/// By name. They are those in force now, so a reader whose period is over gets none.
pub async fn list(reader: &Reader) -> Result<Vec<TeamRule>, Error> {
    if !reader.periods().iter().any(|period| period.contains(reader.ledger().now())) {
        return Ok(Vec::new());
    }
    of_system(reader.ledger(), system_of(&reader.head().name)).await
}

pub(crate) async fn of_system(ledger: &Ledger, system: &str) -> Result<Vec<TeamRule>, Error> {
    let mut all = settings::all::<TeamRule>(ledger).await?;
    all.retain(|rule| rule.system == system);
    Ok(all)
}

pub async fn add(ledger: &Ledger, by: &Viewer, rule: TeamRule) -> Result<(), Error> {
    save(ledger, by, rule, false).await
}

/// As [`add`], but it replaces a rule of the same name.
pub async fn put(ledger: &Ledger, by: &Viewer, rule: TeamRule) -> Result<(), Error> {
    save(ledger, by, rule, true).await
}

async fn save(ledger: &Ledger, by: &Viewer, rule: TeamRule, may_replace: bool) -> Result<(), Error> {
    require_keeper(ledger, by, &rule.system).await?;
    let rule = rule.checked()?;
    let mut transaction = LogTransaction::begin(ledger, &rule.system).await?;
    // Every reader of the system sees the rule.
    let mut texts = rule.pairs.iter().map(|(_, value)| value).chain([&rule.name]);
    if texts.any(|text| transaction.redactor.readable(text) != *text) {
        return Err(Error::Invalid("a rule cannot hold a person's name, personal data or a secret".into()));
    }
    let mut others = settings::all_in::<TeamRule>(ledger, &mut transaction.database).await?;
    others.retain(|other| other.system == rule.system);
    let replaces = others.iter().any(|other| other.name == rule.name);
    if replaces && !may_replace {
        return Err(Error::Conflict("this system has a rule of that name".into()));
    }
    if !replaces && others.len() >= MAX_RULES {
        return Err(Error::Conflict(format!("a system can have {MAX_RULES} rules; remove one first")));
    }
    settings::save(ledger, &mut transaction.database, &rule).await?;
    // No rule could tell a first name among its words, and this record never expires.
    let change = if replaces { Change::Replaced } else { Change::Added };
    let deed =
        format!("{change} the rule \"{}\" for findings, with a threshold of {} a day", rule.name, rule.threshold);
    transaction.deed(Kind::Setting, change, by.actor(), &deed, None)?;
    transaction.commit().await
}

/// Its findings stay.
pub async fn remove(ledger: &Ledger, by: &Viewer, system: &str, name: &str) -> Result<(), Error> {
    require_keeper(ledger, by, system).await?;
    let key = format!("{system}/{name}");
    let mut transaction = LogTransaction::begin(ledger, system).await?;
    if settings::find_in::<TeamRule>(ledger, &mut transaction.database, &key).await?.is_none() {
        return Err(Error::NotFound("this system has no rule of that name".into()));
    }
    store::settings::delete(&mut transaction.database, TeamRule::KIND, &key).await?;
    transaction.deed(Kind::Setting, Change::Removed, by.actor(), &format!("removed the rule \"{name}\""), None)?;
    transaction.commit().await
}
