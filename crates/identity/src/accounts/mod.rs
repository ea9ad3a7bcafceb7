//! Accounts and their roles.

pub mod approvals;
pub(crate) mod approvers;
pub mod attempts;
pub mod confirmations;
pub mod credentials;
pub mod first_account;
pub mod leavers;
pub(crate) mod lookup;
mod proposal;
pub mod provided;
pub mod subscriptions;

use credentials::CredentialKind;
pub use lookup::account_of;
use lookup::{find_account, local_account, name_of_another, person_in, roles_of};
use whosent_analysis::Change;
use whosent_evidence::{Kind, Period, Person};
use whosent_log::{
    AdminTransaction, Deed, Error, Ledger, Secret,
    delegation::directives,
    macs,
    preferences::{self, Preference},
};
use whosent_store as store;
use whosent_store::{AccountId, Transaction, macs::Terms, roles::RoleRow};

use crate::{
    roles::{HeldRole, Role},
    second_factor::factors::Factors,
    systems,
    viewer::Viewer,
};

#[derive(Debug)]
pub struct Account {
    pub name: String,
    pub has_password: bool,
    pub has_second_factor: bool,
    /// Whether it has an invitation that can still be accepted.
    pub is_invited: bool,
    /// The provider at which its holder signs in; `None` for a local account.
    pub issuer: Option<String>,
    /// Those that have ended too.
    pub roles: Vec<HeldRole>,
    /// Those of them that a provider's claims give.
    pub mapped_roles: Vec<HeldRole>,
}

/// Gives an account a role. Returns the code of a one-time invitation if the account is new, or if the operator
/// gives it its first reading role and an admin may know its password.
///
/// It refuses what needs approval, which [`Self::propose_role`] asks for.
pub async fn add_role(ledger: &Ledger, by: &Viewer, name: &str, held: &HeldRole) -> Result<Option<Secret>, Error> {
    let name = checked_role(ledger, by, name, held).await?;
    let mut change = AdminTransaction::begin(ledger).await?;
    if approvers::role_needs_approval(&mut change, by, held).await? {
        return Err(needs_approval());
    }
    let must_invite =
        by.is_operator() && held.role.reads() && is_an_admins_and_reads_nothing(ledger, &mut change, &name).await?;
    let (mut invitation, mut deeds) = give_role(ledger, &mut change, &name, held).await?;
    if must_invite {
        let (again, deed) = invite_again(ledger, &mut change, &name).await?;
        invitation = Some(again);
        deeds.push(deed);
    }
    if invitation.is_some() {
        store::accounts::set_admin_had_link(&mut change, &name, !by.is_operator()).await?;
    }
    change.commit(by.actor(), deeds).await.map(|()| invitation)
}

/// Returns the account's name as it is stored.
async fn checked_role(ledger: &Ledger, by: &Viewer, name: &str, held: &HeldRole) -> Result<String, Error> {
    by.require_installation_admin()?;
    let name = name_of_another(by, name)?;
    if let Some(system) = &held.system {
        systems::require_admin(ledger, by, system).await?;
    }
    refuse_senseless(ledger, held).map(|()| name)
}

async fn give_role(
    ledger: &Ledger,
    change: &mut Transaction,
    name: &str,
    held: &HeldRole,
) -> Result<(Option<Secret>, Vec<Deed>), Error> {
    let is_new = store::accounts::insert_local(change, name).await?.is_some();
    let account = find_account(change, name).await?;
    let row = store::accounts::get(change, account).await?;
    if roles_of(ledger, change, &row).await?.contains(held) {
        return Err(Error::Conflict(format!("{name} already is {held}")));
    }
    insert_role(ledger, change, account, held, false).await?;
    let mut deeds = Vec::new();
    let mut invitation = None;
    if is_new {
        invitation = Some(credentials::issue(ledger, change, account, CredentialKind::Invitation).await?);
        deeds.push((Kind::Account, Change::Invited, format!("created and invited the account {name}")));
    }
    deeds.push((Kind::Role, Change::Given, format!("made {name} {held}")));
    Ok((invitation, deeds))
}

