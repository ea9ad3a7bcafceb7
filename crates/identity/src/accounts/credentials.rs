//! Invitations, sessions and API tokens. Hashing and checking passwords is the identity crate's job.

use chrono::TimeDelta;
use strum::IntoStaticStr;
use whosent_analysis::Change;
use whosent_evidence::{Hash, Kind, Timestamp};
use whosent_log::{AdminTransaction, Error, Ledger, Secret, SignInRules, macs, secret::secret_hash};
use whosent_store as store;
use whosent_store::{
    AccountId, Connection, Transaction, accounts::AccountRow, credentials::CredentialRow, macs::Terms,
};

use super::{
    confirmations,
    lookup::{account_name, find_account, viewer_of},
};
use crate::{
    settings::{self, issuer::Issuer},
    viewer::Viewer,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum CredentialKind {
    Invitation,
    Session,
    /// An API token that only reads.
    Token,
    /// An API token that also changes things.
    Writer,
}

/// An account's password as it is stored.
pub struct Password {
    pub(crate) account: AccountRow,
    pub hash: String,
}

#[derive(Debug)]
pub struct TokenInfo {
    /// Tells it from the account's others, and reveals nothing of it.
    pub id: String,
    pub writes: bool,
    pub created: Timestamp,
    pub expires: Timestamp,
}

/// The holder of a session or token. Roles are read afresh each time, so their end takes effect at once.
pub async fn viewer_for_session(ledger: &Ledger, secret: &str) -> Result<Viewer, Error> {
    holder(ledger, &mut ledger.connection().await?, CredentialKind::Session, secret).await
}

pub async fn viewer_for_token(ledger: &Ledger, secret: &str) -> Result<Viewer, Error> {
    holder(ledger, &mut ledger.connection().await?, kind_of_token(secret), secret).await
}

pub async fn viewer_for_writing(ledger: &Ledger, secret: &str) -> Result<Viewer, Error> {
    let viewer = viewer_for_token(ledger, secret).await?;
    let writes = kind_of_token(secret) == CredentialKind::Writer;
    writes.then_some(viewer).ok_or_else(|| Error::Forbidden("this token only reads; make one that writes".into()))
}

/// What the secret says of itself. It is found only if its row has that kind too.
fn kind_of_token(secret: &str) -> CredentialKind {
    let writes = secret.split('_').nth(1) == Some(CredentialKind::Writer.as_str());
    if writes { CredentialKind::Writer } else { CredentialKind::Token }
}

/// The name of the account that an invitation is for. Asking does not use it up.
pub async fn invited_name(ledger: &Ledger, code: &str) -> Result<String, Error> {
    let invited = holder(ledger, &mut ledger.connection().await?, CredentialKind::Invitation, code).await?;
    invited.name().map(str::to_owned).ok_or(Error::Unauthenticated)
}

/// Uses up the invitation, and returns a session.
pub async fn accept_invitation(ledger: &Ledger, code: &str, password_hash: &str) -> Result<Secret, Error> {
    let mut change = AdminTransaction::begin(ledger).await?;
    let invited = holder(ledger, &mut change, CredentialKind::Invitation, code).await?;
    replace_password(ledger, change, &invited, password_hash, "accepted an invitation and chose a password").await
}

/// Ends every session of the account, and returns a new one.
pub async fn change_password(ledger: &Ledger, by: &Viewer, password_hash: &str) -> Result<Secret, Error> {
    replace_password(ledger, AdminTransaction::begin(ledger).await?, by, password_hash, "changed their password").await
}

/// `None` for an unknown name, and for an account that has no password yet.
pub async fn password_of(ledger: &Ledger, name: &str) -> Result<Option<Password>, Error> {
    let Ok(name) = account_name(name) else { return Ok(None) };
    let row = store::accounts::named(&mut ledger.connection().await?, &name).await?;
    Ok(match row.and_then(|row| macs::verified(ledger.keys(), row.password()?)) {
        Some(Terms::Password { account, hash }) => Some(Password { account, hash }),
        _ => None,
    })
}

/// For the caller who has checked that password. It fails if the password was replaced meanwhile.
///
/// Where people sign in at a provider, a password is the way round it, and so each use is recorded.
/// `second_factor` says what else they showed, such as "a passkey".
pub async fn open_session(ledger: &Ledger, checked: &Password, second_factor: Option<&str>) -> Result<Secret, Error> {
    let has_provider = settings::all::<Issuer>(ledger).await?.iter().any(|issuer| issuer.sign_in().is_some());
    let mut change = AdminTransaction::begin(ledger).await?;
    let row = store::accounts::get(&mut change, checked.account.id).await?;
    let rules = sign_in_rules(ledger, &mut change).await?;
    if row.password_hash.as_ref() != Some(&checked.hash) || !rules.admit(&row.name) {
        return Err(Error::Unauthenticated);
    }
    let session = issue(ledger, &mut change, checked.account.id, CredentialKind::Session).await?;
    let by = viewer_of(ledger, &mut change, &row, session.hash()).await?;
    let is_emergency = rules.emergency_account.is_some();
    let account = if is_emergency { " to the emergency account" } else { "" };
    let further = second_factor.map(|factor| format!(" and {factor}")).unwrap_or_default();
    let deed = format!("signed in{account} with a local password{further}");
    let deed = (has_provider || is_emergency).then_some((Kind::Account, Change::LocalSignIn, deed));
    change.commit(by.actor(), deed.into_iter().collect()).await?;
    Ok(session)
}

pub async fn close_session(ledger: &Ledger, secret: &str) -> Result<(), Error> {
    let mut transaction = ledger.transaction().await?;
    store::credentials::delete(&mut transaction, CredentialKind::Session.as_str(), secret_hash(secret)).await?;
    Ok(transaction.commit().await?)
}

/// A token acts with the account's roles. Only the holder and the operator can have one made: an admin who could
/// would read records under another's name.
pub async fn add_token(ledger: &Ledger, by: &Viewer, name: &str) -> Result<Secret, Error> {
    issue_token(ledger, by, name, CredentialKind::Token).await
}

/// As [`add_token`], for one that can also make every change that those roles allow.
pub async fn add_writing_token(ledger: &Ledger, by: &Viewer, name: &str) -> Result<Secret, Error> {
    issue_token(ledger, by, name, CredentialKind::Writer).await
}

async fn issue_token(ledger: &Ledger, by: &Viewer, name: &str, kind: CredentialKind) -> Result<Secret, Error> {
    let name = account_name(name)?;
    let mut change = AdminTransaction::begin(ledger).await?;
    let account = own_account(&mut change, by, &name).await?;
    require_live_credential(&mut change, by).await?;
    let token = issue(ledger, &mut change, account, kind).await?;
    let sort = if kind == CredentialKind::Writer { " that writes" } else { "" };
    let deed = format!("issued {name} an API token{sort}, number {}", token_id(token.hash()));
    change.commit(by.actor(), vec![(Kind::Account, Change::TokenIssued, deed)]).await?;
    Ok(token)
}

pub async fn tokens(ledger: &Ledger, by: &Viewer, name: &str) -> Result<Vec<TokenInfo>, Error> {
    let mut connection = ledger.connection().await?;
    let account = own_account(&mut connection, by, &account_name(name)?).await?;
    let info = |(kind, row): (String, CredentialRow)| TokenInfo {
        id: token_id(row.hash),
        writes: kind == CredentialKind::Writer.as_str(),
        created: row.created,
        expires: row.expires,
    };
    Ok(store::credentials::tokens(&mut connection, account, ledger.now()).await?.into_iter().map(info).collect())
}

pub async fn revoke_token(ledger: &Ledger, by: &Viewer, name: &str, id: &str) -> Result<(), Error> {
    let name = account_name(name)?;
    let mut change = AdminTransaction::begin(ledger).await?;
    let account = own_account(&mut change, by, &name).await?;
    let rows = store::credentials::tokens(&mut change, account, ledger.now()).await?;
    let found = rows.into_iter().find(|(_, row)| token_id(row.hash) == id);
    let (kind, row) = found.ok_or_else(|| Error::NotFound(format!("{name} has no such token")))?;
    store::credentials::delete(&mut change, &kind, row.hash).await?;
    change
        .commit(
            by.actor(),
            vec![(Kind::Account, Change::TokenRevoked, format!("revoked API token number {id} of {name}"))],
        )
        .await
}

pub(super) async fn issue(
    ledger: &Ledger,
    transaction: &mut Transaction,
    account: AccountId,
    kind: CredentialKind,
) -> Result<Secret, Error> {
    let secret = Secret::new(kind.as_str())?;
    let now = ledger.now();
    let new = CredentialRow { hash: secret.hash(), created: now, expires: now.plus(kind.lifetime()) };
    let holder = store::accounts::get(transaction, account).await?;
    let terms = Terms::Credential { account: holder, kind: kind.as_str().into(), hash: new.hash, expires: new.expires };
    store::credentials::insert(transaction, account, kind.as_str(), new, macs::of(ledger.keys(), &terms)).await?;
    Ok(secret)
}

async fn holder(
    ledger: &Ledger,
    connection: &mut Connection,
    kind: CredentialKind,
    secret: &str,
) -> Result<Viewer, Error> {
    let found = store::credentials::find(connection, kind.as_str(), secret_hash(secret), ledger.now()).await?;
    let Some(Terms::Credential { account: row, .. }) = found.and_then(|row| macs::verified(ledger.keys(), row)) else {
        return Err(Error::Unauthenticated);
    };
    if row.issuer.is_some() && !is_vouched_for(ledger, connection, &row).await? {
        return Err(Error::Unauthenticated);
    }
    let is_local_session = kind == CredentialKind::Session && row.issuer.is_none();
    if is_local_session && !sign_in_rules(ledger, connection).await?.admit(&row.name) {
        return Err(Error::Unauthenticated);
    }
    viewer_of(ledger, connection, &row, secret_hash(secret)).await
}

pub(crate) async fn sign_in_rules(ledger: &Ledger, connection: &mut Connection) -> Result<SignInRules, Error> {
    Ok(settings::find_in(ledger, connection, SignInRules::KEY).await?.unwrap_or_default())
}

/// Whether the account's provider still signs people in, and has confirmed its holder lately.
pub(super) async fn is_vouched_for(
    ledger: &Ledger,
    connection: &mut Connection,
    account: &AccountRow,
) -> Result<bool, Error> {
    let Some((url, subject)) = account.issuer.as_deref().zip(account.subject.as_deref()) else { return Ok(false) };
    let issuers = settings::all_in::<Issuer>(ledger, connection).await?;
    let signs_in = issuers.iter().find(|issuer| issuer.url == url).and_then(Issuer::sign_in).is_some();
    Ok(signs_in && confirmations::claims_in(ledger, connection, url, subject).await?.is_some())
}

async fn replace_password(
    ledger: &Ledger,
    mut change: AdminTransaction,
    by: &Viewer,
    hash: &str,
    deed: &str,
) -> Result<Secret, Error> {
    let account = by.account().ok_or(Error::Unauthenticated)?;
    require_live_credential(&mut change, by).await?;
    let terms = Terms::Password { account: store::accounts::get(&mut change, account).await?, hash: hash.into() };
    store::accounts::set_password(&mut change, account, Some((hash, macs::of(ledger.keys(), &terms)))).await?;
    store::credentials::delete_all_but_tokens(&mut change, account).await?;
    let session = issue(ledger, &mut change, account, CredentialKind::Session).await?;
    change.commit(by.actor(), vec![(Kind::Account, Change::PasswordSet, deed.into())]).await?;
    Ok(session)
}

async fn own_account(connection: &mut Connection, by: &Viewer, name: &str) -> Result<AccountId, Error> {
    if by.name().is_some_and(|own| own != name) {
        return Err(Error::Forbidden("an account's tokens are its holder's alone".into()));
    }
    find_account(connection, name).await
}

/// Otherwise a request that was under way during a reset could win the account back with a new password or token.
async fn require_live_credential(change: &mut AdminTransaction, by: &Viewer) -> Result<(), Error> {
    let Some(credential) = by.credential() else { return Ok(()) };
    store::credentials::exists(change, credential).await?.then_some(()).ok_or(Error::Unauthenticated)
}

pub fn token_id(secret_hash: Hash) -> String {
    hex::encode(secret_hash.0).chars().take(8).collect()
}

impl CredentialKind {
    pub fn lifetime(self) -> TimeDelta {
        match self {
            Self::Invitation => TimeDelta::days(7),
            Self::Session => TimeDelta::hours(12),
            Self::Token => TimeDelta::days(365),
            Self::Writer => TimeDelta::days(90),
        }
    }

    pub(crate) fn as_str(self) -> &'static str {
        self.into()
    }
}
