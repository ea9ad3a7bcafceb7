//! What a sign-in, an OAuth flow or the gateway must remember for a while. It is in the database, so that every server
//! shares it.

use serde::{Serialize, de::DeserializeOwned};
use whosent_evidence::{Hash, Timestamp};
use whosent_store as store;
use whosent_store::{Connection, Transaction};

use crate::{Error, Ledger, secret::Secret};

pub trait Ticket: Serialize + DeserializeOwned + Send + Sync {
    /// One lower-case word.
    const KIND: &str;
}

/// Returns the secret that redeems it.
pub async fn issue<T: Ticket>(ledger: &Ledger, ticket: &T, until: Timestamp) -> Result<Secret, Error> {
    let secret = Secret::new(T::KIND)?;
    keep(ledger, secret.expose(), ticket, until).await?;
    Ok(secret)
}

pub async fn keep<T: Ticket>(ledger: &Ledger, key: &str, ticket: &T, until: Timestamp) -> Result<(), Error> {
    let mut transaction = ledger.transaction().await?;
    store::tickets::delete_expired(&mut transaction, ledger.now()).await?;
    keep_in(ledger, &mut transaction, key, ticket, until).await?;
    Ok(transaction.commit().await?)
}

pub async fn find<T: Ticket>(ledger: &Ledger, key: &str) -> Result<Option<T>, Error> {
    find_in(ledger, &mut ledger.connection().await?, key).await
}

/// Of several who redeem one ticket at once, only one gets it.
pub async fn redeem<T: Ticket>(ledger: &Ledger, key: &str) -> Result<Option<T>, Error> {
    // A made-up secret must not cost a write.
    let Some(ticket) = find(ledger, key).await? else { return Ok(None) };
    let mut transaction = ledger.transaction().await?;
    let is_first = store::tickets::take(&mut transaction, place_of::<T>(ledger, key), ledger.now()).await?;
    transaction.commit().await?;
    Ok(is_first.then_some(ticket))
}

/// Changes a ticket, or makes or drops it, and loses no change that another makes meanwhile. `change` may run again.
pub async fn change<T: Ticket, Answer>(
    ledger: &Ledger,
    key: &str,
    until: Timestamp,
    mut change: impl FnMut(&mut Option<T>) -> Answer,
) -> Result<Answer, Error> {
    let place = place_of::<T>(ledger, key);
    loop {
        let mut transaction = ledger.transaction().await?;
        store::tickets::delete_expired(&mut transaction, ledger.now()).await?;
        let before = store::tickets::find(&mut transaction, &[place], Timestamp::MIN).await?.pop().flatten();
        let mut ticket = before.as_ref().and_then(|sealed| ledger.keys().unseal(sealed, place));
        let answer = change(&mut ticket);
        let after = ticket.map(|ticket| ledger.keys().seal(&ticket, place)).transpose()?;
        if store::tickets::swap(&mut transaction, place, before, after, until).await? {
            transaction.commit().await?;
            return Ok(answer);
        }
    }
}

/// For a value that someone else keeps. They cannot read it, and it opens only for the same `holder`.
pub fn seal_for(ledger: &Ledger, holder: &str, value: &str) -> Result<String, Error> {
    let sealed = ledger.keys().seal(&value, ledger.keys().identify(&["held by", holder]))?;
    Ok(hex::encode(sealed))
}

pub fn unseal_for(ledger: &Ledger, holder: &str, sealed: &str) -> Option<String> {
    let sealed = hex::decode(sealed).ok()?;
    ledger.keys().unseal(&sealed, ledger.keys().identify(&["held by", holder]))
}

/// In the order of `keys`.
pub async fn find_all<T: Ticket>(ledger: &Ledger, keys: &[String]) -> Result<Vec<Option<T>>, Error> {
    let places: Vec<Hash> = keys.iter().map(|key| place_of::<T>(ledger, key)).collect();
    let found = store::tickets::find(&mut ledger.connection().await?, &places, ledger.now()).await?;
    Ok(found.into_iter().zip(places).map(|(sealed, place)| ledger.keys().unseal(&sealed?, place)).collect())
}

pub async fn find_in<T: Ticket>(ledger: &Ledger, connection: &mut Connection, key: &str) -> Result<Option<T>, Error> {
    let place = place_of::<T>(ledger, key);
    let sealed = store::tickets::find(connection, &[place], ledger.now()).await?.pop().flatten();
    Ok(sealed.and_then(|sealed| ledger.keys().unseal(&sealed, place)))
}

pub async fn keep_in<T: Ticket>(
    ledger: &Ledger,
    transaction: &mut Transaction,
    key: &str,
    ticket: &T,
    until: Timestamp,
) -> Result<(), Error> {
    let place = place_of::<T>(ledger, key);
    Ok(store::tickets::save(transaction, place, ledger.keys().seal(ticket, place)?, until).await?)
}

pub async fn delete_in<T: Ticket>(ledger: &Ledger, transaction: &mut Transaction, key: &str) -> Result<(), Error> {
    Ok(store::tickets::take(transaction, place_of::<T>(ledger, key), Timestamp::MIN).await.map(drop)?)
}

fn place_of<T: Ticket>(ledger: &Ledger, key: &str) -> Hash {
    ledger.keys().identify(&["ticket", T::KIND, key])
}
