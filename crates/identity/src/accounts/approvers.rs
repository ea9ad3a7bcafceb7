//! Which of an admin's changes need a second person, and who that may be.

use whosent_analysis::figures::Identity;
use whosent_evidence::Period;
use whosent_log::{ADMIN_LOG, Error, Ledger, Setting};
use whosent_store as store;
use whosent_store::Connection;

use super::lookup::{local_account, person_in, standing_roles};
use crate::{
    Upstream,
    roles::{HeldRole, Role},
    settings,
    viewer::Viewer,
};

/// Who may not decide on a request, and what its approver should govern.
pub(super) struct Stake {
    pub requester: Identity,
    /// The name of the account that would change.
    pub account: Option<String>,
    /// `None` stands for every system.
    pub systems: Vec<Option<String>>,
}

pub(super) async fn role_needs_approval(
    connection: &mut Connection,
    by: &Viewer,
    held: &HeldRole,
) -> Result<bool, Error> {
    Ok(is_guarded(by, held) && is_supervised(connection, by).await?)
}

/// Whoever holds the link becomes that person, and so also reads what was done in their name.
pub(super) async fn reset_needs_approval(
    ledger: &Ledger,
    connection: &mut Connection,
    by: &Viewer,
    name: &str,
) -> Result<bool, Error> {
    let account = local_account(connection, name).await?;
    if !is_supervised(connection, by).await? {
        return Ok(false);
    }
    if standing_roles(ledger, connection, account).await?.iter().any(|held| is_guarded(by, held)) {
        return Ok(true);
    }
    let admin_log = store::logs::named(connection, ADMIN_LOG).await?.id;
    let row = store::accounts::get(connection, account).await?;
    Ok(store::accounts::has_left_traces(connection, &row, ledger.installation(), admin_log).await?)
}

/// Whoever runs the server at an upstream's URL reads the calls that go there.
pub(crate) async fn upstream_needs_approval(ledger: &Ledger, by: &Viewer, upstream: &Upstream) -> Result<bool, Error> {
    let old = settings::find::<Upstream>(ledger, &upstream.key()).await?;
    let is_new_url = old.is_none_or(|old| old.url() != upstream.url());
    Ok(is_new_url && !by.is_cleared() && is_supervised(&mut ledger.connection().await?, by).await?)
}

/// The names of those who govern all that is at stake, or if nobody does, of the others who hold `compliance` and are no admins.
pub(super) async fn approvers(
    ledger: &Ledger,
    connection: &mut Connection,
    stake: &Stake,
) -> Result<Vec<String>, Error> {
    let groups = store::aliases::of_subjects(connection, &[&stake.requester.0]).await?;
    let own = groups.into_iter().find(|group| group.contains(&stake.requester)).unwrap_or_default();

    let mut governing = Vec::new();
    let mut others = Vec::new();
    for row in store::accounts::possible_approvers(connection, ledger.now()).await? {
        let identity = person_in(ledger, &row).identity();
        let name = row.name;
        if identity == stake.requester || own.contains(&identity) || stake.account.as_ref() == Some(&name) {
            continue;
        }
        let roles = standing_roles(ledger, connection, row.id).await?;
        if stake.systems.iter().all(|system| roles.iter().any(|held| governs(held, system))) {
            governing.push(name);
        } else if roles.iter().all(|held| held.role != Role::Admin || held.system.is_some()) {
            // An admin could ask through another admin's account that they hold, and so widen their own reading.
            others.push(name);
        }
    }
    Ok(if governing.is_empty() { others } else { governing })
}

/// Whether anyone else has ever held `compliance`. An admin who removes or outlasts them is no freer for it.
pub(super) async fn is_supervised(connection: &mut Connection, by: &Viewer) -> Result<bool, Error> {
    let Some(own) = by.account() else { return Ok(false) };
    Ok(store::accounts::another_has_held_compliance(connection, own).await?)
}

/// An admin who also holds `compliance` could ask through a second admin's account, and approve as themselves.
fn is_guarded(by: &Viewer, held: &HeldRole) -> bool {
    held.role.reads() || (held.role == Role::Admin && held.system.is_none() && by.holds(Role::Compliance))
}

fn governs(held: &HeldRole, system: &Option<String>) -> bool {
    held.role == Role::Compliance && held.period == Period::ALL && (held.system.is_none() || held.system == *system)
}
