//! Accounts and their roles.

use sqlx::{AnyConnection, Row, any::AnyRow};
use whosent_evidence::{Hash, Kind, Period, Person, Timestamp};

use super::{Change, Deed, approvers::note_role, checked_subject, confirmations::forget_confirmation};
use crate::{
    CredentialKind, Error, Head, HeldRole, Ledger, Role, Secret, Viewer,
    access::Holder,
    store::{Sql, sql},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AccountId(pub(crate) i64);

#[derive(Debug)]
pub struct Account {
    pub name: String,
    pub has_password: bool,
    /// The provider at which its holder signs in; `None` for a local account.
    pub issuer: Option<String>,
    /// Those that have ended too.
    pub roles: Vec<HeldRole>,
}

impl Ledger {
    /// Gives an account a role. Returns the code of a one-time invitation if the account is new, or if the operator
    /// gives it its first reading role and an admin may know its password.
    ///
    /// It refuses what needs approval, which [`Self::propose_role`] asks for.
    pub async fn add_role(&self, by: &Viewer, name: &str, held: &HeldRole) -> Result<Option<Secret>, Error> {
        let name = self.checked_role(by, name, held).await?;
        let mut change = Change::begin(self).await?;
        if self.role_needs_approval(&mut change, by, held).await? {
            return Err(needs_approval());
        }
        let must_invite =
            by.is_operator() && held.role.reads() && is_an_admins_and_reads_nothing(&mut change, &name).await?;
        let (mut invitation, mut deeds) = self.give_role(&mut change, &name, held).await?;
        if must_invite {
            let (again, deed) = self.invite_again(&mut change, &name).await?;
            invitation = Some(again);
            deeds.push(deed);
        }
        if invitation.is_some() {
            note_link_holder(&mut change, &name, by).await?;
        }
        change.commit(by, deeds).await.map(|()| invitation)
    }

    /// Returns the account's name as it is stored.
    pub(super) async fn checked_role(&self, by: &Viewer, name: &str, held: &HeldRole) -> Result<String, Error> {
        by.require_installation_admin()?;
        let name = name_of_another(by, name)?;
        if let Some(system) = &held.system {
            self.administered_system(by, system).await?;
        }
        self.refuse_senseless(held).map(|()| name)
    }

    pub(super) async fn give_role(
        &self,
        change: &mut AnyConnection,
        name: &str,
        held: &HeldRole,
    ) -> Result<(Option<Secret>, Vec<Deed>), Error> {
        let log = match &held.system {
            Some(system) => Some(Head::named(change, system).await?.id),
            None => None,
        };
        let is_new =
            sql!("INSERT INTO accounts (name) VALUES (?) ON CONFLICT DO NOTHING", name).run(change).await? == 1;
        let account = find_account(change, name).await?;
        if roles_of(change, account).await?.contains(held) {
            return Err(Error::Conflict(format!("{name} already is {held}")));
        }
        let (role, Period { from, to }) = (held.role.to_string(), held.period);
        sql!("INSERT INTO roles VALUES (?, ?, ?, ?, ?, ?, 0)", account.0, role, log, from, to, held.until)
            .run(change)
            .await?;
        note_role(change, account, held.role).await?;
        let (mut deeds, mut invitation) = (Vec::new(), None);
        if is_new {
            invitation = Some(self.issue(change, account, CredentialKind::Invitation).await?);
            deeds.push((Kind::Account, "invited", format!("created and invited the account {name}")));
        }
        deeds.push((Kind::Role, "given", format!("made {name} {held}")));
        Ok((invitation, deeds))
    }

    /// Takes away that role in that system, whatever its period. It takes effect with the holder's next request.
    pub async fn remove_role(&self, by: &Viewer, name: &str, role: Role, system: Option<&str>) -> Result<(), Error> {
        by.require_installation_admin()?;
        let name = name_of_another(by, name)?;
        let place = match system {
            Some(system) => sql!(" AND log = ?", self.administered_system(by, system).await?.id),
            None => sql!(" AND log IS NULL"),
        };
        let described = format!("{role} of {}", system.unwrap_or("every system"));
        let mut change = Change::begin(self).await?;
        let account = find_account(&mut change, &name).await?;
        let delete = sql!("DELETE FROM roles WHERE account = ? AND role = ?", account.0, role.to_string()).then(place);
        if delete.run(&mut change).await? == 0 {
            return Err(Error::NotFound(format!("{name} is not {described}")));
        }
        if matches!(role, Role::Member | Role::Admin) {
            let machines = sql!(
                "UPDATE sources SET key_hash = NULL WHERE account = ? AND NOT EXISTS (SELECT 1 FROM roles
                 WHERE roles.account = sources.account AND role IN ('member', 'admin') AND COALESCE(roles.log, sources.log) = sources.log)",
                account.0
            );
            machines.run(&mut change).await?;
        }
        change.commit(by, vec![(Kind::Role, "removed", format!("ended {name}'s role as {described}"))]).await
    }

    /// Ends the account's password, sessions and tokens, and returns the code of a new invitation.
    ///
    /// It refuses what needs approval, which [`Self::propose_reset`] asks for.
    pub async fn reset_account(&self, by: &Viewer, name: &str) -> Result<Secret, Error> {
        by.require_installation_admin()?;
        let name = name_of_another(by, name)?;
        let mut change = Change::begin(self).await?;
        if self.reset_needs_approval(&mut change, by, &name).await? {
            return Err(needs_approval());
        }
        let (invitation, deed) = self.invite_again(&mut change, &name).await?;
        note_link_holder(&mut change, &name, by).await?;
        change.commit(by, vec![deed]).await.map(|()| invitation)
    }

    pub(super) async fn invite_again(&self, change: &mut AnyConnection, name: &str) -> Result<(Secret, Deed), Error> {
        let account = local_account(change, name).await?;
        sql!("UPDATE accounts SET password_hash = NULL, admin_had_link = 0 WHERE id = ?", account.0)
            .run(change)
            .await?;
        sql!("DELETE FROM credentials WHERE account = ?", account.0).run(change).await?;
        let invitation = self.issue(change, account, CredentialKind::Invitation).await?;
        let deed = format!("ended the password, sessions and tokens of {name}, and invited them again");
        Ok((invitation, (Kind::Account, "reset", deed)))
    }

    /// Ends the account's sessions, API tokens and directives, as when its holder leaves.
    pub async fn end_access(&self, by: &Viewer, name: &str) -> Result<(), Error> {
        by.require_installation_admin()?;
        let name = name_of_another(by, name)?;
        let mut change = Change::begin(self).await?;
        let account = find_account(&mut change, &name).await?;
        let person = self.end_credentials(&mut change, account).await?;
        let deed = format!("ended the password, sessions, tokens, machines' keys and directives of {name}");
        change.commit(by, vec![(Kind::Account, "access_ended", deed)]).await?;
        self.revoke_directives_of(by, &person).await
    }

    /// Ends every secret of the account. Returns its person, whose directives the caller revokes after the commit.
    pub(super) async fn end_credentials(
        &self,
        change: &mut AnyConnection,
        account: AccountId,
    ) -> Result<Person, Error> {
        sql!("DELETE FROM credentials WHERE account = ?", account.0).run(change).await?;
        sql!("UPDATE sources SET key_hash = NULL WHERE account = ?", account.0).run(change).await?;
        let update = sql!("UPDATE accounts SET password_hash = NULL WHERE id = ? RETURNING *", account.0);
        let person = self.person_in(&update.one(change).await?)?;
        forget_confirmation(change, &person.identity()).await.map(|()| person)
    }

    pub async fn accounts(&self, by: &Viewer) -> Result<Vec<Account>, Error> {
        by.require_installation_admin()?;
        let mut connection = self.0.database.read().await?;
        let mut accounts = Vec::new();
        for row in sql!("SELECT * FROM accounts ORDER BY name").rows(&mut connection).await? {
            accounts.push(Account {
                name: row.try_get("name")?,
                has_password: row.try_get::<Option<String>, _>("password_hash")?.is_some(),
                issuer: row.try_get("issuer")?,
                roles: roles_of(&mut connection, AccountId(row.try_get("id")?)).await?,
            });
        }
        Ok(accounts)
    }

    /// The person's account, with the roles that are in force now.
    pub async fn account_of(&self, person: &Person) -> Result<Option<Viewer>, Error> {
        let (issuer, subject) = (person.issuer.as_deref(), person.subject.as_str());
        let select = if issuer == Some(self.installation()) {
            sql!("SELECT * FROM accounts WHERE issuer IS NULL AND name = ?", subject)
        } else {
            sql!("SELECT * FROM accounts WHERE issuer = ? AND subject = ?", issuer, subject)
        };
        let mut connection = self.0.database.read().await?;
        let Some(row) = select.optional(&mut connection).await? else { return Ok(None) };
        self.viewer_of(&mut connection, &row, Hash::ZERO).await.map(Some)
    }

    /// Those that have not ended. A mapped role that has lapsed counts, since its holder's next sign-in renews it.
    pub(super) async fn standing_roles(
        &self,
        connection: &mut AnyConnection,
        account: AccountId,
    ) -> Result<Vec<HeldRole>, Error> {
        roles_where(connection, account, sql!(" AND (mapped = 1 OR held_until IS NULL OR held_until > ?)", self.now()))
            .await
    }

    /// `row` is an account's.
    pub(super) async fn viewer_of(
        &self,
        connection: &mut AnyConnection,
        row: &AnyRow,
        credential: Hash,
    ) -> Result<Viewer, Error> {
        let account = AccountId(row.try_get("id")?);
        let holder = Holder { account, name: row.try_get("name")?, person: self.person_in(row)?, credential };
        Ok(Viewer::of_account(holder, roles_of(connection, account).await?, self.now()))
    }

    pub(super) fn person_in(&self, account: &AnyRow) -> Result<Person, Error> {
        let text = |column: &str| account.try_get::<Option<String>, _>(column);
        Ok(Person {
            subject: text("subject")?.map_or_else(|| account.try_get("name"), Ok)?,
            issuer: text("issuer")?.or_else(|| Some(self.0.installation.clone())),
            name: text("full_name")?,
        })
    }

    pub(super) fn refuse_senseless(&self, held: &HeldRole) -> Result<(), Error> {
        let problem = if held.period.is_empty() {
            "the period of records must start before it ends"
        } else if held.role == Role::Admin && held.period != Period::ALL {
            "an admin reads no records, so that role has no period"
        } else if held.until.is_some_and(|until| until <= self.now()) {
            "the role would already have ended"
        } else {
            return Ok(());
        };
        Err(Error::Invalid(problem.into()))
    }
}

