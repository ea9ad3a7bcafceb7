//! What an account chooses for itself. It is stored encrypted, and goes when the account does.

use serde::{Serialize, de::DeserializeOwned};
use whosent_evidence::Hash;
use whosent_store::{self as store, AccountId, Connection, Transaction};

use crate::{Error, Ledger};

pub trait Preference: Default + Serialize + DeserializeOwned + Send + Sync {
    const KIND: &str;
}

pub async fn of<T: Preference>(ledger: &Ledger, account: AccountId) -> Result<T, Error> {
    read(ledger, &mut ledger.connection().await?, account).await
}

/// Loses no change that another tab makes meanwhile.
pub async fn change<T: Preference>(
    ledger: &Ledger,
    account: AccountId,
    change: impl FnOnce(&mut T) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut transaction = ledger.transaction().await?;
    store::preferences::lock(&mut transaction, account).await?;
    let mut preference = read(ledger, &mut transaction, account).await?;
    change(&mut preference)?;
    save(ledger, &mut transaction, account, &preference).await?;
    Ok(transaction.commit().await?)
}

pub async fn save<T: Preference>(
    ledger: &Ledger,
    transaction: &mut Transaction,
    account: AccountId,
    preference: &T,
) -> Result<(), Error> {
    let sealed = ledger.keys().seal(preference, place::<T>(account))?;
    Ok(store::preferences::save(transaction, account, T::KIND, sealed).await?)
}

/// One that was altered counts as deleted, so that it stops neither an erasure nor the messages to others.
pub async fn read<T: Preference>(ledger: &Ledger, connection: &mut Connection, account: AccountId) -> Result<T, Error> {
    let sealed = store::preferences::find(connection, account, T::KIND).await?;
    Ok(sealed.and_then(|sealed| ledger.keys().unseal(&sealed, place::<T>(account))).unwrap_or_default())
}

fn place<T: Preference>(account: AccountId) -> Hash {
    Hash::of(&[format!("preference/{}/{}", T::KIND, account.number()).as_bytes()])
}
