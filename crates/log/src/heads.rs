//! Reads logs' heads. Each function takes a connection of its own, so none may be called in a transaction.

use std::collections::BTreeMap;

use whosent_store as store;
use whosent_store::{Head, system_of};

use crate::{Error, Ledger};

/// The log of accounts, roles, systems and ingest keys.
pub const ADMIN_LOG: &str = "_admin";

/// Also true of its closed predecessors.
pub fn is_admin_log(log: &str) -> bool {
    system_of(log) == ADMIN_LOG
}

pub async fn named(ledger: &Ledger, name: &str) -> Result<Head, Error> {
    Ok(store::logs::named(&mut ledger.connection().await?, name).await?)
}

/// The open log of that system, if there is such a system.
pub async fn of_open_log(ledger: &Ledger, system: &str) -> Result<Option<Head>, Error> {
    all_open(ledger).await?.remove(system).transpose()
}

/// By name. A damaged head is an error of its own, so that it concerns only those who may know of that log.
pub async fn all(ledger: &Ledger) -> Result<BTreeMap<String, Result<Head, Error>>, Error> {
    let heads = store::logs::all(&mut ledger.connection().await?).await?;
    Ok(heads.into_iter().map(|(name, head)| (name, head.map_err(Error::from))).collect())
}

/// As [`all`], without the closed logs.
pub async fn all_open(ledger: &Ledger) -> Result<BTreeMap<String, Result<Head, Error>>, Error> {
    let mut heads = all(ledger).await?;
    heads.retain(|name, _| system_of(name) == name);
    Ok(heads)
}

/// Every log of that log's system, the open one first.
pub async fn of_system(ledger: &Ledger, head: &Head) -> Result<Vec<Head>, Error> {
    Ok(store::logs::of_system(&mut ledger.connection().await?, head).await?)
}
