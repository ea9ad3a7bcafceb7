//! What a provider last said of each of its people, and when it is asked again. Claims and tokens are encrypted.

use whosent_analysis::figures::Identity;
use whosent_evidence::Timestamp;

use crate::{
    AccountId, Connection, Error, Transaction,
    row::Row,
    statement::{Sql, sql},
};

/// A person at a provider.
#[derive(Clone, Copy)]
pub struct Whose<'a> {
    pub issuer: &'a str,
    pub subject: &'a str,
}

/// A person whom their provider is to be asked about. Operations on it change nothing once they have signed in again.
#[derive(Clone)]
pub struct DueRecheck {
    pub issuer: String,
    pub subject: String,
    pub claims: Vec<u8>,
    pub refresh_token: Vec<u8>,
}

/// `None` unless the person is confirmed now. Those whom a migration confirmed have no claims.
pub async fn claims(
    connection: &mut Connection,
    whose: Whose<'_>,
    now: Timestamp,
) -> Result<Option<Option<Vec<u8>>>, Error> {
    sql!("SELECT claims FROM confirmations")
        .then(whose.row())
        .then(sql!(" AND expires > ?", now))
        .optional(connection)
        .await
}

/// Drops the refresh token of the sign-in before.
pub async fn save_sign_in(
    transaction: &mut Transaction,
    whose: Whose<'_>,
    claims: Vec<u8>,
    expires: Timestamp,
) -> Result<(), Error> {
    let upsert = sql!(
        "INSERT INTO confirmations (issuer, subject, claims, expires) VALUES (?, ?, ?, ?) ON CONFLICT (issuer, subject)
         DO UPDATE SET claims = excluded.claims, expires = excluded.expires, refresh_token = NULL, due = NULL,
         leased_until = 0",
        whose.issuer,
        whose.subject,
        claims,
        expires,
    );
    upsert.execute(transaction).await
}

pub async fn schedule(
    transaction: &mut Transaction,
    whose: Whose<'_>,
    refresh_token: Vec<u8>,
    due: Timestamp,
) -> Result<(), Error> {
    sql!("UPDATE confirmations SET refresh_token = ?, due = ?", refresh_token, due)
        .then(whose.row())
        .execute(transaction)
        .await
}

/// The one that has been due longest, and that no server is working on.
pub async fn next_due(connection: &mut Connection, now: Timestamp) -> Result<Option<DueRecheck>, Error> {
    let select =
        sql!("SELECT * FROM confirmations WHERE due <= ? AND leased_until <= ? ORDER BY due LIMIT 1", now, now);
    let read = |row: &Row| {
        Ok(DueRecheck {
            issuer: row.get("issuer")?,
            subject: row.get("subject")?,
            claims: row.get("claims")?,
            refresh_token: row.get("refresh_token")?,
        })
    };
    select.first(connection, read).await
}

/// Takes the recheck until `retry`, or with `None` drops its token. Returns false if another server came first.
pub async fn lease(
    transaction: &mut Transaction,
    recheck: &DueRecheck,
    now: Timestamp,
    retry: Option<Timestamp>,
) -> Result<bool, Error> {
    let update = match retry {
        Some(retry) => sql!("UPDATE confirmations SET due = ?, leased_until = ?", retry, retry),
        None => sql!("UPDATE confirmations SET due = NULL, refresh_token = NULL"),
    };
    let still_due = sql!(" AND due <= ? AND leased_until <= ?", now, now);
    Ok(update.then(recheck.row()).then(still_due).run(transaction).await? == 1)
}

pub async fn replace_token(
    transaction: &mut Transaction,
    recheck: &mut DueRecheck,
    token: Vec<u8>,
) -> Result<(), Error> {
    sql!("UPDATE confirmations SET refresh_token = ?", token.clone()).then(recheck.row()).run(transaction).await?;
    recheck.refresh_token = token;
    Ok(())
}

/// The recheck is next due at `next`, unless a logout has moved it from `retry`. Returns whether the row was there.
pub async fn confirm(
    transaction: &mut Transaction,
    recheck: &DueRecheck,
    claims: Vec<u8>,
    expires: Timestamp,
    retry: Timestamp,
    next: Timestamp,
) -> Result<bool, Error> {
    let update = sql!(
        "UPDATE confirmations SET claims = ?, expires = ?, leased_until = 0, due = CASE WHEN due = ? THEN ? ELSE due END",
        claims,
        expires,
        retry,
        next,
    );
    Ok(update.then(recheck.row()).run(transaction).await? > 0)
}

pub async fn release(transaction: &mut Transaction, recheck: &DueRecheck) -> Result<(), Error> {
    sql!("UPDATE confirmations SET leased_until = 0").then(recheck.row()).execute(transaction).await
}

/// Returns whether the row was there.
pub async fn delete_leaver(transaction: &mut Transaction, recheck: &DueRecheck) -> Result<bool, Error> {
    Ok(sql!("DELETE FROM confirmations").then(recheck.row()).run(transaction).await? > 0)
}

/// Makes every recheck at that provider due. Returns how many of its people have no token to be rechecked with.
pub async fn hasten_all(transaction: &mut Transaction, issuer: &str, now: Timestamp) -> Result<u64, Error> {
    sql!("UPDATE confirmations SET due = ? WHERE issuer = ? AND due IS NOT NULL", now, issuer).run(transaction).await?;
    sql!("SELECT COUNT(*) FROM confirmations WHERE issuer = ? AND due IS NULL", issuer).value(transaction).await
}

pub async fn hasten(transaction: &mut Transaction, whose: Whose<'_>, now: Timestamp) -> Result<(), Error> {
    sql!("UPDATE confirmations SET due = ?", now)
        .then(whose.row())
        .then(sql!(" AND due IS NOT NULL"))
        .execute(transaction)
        .await
}

/// Ends the confirmation of someone who has neither a refresh token nor a session. Returns whether it did.
pub async fn lapse_if_signed_out(
    transaction: &mut Transaction,
    whose: Whose<'_>,
    account: AccountId,
    now: Timestamp,
) -> Result<bool, Error> {
    let is_signed_out = sql!(
        " AND due IS NULL AND NOT EXISTS (SELECT 1 FROM credentials WHERE account = ? AND kind = ? AND expires > ?)",
        account,
        crate::credentials::SESSION,
        now
    );
    let update = sql!("UPDATE confirmations SET expires = ?", Timestamp::MIN).then(whose.row()).then(is_signed_out);
    Ok(update.run(transaction).await? > 0)
}

pub async fn delete(transaction: &mut Transaction, (subject, issuer): &Identity) -> Result<(), Error> {
    sql!("DELETE FROM confirmations WHERE issuer = ? AND subject = ?", issuer.as_deref(), subject.as_str())
        .execute(transaction)
        .await
}

pub async fn delete_all(transaction: &mut Transaction) -> Result<(), Error> {
    sql!("DELETE FROM confirmations").execute(transaction).await
}

impl Whose<'_> {
    fn row(self) -> Sql {
        sql!(" WHERE issuer = ? AND subject = ?", self.issuer, self.subject)
    }
}

impl DueRecheck {
    fn row(&self) -> Sql {
        let whose = Whose { issuer: &self.issuer, subject: &self.subject };
        whose.row().then(sql!(" AND refresh_token = ?", self.refresh_token.clone()))
    }
}
