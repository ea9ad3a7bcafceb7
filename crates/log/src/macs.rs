//! Keeps someone who can write to the database, and has no key, from making up a password, role, session or key.

use serde_json::json;
use whosent_evidence::Hash;
use whosent_store::{
    self as store, Database,
    accounts::AccountRow,
    macs::{Claimed, Terms},
};

use crate::{Error, Keys, Ledger};

pub fn of(keys: &Keys, terms: &Terms) -> Hash {
    // With the whole identity, a role does not follow an account that is pointed at someone else.
    let whose = |account: &AccountRow| json!([account.id, account.name, account.issuer, account.subject]);
    let covered = match terms {
        Terms::Password { account, hash } => json!(["password", whose(account), hash]),
        Terms::Role { account, role } => {
            let times = [role.period.from, role.period.to, role.until].map(|time| time.map(|time| time.micros()));
            json!(["role", whose(account), role.role, role.system, times, role.is_mapped])
        }
        Terms::Credential { account, kind, hash, expires } => {
            json!(["credential", whose(account), kind, hash, expires.micros()])
        }
        Terms::Key { hash, holder } => {
            json!(["key", hash, holder.system, holder.source, holder.person.as_ref().map(|person| person.identity())])
        }
    };
    keys.identify(&["mac", &covered.to_string()])
}

/// `None` unless Whosent wrote the row.
pub fn verified(keys: &Keys, row: Claimed) -> Option<Terms> {
    is_genuine(keys, &row).then_some(row.terms)
}

/// The rows that Whosent did not write, in words.
pub(crate) async fn forged(ledger: &Ledger) -> Result<Vec<String>, Error> {
    let mut rows = store::macs::all(&mut ledger.database().snapshot().await?).await?;
    rows.retain(|row| !is_genuine(ledger.keys(), row));
    let in_words = |row: Claimed| match row.terms {
        Terms::Password { account, .. } => format!("the password of {}", account.name),
        Terms::Role { account, role } => format!("the role of {} as {}", account.name, role.role),
        Terms::Credential { account, kind, .. } => format!("one {kind} of {}", account.name),
        Terms::Key { holder, .. } => format!("the ingest key of the source {} of {}", holder.source, holder.system),
    };
    Ok(rows.into_iter().map(in_words).collect())
}

/// What a database whose rows have MACs knows the keys by. A flag in its place could be set back, to have forged rows
/// adopted. The fingerprint from before MACs cannot, since it is gone from the database and is computed from secrets.
pub(crate) fn fingerprint(keys: &Keys) -> Hash {
    keys.identify(&["fingerprint", &keys.fingerprint.to_string()])
}

/// Gives MACs to the rows of a database from before them.
pub(crate) async fn adopt_rows(database: &Database, keys: &Keys) -> Result<(), Error> {
    let mut transaction = database.write().await?;
    if store::installation::replace_fingerprint(&mut transaction, keys.fingerprint, fingerprint(keys)).await? {
        for row in store::macs::all(&mut transaction).await? {
            store::macs::set(&mut transaction, &row.terms, of(keys, &row.terms)).await?;
        }
    }
    Ok(transaction.commit().await?)
}

fn is_genuine(keys: &Keys, row: &Claimed) -> bool {
    // Hashing both sides keeps the time of the comparison from telling anything of the right MAC.
    row.mac.is_some_and(|mac| Hash::of(&[&mac.0]) == Hash::of(&[&of(keys, &row.terms).0]))
}
