//! A connection to either engine. Only this crate can send SQL over it.

use std::ops::{Deref, DerefMut};

use sqlx::{PgConnection, Postgres, Sqlite, SqliteConnection, pool::PoolConnection};

use crate::{Engine, Error};

/// Goes back to its pool when it is dropped.
// Boxed, because every future that holds a connection would otherwise grow by its size.
pub struct Connection(Box<Held>);

/// Is rolled back unless it is committed.
pub struct Transaction(pub(crate) Connection);

pub(crate) enum Held {
    Sqlite(PoolConnection<Sqlite>),
    SqliteTransaction(sqlx::Transaction<'static, Sqlite>),
    Postgres(PoolConnection<Postgres>),
    PostgresTransaction(sqlx::Transaction<'static, Postgres>),
}

/// The engine's own connection, for an operation that uses what only that engine has.
pub(crate) enum Driver<'a> {
    Sqlite(&'a mut SqliteConnection),
    Postgres(&'a mut PgConnection),
}

impl Connection {
    pub(crate) fn new(held: Held) -> Self {
        Self(Box::new(held))
    }

    pub(crate) fn driver(&mut self) -> Driver<'_> {
        match &mut *self.0 {
            Held::Sqlite(connection) => Driver::Sqlite(connection),
            Held::SqliteTransaction(transaction) => Driver::Sqlite(transaction),
            Held::Postgres(connection) => Driver::Postgres(connection),
            Held::PostgresTransaction(transaction) => Driver::Postgres(transaction),
        }
    }

    pub(crate) fn engine(&self) -> Engine {
        match *self.0 {
            Held::Sqlite(_) | Held::SqliteTransaction(_) => Engine::Sqlite,
            Held::Postgres(_) | Held::PostgresTransaction(_) => Engine::Postgres,
        }
    }
}

impl Transaction {
    /// When this returns `Ok`, the changes are on disk. After an error, nobody knows whether they are.
    pub async fn commit(self) -> Result<(), Error> {
        match *self.0.0 {
            Held::SqliteTransaction(transaction) => Ok(Box::pin(transaction.commit()).await?),
            Held::PostgresTransaction(transaction) => Ok(Box::pin(transaction.commit()).await?),
            // Each statement was committed by itself.
            Held::Sqlite(_) | Held::Postgres(_) => Ok(()),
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
