//! Counters of sign-in attempts. They are in the database, so that every server shares them.

use chrono::TimeDelta;
use sqlx::Row;

use crate::{Error, Ledger, store::sql};

impl Ledger {
    /// Adds `change` to a counter and returns its value. A counter starts again `window` after its first attempt.
    pub async fn count_attempts(&self, counter: &[&str], change: i64, window: TimeDelta) -> Result<i64, Error> {
        // People type passwords into the name field, so the name is not kept.
        let (counter, now) = (self.0.keys.identify(&[&["attempts"], counter].concat()), self.now());
        let mut transaction = self.0.database.write().await?;
        sql!("DELETE FROM sign_in_attempts WHERE expires <= ?", now).run(&mut transaction).await?;
        // In one transaction, two attempts could each hold an expired row that the other is about to count in.
        transaction.commit().await?;
        let mut transaction = self.0.database.write().await?;
        let upsert = sql!(
            "INSERT INTO sign_in_attempts VALUES (?, ?, ?) ON CONFLICT (counter)
             DO UPDATE SET attempts = sign_in_attempts.attempts + ? RETURNING attempts",
            counter,
            change.max(0),
            now.plus(window),
            change,
        );
        let attempts = upsert.one(&mut transaction).await?.try_get("attempts")?;
        transaction.commit().await?;
        Ok(attempts)
    }
}
