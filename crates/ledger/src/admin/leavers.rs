//! Acts on what a provider says between sign-ins: that a person is still there, has signed out, or has left.

use chrono::TimeDelta;
use serde_json::{Map, Value};
use sqlx::{Row, any::AnyRow};
use whosent_evidence::{Kind, Person, Timestamp};

use super::{
    AccountId, Change,
    confirmations::{BETWEEN_RECHECKS, CLAIMS, CONFIRMED_FOR, REFRESH_TOKEN, RefreshToken, place},
    provided::find,
};
use crate::{
    Error, Issuer, Ledger, Viewer,
    store::{Sql, sql},
};

/// A recheck that failed, or whose server stopped, is repeated after this long.
const RETRY_AFTER: TimeDelta = TimeDelta::minutes(5);

/// One person whom their provider is to be asked about. If they sign in meanwhile, its outcome is dropped.
pub struct Recheck {
    pub issuer: Issuer,
    pub subject: String,
    pub refresh_token: String,
    /// As they were last confirmed.
    pub claims: Map<String, Value>,
    sealed_token: Vec<u8>,
    /// When it is repeated if it fails.
    retry: Timestamp,
}

impl Ledger {
    /// Takes the one that has been due longest. No other server gets it, since a refresh token may work only once.
    pub async fn take_recheck(&self) -> Result<Option<Recheck>, Error> {
        loop {
            let now = self.now();
            let select =
                sql!("SELECT * FROM confirmations WHERE due <= ? AND leased_until <= ? ORDER BY due LIMIT 1", now, now);
            let Some(row) = select.optional(&mut *self.0.database.read().await?).await? else { return Ok(None) };
            let retry = now.plus(RETRY_AFTER);
            let recheck = self.recheck_in(&row, retry).await;
            let next = match recheck {
                Ok(None) => sql!("UPDATE confirmations SET due = NULL, refresh_token = NULL"),
                _ => sql!("UPDATE confirmations SET due = ?, leased_until = ?", retry, retry),
            };
            let unchanged = sql!(
                " WHERE issuer = ? AND subject = ? AND refresh_token = ? AND due <= ? AND leased_until <= ?",
                row.try_get::<&str, _>("issuer")?,
                row.try_get::<&str, _>("subject")?,
                row.try_get::<Vec<u8>, _>(REFRESH_TOKEN)?,
                now,
                now,
            );
            let mut transaction = self.0.database.write().await?;
            let is_ours = next.then(unchanged).run(&mut transaction).await? == 1;
            transaction.commit().await?;
            if let Some(recheck) = recheck?.filter(|_| is_ours) {
                return Ok(Some(recheck));
            }
        }
    }

    /// Makes the recheck of each of the issuer's people due. Returns how many cannot be rechecked.
    pub async fn hasten_rechecks(&self, by: &Viewer, name: &str) -> Result<u64, Error> {
        by.require_installation_admin()?;
        let issuer = self.setting::<Issuer>(name).await?;
        let url = issuer.ok_or_else(|| Error::NotFound(format!("there is no issuer \"{name:.80}\"")))?.url;
        let mut transaction = self.0.database.write().await?;
        sql!("UPDATE confirmations SET due = ? WHERE issuer = ? AND due IS NOT NULL", self.now(), url.as_str())
            .run(&mut transaction)
            .await?;
        let count = sql!("SELECT COUNT(*) FROM confirmations WHERE issuer = ? AND due IS NULL", url);
        let without_token: i64 = count.one(&mut transaction).await?.try_get(0)?;
        transaction.commit().await?;
        Ok(without_token.unsigned_abs())
    }

    /// Stores the token that the provider gave in the place of the one just used.
    pub async fn rotate_refresh_token(&self, recheck: &mut Recheck, token: &str) -> Result<(), Error> {
        let client_id = recheck.issuer.client.as_ref().map(|client| client.id.clone()).unwrap_or_default();
        let place = place(REFRESH_TOKEN, &recheck.issuer.url, &recheck.subject);
        let sealed = self.0.keys.seal(&RefreshToken { client_id, token: token.into() }, place)?;
        let mut transaction = self.0.database.write().await?;
        sql!("UPDATE confirmations SET refresh_token = ?", sealed.clone())
            .then(recheck.row())
            .run(&mut transaction)
            .await?;
        recheck.sealed_token = sealed;
        Ok(transaction.commit().await?)
    }

    /// The person is still there. Their roles follow these claims.
    pub async fn confirm_recheck(&self, recheck: &Recheck, claims: &Value) -> Result<(), Error> {
        // A logout that came meanwhile has brought `due` forward, and this answer may be from before it.
        let update = sql!(
            "UPDATE confirmations SET claims = ?, expires = ?, leased_until = 0, due = CASE WHEN due = ? THEN ? ELSE due END",
            self.seal_claims(&recheck.issuer.url, &recheck.subject, claims)?,
            self.now().plus(CONFIRMED_FOR),
            recheck.retry,
            self.now().plus(BETWEEN_RECHECKS),
        );
        let mut change = Change::begin(self).await?;
        if update.then(recheck.row()).run(&mut change).await? == 0 {
            return Ok(());
        }
        self.commit_with_roles(change, &recheck.issuer, &recheck.subject, claims).await
    }

