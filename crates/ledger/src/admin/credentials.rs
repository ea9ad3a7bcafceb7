//! Invitations, sessions and API tokens. Hashing and checking passwords is the identity crate's job.

use sqlx::{AnyConnection, Row, any::AnyRow};
use whosent_evidence::{Kind, Timestamp};

use super::{
    AccountId, Change,
    accounts::{account_name, find_account},
};
use crate::{CredentialKind, Error, Issuer, Ledger, Secret, Viewer, credential::secret_hash, store::sql};

/// An account's password as it is stored.
pub struct Password {
    account: AccountId,
    pub hash: String,
}

#[derive(Debug)]
pub struct TokenInfo {
    /// Tells it from the account's others, and reveals nothing of it.
    pub id: String,
    pub created: Timestamp,
    pub expires: Timestamp,
}

impl Ledger {
    /// The holder of a session or token. Roles are read afresh each time, so their end takes effect at once.
    pub async fn viewer_for_session(&self, secret: &str) -> Result<Viewer, Error> {
        self.holder(&mut *self.0.database.read().await?, CredentialKind::Session, secret).await
    }

    pub async fn viewer_for_token(&self, secret: &str) -> Result<Viewer, Error> {
        self.holder(&mut *self.0.database.read().await?, CredentialKind::Token, secret).await
    }

    /// The name of the account that an invitation is for. Asking does not use it up.
    pub async fn invited_name(&self, code: &str) -> Result<String, Error> {
        let invited = self.holder(&mut *self.0.database.read().await?, CredentialKind::Invitation, code).await?;
        invited.name().map(str::to_owned).ok_or(Error::Unauthenticated)
    }

    /// Uses up the invitation, and returns a session.
    pub async fn accept_invitation(&self, code: &str, password_hash: &str) -> Result<Secret, Error> {
        let mut change = Change::begin(self).await?;
        let invited = self.holder(&mut change, CredentialKind::Invitation, code).await?;
        self.replace_password(change, &invited, password_hash, "accepted an invitation and chose a password").await
    }

    /// Ends every session of the account, and returns a new one.
    pub async fn change_password(&self, by: &Viewer, password_hash: &str) -> Result<Secret, Error> {
        self.replace_password(Change::begin(self).await?, by, password_hash, "changed their password").await
    }

    /// `None` for an unknown name, and for an account that has no password yet.
    pub async fn password_of(&self, name: &str) -> Result<Option<Password>, Error> {
        let Ok(name) = account_name(name) else { return Ok(None) };
        let select = sql!("SELECT id, password_hash FROM accounts WHERE name = ? AND password_hash IS NOT NULL", name);
        let Some(row) = select.optional(&mut *self.0.database.read().await?).await? else { return Ok(None) };
        Ok(Some(Password { account: AccountId(row.try_get("id")?), hash: row.try_get("password_hash")? }))
    }

    /// For the caller who has checked that password. It fails if the password was replaced meanwhile.
    ///
    /// Where people sign in at a provider, a password is the way round it, and so each use is recorded.
    pub async fn open_session(&self, checked: &Password) -> Result<Secret, Error> {
        let has_provider = self.settings::<Issuer>().await?.iter().any(|issuer| issuer.sign_in().is_some());
        let mut change = Change::begin(self).await?;
        let (id, hash) = (checked.account.0, checked.hash.as_str());
        let unchanged = sql!("SELECT * FROM accounts WHERE id = ? AND password_hash = ?", id, hash);
        let row = unchanged.optional(&mut change).await?.ok_or(Error::Unauthenticated)?;
        let session = self.issue(&mut change, checked.account, CredentialKind::Session).await?;
        let by = self.viewer_of(&mut change, &row, session.hash()).await?;
        let deed = has_provider.then(|| (Kind::Account, "local_sign_in", "signed in with a local password".into()));
        change.commit(&by, deed.into_iter().collect()).await?;
        Ok(session)
    }

    pub async fn close_session(&self, secret: &str) -> Result<(), Error> {
        let mut transaction = self.0.database.write().await?;
        sql!("DELETE FROM credentials WHERE secret_hash = ? AND kind = 'session'", secret_hash(secret))
            .run(&mut transaction)
            .await?;
        Ok(transaction.commit().await?)
    }

    /// A token acts with the account's roles. Only the holder and the operator can have one made: an admin who could
    /// would read records under another's name.
    pub async fn add_token(&self, by: &Viewer, name: &str) -> Result<Secret, Error> {
        let name = account_name(name)?;
        let mut change = Change::begin(self).await?;
        let account = own_account(&mut change, by, &name).await?;
        require_live_credential(&mut change, by).await?;
        let token = self.issue(&mut change, account, CredentialKind::Token).await?;
        let deed = format!("issued {name} an API token, number {}", token_id(&token.hash().0));
        change.commit(by, vec![(Kind::Account, "token_issued", deed)]).await?;
        Ok(token)
    }

