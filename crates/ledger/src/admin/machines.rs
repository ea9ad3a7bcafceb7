//! A team member's own ingest key. Their machine makes it, and they hand in only its hash.

use whosent_evidence::{Hash, Kind};

use super::Change;
use crate::{ADMIN_LOG, Error, Head, Ledger, Viewer, store::sql};

const MAX_MACHINES: i64 = 50;

impl Ledger {
    /// The systems that the viewer may connect a machine to.
    pub async fn connectable(&self, by: &Viewer) -> Result<Vec<Head>, Error> {
        let mut heads = Head::open_ones(&mut *self.0.database.read().await?).await?;
        heads.retain(|name, _| name != ADMIN_LOG && by.is_member_of(name));
        heads.into_values().collect()
    }

    /// The key then writes to that system in the viewer's name alone.
    pub async fn connect_machine(&self, by: &Viewer, system: &str, key_hash: Hash) -> Result<(), Error> {
        by.require_role_in(system)?;
        let head = self.connectable(by).await?.into_iter().find(|head| head.name == system);
        let ((head, account), person) = head
            .zip(by.account())
            .zip(by.person())
            .ok_or_else(|| Error::Forbidden("this needs the member role".into()))?;
        // Every reader sees a source's name, so it says nothing of the person or their machine.
        let name = format!("machine-{:.12}", key_hash.to_string());
        let mut change = Change::begin(self).await?;
        let count = sql!("SELECT COUNT(*) FROM sources WHERE account = ? AND key_hash IS NOT NULL", account.0);
        if sqlx::Row::try_get::<i64, _>(&count.one(&mut change).await?, 0)? >= MAX_MACHINES {
            return Err(Error::Conflict(format!(
                "you have {MAX_MACHINES} machines connected; ask an admin to revoke some"
            )));
        }
        let insert = sql!(
            "INSERT INTO sources (log, name, key_hash, subject, issuer, account, created) VALUES (?, ?, ?, ?, ?, ?, ?)
             ON CONFLICT DO NOTHING",
            head.id,
            name.as_str(),
            key_hash,
            person.subject.as_str(),
            person.issuer.as_deref(),
            account.0,
            self.now(),
        );
        if insert.run(&mut change).await? == 0 {
            return Err(Error::Conflict("that link has been used; run `whosent connect` again".into()));
        }
        change
            .commit(
                by,
                vec![(
                    Kind::Source,
                    "issued",
                    format!("connected a machine of theirs to {system}, as the source {name}"),
                )],
            )
            .await
    }
}
