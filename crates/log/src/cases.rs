//! The present state of what a record began, such as a grant or a hold.

use std::collections::HashSet;

use serde::{Serialize, de::DeserializeOwned};
use whosent_evidence::{Declaration, Hash, Kind, SampleDraw};
use whosent_store as store;
use whosent_store::{Connection, Head, LogId, Transaction, cases::Which};

use crate::{Error, Ledger};

/// The present state of something that a record began, such as a grant. It is stored encrypted, under that record's
/// index, and each change to it is a further record.
pub trait Case: Serialize + DeserializeOwned + Send + Sync {
    const KIND: Kind;
}

/// Which logs have cases of which kinds. It spares a page about many systems a query for each.
pub struct Presence(HashSet<(LogId, String)>);

impl Presence {
    pub async fn load(ledger: &Ledger) -> Result<Self, Error> {
        Ok(Self(store::cases::kinds_by_log(&mut ledger.connection().await?).await?))
    }

    pub fn has(&self, log: &Head, kind: Kind) -> bool {
        self.0.contains(&(log.id, kind.to_string()))
    }
}

/// As [`all`], on a connection of its own.
pub async fn load<T: Case>(ledger: &Ledger, log: LogId) -> Result<Vec<(u64, T)>, Error> {
    all(ledger, &mut ledger.connection().await?, log).await
}

/// Newest first, each with the index of the record that began it.
pub async fn all<T: Case>(ledger: &Ledger, connection: &mut Connection, log: LogId) -> Result<Vec<(u64, T)>, Error> {
    select(ledger, connection, log, Which::All).await
}

pub async fn newest<T: Case>(
    ledger: &Ledger,
    connection: &mut Connection,
    log: LogId,
) -> Result<Option<(u64, T)>, Error> {
    Ok(select(ledger, connection, log, Which::Newest).await?.pop())
}

/// The one that the record at `index` began.
pub async fn at<T: Case>(
    ledger: &Ledger,
    connection: &mut Connection,
    log: LogId,
    index: u64,
) -> Result<Option<T>, Error> {
    Ok(select(ledger, connection, log, Which::At(index)).await?.pop().map(|(_, case)| case))
}

pub async fn save<T: Case>(
    ledger: &Ledger,
    transaction: &mut Transaction,
    log: LogId,
    index: u64,
    case: &T,
) -> Result<(), Error> {
    let sealed = ledger.keys().seal(case, place::<T>(log, index))?;
    Ok(store::cases::save(transaction, log, T::KIND, index, sealed).await?)
}

impl Case for Declaration {
    const KIND: Kind = Kind::Declaration;
}

impl Case for SampleDraw {
    const KIND: Kind = Kind::Sample;
}

async fn select<T: Case>(
    ledger: &Ledger,
    connection: &mut Connection,
    log: LogId,
    which: Which,
) -> Result<Vec<(u64, T)>, Error> {
    let open = |(index, sealed): (u64, Vec<u8>)| {
        let case = ledger.keys().unseal(&sealed, place::<T>(log, index));
        Ok((index, case.ok_or_else(|| Error::Damaged(format!("the {} of record {index} was altered", T::KIND)))?))
    };
    store::cases::select(connection, log, T::KIND, which).await?.into_iter().map(open).collect()
}

/// Binds what is encrypted to its row, so that it cannot be moved to another.
fn place<T: Case>(log: LogId, index: u64) -> Hash {
    Hash::of(&[format!("case/{}/{log}/{index}", T::KIND).as_bytes()])
}
