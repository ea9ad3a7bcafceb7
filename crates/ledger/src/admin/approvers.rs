//! Which of an admin's changes need a second person, and who that may be.

use sqlx::{AnyConnection, Row};
use whosent_analysis::figures::Identity;
use whosent_evidence::Period;

use super::{AccountId, accounts::local_account, aliases_of};
use crate::{
    ADMIN_LOG, Error, Head, HeldRole, Ledger, Role, Viewer,
    store::{logs::lineage_of, sql},
};

/// Who may not decide on a request, and what its approver should govern.
pub(super) struct Stake {
    pub requester: Identity,
    /// The name of the account that would change.
    pub account: Option<String>,
    /// `None` stands for every system.
    pub systems: Vec<Option<String>>,
}

impl Ledger {
    pub(super) async fn role_needs_approval(
        &self,
        connection: &mut AnyConnection,
        by: &Viewer,
        held: &HeldRole,
    ) -> Result<bool, Error> {
        Ok(is_guarded(by, held) && is_supervised(connection, by).await?)
    }

    /// Whoever holds the link becomes that person, and so also reads what was done in their name.
    pub(super) async fn reset_needs_approval(
        &self,
        connection: &mut AnyConnection,
        by: &Viewer,
        name: &str,
    ) -> Result<bool, Error> {
        let account = local_account(connection, name).await?;
        if !is_supervised(connection, by).await? {
            return Ok(false);
        }
        if self.standing_roles(connection, account).await?.iter().any(|held| is_guarded(by, held)) {
            return Ok(true);
        }
        let admin_logs = lineage_of(Head::named(connection, ADMIN_LOG).await?.id);
        let traces = sql!(
            "SELECT 1 WHERE EXISTS (SELECT 1 FROM sources WHERE account = ? AND key_hash IS NOT NULL)
             OR EXISTS (SELECT 1 FROM aliases WHERE subject = ? AND issuer = ?)
             OR EXISTS (SELECT 1 FROM records WHERE subject = ? AND issuer = ?
             AND log IN (SELECT id FROM logs WHERE id NOT IN ",
            account.0,
            name,
            self.installation(),
            name,
            self.installation(),
        );
        Ok(traces.then(admin_logs).then(sql!("))")).optional(connection).await?.is_some())
    }

    /// The names of those who govern all that is at stake, or if nobody does, of the others who hold `compliance` and are no admins.
    pub(super) async fn approvers(&self, connection: &mut AnyConnection, stake: &Stake) -> Result<Vec<String>, Error> {
        let groups = aliases_of(connection, &stake.requester.0).await?;
        let own = groups.into_iter().find(|group| group.contains(&stake.requester)).unwrap_or_default();
        let select = sql!(
            "SELECT * FROM accounts WHERE id IN (SELECT account FROM roles WHERE role = 'compliance'
             AND (mapped = 1 OR held_until IS NULL OR held_until > ?)) AND (password_hash IS NOT NULL
             OR issuer IS NOT NULL OR id IN (SELECT account FROM credentials WHERE expires > ?)) ORDER BY name",
            self.now(),
            self.now(),
        );
        let (mut governing, mut others) = (Vec::new(), Vec::new());
        for row in select.rows(connection).await? {
            let name: String = row.try_get("name")?;
            let identity = self.person_in(&row)?.identity();
            if identity == stake.requester || own.contains(&identity) || stake.account.as_ref() == Some(&name) {
                continue;
            }
            let roles = self.standing_roles(connection, AccountId(row.try_get("id")?)).await?;
            if stake.systems.iter().all(|system| roles.iter().any(|held| governs(held, system))) {
                governing.push(name);
            } else if roles.iter().all(|held| held.role != Role::Admin || held.system.is_some()) {
                // An admin could ask through another admin's account that they hold, and so widen their own reading.
                others.push(name);
            }
        }
        Ok(if governing.is_empty() { others } else { governing })
    }
}

/// Whether anyone else has ever held `compliance`. An admin who removes or outlasts them is no freer for it.
pub(super) async fn is_supervised(connection: &mut AnyConnection, by: &Viewer) -> Result<bool, Error> {
    let Some(own) = by.account() else { return Ok(false) };
    let select = sql!("SELECT id FROM accounts WHERE has_held_compliance = 1 AND id <> ? LIMIT 1", own.0);
    Ok(select.optional(connection).await?.is_some())
}

/// For everything that gives a role.
pub(super) async fn note_role(change: &mut AnyConnection, account: AccountId, role: Role) -> Result<(), Error> {
    if role == Role::Compliance {
        sql!("UPDATE accounts SET has_held_compliance = 1 WHERE id = ?", account.0).run(change).await?;
    }
    Ok(())
}

/// An admin who also holds `compliance` could ask through a second admin's account, and approve as themselves.
fn is_guarded(by: &Viewer, held: &HeldRole) -> bool {
    held.role.reads() || (held.role == Role::Admin && held.system.is_none() && by.holds(Role::Compliance))
}

fn governs(held: &HeldRole, system: &Option<String>) -> bool {
    held.role == Role::Compliance && held.period == Period::ALL && (held.system.is_none() || held.system == *system)
}
