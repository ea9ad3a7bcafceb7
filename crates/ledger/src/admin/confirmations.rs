//! What a provider last said of each of its people. Nothing of theirs works once that is too old.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use sqlx::{AnyConnection, Row};
use whosent_analysis::figures::Identity;
use whosent_evidence::Hash;
use whosent_tokens::jwt::VerifiedSignIn;

use super::{Change, provided::find};
use crate::{Error, Issuer, Ledger, Viewer, store::sql};

/// As long as a session.
pub(super) const CONFIRMED_FOR: TimeDelta = TimeDelta::hours(12);
pub(super) const BETWEEN_RECHECKS: TimeDelta = TimeDelta::hours(1);
/// These describe one token, and not its person.
const TOKEN_CLAIMS: [&str; 9] = ["at_hash", "c_hash", "exp", "iat", "jti", "nbf", "nonce", "s_hash", "sid"];
pub(super) const CLAIMS: &str = "claims";
pub(super) const REFRESH_TOKEN: &str = "refresh_token";

#[derive(Serialize, Deserialize)]
pub(super) struct RefreshToken {
    /// The client that it was issued to.
    pub client_id: String,
    pub token: String,
}

impl Ledger {
    /// A person's latest claims. `None` if their provider has not confirmed them in the last 12 hours.
    pub async fn claims_of(&self, issuer: &str, subject: &str) -> Result<Option<Map<String, Value>>, Error> {
        self.claims_in(&mut *self.0.database.read().await?, issuer, subject).await
    }

    /// For a sign-in that opens no session, such as the one that signs a directive.
    pub async fn confirm_sign_in(&self, issuer: &Issuer, by: &VerifiedSignIn) -> Result<(), Error> {
        let mut change = Change::begin(self).await?;
        self.keep_sign_in(&mut change, by).await?;
        self.commit_with_roles(change, issuer, by.subject(), by.claims()).await
    }

    /// Has the person who has just signed in checked again with this token from now on.
    pub async fn keep_refresh_token(&self, issuer: &Issuer, subject: &str, token: &str) -> Result<(), Error> {
        let client_id = issuer.client.as_ref().map(|client| client.id.clone()).unwrap_or_default();
        let token = RefreshToken { client_id, token: token.into() };
        let update = sql!(
            "UPDATE confirmations SET refresh_token = ?, due = ? WHERE issuer = ? AND subject = ?",
            self.0.keys.seal(&token, place(REFRESH_TOKEN, &issuer.url, subject))?,
            self.now().plus(BETWEEN_RECHECKS),
            issuer.url.as_str(),
            subject,
        );
        let mut transaction = self.0.database.write().await?;
        update.run(&mut transaction).await?;
        Ok(transaction.commit().await?)
    }

    /// Deletes their claims and refresh tokens, for an erasure.
    pub(crate) async fn forget_confirmations(&self, identities: &[Identity]) -> Result<(), Error> {
        let mut transaction = self.0.database.write().await?;
        for identity in identities {
            forget_confirmation(&mut transaction, identity).await?;
        }
        Ok(transaction.commit().await?)
    }

    pub(super) async fn claims_in(
        &self,
        connection: &mut AnyConnection,
        issuer: &str,
        subject: &str,
    ) -> Result<Option<Map<String, Value>>, Error> {
        let select = sql!(
            "SELECT claims FROM confirmations WHERE issuer = ? AND subject = ? AND expires > ?",
            issuer,
            subject,
            self.now()
        );
        let Some(row) = select.optional(connection).await? else { return Ok(None) };
        let Some(sealed) = row.try_get::<Option<&[u8]>, _>(CLAIMS)? else { return Ok(Some(Map::new())) };
        self.open_confirmed(sealed, place(CLAIMS, issuer, subject)).map(Some)
    }

    /// Drops the refresh token of the sign-in before, whose end at the provider no longer says anything.
    pub(super) async fn keep_sign_in(&self, change: &mut AnyConnection, by: &VerifiedSignIn) -> Result<(), Error> {
        let (issuer, subject) = (by.token().issuer(), by.subject());
        let upsert = sql!(
            "INSERT INTO confirmations (issuer, subject, claims, expires) VALUES (?, ?, ?, ?) ON CONFLICT (issuer, subject)
             DO UPDATE SET claims = excluded.claims, expires = excluded.expires, refresh_token = NULL, due = NULL,
             leased_until = 0",
            issuer,
            subject,
            self.seal_claims(issuer, subject, by.claims())?,
            self.now().plus(CONFIRMED_FOR),
        );
        upsert.run(change).await.map(drop)
    }

    /// Sets the mapped roles of the person's account anew, if they have one.
    pub(super) async fn commit_with_roles(
        &self,
        mut change: Change,
        issuer: &Issuer,
        subject: &str,
        claims: &Value,
    ) -> Result<(), Error> {
        let Some(account) = find(&mut change, &issuer.url, subject).await? else {
            return change.commit(&Viewer::automatic(), Vec::new()).await;
        };
        let mapped = self.map_roles(&mut change, account, issuer, claims).await?;
        let row = sql!("SELECT * FROM accounts WHERE id = ?", account.0).one(&mut change).await?;
        let holder = self.viewer_of(&mut change, &row, Hash::ZERO).await?;
        change.commit(&holder, mapped.into_iter().collect()).await
    }

    pub(super) fn seal_claims(&self, issuer: &str, subject: &str, claims: &Value) -> Result<Vec<u8>, Error> {
        let mut claims = claims.as_object().cloned().unwrap_or_default();
        claims.retain(|name, _| !TOKEN_CLAIMS.contains(&name.as_str()));
        self.0.keys.seal(&claims, place(CLAIMS, issuer, subject))
    }

    pub(super) fn open_confirmed<T: DeserializeOwned>(&self, sealed: &[u8], place: Hash) -> Result<T, Error> {
        let opened = self.0.keys.unseal(sealed, place);
        opened.ok_or_else(|| Error::Damaged("what a provider said of a person was altered".into()))
    }
}

pub(super) async fn forget_confirmation(change: &mut AnyConnection, (subject, issuer): &Identity) -> Result<(), Error> {
    let delete =
        sql!("DELETE FROM confirmations WHERE issuer = ? AND subject = ?", issuer.as_deref(), subject.as_str());
    delete.run(change).await.map(drop)
}

/// Binds what is sealed to its column and its person.
pub(super) fn place(column: &str, issuer: &str, subject: &str) -> Hash {
    Hash::of(&[Value::from(["confirmation", column, issuer, subject].as_slice()).to_string().as_bytes()])
}