/// Names differ by more than case.
pub(super) fn account_name(typed: &str) -> Result<String, Error> {
    checked_subject(typed).map(str::to_lowercase)
}

pub(super) async fn find_account(connection: &mut AnyConnection, name: &str) -> Result<AccountId, Error> {
    let row = sql!("SELECT id FROM accounts WHERE name = ?", name).optional(connection).await?;
    Ok(AccountId(row.ok_or_else(|| Error::NotFound(format!("there is no account named \"{name}\"")))?.try_get("id")?))
}

/// A password would let whoever holds the link act as a person whom a provider vouches for.
pub(super) async fn local_account(connection: &mut AnyConnection, name: &str) -> Result<AccountId, Error> {
    let account = find_account(connection, name).await?;
    let local = sql!("SELECT id FROM accounts WHERE id = ? AND issuer IS NULL", account.0).optional(connection).await?;
    local
        .map(|_| account)
        .ok_or_else(|| Error::Invalid(format!("{name} signs in at a provider, and has no password to reset")))
}

pub(super) fn name_of_another(by: &Viewer, typed: &str) -> Result<String, Error> {
    let name = account_name(typed)?;
    if by.name() == Some(&name) {
        return Err(Error::Forbidden("nobody changes their own account or roles; ask another admin".into()));
    }
    Ok(name)
}

