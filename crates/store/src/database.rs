//! Opens a database of either engine, and hands out its connections.
//!
//! The drivers' futures are large. They are boxed here, so that the futures of all callers stay small.

use std::{path::Path, time::Duration};

use crate::{
    Connection, Engine, Error, Transaction,
    connection::Held,
    engine::{
        Pools, postgres,
        sqlite::{self, SQLITE_FILE},
    },
    statement::sql,
};

const PING_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Database(Backend);

enum Backend {
    Sqlite(Pools<sqlx::Sqlite>),
    Postgres(Pools<sqlx::Postgres>),
}

impl Database {
    /// Sets an empty database up, and brings an old one up to date. With no `url`, it is a file in the folder `data`.
    pub async fn open(url: Option<&str>, data: &Path) -> Result<Self, Error> {
        Self::connect(url, data, true).await
    }

    /// Unless `may_set_up`, this creates no file and no table where there is none.
    pub async fn connect(url: Option<&str>, data: &Path, may_set_up: bool) -> Result<Self, Error> {
        Ok(Self(match url.map(|url| (url.split(':').next().unwrap_or_default(), url)) {
            None => Backend::Sqlite(Box::pin(sqlite::open(&data.join(SQLITE_FILE), may_set_up)).await?),
            Some(("sqlite", url)) => Backend::Sqlite(Box::pin(sqlite::open(&sqlite::file_in(url)?, may_set_up)).await?),
            Some(("postgres" | "postgresql", url)) => {
                Backend::Postgres(Box::pin(postgres::open(url, may_set_up)).await?)
            }
            Some(_) => return Err(Error::Setup("the database URL must start with postgres:// or sqlite://".into())),
        }))
    }

    pub fn engine(&self) -> Engine {
        match self.0 {
            Backend::Sqlite(_) => Engine::Sqlite,
            Backend::Postgres(_) => Engine::Postgres,
        }
    }

    pub async fn read(&self) -> Result<Connection, Error> {
        Ok(Connection::new(match &self.0 {
            Backend::Sqlite(pools) => Held::Sqlite(Box::pin(pools.readers.acquire()).await?),
            Backend::Postgres(pools) => Held::Postgres(Box::pin(pools.readers.acquire()).await?),
        }))
    }

    /// Sees every table as it stood at one moment, and holds up no write.
    pub async fn snapshot(&self) -> Result<Connection, Error> {
        Ok(Connection::new(match &self.0 {
            Backend::Sqlite(pools) => Held::SqliteTransaction(Box::pin(pools.readers.begin()).await?),
            Backend::Postgres(pools) => {
                Held::PostgresTransaction(Box::pin(pools.readers.begin_with(postgres::BEGIN_SNAPSHOT)).await?)
            }
        }))
    }

    /// On SQLite this already holds the only write lock. On PostgreSQL, rows are locked as they are read.
    pub async fn write(&self) -> Result<Transaction, Error> {
        Ok(Transaction(Connection::new(match &self.0 {
            Backend::Sqlite(pools) => {
                Held::SqliteTransaction(Box::pin(pools.writers.begin_with(sqlite::BEGIN_WRITE)).await?)
            }
            Backend::Postgres(pools) => Held::PostgresTransaction(Box::pin(pools.writers.begin()).await?),
        })))
    }

    /// As [`Self::write`], for filling a new file that nobody else has open.
    pub async fn write_in_bulk(&self) -> Result<Transaction, Error> {
        match &self.0 {
            Backend::Sqlite(pools) => {
                Ok(Transaction(Connection::new(Held::SqliteTransaction(Box::pin(sqlite::begin_bulk(pools)).await?))))
            }
            Backend::Postgres(_) => self.write().await,
        }
    }

    /// Leaves no deleted bytes in SQLite's files. Writers wait meanwhile. Returns false if a long read, such as a
    /// backup, still holds them. PostgreSQL's files are its administrator's to vacuum.
    pub async fn purge(&self) -> Result<bool, Error> {
        match &self.0 {
            Backend::Sqlite(pools) => Box::pin(sqlite::purge(pools)).await,
            Backend::Postgres(_) => Ok(true),
        }
    }

    /// Makes one short attempt, and returns whether it worked. If not, a [purge](Self::purge) would fail too.
    pub async fn empty_write_ahead_log(&self) -> Result<bool, Error> {
        match &self.0 {
            Backend::Sqlite(pools) => Box::pin(sqlite::empty_write_ahead_log(pools)).await,
            Backend::Postgres(_) => Ok(true),
        }
    }

    /// Fails unless the database answers soon.
    pub async fn ping(&self) -> Result<(), Error> {
        let ping = async { sql!("SELECT 1").exists(&mut self.read().await?).await.map(drop) };
        tokio::time::timeout(PING_TIMEOUT, ping).await.map_err(|_| sqlx::Error::PoolTimedOut)?
    }

    pub async fn close(&self) {
        match &self.0 {
            Backend::Sqlite(pools) => pools.close().await,
            Backend::Postgres(pools) => pools.close().await,
        }
    }
}
