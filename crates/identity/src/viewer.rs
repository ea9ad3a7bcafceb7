//! Who someone is, and what their roles let them do.

use whosent_evidence::{Hash, Period, Person, Timestamp};
use whosent_log::{Actor, Error, is_admin_log};
use whosent_store::AccountId;

use crate::roles::{HeldRole, Role, Scope};

/// Someone whose credential has been checked, with the roles that they held at that moment.
#[derive(Clone, Debug)]
pub struct Viewer {
    account: Option<Holder>,
    actor: Actor,
    roles: Vec<HeldRole>,
    /// Whether they carry out one change that has been approved, or that was found to need no approval.
    is_cleared: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Holder {
    pub account: AccountId,
    pub name: String,
    pub person: Person,
    /// The hash of the secret that they presented.
    pub credential: Hash,
}

impl Viewer {
    /// Whoever runs a command on the data folder. They hold the keys, so no role could stop them; what they do is
    /// recorded all the same. Never give this to a request from the network.
    pub fn operator() -> Self {
        let roles = [Role::Auditor, Role::Admin].map(HeldRole::everywhere).into();
        Self { account: None, actor: Actor::Operator, roles, is_cleared: false }
    }

    /// Whosent itself, on a schedule or on what a provider said. It has no role.
    pub fn automatic() -> Self {
        Self { account: None, actor: Actor::Whosent, roles: Vec::new(), is_cleared: false }
    }

    /// The same person, with the right to carry out one change that has passed the check for approval.
    pub(crate) fn cleared(&self) -> Self {
        let roles = vec![HeldRole::everywhere(Role::Admin)];
        Self { roles, is_cleared: true, ..self.clone() }
    }

    pub(crate) fn is_cleared(&self) -> bool {
        self.is_cleared || self.is_operator()
    }

    pub(crate) fn of_account(holder: Holder, mut roles: Vec<HeldRole>, now: Timestamp) -> Self {
        roles.retain(|held| held.until.is_none_or(|until| now < until));
        Self { actor: Actor::Account(holder.person.clone()), account: Some(holder), roles, is_cleared: false }
    }

    pub fn name(&self) -> Option<&str> {
        self.account.as_ref().map(|holder| holder.name.as_str())
    }

    pub fn roles(&self) -> &[HeldRole] {
        &self.roles
    }

    pub fn is_operator(&self) -> bool {
        self.actor == Actor::Operator
    }

    pub fn is_automatic(&self) -> bool {
        self.actor == Actor::Whosent
    }

    pub(crate) fn account(&self) -> Option<AccountId> {
        self.account.as_ref().map(|holder| holder.account)
    }

    /// As tables hold it, also for the operator.
    pub fn account_id(&self) -> AccountId {
        self.account().unwrap_or(AccountId::NONE)
    }

    /// Who Whosent's own records say that they are.
    pub fn actor(&self) -> &Actor {
        &self.actor
    }

    pub(crate) fn credential(&self) -> Option<Hash> {
        self.account.as_ref().map(|holder| holder.credential)
    }

    pub fn person(&self) -> Option<Person> {
        self.account.as_ref().map(|holder| holder.person.clone())
    }

    pub fn read_scope(&self, log: &str) -> Scope {
        self.scope(log, &[Role::Auditor, Role::Responder, Role::Compliance])
    }

    pub fn export_scope(&self, log: &str) -> Scope {
        self.scope(log, &[Role::Auditor, Role::Compliance])
    }

    pub fn respond_scope(&self, system: &str) -> Scope {
        self.scope(system, &[Role::Responder])
    }

    pub fn holds(&self, role: Role) -> bool {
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

    pub fn require_linker(&self) -> Result<(), Error> {
        self.links_identities()
            .then_some(())
            .ok_or_else(|| Error::Forbidden("this needs the compliance role for every system".into()))
    }

    pub fn require_installation_admin(&self) -> Result<(), Error> {
        self.administers(None)
            .then_some(())
            .ok_or_else(|| Error::Forbidden("this needs the admin role for every system".into()))
    }

    /// A system in which they have no role does not exist for them. Ask before the store, whose answer could tell.
    pub fn require_role_in(&self, system: &str) -> Result<(), Error> {
        self.roles.iter().any(|held| held.covers(system)).then_some(()).ok_or_else(|| Error::no_system(system))
    }

    fn scope(&self, log: &str, roles: &[Role]) -> Scope {
        // The administration log holds no agent's content, so it is the one log that an admin reads.
        let allows = |role: Role| roles.contains(&role) || (role == Role::Admin && is_admin_log(log));
        Scope::new(self.roles.iter().filter(|held| held.covers(log) && allows(held.role)).map(|held| held.period))
    }
}