/// Every role is given here. A mapped one comes from a provider's claims.
async fn insert_role(
    ledger: &Ledger,
    change: &mut Transaction,
    account: AccountId,
    held: &HeldRole,
    is_mapped: bool,
) -> Result<(), Error> {
    let role = RoleRow {
        role: held.role.to_string(),
        system: held.system.clone(),
        period: held.period,
        until: held.until,
        is_mapped,
    };
    let terms = Terms::Role { account: store::accounts::get(change, account).await?, role: role.clone() };
    store::roles::insert(change, account, role, macs::of(ledger.keys(), &terms)).await?;
    if held.role == Role::Compliance {
        store::accounts::note_compliance(change, account).await?;
    }
    Ok(())
}

/// Takes away that role in that system, whatever its period. It takes effect with the holder's next request.
pub async fn remove_role(
    ledger: &Ledger,
    by: &Viewer,
    name: &str,
    role: Role,
    system: Option<&str>,
) -> Result<(), Error> {
    take_role(ledger, by, name, role, system, None).await
}

/// As [`remove_role`], but leaves the same role for other periods.
pub async fn remove_held_role(ledger: &Ledger, by: &Viewer, name: &str, held: &HeldRole) -> Result<(), Error> {
    take_role(ledger, by, name, held.role, held.system.as_deref(), Some(held)).await
}

async fn take_role(
    ledger: &Ledger,
    by: &Viewer,
    name: &str,
    role: Role,
    system: Option<&str>,
    only: Option<&HeldRole>,
) -> Result<(), Error> {
    by.require_installation_admin()?;
    let name = name_of_another(by, name)?;
    let log = match system {
        Some(system) => Some(systems::require_admin(ledger, by, system).await?.id),
        None => None,
    };
    let described = only.map_or_else(|| format!("{role} of {}", system.unwrap_or("every system")), ToString::to_string);
    let mut change = AdminTransaction::begin(ledger).await?;
    let account = find_account(&mut change, &name).await?;
    if !store::roles::delete(&mut change, account, role.into(), log, only.map(|held| (held.period, held.until))).await?
    {
        return Err(Error::NotFound(format!("{name} is not {described}")));
    }
    if matches!(role, Role::Member | Role::Admin) {
        store::sources::revoke_machines_without_role(&mut change, account).await?;
    }
    change.commit(by.actor(), vec![(Kind::Role, Change::Removed, format!("ended {name}'s role as {described}"))]).await
}

/// Ends the account's password, second factors, sessions and tokens, and returns the code of a new invitation.
///
/// It refuses what needs approval, which [`Self::propose_reset`] asks for.
pub async fn reset(ledger: &Ledger, by: &Viewer, name: &str) -> Result<Secret, Error> {
    by.require_installation_admin()?;
    let name = name_of_another(by, name)?;
    let mut change = AdminTransaction::begin(ledger).await?;
    if approvers::reset_needs_approval(ledger, &mut change, by, &name).await? {
        return Err(needs_approval());
    }
    let (invitation, deed) = invite_again(ledger, &mut change, &name).await?;
    store::accounts::set_admin_had_link(&mut change, &name, !by.is_operator()).await?;
    change.commit(by.actor(), vec![deed]).await.map(|()| invitation)
}

async fn invite_again(ledger: &Ledger, change: &mut Transaction, name: &str) -> Result<(Secret, Deed), Error> {
    let account = local_account(change, name).await?;
    store::accounts::set_password(change, account, None).await?;
    store::accounts::set_admin_had_link(change, name, false).await?;
    store::credentials::delete_of_account(change, account).await?;
    subscriptions::forget(change, account).await?;
    store::preferences::delete(change, account, Factors::KIND).await?;
    let invitation = credentials::issue(ledger, change, account, CredentialKind::Invitation).await?;
    let deed = format!("ended the password, second factors, sessions and tokens of {name}, and invited them again");
    Ok((invitation, (Kind::Account, Change::Reset, deed)))
}

