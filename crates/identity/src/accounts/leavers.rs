//! Acts on what a provider says between sign-ins: that a person is still there, has signed out, or has left.

use chrono::TimeDelta;
use serde_json::{Map, Value};
use whosent_analysis::Change;
use whosent_evidence::{Kind, Person, Timestamp};
use whosent_log::{Actor, AdminTransaction, Error, Ledger, delegation::directives};
use whosent_store as store;
use whosent_store::{
    accounts::AccountRow,
    confirmations::{DueRecheck, Whose},
};

use super::{
    confirmations::{self, BETWEEN_RECHECKS, CLAIMS, CONFIRMED_FOR, REFRESH_TOKEN, RefreshToken, place},
    end_credentials, provided,
};
use crate::{
    settings::{self, issuer::Issuer},
    viewer::Viewer,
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
    stored: DueRecheck,
    /// When it is repeated if it fails.
    retry: Timestamp,
}

/// Takes the one that has been due longest. No other server gets it, since a refresh token may work only once.
pub async fn take_recheck(ledger: &Ledger) -> Result<Option<Recheck>, Error> {
    loop {
        let now = ledger.now();
        let Some(due) = store::confirmations::next_due(&mut ledger.connection().await?, now).await? else {
            return Ok(None);
        };
        let retry = now.plus(RETRY_AFTER);
        let recheck = recheck_in(ledger, due.clone(), retry).await;
        let next = (!matches!(recheck, Ok(None))).then_some(retry);
        let mut transaction = ledger.transaction().await?;
        let is_ours = store::confirmations::lease(&mut transaction, &due, now, next).await?;
        transaction.commit().await?;
        if let Some(recheck) = recheck?.filter(|_| is_ours) {
            return Ok(Some(recheck));
        }
    }
}

/// Makes the recheck of each of the issuer's people due. Returns how many cannot be rechecked.
pub async fn hasten_rechecks(ledger: &Ledger, by: &Viewer, name: &str) -> Result<u64, Error> {
    by.require_installation_admin()?;
    let issuer = settings::find::<Issuer>(ledger, name).await?;
    let url = issuer.ok_or_else(|| Error::NotFound(format!("there is no issuer \"{name:.80}\"")))?.url;
    let mut transaction = ledger.transaction().await?;
    let without_token = store::confirmations::hasten_all(&mut transaction, &url, ledger.now()).await?;
    transaction.commit().await?;
    Ok(without_token)
}

/// Stores the token that the provider gave in the place of the one just used.
pub async fn rotate_refresh_token(ledger: &Ledger, recheck: &mut Recheck, token: &str) -> Result<(), Error> {
    let client_id = recheck.issuer.client.as_ref().map(|client| client.id.clone()).unwrap_or_default();
    let place = place(REFRESH_TOKEN, &recheck.issuer.url, &recheck.subject);
    let sealed = ledger.keys().seal(&RefreshToken { client_id, token: token.into() }, place)?;
    let mut transaction = ledger.transaction().await?;
    store::confirmations::replace_token(&mut transaction, &mut recheck.stored, sealed).await?;
    Ok(transaction.commit().await?)
}

/// The person is still there. Their roles follow these claims.
pub async fn confirm_recheck(ledger: &Ledger, recheck: &Recheck, claims: &Value) -> Result<(), Error> {
    let sealed = confirmations::seal_claims(ledger, &recheck.issuer.url, &recheck.subject, claims)?;
    let expires = ledger.now().plus(CONFIRMED_FOR);
    let next = ledger.now().plus(BETWEEN_RECHECKS);
    let mut change = AdminTransaction::begin(ledger).await?;
    if !store::confirmations::confirm(&mut change, &recheck.stored, sealed, expires, recheck.retry, next).await? {
        return Ok(());
    }
    confirmations::commit_with_roles(ledger, change, &recheck.issuer, &recheck.subject, claims).await
}