    /// The provider said nothing of the person, whose confirmation runs on to its end.
    pub async fn postpone_recheck(&self, recheck: &Recheck) -> Result<(), Error> {
        let mut transaction = self.0.database.write().await?;
        sql!("UPDATE confirmations SET leased_until = 0").then(recheck.row()).run(&mut transaction).await?;
        Ok(transaction.commit().await?)
    }

    /// The person has left. `reason` continues a sentence that starts with the provider's name.
    pub async fn end_leaver(&self, recheck: &Recheck, reason: &str) -> Result<(), Error> {
        let Recheck { issuer, subject, .. } = recheck;
        let mut change = Change::begin(self).await?;
        // This alone stops their directives, should the server stop before it has revoked them.
        if sql!("DELETE FROM confirmations").then(recheck.row()).run(&mut change).await? == 0 {
            return Ok(());
        }
        let mut name = subject.clone();
        if let Some(account) = find(&mut change, &issuer.url, subject).await? {
            sql!("DELETE FROM roles WHERE account = ? AND mapped = 1", account.0).run(&mut change).await?;
            self.end_credentials(&mut change, account).await?;
            name = sql!("SELECT name FROM accounts WHERE id = ?", account.0).one(&mut change).await?.try_get("name")?;
        }
        let deed = format!(
            "ended the sessions, tokens, machines' keys, mapped roles and directives of {name}, because {} {reason}",
            issuer.name
        );
        let by = Viewer::automatic();
        change.commit(&by, vec![(Kind::Account, "left", deed)]).await?;
        let person = Person { subject: subject.clone(), issuer: Some(issuer.url.clone()), name: None };
        self.revoke_directives_of(&by, &person).await
    }

    /// Ends the sessions that a provider's logout names by `sub`, `sid` or both, and has their person checked at once.
    pub async fn log_out(&self, issuer: &Issuer, subject: Option<&str>, sid: Option<&str>) -> Result<(), Error> {
        let session = sid.map(|sid| self.provider_session(&issuer.url, sid));
        let select = sql!("SELECT id, name, subject FROM accounts WHERE issuer = ? AND ", issuer.url.as_str());
        let select = select.then(match subject {
            Some(subject) => sql!("subject = ?", subject),
            None => sql!("id IN (SELECT account FROM credentials WHERE provider_session = ?)", session),
        });
        let mut change = Change::begin(self).await?;
        let Some(row) = select.optional(&mut change).await? else { return Ok(()) };
        let account = AccountId(row.try_get("id")?);
        let sessions = || sql!(" FROM credentials WHERE account = ? AND kind = 'session'", account.0);
        let named =
            session.map_or(sql!(""), |one| sql!(" AND (provider_session IS NULL OR provider_session = ?)", one));
        let ended = sql!("DELETE").then(sessions()).then(named).run(&mut change).await?;

        let theirs = sql!(" WHERE issuer = ? AND subject = ?", issuer.url.as_str(), row.try_get::<&str, _>("subject")?);
        sql!("UPDATE confirmations SET due = ?", self.now())
            .then(theirs.clone())
            .then(sql!(" AND due IS NOT NULL"))
            .run(&mut change)
            .await?;
        // With no refresh token to ask by, the end of their last session is the provider's last word.
        let lapsed = sql!("UPDATE confirmations SET expires = ?", Timestamp::MIN)
            .then(theirs)
            .then(sql!(" AND due IS NULL AND NOT EXISTS (SELECT 1"))
            .then(sessions())
            .then(sql!(" AND expires > ?)", self.now()))
            .run(&mut change)
            .await?;
        let name: &str = row.try_get("name")?;
        let paused = if lapsed > 0 { ", and paused their keys, tokens and directives" } else { "" };
        let deed = format!("ended {ended} of the sessions of {name}{paused}, because {} signed them out", issuer.name);
        let deed = (ended + lapsed > 0).then_some((Kind::Account, "logged_out", deed));
        change.commit(&Viewer::automatic(), deed.into_iter().collect()).await
    }

    /// `None` if the token's issuer or client is gone. A refusal of it would then say nothing of the person.
    async fn recheck_in(&self, row: &AnyRow, retry: Timestamp) -> Result<Option<Recheck>, Error> {
        let (url, subject): (&str, &str) = (row.try_get("issuer")?, row.try_get("subject")?);
        let sealed_token: Vec<u8> = row.try_get(REFRESH_TOKEN)?;
        let RefreshToken { client_id, token } =
            self.open_confirmed(&sealed_token, place(REFRESH_TOKEN, url, subject))?;
        let claims = self.open_confirmed(row.try_get(CLAIMS)?, place(CLAIMS, url, subject))?;
        let is_its_own =
            |issuer: &Issuer| issuer.url == url && issuer.sign_in().is_some_and(|(client, _)| client.id == client_id);
        let issuer = self.settings::<Issuer>().await?.into_iter().find(is_its_own);
        Ok(issuer.map(|issuer| Recheck {
            issuer,
            subject: subject.into(),
            refresh_token: token,
            claims,
            sealed_token,
            retry,
        }))
    }
}

impl Recheck {
    fn row(&self) -> Sql {
        let (issuer, subject) = (self.issuer.url.as_str(), self.subject.as_str());
        sql!(" WHERE issuer = ? AND subject = ? AND refresh_token = ?", issuer, subject, self.sealed_token.clone())
    }
}