/// Ends the account's sessions, API tokens and directives, as when its holder leaves.
pub async fn end_access(ledger: &Ledger, by: &Viewer, name: &str) -> Result<(), Error> {
    by.require_installation_admin()?;
    let name = name_of_another(by, name)?;
    let mut change = AdminTransaction::begin(ledger).await?;
    let account = find_account(&mut change, &name).await?;
    let person = end_credentials(ledger, &mut change, account).await?;
    let deed = format!("ended the password, sessions, tokens, machines' keys and authorisations of {name}");
    change.commit(by.actor(), vec![(Kind::Account, Change::AccessEnded, deed)]).await?;
    directives::revoke_of_person(ledger, by.actor(), &person).await
}

/// For a local account that was made by mistake. Whoever took the name of one that was used would read its records.
pub async fn delete_unused(ledger: &Ledger, by: &Viewer, name: &str) -> Result<(), Error> {
    by.require_installation_admin()?;
    let name = name_of_another(by, name)?;
    let mut change = AdminTransaction::begin(ledger).await?;
    let account = local_account(&mut change, &name).await?;
    let row = store::accounts::get(&mut change, account).await?;
    let admin_log = change.log_id();
    let is_used = store::accounts::has_left_traces(&mut change, &row, ledger.installation(), admin_log).await?;
    if is_used || !store::accounts::delete_unused(&mut change, account).await? {
        let problem = "only an account that has no password, role or record, and never held compliance, can be deleted";
        return Err(Error::Conflict(problem.into()));
    }
    change
        .commit(by.actor(), vec![(Kind::Account, Change::Removed, format!("deleted the unused account {name}"))])
        .await
}

/// Ends every secret of the account. Returns its person, whose directives the caller revokes after the commit.
async fn end_credentials(ledger: &Ledger, change: &mut Transaction, account: AccountId) -> Result<Person, Error> {
    store::credentials::delete_of_account(change, account).await?;
    store::sources::revoke_machines(change, account).await?;
    subscriptions::forget(change, account).await?;
    store::preferences::delete(change, account, Factors::KIND).await?;
    store::accounts::set_password(change, account, None).await?;
    let person = person_in(ledger, &store::accounts::get(change, account).await?);
    store::confirmations::delete(change, &person.identity()).await?;
    Ok(person)
}

pub async fn list(ledger: &Ledger, by: &Viewer) -> Result<Vec<Account>, Error> {
    by.require_installation_admin()?;
    let mut connection = ledger.connection().await?;
    let invited = store::credentials::holders(&mut connection, CredentialKind::Invitation.into(), ledger.now()).await?;
    let mut accounts = Vec::new();
    for row in store::accounts::all(&mut connection).await? {
        let rows = lookup::role_rows(ledger, &mut connection, &row).await?;
        let held = |rows: Vec<RoleRow>| rows.into_iter().map(lookup::held_role).collect::<Result<Vec<_>, _>>();
        accounts.push(Account {
            has_password: row.password_hash.is_some(),
            has_second_factor: !preferences::read::<Factors>(ledger, &mut connection, row.id).await?.is_empty(),
            is_invited: invited.contains(&row.id),
            mapped_roles: held(rows.iter().filter(|role| role.is_mapped).cloned().collect())?,
            roles: held(rows)?,
            name: row.name,
            issuer: row.issuer,
        });
    }
    Ok(accounts)
}

fn refuse_senseless(ledger: &Ledger, held: &HeldRole) -> Result<(), Error> {
    let problem = if held.period.is_empty() {
        "the period of records must start before it ends"
    } else if held.role == Role::Admin && held.period != Period::ALL {
        "an admin reads no records, so that role has no period"
    } else if held.until.is_some_and(|until| until <= ledger.now()) {
        "the role would already have ended"
    } else {
        return Ok(());
    };
    Err(Error::Invalid(problem.into()))
}

pub(crate) fn needs_approval() -> Error {
    Error::Forbidden("this needs the approval of someone with the compliance role".into())
}

async fn is_an_admins_and_reads_nothing(ledger: &Ledger, change: &mut Transaction, name: &str) -> Result<bool, Error> {
    let Some(row) = store::accounts::named(change, name).await? else { return Ok(false) };
    Ok(row.admin_had_link && !roles_of(ledger, change, &row).await?.iter().any(|held| held.role.reads()))
}
