//! Stores settings encrypted. That hides their secrets, and keeps someone who can write to the database, and has no
//! key, from adding an issuer or a command.

pub(crate) mod anchor;
pub(crate) mod gateway_rules;
pub(crate) mod sign_in_rules;

use serde::{Serialize, de::DeserializeOwned};
use whosent_evidence::Hash;
use whosent_store as store;
use whosent_store::{Connection, Transaction};

use crate::{Error, Ledger};

pub trait Setting: Serialize + DeserializeOwned + Send + Sync {
    const KIND: &str;

    /// Tells it from the others of its kind.
    fn key(&self) -> String;
}

/// For the server's own use, secrets included.
pub async fn all<T: Setting>(ledger: &Ledger) -> Result<Vec<T>, Error> {
    all_in(ledger, &mut ledger.connection().await?).await
}

pub async fn all_in<T: Setting>(ledger: &Ledger, connection: &mut Connection) -> Result<Vec<T>, Error> {
    store::settings::all(connection, T::KIND).await?.iter().map(|(key, sealed)| unseal(ledger, key, sealed)).collect()
}

/// For the server's own use, secrets included.
pub async fn find<T: Setting>(ledger: &Ledger, key: &str) -> Result<Option<T>, Error> {
    find_in(ledger, &mut ledger.connection().await?, key).await
}

pub async fn find_in<T: Setting>(ledger: &Ledger, connection: &mut Connection, key: &str) -> Result<Option<T>, Error> {
    store::settings::find(connection, T::KIND, key).await?.map(|sealed| unseal(ledger, key, &sealed)).transpose()
}

pub async fn save<T: Setting>(ledger: &Ledger, change: &mut Transaction, setting: &T) -> Result<(), Error> {
    let key = setting.key();
    Ok(store::settings::save(change, T::KIND, &key, ledger.keys().seal(setting, place(T::KIND, &key))?).await?)
}

fn unseal<T: Setting>(ledger: &Ledger, key: &str, sealed: &[u8]) -> Result<T, Error> {
    let setting = ledger.keys().unseal(sealed, place(T::KIND, key));
    setting.ok_or_else(|| Error::Damaged(format!("the {} \"{key}\" was altered", T::KIND)))
}

fn place(kind: &str, key: &str) -> Hash {
    Hash::of(&[format!("setting/{kind}/{key}").as_bytes()])
}
