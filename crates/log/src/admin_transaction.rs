//! A change to systems, keys, accounts or settings, which commits together with its records in `_admin`.

use std::ops::{Deref, DerefMut};

use whosent_store::{LogId, Transaction};

use crate::{
    Error, Ledger,
    actor::Actor,
    append::LockedLog,
    entry::{Deed, Entry},
    heads::ADMIN_LOG,
};

/// A transaction that commits with the records of what it did. It holds the lock of `_admin`, so changes take turns.
pub struct AdminTransaction {
    ledger: Ledger,
    transaction: Transaction,
    log: LockedLog,
}

impl AdminTransaction {
    pub async fn begin(ledger: &Ledger) -> Result<Self, Error> {
        let mut transaction = ledger.transaction().await?;
        let log = LockedLog::lock(ledger, &mut transaction, ADMIN_LOG).await?;
        Ok(Self { ledger: ledger.clone(), transaction, log })
    }

    pub fn log_id(&self) -> LogId {
        self.log.head().id
    }

    /// The index that its first record will have.
    pub fn next_index(&self) -> u64 {
        self.log.head().checkpoint.size
    }

    pub async fn commit(self, by: &Actor, deeds: Vec<Deed>) -> Result<(), Error> {
        let entry = |(kind, change, deed): Deed| Entry::own(kind, change, by, &deed, self.ledger.keys());
        let entries = deeds.into_iter().map(entry).collect::<Result<_, _>>()?;
        self.log.commit(self.transaction, entries).await.map(drop)
    }
}

impl Deref for AdminTransaction {
    type Target = Transaction;

    fn deref(&self) -> &Transaction {
        &self.transaction
    }
}

impl DerefMut for AdminTransaction {
    fn deref_mut(&mut self) -> &mut Transaction {
        &mut self.transaction
    }
}
