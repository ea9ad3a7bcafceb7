//! What a sign-in, an OAuth flow or the gateway must remember for a while. It is in the database, so that every server
//! shares it.

use std::collections::HashMap;

use serde::{Serialize, de::DeserializeOwned};
use sqlx::{AnyConnection, Row};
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
        let mut transaction = self.0.database.write().await?;
        sql!("DELETE FROM tickets WHERE expires <= ?", self.now()).run(&mut transaction).await?;
        self.keep_ticket_in(&mut transaction, key, ticket, until).await?;
        Ok(transaction.commit().await?)
    }

    pub async fn ticket<T: Ticket>(&self, key: &str) -> Result<Option<T>, Error> {
        self.ticket_in(&mut *self.0.database.read().await?, key).await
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

    /// Changes a ticket, or makes or drops it, and loses no change that another makes meanwhile. `change` may run again.
    pub async fn change_ticket<T: Ticket, Answer>(
        &self,
        key: &str,
        until: Timestamp,
        mut change: impl FnMut(&mut Option<T>) -> Answer,
    ) -> Result<Answer, Error> {
        let place = self.ticket_place::<T>(key);
        loop {
            let mut transaction = self.0.database.write().await?;
            sql!("DELETE FROM tickets WHERE expires <= ?", self.now()).run(&mut transaction).await?;
            let row = sql!("SELECT sealed FROM tickets WHERE place = ?", place).optional(&mut transaction).await?;
            let before: Option<Vec<u8>> = row.map(|row| row.try_get("sealed")).transpose()?;
            let mut ticket = before.as_ref().and_then(|sealed| self.0.keys.unseal(sealed, place));
            let answer = change(&mut ticket);
            let after = ticket.map(|ticket| self.0.keys.seal(&ticket, place)).transpose()?;
            let unchanged = |sealed: Vec<u8>| sql!(" WHERE place = ? AND sealed = ?", place, sealed);
            let write = match (before, after) {
                (None, None) => return Ok(answer),
                (None, Some(after)) => {
                    sql!("INSERT INTO tickets VALUES (?, ?, ?) ON CONFLICT DO NOTHING", place, after, until)
                }
                (Some(before), None) => sql!("DELETE FROM tickets").then(unchanged(before)),
                (Some(before), Some(after)) => {
                    sql!("UPDATE tickets SET sealed = ?, expires = ?", after, until).then(unchanged(before))
                }
            };
            if write.run(&mut transaction).await? == 1 {
                transaction.commit().await?;
                return Ok(answer);
            }
        }
    }

    /// For a value that someone else keeps. They cannot read it, and it opens only for the same `holder`.
    pub fn seal_for(&self, holder: &str, value: &str) -> Result<String, Error> {
        let sealed = self.0.keys.seal(&value, self.0.keys.identify(&["held by", holder]))?;
        Ok(hex::encode(sealed))
    }

    pub fn unseal_for(&self, holder: &str, sealed: &str) -> Option<String> {
        let sealed = hex::decode(sealed).ok()?;
        self.0.keys.unseal(&sealed, self.0.keys.identify(&["held by", holder]))
    }

    /// In the order of `keys`.
    pub(crate) async fn tickets<T: Ticket>(&self, keys: &[String]) -> Result<Vec<Option<T>>, Error> {
        let places: Vec<Hash> = keys.iter().map(|key| self.ticket_place::<T>(key)).collect();
        let select = sql!("SELECT place, sealed FROM tickets WHERE expires > ? AND place IN ", self.now());
        let rows = select.then(Sql::list(places.iter().copied())).rows(&mut *self.0.database.read().await?).await?;
        let mut found = HashMap::<Vec<u8>, Vec<u8>>::new();
        for row in rows {
            found.insert(row.try_get("place")?, row.try_get("sealed")?);
        }
        Ok(places.into_iter().map(|place| self.0.keys.unseal(found.get(&place.0[..])?, place)).collect())
    }

    pub(crate) async fn ticket_in<T: Ticket>(
        &self,
        connection: &mut AnyConnection,
        key: &str,
    ) -> Result<Option<T>, Error> {
        let place = self.ticket_place::<T>(key);
        let row = sql!("SELECT sealed FROM tickets").then(self.unexpired(place)).optional(connection).await?;
        Ok(row.and_then(|row| self.0.keys.unseal(row.try_get("sealed").ok()?, place)))
    }

    pub(crate) async fn keep_ticket_in<T: Ticket>(
        &self,
        transaction: &mut AnyConnection,
        key: &str,
        ticket: &T,
        until: Timestamp,
    ) -> Result<(), Error> {
        let place = self.ticket_place::<T>(key);
        let upsert = sql!(
            "INSERT INTO tickets VALUES (?, ?, ?) ON CONFLICT (place)
             DO UPDATE SET sealed = excluded.sealed, expires = excluded.expires",
            place,
            self.0.keys.seal(ticket, place)?,
            until,
        );
        upsert.run(transaction).await.map(drop)
    }

    pub(crate) async fn drop_ticket_in<T: Ticket>(
        &self,
        transaction: &mut AnyConnection,
        key: &str,
    ) -> Result<(), Error> {
        sql!("DELETE FROM tickets WHERE place = ?", self.ticket_place::<T>(key)).run(transaction).await.map(drop)
    }

    fn ticket_place<T: Ticket>(&self, key: &str) -> Hash {
        self.0.keys.identify(&["ticket", T::KIND, key])
    }

    fn unexpired(&self, place: Hash) -> Sql {
        sql!(" WHERE place = ? AND expires > ?", place, self.now())
    }
}