fn needs_approval() -> Error {
    Error::Forbidden("this needs the approval of someone with the compliance role".into())
}

async fn roles_of(connection: &mut AnyConnection, account: AccountId) -> Result<Vec<HeldRole>, Error> {
    roles_where(connection, account, sql!("")).await
}

async fn roles_where(
    connection: &mut AnyConnection,
    account: AccountId,
    condition: Sql,
) -> Result<Vec<HeldRole>, Error> {
    let select = sql!(
        "SELECT roles.*, logs.name FROM roles LEFT JOIN logs ON logs.id = log
         WHERE account = ? AND (log IS NULL OR logs.name IS NOT NULL)",
        account.0,
    );
    let select = select.then(condition).then(sql!(" ORDER BY role, COALESCE(logs.name, '')"));
    let held = |row: &AnyRow| {
        let time =
            |column: &str| row.try_get::<Option<i64>, _>(column).map(|micros| micros.map(Timestamp::from_micros));
        Ok(HeldRole {
            role: row.try_get::<&str, _>("role")?.parse().map_err(|_| Error::Damaged("a role is unknown".into()))?,
            system: row.try_get("name")?,
            period: Period { from: time("records_from")?, to: time("records_to")? },
            until: time("held_until")?,
        })
    };
    select.rows(connection).await?.iter().map(held).collect()
}

async fn note_link_holder(change: &mut AnyConnection, name: &str, by: &Viewer) -> Result<(), Error> {
    sql!("UPDATE accounts SET admin_had_link = ? WHERE name = ?", u64::from(!by.is_operator()), name)
        .run(change)
        .await
        .map(drop)
}

async fn is_an_admins_and_reads_nothing(change: &mut AnyConnection, name: &str) -> Result<bool, Error> {
    let select = sql!("SELECT id FROM accounts WHERE name = ? AND admin_had_link = 1", name);
    let Some(row) = select.optional(change).await? else { return Ok(false) };
    Ok(!roles_of(change, AccountId(row.try_get("id")?)).await?.iter().any(|held| held.role.reads()))
}
