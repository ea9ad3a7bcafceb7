//! A connection to either engine. Only this crate can send SQL over it.

use std::ops::{Deref, DerefMut};

use sqlx::{PgConnection, Postgres, pool::PoolConnection};

use crate::{Engine, Error, engine::sqlite::Lease};

/// Goes back to its pool when it is dropped.
// Boxed, because every future that holds a connection would otherwise grow by its size.
pub struct Connection(Box<Held>);

/// Is rolled back unless it is committed.
pub struct Transaction(pub(crate) Connection);

pub(crate) enum Held {
    Sqlite(Lease),
    Postgres(PoolConnection<Postgres>),
    PostgresTransaction(sqlx::Transaction<'static, Postgres>),
}

/// The engine's own connection, for an operation that uses what only that engine has.
pub(crate) enum Driver<'a> {
    Sqlite(&'a Lease),
    Postgres(&'a mut PgConnection),
}

impl Connection {
    pub(crate) fn new(held: Held) -> Self {
        Self(Box::new(held))
    }

    pub(crate) fn driver(&mut self) -> Driver<'_> {
        match &mut *self.0 {
            Held::Sqlite(lease) => Driver::Sqlite(lease),
            Held::Postgres(connection) => Driver::Postgres(connection),
            Held::PostgresTransaction(transaction) => Driver::Postgres(transaction),
        }
    }

    pub(crate) fn engine(&self) -> Engine {
        match *self.0 {
            Held::Sqlite(_) => Engine::Sqlite,
            Held::Postgres(_) | Held::PostgresTransaction(_) => Engine::Postgres,
        }
    }
}

impl Transaction {
    /// When this returns `Ok`, the changes are on disk. After an error, nobody knows whether they are.
    pub async fn commit(self) -> Result<(), Error> {
        match *self.0.0 {
            Held::Sqlite(lease) => lease.execute("COMMIT").await,
            Held::PostgresTransaction(transaction) => Ok(Box::pin(transaction.commit()).await?),
            // Each statement was committed by itself.
            Held::Postgres(_) => Ok(()),
        }
    }
}

impl Deref for Transaction {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.0
    }
}

impl DerefMut for Transaction {
    fn deref_mut(&mut self) -> &mut Connection {
        &mut self.0
    }
}
