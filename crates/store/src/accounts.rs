//! Local accounts, and those of people who sign in at a provider.

use whosent_analysis::figures::Identity;
use whosent_evidence::{Hash, Timestamp};

use crate::{
    AccountId, Connection, Error, Head, LogId, Transaction,
    logs::with_predecessors,
    macs::{Claimed, Terms},
    row::Row,
    search::identities::{identity_in, is_any_of},
    statement::sql,
};

/// An account as it is stored.
#[derive(Clone)]
pub struct AccountRow {
    pub id: AccountId,
    pub name: String,
    pub password_hash: Option<String>,
    password_mac: Option<Hash>,
    /// These two are `None` for a local account.
    pub issuer: Option<String>,
    pub subject: Option<String>,
    pub full_name: Option<String>,
    /// In lower case, and only if the provider has verified it.
    pub email: Option<String>,
    /// Whether an admin was handed its newest invitation link, and so may have chosen its password.
    pub admin_had_link: bool,
}

impl AccountRow {
    pub fn password(&self) -> Option<Claimed> {
        let terms = Terms::Password { account: self.clone(), hash: self.password_hash.clone()? };
        Some(Claimed { terms, mac: self.password_mac })
    }
}

pub async fn all(connection: &mut Connection) -> Result<Vec<AccountRow>, Error> {
    sql!("SELECT * FROM accounts ORDER BY name").all(connection, from_row).await
}

/// Those with a role that does more than use tools, by name.
pub async fn staff(connection: &mut Connection) -> Result<Vec<AccountRow>, Error> {
    let select =
        sql!("SELECT * FROM accounts WHERE id IN (SELECT account FROM roles WHERE role <> 'member') ORDER BY name");
    select.all(connection, from_row).await
}

pub async fn has_any(connection: &mut Connection) -> Result<bool, Error> {
    sql!("SELECT id FROM accounts LIMIT 1").exists(connection).await
}

pub async fn get(connection: &mut Connection, account: AccountId) -> Result<AccountRow, Error> {
    sql!("SELECT * FROM accounts WHERE id = ?", account).one(connection, from_row).await
}

pub async fn named(connection: &mut Connection, name: &str) -> Result<Option<AccountRow>, Error> {
    sql!("SELECT * FROM accounts WHERE name = ?", name).first(connection, from_row).await
}

pub async fn at_provider(
    connection: &mut Connection,
    issuer: &str,
    subject: &str,
) -> Result<Option<AccountRow>, Error> {
    sql!("SELECT * FROM accounts WHERE issuer = ? AND subject = ?", issuer, subject).first(connection, from_row).await
}

/// The account at that provider which has a session with that keyed hash of the provider's own.
pub async fn with_provider_session(
    connection: &mut Connection,
    issuer: &str,
    session: Hash,
) -> Result<Option<AccountRow>, Error> {
    let select = sql!(
        "SELECT * FROM accounts WHERE issuer = ? AND id IN (SELECT account FROM credentials WHERE provider_session = ?)",
        issuer,
        session
    );
    select.first(connection, from_row).await
}

pub async fn of_identities<'a>(
    connection: &mut Connection,
    identities: impl IntoIterator<Item = &'a Identity>,
) -> Result<Vec<AccountRow>, Error> {
    sql!("SELECT * FROM accounts WHERE ").then(is_any_of(identities)).all(connection, from_row).await
}

/// The identities for which a provider has verified that address.
pub async fn identities_with_email(connection: &mut Connection, email: &str) -> Result<Vec<Identity>, Error> {
    sql!("SELECT subject, issuer FROM accounts WHERE email = ?", email).all(connection, identity_in).await
}

/// The verified address of that identity, unless another account has it too.
pub async fn own_email(connection: &mut Connection, (subject, issuer): Identity) -> Result<Option<String>, Error> {
    let select = sql!(
        "SELECT email FROM accounts WHERE issuer = ? AND subject = ? AND email IS NOT NULL
         AND NOT EXISTS (SELECT 1 FROM accounts AS other WHERE other.email = accounts.email AND other.id <> accounts.id)",
        issuer,
        subject
    );
    select.optional(connection).await
}

/// The subjects of senders in that log's system whose account has no verified address, and a name that starts so.
pub async fn unverified_senders(connection: &mut Connection, head: &Head, start: &str) -> Result<Vec<String>, Error> {
    let select = sql!(
        "SELECT subject FROM accounts WHERE issuer IS NOT NULL AND email IS NULL AND substr(name, 1, length(?)) = ?
         AND subject IN (SELECT subject FROM names WHERE log IN ",
        start,
        start
    );
    select.then(with_predecessors(head.open_log())).then(sql!(")")).column(connection).await
}

/// Those who hold `compliance` for any system, and have a way to sign in. They are in the order of their names.
pub async fn possible_approvers(connection: &mut Connection, now: Timestamp) -> Result<Vec<AccountRow>, Error> {
    let select = sql!(
        "SELECT * FROM accounts WHERE id IN (SELECT account FROM roles WHERE role = 'compliance'
         AND (mapped = 1 OR held_until IS NULL OR held_until > ?)) AND (password_hash IS NOT NULL
         OR issuer IS NOT NULL OR id IN (SELECT account FROM credentials WHERE expires > ?)) ORDER BY name",
        now,
        now,
    );
    select.all(connection, from_row).await
}

