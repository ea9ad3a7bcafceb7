//! The rows that let someone in, and the MAC that each carries.

use whosent_evidence::{Hash, Timestamp};

use crate::{
    Connection, Error, Transaction,
    accounts::{self, AccountRow},
    roles::{self, RoleRow},
    sources::{self, KeyHolder},
    statement::sql,
};

/// What a row lets whom do. Its MAC covers all of this.
pub enum Terms {
    Password { account: AccountRow, hash: String },
    Role { account: AccountRow, role: RoleRow },
    Credential { account: AccountRow, kind: String, hash: Hash, expires: Timestamp },
    Key { hash: Hash, holder: KeyHolder },
}

/// A row as it is stored.
pub struct Claimed {
    pub terms: Terms,
    pub mac: Option<Hash>,
}

pub async fn all(connection: &mut Connection) -> Result<Vec<Claimed>, Error> {
    let mut all = Vec::new();
    for account in accounts::all(connection).await? {
        all.extend(account.password());
        all.extend(roles::claimed(connection, &account).await?);
    }
    all.extend(crate::credentials::all_claimed(connection).await?);
    all.extend(sources::all_claimed(connection).await?);
    Ok(all)
}

/// For a row that was stored before rows had MACs.
pub async fn set(transaction: &mut Transaction, terms: &Terms, mac: Hash) -> Result<(), Error> {
    let update = match terms {
        Terms::Password { account, .. } => sql!("UPDATE accounts SET password_mac = ? WHERE id = ?", mac, account.id),
        Terms::Credential { hash, .. } => sql!("UPDATE credentials SET mac = ? WHERE secret_hash = ?", mac, *hash),
        Terms::Key { hash, .. } => sql!("UPDATE sources SET mac = ? WHERE key_hash = ?", mac, *hash),
        Terms::Role { account, role } => sql!(
            "UPDATE roles SET mac = ? WHERE account = ? AND role = ?
            AND (SELECT name FROM logs WHERE id = log) IS NOT DISTINCT FROM ? AND held_until IS NOT DISTINCT FROM ?
            AND records_from IS NOT DISTINCT FROM ? AND records_to IS NOT DISTINCT FROM ? AND mapped = ?",
            mac,
            account.id,
            role.role.as_str(),
            role.system.as_deref(),
            role.until,
            role.period.from,
            role.period.to,
            role.is_mapped,
        ),
    };
    update.execute(transaction).await
}
