//! Finds an account, its person and its roles.

use whosent_evidence::{Hash, Person};
use whosent_log::{Error, Ledger, macs, names::checked_subject};
use whosent_store as store;
use whosent_store::{AccountId, Connection, accounts::AccountRow, macs::Terms, roles::RoleRow};

use crate::{
    roles::HeldRole,
    viewer::{Holder, Viewer},
};

/// The person's account, with the roles that are in force now.
pub async fn account_of(ledger: &Ledger, person: &Person) -> Result<Option<Viewer>, Error> {
    let mut connection = ledger.connection().await?;
    let row = match person.issuer.as_deref() {
        Some(issuer) if issuer == ledger.installation() => {
            store::accounts::named(&mut connection, &person.subject).await?.filter(|row| row.issuer.is_none())
        }
        Some(issuer) => store::accounts::at_provider(&mut connection, issuer, &person.subject).await?,
        None => None,
    };
    let Some(row) = row else { return Ok(None) };
    viewer_of(ledger, &mut connection, &row, Hash::ZERO).await.map(Some)
}

/// Those that have not ended. A mapped role that has lapsed counts, since its holder's next sign-in renews it.
pub(super) async fn standing_roles(
    ledger: &Ledger,
    connection: &mut Connection,
    account: AccountId,
) -> Result<Vec<HeldRole>, Error> {
    let account = store::accounts::get(connection, account).await?;
    let mut rows = role_rows(ledger, connection, &account).await?;
    rows.retain(|row| row.is_mapped || row.until.is_none_or(|until| until > ledger.now()));
    rows.into_iter().map(held_role).collect()
}

pub(crate) async fn viewer_of(
    ledger: &Ledger,
    connection: &mut Connection,
    row: &AccountRow,
    credential: Hash,
) -> Result<Viewer, Error> {
    let holder = Holder { account: row.id, name: row.name.clone(), person: person_in(ledger, row), credential };
    Ok(Viewer::of_account(holder, roles_of(ledger, connection, row).await?, ledger.now()))
}

pub(super) fn person_in(ledger: &Ledger, account: &AccountRow) -> Person {
    Person {
        subject: account.subject.clone().unwrap_or_else(|| account.name.clone()),
        issuer: account.issuer.clone().or_else(|| Some(ledger.installation().into())),
        name: account.full_name.clone(),
    }
}

/// Names differ by more than case.
pub(super) fn account_name(typed: &str) -> Result<String, Error> {
    checked_subject(typed).map(str::to_lowercase)
}

pub(super) async fn find_account(connection: &mut Connection, name: &str) -> Result<AccountId, Error> {
    let row = store::accounts::named(connection, name).await?;
    row.map(|row| row.id).ok_or_else(|| Error::NotFound(format!("there is no account named \"{name}\"")))
}

/// A password would let whoever holds the link act as a person whom a provider vouches for.
pub(super) async fn local_account(connection: &mut Connection, name: &str) -> Result<AccountId, Error> {
    let account = find_account(connection, name).await?;
    let is_local = store::accounts::get(connection, account).await?.issuer.is_none();
    is_local
        .then_some(account)
        .ok_or_else(|| Error::Invalid(format!("{name} signs in at a provider, and has no password to reset")))
}

pub(super) fn name_of_another(by: &Viewer, typed: &str) -> Result<String, Error> {
    let name = account_name(typed)?;
    if by.name() == Some(&name) {
        return Err(Error::Forbidden("nobody changes their own account or roles; ask another admin".into()));
    }
    Ok(name)
}

/// Those that have ended too.
pub(super) async fn roles_of(
    ledger: &Ledger,
    connection: &mut Connection,
    account: &AccountRow,
) -> Result<Vec<HeldRole>, Error> {
    role_rows(ledger, connection, account).await?.into_iter().map(held_role).collect()
}

pub(super) async fn role_rows(
    ledger: &Ledger,
    connection: &mut Connection,
    account: &AccountRow,
) -> Result<Vec<RoleRow>, Error> {
    let genuine = |row| match macs::verified(ledger.keys(), row)? {
        Terms::Role { role, .. } => Some(role),
        _ => None,
    };
    Ok(store::roles::claimed(connection, account).await?.into_iter().filter_map(genuine).collect())
}

pub(super) fn held_role(row: RoleRow) -> Result<HeldRole, Error> {
    let role = row.role.parse().map_err(|_| Error::Damaged("a role is unknown".into()))?;
    Ok(HeldRole { role, system: row.system, period: row.period, until: row.until })
}