    pub async fn tokens(&self, by: &Viewer, name: &str) -> Result<Vec<TokenInfo>, Error> {
        let mut connection = self.0.database.read().await?;
        let account = own_account(&mut connection, by, &account_name(name)?).await?;
        let info = |row: &AnyRow| {
            Ok(TokenInfo {
                id: token_id(row.try_get("secret_hash")?),
                created: Timestamp::from_micros(row.try_get("created")?),
                expires: Timestamp::from_micros(row.try_get("expires")?),
            })
        };
        self.token_rows(&mut connection, account).await?.iter().map(info).collect()
    }

    pub async fn revoke_token(&self, by: &Viewer, name: &str, id: &str) -> Result<(), Error> {
        let name = account_name(name)?;
        let mut change = Change::begin(self).await?;
        let account = own_account(&mut change, by, &name).await?;
        let rows = self.token_rows(&mut change, account).await?;
        let hash = rows
            .iter()
            .filter_map(|row| row.try_get::<Vec<u8>, _>("secret_hash").ok())
            .find(|hash| token_id(hash) == id);
        let hash = hash.ok_or_else(|| Error::NotFound(format!("{name} has no such token")))?;
        sql!("DELETE FROM credentials WHERE secret_hash = ?", hash).run(&mut change).await?;
        change
            .commit(by, vec![(Kind::Account, "token_revoked", format!("revoked API token number {id} of {name}"))])
            .await
    }

    pub(super) async fn issue(
        &self,
        transaction: &mut AnyConnection,
        account: AccountId,
        kind: CredentialKind,
    ) -> Result<Secret, Error> {
        let (secret, now) = (Secret::new(kind.as_str())?, self.now());
        sql!("DELETE FROM credentials WHERE account = ? AND expires <= ?", account.0, now).run(transaction).await?;
        let hash = secret.hash();
        sql!(
            "INSERT INTO credentials (secret_hash, kind, account, created, expires) VALUES (?, ?, ?, ?, ?)",
            hash,
            kind.as_str(),
            account.0,
            now,
            now.plus(kind.lifetime())
        )
        .run(transaction)
        .await?;
        Ok(secret)
    }

    async fn holder(
        &self,
        connection: &mut AnyConnection,
        kind: CredentialKind,
        secret: &str,
    ) -> Result<Viewer, Error> {
        let select = sql!(
            "SELECT accounts.* FROM credentials JOIN accounts ON id = account WHERE secret_hash = ? AND kind = ? AND expires > ?",
            secret_hash(secret),
            kind.as_str(),
            self.now(),
        );
        let row = select.optional(connection).await?.ok_or(Error::Unauthenticated)?;
        if let Some(url) = row.try_get::<Option<&str>, _>("issuer")? {
            let issuers = self.settings_in::<Issuer>(connection).await?;
            issuers.iter().find(|issuer| issuer.url == url).and_then(Issuer::sign_in).ok_or(Error::Unauthenticated)?;
            self.claims_in(connection, url, row.try_get("subject")?).await?.ok_or(Error::Unauthenticated)?;
        }
        self.viewer_of(connection, &row, secret_hash(secret)).await
    }

    async fn replace_password(&self, mut change: Change, by: &Viewer, hash: &str, deed: &str) -> Result<Secret, Error> {
        let account = by.account().ok_or(Error::Unauthenticated)?;
        require_live_credential(&mut change, by).await?;
        sql!("UPDATE accounts SET password_hash = ? WHERE id = ?", hash, account.0).run(&mut change).await?;
        sql!("DELETE FROM credentials WHERE account = ? AND kind <> 'token'", account.0).run(&mut change).await?;
        let session = self.issue(&mut change, account, CredentialKind::Session).await?;
        change.commit(by, vec![(Kind::Account, "password_set", deed.into())]).await?;
        Ok(session)
    }

    async fn token_rows(&self, connection: &mut AnyConnection, account: AccountId) -> Result<Vec<AnyRow>, Error> {
        sql!(
            "SELECT * FROM credentials WHERE account = ? AND kind = 'token' AND expires > ? ORDER BY created",
            account.0,
            self.now()
        )
        .rows(connection)
        .await
    }
}

async fn own_account(connection: &mut AnyConnection, by: &Viewer, name: &str) -> Result<AccountId, Error> {
    if by.name().is_some_and(|own| own != name) {
        return Err(Error::Forbidden("an account's tokens are its holder's alone".into()));
    }
    find_account(connection, name).await
}

/// Otherwise a request that was under way during a reset could win the account back with a new password or token.
async fn require_live_credential(change: &mut Change, by: &Viewer) -> Result<(), Error> {
    let Some(credential) = by.credential() else { return Ok(()) };
    let found = sql!("SELECT account FROM credentials WHERE secret_hash = ?", credential).optional(change).await?;
    found.map(drop).ok_or(Error::Unauthenticated)
}

fn token_id(secret_hash: &[u8]) -> String {
    hex::encode(secret_hash).chars().take(8).collect()
}