/// The provider said nothing of the person, whose confirmation runs on to its end.
pub async fn postpone_recheck(ledger: &Ledger, recheck: &Recheck) -> Result<(), Error> {
    let mut transaction = ledger.transaction().await?;
    store::confirmations::release(&mut transaction, &recheck.stored).await?;
    Ok(transaction.commit().await?)
}

/// The person has left. `reason` continues a sentence that starts with the provider's name.
pub async fn end_leaver(ledger: &Ledger, recheck: &Recheck, reason: &str) -> Result<(), Error> {
    let Recheck { issuer, subject, .. } = recheck;
    let mut change = AdminTransaction::begin(ledger).await?;
    // This alone stops their directives, should the server stop before it has revoked them.
    if !store::confirmations::delete_leaver(&mut change, &recheck.stored).await? {
        return Ok(());
    }
    let mut name = subject.clone();
    if let Some(account) = store::accounts::at_provider(&mut change, &issuer.url, subject).await? {
        store::roles::delete_mapped(&mut change, account.id).await?;
        end_credentials(ledger, &mut change, account.id).await?;
        name = account.name;
    }
    let deed = format!(
        "ended the sessions, tokens, machines' keys, mapped roles and authorisations of {name}, because {} {reason}",
        issuer.name
    );
    let by = Viewer::automatic();
    change.commit(by.actor(), vec![(Kind::Account, Change::Left, deed)]).await?;
    let person = Person { subject: subject.clone(), issuer: Some(issuer.url.clone()), name: None };
    directives::revoke_of_person(ledger, by.actor(), &person).await
}

/// Ends the sessions that a provider's logout names by `sub`, `sid` or both, and has their person checked at once.
pub async fn log_out(ledger: &Ledger, issuer: &Issuer, subject: Option<&str>, sid: Option<&str>) -> Result<(), Error> {
    let session = sid.map(|sid| provided::provider_session(ledger, &issuer.url, sid));
    let mut change = AdminTransaction::begin(ledger).await?;
    let account = match (subject, session) {
        (Some(subject), _) => store::accounts::at_provider(&mut change, &issuer.url, subject).await?,
        (None, Some(session)) => store::accounts::with_provider_session(&mut change, &issuer.url, session).await?,
        (None, None) => None,
    };
    let Some(AccountRow { id, name, subject: Some(subject), .. }) = account else { return Ok(()) };
    let ended = store::credentials::delete_sessions(&mut change, id, session).await?;

    let whose = Whose { issuer: &issuer.url, subject: &subject };
    store::confirmations::hasten(&mut change, whose, ledger.now()).await?;
    // With no refresh token to ask by, the end of their last session is the provider's last word.
    let has_lapsed = store::confirmations::lapse_if_signed_out(&mut change, whose, id, ledger.now()).await?;
    let paused = if has_lapsed { ", and paused their keys, tokens and authorisations" } else { "" };
    let deed = format!("ended {ended} of the sessions of {name}{paused}, because {} signed them out", issuer.name);
    let deed = (ended > 0 || has_lapsed).then_some((Kind::Account, Change::LoggedOut, deed));
    change.commit(&Actor::Whosent, deed.into_iter().collect()).await
}

/// `None` if the token's issuer or client is gone. A refusal of it would then say nothing of the person.
async fn recheck_in(ledger: &Ledger, stored: DueRecheck, retry: Timestamp) -> Result<Option<Recheck>, Error> {
    let url = stored.issuer.as_str();
    let subject = stored.subject.as_str();
    let RefreshToken { client_id, token } =
        confirmations::open_confirmed(ledger, &stored.refresh_token, place(REFRESH_TOKEN, url, subject))?;
    let claims = confirmations::open_confirmed(ledger, &stored.claims, place(CLAIMS, url, subject))?;
    let is_its_own =
        |issuer: &Issuer| issuer.url == url && issuer.sign_in().is_some_and(|(client, _)| client.id == client_id);
    let issuer = settings::all::<Issuer>(ledger).await?.into_iter().find(is_its_own);
    Ok(issuer.map(|issuer| Recheck {
        issuer,
        subject: stored.subject.clone(),
        refresh_token: token,
        claims,
        stored,
        retry,
    }))
}
