//! When each scheduled job is due, so that only one of several servers runs it.

use std::collections::BTreeMap;

use whosent_evidence::Timestamp;

use crate::{Connection, Error, Transaction, statement::sql};

/// Puts the job off to `leased_until`, if it is due now or later than `latest`. Returns whether it did.
pub async fn lease(
    transaction: &mut Transaction,
    name: &str,
    now: Timestamp,
    leased_until: Timestamp,
    latest: Timestamp,
) -> Result<bool, Error> {
    let claim = sql!(
        "INSERT INTO jobs (name, due) VALUES (?, ?)
         ON CONFLICT (name) DO UPDATE SET due = excluded.due WHERE jobs.due <= ? OR jobs.due > ?",
        name,
        leased_until,
        now,
        latest
    );
    Ok(claim.run(transaction).await? == 1)
}

pub async fn finish(transaction: &mut Transaction, name: &str, now: Timestamp, next: Timestamp) -> Result<(), Error> {
    sql!("UPDATE jobs SET due = ?, succeeded = ? WHERE name = ?", next, now, name).execute(transaction).await
}

/// When each job last ended well.
pub async fn last_successes(connection: &mut Connection) -> Result<BTreeMap<String, Timestamp>, Error> {
    let select = sql!("SELECT name, succeeded FROM jobs WHERE succeeded IS NOT NULL");
    select.all(connection, |row| Ok((row.get(0)?, row.get(1)?))).await.map(BTreeMap::from_iter)
}
