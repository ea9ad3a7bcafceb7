//! Lets one of several servers run a scheduled job.

use chrono::TimeDelta;

use crate::{Error, Ledger, store::sql};

impl Ledger {
    /// Whether the job is due and the caller's to run. Nobody gets it again until `every` has passed.
    pub async fn take_job(&self, name: &str, every: TimeDelta) -> Result<bool, Error> {
        let (now, mut transaction) = (self.now(), self.0.database.write().await?);
        // A turn that lies further off than it can was set by a wrong clock.
        let claim = sql!(
            "INSERT INTO jobs VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET due = excluded.due WHERE jobs.due <= ? OR jobs.due > ?",
            name,
            now.plus(every),
            now,
            now.plus(every * 2)
        );
        let is_ours = claim.run(&mut transaction).await? == 1;
        transaction.commit().await?;
        Ok(is_ours)
    }
}