pub async fn another_has_held_compliance(connection: &mut Connection, than: AccountId) -> Result<bool, Error> {
    sql!("SELECT id FROM accounts WHERE has_held_compliance = 1 AND id <> ? LIMIT 1", than).exists(connection).await
}

/// Whether the account has a machine's key or an alias, or a record outside the administration log is in its name.
pub async fn has_left_traces(
    connection: &mut Connection,
    account: &AccountRow,
    installation: &str,
    admin_log: LogId,
) -> Result<bool, Error> {
    let select = sql!(
        "SELECT 1 WHERE EXISTS (SELECT 1 FROM sources WHERE account = ? AND key_hash IS NOT NULL)
         OR EXISTS (SELECT 1 FROM aliases WHERE subject = ? AND issuer = ?)
         OR EXISTS (SELECT 1 FROM records WHERE subject = ? AND issuer = ?
         AND log IN (SELECT id FROM logs WHERE id NOT IN ",
        account.id,
        account.name.as_str(),
        installation,
        account.name.as_str(),
        installation,
    );
    select.then(with_predecessors(admin_log)).then(sql!("))")).exists(connection).await
}

/// `None` if the name is taken.
pub async fn insert_local(transaction: &mut Transaction, name: &str) -> Result<Option<AccountId>, Error> {
    sql!("INSERT INTO accounts (name) VALUES (?) ON CONFLICT DO NOTHING RETURNING id", name).optional(transaction).await
}

/// `None` if the name is taken.
pub async fn insert_provided(
    transaction: &mut Transaction,
    name: &str,
    issuer: &str,
    subject: &str,
) -> Result<Option<AccountId>, Error> {
    let insert = sql!(
        "INSERT INTO accounts (name, issuer, subject) VALUES (?, ?, ?) ON CONFLICT DO NOTHING RETURNING id",
        name,
        issuer,
        subject
    );
    insert.optional(transaction).await
}

/// Takes the password's hash with its MAC, or `None` to end the password.
pub async fn set_password(
    transaction: &mut Transaction,
    account: AccountId,
    password: Option<(&str, Hash)>,
) -> Result<(), Error> {
    let (hash, mac) = password.unzip();
    sql!("UPDATE accounts SET password_hash = ?, password_mac = ? WHERE id = ?", hash, mac, account)
        .execute(transaction)
        .await
}

pub async fn set_profile(
    transaction: &mut Transaction,
    account: AccountId,
    full_name: Option<&str>,
    email: Option<&str>,
) -> Result<(), Error> {
    sql!("UPDATE accounts SET full_name = ?, email = ? WHERE id = ?", full_name, email, account)
        .execute(transaction)
        .await
}

pub async fn set_admin_had_link(transaction: &mut Transaction, name: &str, had_link: bool) -> Result<(), Error> {
    sql!("UPDATE accounts SET admin_had_link = ? WHERE name = ?", had_link, name).execute(transaction).await
}

pub async fn note_compliance(transaction: &mut Transaction, account: AccountId) -> Result<(), Error> {
    sql!("UPDATE accounts SET has_held_compliance = 1 WHERE id = ?", account).execute(transaction).await
}

/// Returns false if it has a password or a role, or has held `compliance`, which admins' need of approval goes by.
pub async fn delete_unused(transaction: &mut Transaction, account: AccountId) -> Result<bool, Error> {
    let is_unused = sql!(
        "SELECT 1 FROM accounts WHERE id = ? AND password_hash IS NULL AND has_held_compliance = 0
         AND NOT EXISTS (SELECT 1 FROM roles WHERE account = id)",
        account
    );
    if !is_unused.exists(transaction).await? {
        return Ok(false);
    }
    crate::credentials::delete_of_account(transaction, account).await?;
    sql!("DELETE FROM accounts WHERE id = ?", account).execute(transaction).await.map(|()| true)
}

/// Deletes their accounts with all credentials, and their aliases.
pub async fn delete_identities(transaction: &mut Transaction, identities: &[Identity]) -> Result<(), Error> {
    let credentials = sql!("DELETE FROM credentials WHERE account IN (SELECT id FROM accounts WHERE ");
    credentials.then(is_any_of(identities)).then(sql!(")")).run(transaction).await?;
    sql!("DELETE FROM accounts WHERE ").then(is_any_of(identities)).run(transaction).await?;
    sql!("DELETE FROM aliases WHERE ").then(is_any_of(identities)).execute(transaction).await
}

/// Ends the credentials, roles, machines' keys and confirmations of everyone who signs in at that provider.
pub async fn end_provider(transaction: &mut Transaction, issuer: &str) -> Result<(), Error> {
    for ending in ["DELETE FROM credentials", "DELETE FROM roles", "UPDATE sources SET key_hash = NULL"] {
        sql!(ending)
            .then(sql!(" WHERE account IN (SELECT id FROM accounts WHERE issuer = ?)", issuer))
            .run(transaction)
            .await?;
    }
    sql!("DELETE FROM confirmations WHERE issuer = ?", issuer).execute(transaction).await
}

pub(crate) fn from_row(row: &Row) -> Result<AccountRow, Error> {
    Ok(AccountRow {
        id: row.get("id")?,
        name: row.get("name")?,
        password_hash: row.get("password_hash")?,
        password_mac: row.hash("password_mac")?,
        issuer: row.get("issuer")?,
        subject: row.get("subject")?,
        full_name: row.get("full_name")?,
        email: row.get("email")?,
        admin_had_link: row.get("admin_had_link")?,
    })
}
