//! Counters of sign-in attempts. They are in the database, so that every server shares them.

use chrono::TimeDelta;
use whosent_evidence::Hash;
use whosent_log::{Error, Ledger};
use whosent_store as store;

pub async fn value(ledger: &Ledger, counter: &[&str]) -> Result<i64, Error> {
    Ok(store::sign_in_attempts::value(&mut ledger.connection().await?, key_of(ledger, counter), ledger.now()).await?)
}

/// Adds `change` to a counter and returns its value. A counter starts again `window` after its first attempt.
pub async fn count(ledger: &Ledger, counter: &[&str], change: i64, window: TimeDelta) -> Result<i64, Error> {
    let counter = key_of(ledger, counter);
    let now = ledger.now();
    let mut transaction = ledger.transaction().await?;
    store::sign_in_attempts::delete_expired(&mut transaction, now).await?;
    // In one transaction, two attempts could each hold an expired row that the other is about to count in.
    transaction.commit().await?;
    let mut transaction = ledger.transaction().await?;
    let attempts = store::sign_in_attempts::add(&mut transaction, counter, change, now.plus(window)).await?;
    transaction.commit().await?;
    Ok(attempts)
}

/// People type passwords into the name field, so the name is not kept.
fn key_of(ledger: &Ledger, counter: &[&str]) -> Hash {
    ledger.keys().identify(&[&["attempts"], counter].concat())
}
