//! Lets one of several servers run a scheduled job.

use chrono::TimeDelta;

use crate::{Error, Ledger, store::sql};

/// A run that was cut short is repeated after this long.
const LEASE: TimeDelta = TimeDelta::minutes(10);

impl Ledger {
    /// Runs `job` if it is due and nobody else has taken it. It is next due `every` after its end.
    pub async fn run_job(
        &self,
        name: &str,
        every: TimeDelta,
        job: impl Future<Output = Result<(), Error>>,
    ) -> Result<(), Error> {
        let (now, mut transaction) = (self.now(), self.0.database.write().await?);
        // A turn that lies further off than it can was set by a wrong clock.
        let claim = sql!(
            "INSERT INTO jobs (name, due) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET due = excluded.due WHERE jobs.due <= ? OR jobs.due > ?",
            name,
            now.plus(LEASE),
            now,
            now.plus(every + LEASE)
        );
        let is_ours = claim.run(&mut transaction).await? == 1;
        transaction.commit().await?;
        if !is_ours {
            return Ok(());
        }
        job.await?;
        let mut transaction = self.0.database.write().await?;
        let now = self.now();
        sql!("UPDATE jobs SET due = ?, succeeded = ? WHERE name = ?", now.plus(every), now, name)
            .run(&mut transaction)
            .await?;
        Ok(transaction.commit().await?)
    }
}
