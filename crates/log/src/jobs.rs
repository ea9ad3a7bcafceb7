//! Lets one of several servers run a scheduled job.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use whosent_evidence::Timestamp;
use whosent_store as store;

use crate::{Error, Ledger};

/// A run that was cut short is repeated after this long.
const LEASE: TimeDelta = TimeDelta::minutes(10);

/// Runs `job` if it is due and nobody else has taken it. It is next due `every` after its end.
pub async fn run(
    ledger: &Ledger,
    name: &str,
    every: TimeDelta,
    job: impl Future<Output = Result<(), Error>>,
) -> Result<(), Error> {
    let now = ledger.now();
    let mut transaction = ledger.transaction().await?;
    // A turn that lies further off than it can was set by a wrong clock.
    let is_ours = store::jobs::lease(&mut transaction, name, now, now.plus(LEASE), now.plus(every + LEASE)).await?;
    transaction.commit().await?;
    if !is_ours {
        return Ok(());
    }
    job.await?;
    let mut transaction = ledger.transaction().await?;
    let now = ledger.now();
    store::jobs::finish(&mut transaction, name, now, now.plus(every)).await?;
    Ok(transaction.commit().await?)
}

/// When each job last ended well.
pub async fn last_successes(ledger: &Ledger) -> Result<BTreeMap<String, Timestamp>, Error> {
    Ok(store::jobs::last_successes(&mut ledger.connection().await?).await?)
}
