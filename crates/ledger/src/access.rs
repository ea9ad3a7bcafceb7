//! Who someone is, and what their roles let them do. Every read, export and change is decided here.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};
use whosent_evidence::{Hash, Period, Person, Timestamp};

use crate::{AccountId, Error, system_of};

/// The log of accounts, roles, systems and ingest keys.
pub const ADMIN_LOG: &str = "_admin";

/// Also true of its closed predecessors.
pub fn is_admin_log(log: &str) -> bool {
    system_of(log) == ADMIN_LOG
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
    Serialize,
    Deserialize,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    Auditor,
    Responder,
    Compliance,
    Admin,
    /// Connects their own machines, and reads nothing but what was done in their name.
    Member,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeldRole {
    pub role: Role,
    /// `None` for every system, present and future.
    pub system: Option<String>,
    /// The records that it covers.
    pub period: Period,
    /// When the role itself ends.
    pub until: Option<Timestamp>,
}

/// Someone whose credential has been checked, with the roles that they held at that moment.
#[derive(Clone, Debug)]
pub struct Viewer {
    account: Option<Holder>,
    roles: Vec<HeldRole>,
    capacity: Capacity,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Capacity {
    Own,
    /// Whosent itself, which acts on what a provider said.
    Automatic,
    /// Carries out one change that has been approved, or that was found to need no approval.
    Cleared,
}

#[derive(Clone, Debug)]
pub(crate) struct Holder {
    pub account: AccountId,
    pub name: String,
    pub person: Person,
    /// The hash of the secret that they presented.
    pub credential: Hash,
}

/// Periods in order, none touching the next.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Scope(Vec<Period>);

impl Viewer {
    /// Whoever runs a command on the data folder. They hold the keys, so no role could stop them; what they do is
    /// recorded all the same. Never give this to a request from the network.
    pub fn operator() -> Self {
        let roles = [Role::Auditor, Role::Admin].map(HeldRole::everywhere).into();
        Self { account: None, roles, capacity: Capacity::Own }
    }

    pub(crate) fn automatic() -> Self {
        Self { account: None, roles: Vec::new(), capacity: Capacity::Automatic }
    }

    /// The same person, with the right to carry out one change that has passed the check for approval.
    pub(crate) fn cleared(&self) -> Self {
        let roles = vec![HeldRole::everywhere(Role::Admin)];
        Self { account: self.account.clone(), roles, capacity: Capacity::Cleared }
    }

    pub(crate) fn is_cleared(&self) -> bool {
        self.capacity == Capacity::Cleared || self.is_operator()
    }

    /// The start of a record's sentence.
    pub(crate) fn in_words(&self) -> &'static str {
        match (&self.account, self.capacity) {
            (Some(_), _) => "The account holder",
            (None, Capacity::Automatic) => "Whosent",
            (None, _) => "The operator, at the command line,",
        }
    }

    pub(crate) fn of_account(holder: Holder, mut roles: Vec<HeldRole>, now: Timestamp) -> Self {
        roles.retain(|held| held.until.is_none_or(|until| now < until));
        Self { account: Some(holder), roles, capacity: Capacity::Own }
    }

    pub fn name(&self) -> Option<&str> {
        self.account.as_ref().map(|holder| holder.name.as_str())
    }

    pub fn roles(&self) -> &[HeldRole] {
        &self.roles
    }

    pub(crate) fn is_operator(&self) -> bool {
        self.account.is_none() && self.capacity != Capacity::Automatic
    }

    pub(crate) fn is_automatic(&self) -> bool {
        self.capacity == Capacity::Automatic
    }

    pub(crate) fn account(&self) -> Option<AccountId> {
        self.account.as_ref().map(|holder| holder.account)
    }

    /// As tables hold it, with 0 for the operator.
    pub(crate) fn account_number(&self) -> i64 {
        self.account().map_or(0, |account| account.0)
    }

    pub(crate) fn credential(&self) -> Option<Hash> {
        self.account.as_ref().map(|holder| holder.credential)
    }

    pub fn person(&self) -> Option<Person> {
        self.account.as_ref().map(|holder| holder.person.clone())
    }

    pub(crate) fn read_scope(&self, log: &str) -> Scope {
        self.scope(log, &[Role::Auditor, Role::Responder, Role::Compliance])
    }

    pub(crate) fn export_scope(&self, log: &str) -> Scope {
        self.scope(log, &[Role::Auditor, Role::Compliance])
    }

    pub(crate) fn respond_scope(&self, system: &str) -> Scope {
        self.scope(system, &[Role::Responder])
    }

    pub(crate) fn holds(&self, role: Role) -> bool {
        self.roles.iter().any(|held| held.role == role)
    }

    pub fn reads_everything(&self) -> bool {
        // No log has an empty name, so only a role for every system covers it.
        self.read_scope("") == Scope::always()
    }

    pub fn responds_in(&self, system: &str) -> bool {
        !is_admin_log(system) && !self.respond_scope(system).periods().is_empty()
    }

    /// Whether they set its policy, decide on access and erase. That concerns all its records, so no period may limit it.
    pub fn governs(&self, system: &str) -> bool {
        !is_admin_log(system) && (self.is_operator() || self.scope(system, &[Role::Compliance]) == Scope::always())
    }

    /// Whether they may give an auditor's conclusion on that period.
    pub fn audits(&self, system: &str, period: Period) -> bool {
        self.scope(system, &[Role::Auditor]).covers(period)
    }

    /// Whether they may find an affected person by their subject. Others know them only by their pseudonyms.
    pub fn identifies_affected(&self, system: &str) -> bool {
        self.responds_in(system) || self.governs(system)
    }

    pub fn keeps_incidents(&self, system: &str) -> bool {
        self.responds_in(system) || self.governs(system)
    }

    pub fn require_importer(&self, system: &str) -> Result<(), Error> {
        self.require_role_in(system)?;
        let may = !is_admin_log(system)
            && (self.responds_in(system) || self.governs(system) || self.administers(Some(system)));
        may.then_some(()).ok_or_else(|| {
            Error::Forbidden("importing needs the responder, compliance or admin role in a system".into())
        })
    }

    /// An admin can issue any key anyway.
    pub(crate) fn is_member_of(&self, system: &str) -> bool {
        self.roles.iter().any(|held| held.covers(system) && matches!(held.role, Role::Member | Role::Admin))
    }

    /// Whether they manage that system, or with `None` the whole installation.
    pub fn administers(&self, system: Option<&str>) -> bool {
        self.roles
            .iter()
            .any(|held| held.role == Role::Admin && (held.system.is_none() || held.system.as_deref() == system))
    }

    /// Whether they may link identities, which holds for every system and period.
    pub fn links_identities(&self) -> bool {
        let is_unlimited = |held: &HeldRole| held.system.is_none() && held.period == Period::ALL;
        self.is_operator() || self.roles.iter().any(|held| held.role == Role::Compliance && is_unlimited(held))
    }

    pub(crate) fn require_linker(&self) -> Result<(), Error> {
        self.links_identities()
            .then_some(())
            .ok_or_else(|| Error::Forbidden("this needs the compliance role for every system".into()))
    }

    pub(crate) fn require_installation_admin(&self) -> Result<(), Error> {
        self.administers(None)
            .then_some(())
            .ok_or_else(|| Error::Forbidden("this needs the admin role for every system".into()))
    }

    /// A system in which they have no role does not exist for them. Ask before the store, whose answer could tell.
    pub(crate) fn require_role_in(&self, system: &str) -> Result<(), Error> {
        self.roles.iter().any(|held| held.covers(system)).then_some(()).ok_or_else(|| Error::no_system(system))
    }

    fn scope(&self, log: &str, roles: &[Role]) -> Scope {
        // The administration log holds no agent's content, so it is the one log that an admin reads.
        let allows = |role: Role| roles.contains(&role) || (role == Role::Admin && is_admin_log(log));
        Scope::new(self.roles.iter().filter(|held| held.covers(log) && allows(held.role)).map(|held| held.period))
    }
}

impl Role {
    /// Whether it reads other people's records.
    pub(crate) fn reads(self) -> bool {
        matches!(self, Self::Auditor | Self::Responder | Self::Compliance)
    }
}

impl HeldRole {
    pub fn everywhere(role: Role) -> Self {
        Self { role, system: None, period: Period::ALL, until: None }
    }

    fn covers(&self, log: &str) -> bool {
        self.system.as_deref().is_none_or(|system| system == system_of(log))
    }
}

impl fmt::Display for HeldRole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.role, self.system.as_deref().unwrap_or("every system"))?;
        if self.period != Period::ALL {
            write!(f, ", for records {}", self.period)?;
        }
        self.until.iter().try_for_each(|until| write!(f, ", until {}", until.brief()))
    }
}

