//! What a sign-in or an OAuth flow must remember for a while. It is in the database, so that every server shares it.

use serde::{Serialize, de::DeserializeOwned};
use sqlx::Row;
use whosent_evidence::{Hash, Timestamp};

use crate::{
    Error, Ledger, Secret,
    store::{Sql, sql},
};

pub trait Ticket: Serialize + DeserializeOwned + Send + Sync {
    /// One lower-case word.
    const KIND: &str;
}

impl Ledger {
    /// Returns the secret that redeems it.
    pub async fn issue_ticket<T: Ticket>(&self, ticket: &T, until: Timestamp) -> Result<Secret, Error> {
        let secret = Secret::new(T::KIND)?;
        self.keep_ticket(secret.expose(), ticket, until).await?;
        Ok(secret)
    }

    pub async fn keep_ticket<T: Ticket>(&self, key: &str, ticket: &T, until: Timestamp) -> Result<(), Error> {
        let place = self.ticket_place::<T>(key);
        let upsert = sql!(
            "INSERT INTO tickets VALUES (?, ?, ?) ON CONFLICT (place)
             DO UPDATE SET sealed = excluded.sealed, expires = excluded.expires",
            place,
            self.0.keys.seal(ticket, place)?,
            until,
        );
        let mut transaction = self.0.database.write().await?;
        sql!("DELETE FROM tickets WHERE expires <= ?", self.now()).run(&mut transaction).await?;
        upsert.run(&mut transaction).await?;
        Ok(transaction.commit().await?)
    }

    pub async fn ticket<T: Ticket>(&self, key: &str) -> Result<Option<T>, Error> {
        let (place, connection) = (self.ticket_place::<T>(key), &mut *self.0.database.read().await?);
        let row = sql!("SELECT sealed FROM tickets").then(self.unexpired(place)).optional(connection).await?;
        Ok(row.and_then(|row| self.0.keys.unseal(row.try_get("sealed").ok()?, place)))
    }

    /// Of several who redeem one ticket at once, only one gets it.
    pub async fn redeem_ticket<T: Ticket>(&self, key: &str) -> Result<Option<T>, Error> {
        // A made-up secret must not cost a write.
        let Some(ticket) = self.ticket(key).await? else { return Ok(None) };
        let mut transaction = self.0.database.write().await?;
        let delete = sql!("DELETE FROM tickets").then(self.unexpired(self.ticket_place::<T>(key)));
        let is_first = delete.run(&mut transaction).await? == 1;
        transaction.commit().await?;
        Ok(is_first.then_some(ticket))
    }

    fn ticket_place<T: Ticket>(&self, key: &str) -> Hash {
        self.0.keys.identify(&["ticket", T::KIND, key])
    }

    fn unexpired(&self, place: Hash) -> Sql {
        sql!(" WHERE place = ? AND expires > ?", place, self.now())
    }
}
