//! What a provider last said of each of its people. Nothing of theirs works once that is too old.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use whosent_evidence::Hash;
use whosent_log::{Actor, AdminTransaction, Error, Ledger};
use whosent_store as store;
use whosent_store::{Connection, Transaction, confirmations::Whose};
use whosent_tokens::jwt::VerifiedSignIn;

use super::{lookup::viewer_of, provided};
use crate::settings::issuer::Issuer;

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

/// A person's latest claims. `None` if their provider has not confirmed them in the last 12 hours.
pub async fn claims_of(ledger: &Ledger, issuer: &str, subject: &str) -> Result<Option<Map<String, Value>>, Error> {
    claims_in(ledger, &mut ledger.connection().await?, issuer, subject).await
}

/// For a sign-in that opens no session, such as the one that signs a directive.
pub async fn confirm_sign_in(ledger: &Ledger, issuer: &Issuer, by: &VerifiedSignIn) -> Result<(), Error> {
    let mut change = AdminTransaction::begin(ledger).await?;
    keep_sign_in(ledger, &mut change, by).await?;
    commit_with_roles(ledger, change, issuer, by.subject(), by.claims()).await
}

/// Has the person who has just signed in checked again with this token from now on.
pub async fn keep_refresh_token(ledger: &Ledger, issuer: &Issuer, subject: &str, token: &str) -> Result<(), Error> {
    let client_id = issuer.client.as_ref().map(|client| client.id.clone()).unwrap_or_default();
    let token = RefreshToken { client_id, token: token.into() };
    let sealed = ledger.keys().seal(&token, place(REFRESH_TOKEN, &issuer.url, subject))?;
    let whose = Whose { issuer: &issuer.url, subject };
    let mut transaction = ledger.transaction().await?;
    store::confirmations::schedule(&mut transaction, whose, sealed, ledger.now().plus(BETWEEN_RECHECKS)).await?;
    Ok(transaction.commit().await?)
}

pub(super) async fn claims_in(
    ledger: &Ledger,
    connection: &mut Connection,
    issuer: &str,
    subject: &str,
) -> Result<Option<Map<String, Value>>, Error> {
    match store::confirmations::claims(connection, Whose { issuer, subject }, ledger.now()).await? {
        None => Ok(None),
        Some(None) => Ok(Some(Map::new())),
        Some(Some(sealed)) => open_confirmed(ledger, &sealed, place(CLAIMS, issuer, subject)).map(Some),
    }
}

/// Drops the refresh token of the sign-in before, whose end at the provider no longer says anything.
pub(super) async fn keep_sign_in(ledger: &Ledger, change: &mut Transaction, by: &VerifiedSignIn) -> Result<(), Error> {
    let issuer = by.token().issuer();
    let subject = by.subject();
    let claims = seal_claims(ledger, issuer, subject, by.claims())?;
    Ok(store::confirmations::save_sign_in(change, Whose { issuer, subject }, claims, ledger.now().plus(CONFIRMED_FOR))
        .await?)
}

/// Sets the mapped roles of the person's account anew, if they have one.
pub(super) async fn commit_with_roles(
    ledger: &Ledger,
    mut change: AdminTransaction,
    issuer: &Issuer,
    subject: &str,
    claims: &Value,
) -> Result<(), Error> {
    let Some(row) = store::accounts::at_provider(&mut change, &issuer.url, subject).await? else {
        return change.commit(&Actor::Whosent, Vec::new()).await;
    };
    let mapped = provided::map_roles(ledger, &mut change, row.id, issuer, claims).await?;

    let holder = viewer_of(ledger, &mut change, &row, Hash::ZERO).await?;
    change.commit(holder.actor(), mapped.into_iter().collect()).await
}

pub(super) fn seal_claims(ledger: &Ledger, issuer: &str, subject: &str, claims: &Value) -> Result<Vec<u8>, Error> {
    let mut claims = claims.as_object().cloned().unwrap_or_default();
    claims.retain(|name, _| !TOKEN_CLAIMS.contains(&name.as_str()));
    ledger.keys().seal(&claims, place(CLAIMS, issuer, subject))
}

pub(super) fn open_confirmed<T: DeserializeOwned>(ledger: &Ledger, sealed: &[u8], place: Hash) -> Result<T, Error> {
    let opened = ledger.keys().unseal(sealed, place);
    opened.ok_or_else(|| Error::Damaged("what a provider said of a person was altered".into()))
}

/// Binds what is sealed to its column and its person.
pub(super) fn place(column: &str, issuer: &str, subject: &str) -> Hash {
    Hash::of(&[Value::from(["confirmation", column, issuer, subject].as_slice()).to_string().as_bytes()])
}