impl Scope {
    fn new(periods: impl Iterator<Item = Period>) -> Self {
        let mut periods: Vec<Period> = periods.filter(|period| !period.is_empty()).collect();
        periods.sort_by_key(|period| period.from);
        periods.dedup_by(|next, kept| {
            let touches = kept.to.is_none() || next.from <= kept.to;
            if touches {
                kept.to = kept.to.zip(next.to).map(|(kept, next)| kept.max(next));
            }
            touches
        });
        Self(periods)
    }

    pub fn always() -> Self {
        Self(vec![Period::ALL])
    }

    pub fn periods(&self) -> &[Period] {
        &self.0
    }

    pub fn contains(&self, time: Timestamp) -> bool {
        self.0.iter().any(|period| period.contains(time))
    }

    pub fn covers(&self, period: Period) -> bool {
        self.within(period).periods() == [period]
    }

    pub fn within(&self, asked: Period) -> Self {
        Self::new(self.0.iter().map(|period| period.intersect(asked)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn period(from: Option<i64>, to: Option<i64>) -> Period {
        Period { from: from.map(Timestamp::from_micros), to: to.map(Timestamp::from_micros) }
    }

    #[test]
    fn periods_that_touch_are_joined_and_a_gap_stays_a_gap() {
        let held =
            [period(Some(30), None), period(Some(10), Some(20)), period(None, Some(10)), period(Some(40), Some(50))];
        assert_eq!(Scope::new(held.into_iter()).periods(), [period(None, Some(20)), period(Some(30), None)]);
    }
}
