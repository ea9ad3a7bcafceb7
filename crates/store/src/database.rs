//! Opens a database of either engine, and hands out its connections.
//!
//! The drivers' futures are large. They are boxed here, so that the futures of all callers stay small.

use std::{
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use sqlx::{Postgres, SqlStr, pool::PoolConnection};

use crate::{
    Connection, Engine, Error, Transaction,
    connection::Held,
    engine::{
        checkpoints::Checkpoints,
        postgres, purge,
        sqlite::{self, SQLITE_FILE},
    },
    own_thread,
    statement::sql,
};

const PING_TIMEOUT: Duration = Duration::from_secs(5);

/// Long enough for several commits of events.
const LONGEST_PAUSE: Duration = Duration::from_millis(30);

/// Clones share their connections.
#[derive(Clone)]
pub struct Database {
    backend: Arc<Backend>,
    lane: Lane,
}

/// Each kind of reading has its own few connections, so that no slow kind keeps a quicker one waiting.
#[derive(Clone, Copy)]
pub enum Lane {
    /// Credentials, settings and all that ingest reads.
    Quick,
    /// The records behind a page or an answer of the API.
    Pages,
    /// Work that reads much of a log: reports, exports, retention and erasure.
    Bulk,
}

enum Backend {
    Sqlite(sqlite::Pools, Checkpoints),
    Postgres(postgres::Pools),
}

enum TurnToWrite {
    Sqlite(sqlite::Turn),
    Postgres(Box<PoolConnection<Postgres>>),
}

impl TurnToWrite {
    async fn begin(self) -> Result<Transaction, Error> {
        Ok(Transaction(Connection::new(match self {
            Self::Sqlite(turn) => Held::Sqlite(turn.begin().await?),
            Self::Postgres(connection) => {
                let begin = Some(SqlStr::from_static(postgres::BEGIN_WRITE));
                Held::PostgresTransaction(sqlx::Transaction::begin(*connection, begin).await?)
            }
        })))
    }
}

impl Backend {
    async fn sqlite(file: &Path, may_set_up: bool) -> Result<Self, Error> {
        let pools = Box::pin(sqlite::open(file, may_set_up)).await?;
        let checkpoints = Checkpoints::new(pools.writer.clone());
        Ok(Self::Sqlite(pools, checkpoints))
    }
}

impl Database {
    /// Sets an empty database up, and brings an old one up to date. With no `url`, it is a file in the folder `data`.
    pub async fn open(url: Option<&str>, data: &Path) -> Result<Self, Error> {
        Self::connect(url, data, true).await
    }

    /// Unless `may_set_up`, this creates no file and no table where there is none.
    pub async fn connect(url: Option<&str>, data: &Path, may_set_up: bool) -> Result<Self, Error> {
        let backend = match url.map(|url| (url.split(':').next().unwrap_or_default(), url)) {
            None => Backend::sqlite(&data.join(SQLITE_FILE), may_set_up).await?,
            Some(("sqlite", url)) => Backend::sqlite(&sqlite::file_in(url)?, may_set_up).await?,
            Some(("postgres" | "postgresql", url)) => {
                Backend::Postgres(Box::pin(postgres::open(url, may_set_up)).await?)
            }
            Some(_) => return Err(Error::Setup("the database URL must start with postgres:// or sqlite://".into())),
        };
        Ok(Self { backend: backend.into(), lane: Lane::Quick })
    }

    /// The same database, whose reads go by that lane.
    pub fn in_lane(&self, lane: Lane) -> Self {
        Self { lane, ..self.clone() }
    }

    pub fn engine(&self) -> Engine {
        match *self.backend {
            Backend::Sqlite(..) => Engine::Sqlite,
            Backend::Postgres(_) => Engine::Postgres,
        }
    }

    pub async fn read(&self) -> Result<Connection, Error> {
        Ok(Connection::new(match &*self.backend {
            Backend::Sqlite(pools, _) => Held::Sqlite(pools.readers.of(self.lane).acquire().await?),
            Backend::Postgres(pools) => Held::Postgres(Box::pin(pools.readers.of(self.lane).acquire()).await?),
        }))
    }

    /// Sees every table as it stood at one moment, and holds up no write.
    pub async fn snapshot(&self) -> Result<Connection, Error> {
        Ok(Connection::new(match &*self.backend {
            Backend::Sqlite(pools, _) => {
                let lease = pools.readers.of(self.lane).acquire().await?;
                lease.execute("BEGIN").await?;
                Held::Sqlite(lease)
            }
            Backend::Postgres(pools) => Held::PostgresTransaction(
                Box::pin(pools.readers.of(self.lane).begin_with(postgres::BEGIN_SNAPSHOT)).await?,
            ),
        }))
    }

    /// On SQLite this already holds the only write lock. On PostgreSQL, rows are locked as they are read.
    pub async fn write(&self) -> Result<Transaction, Error> {
        self.turn_to_write().await?.begin().await
    }

    /// As [`Self::write`], for many short statements. `work` runs on a thread of its own, and may block.
    ///
    /// The thread is taken only once there is a connection for it, so the writers that wait hold none.
    pub async fn write_on_own_thread<T, Work>(
        &self,
        work: impl FnOnce(Transaction) -> Work + Send + 'static,
    ) -> Result<T, Error>
    where
        T: Send + 'static,
        Work: Future<Output = T> + Send,
    {
        let turn = self.turn_to_write().await?;
        own_thread::run(async move { Ok(work(turn.begin().await?).await) }).await?
    }

    async fn turn_to_write(&self) -> Result<TurnToWrite, Error> {
        Ok(match &*self.backend {
            Backend::Sqlite(pools, checkpoints) => {
                let turn = pools.writer.turn().await?;
                checkpoints.note_write();
                TurnToWrite::Sqlite(turn)
            }
            Backend::Postgres(pools) => TurnToWrite::Postgres(Box::new(Box::pin(pools.writers.acquire()).await?)),
        })
    }

    /// As [`Self::write`], for filling a new file that nobody else has open.
    pub async fn write_in_bulk(&self) -> Result<Transaction, Error> {
        match &*self.backend {
            Backend::Sqlite(pools, _) => {
                Ok(Transaction(Connection::new(Held::Sqlite(sqlite::begin_bulk(pools).await?))))
            }
            Backend::Postgres(_) => self.write().await,
        }
    }

    /// Leaves no deleted bytes in SQLite's files. Returns false if a long read, such as a
    /// backup, still holds them. PostgreSQL's files are its administrator's to vacuum.
    pub async fn purge(&self) -> Result<bool, Error> {
        match &*self.backend {
            Backend::Sqlite(pools, _) => Box::pin(purge::run(pools)).await,
            Backend::Postgres(_) => Ok(true),
        }
    }

    /// Does the part of a [purge](Self::purge) that grows with SQLite's file, unless it is done. Returns how many pages
    /// it read.
    pub async fn prepare_purge(&self) -> Result<i64, Error> {
        match &*self.backend {
            Backend::Sqlite(pools, _) => Box::pin(purge::prepare(pools)).await,
            Backend::Postgres(_) => Ok(0),
        }
    }

    /// Makes one short attempt, and returns whether it worked. If not, a [purge](Self::purge) would fail too.
    pub async fn empty_write_ahead_log(&self) -> Result<bool, Error> {
        match &*self.backend {
            Backend::Sqlite(pools, _) => Box::pin(purge::empty_write_ahead_log(pools)).await,
            Backend::Postgres(_) => Ok(true),
        }
    }

    /// Fails unless the database answers soon.
    pub async fn ping(&self) -> Result<(), Error> {
        let ping = async { sql!("SELECT 1").exists(&mut self.read().await?).await.map(drop) };
        tokio::time::timeout(PING_TIMEOUT, ping).await.map_err(|_| sqlx::Error::PoolTimedOut)?
    }

    pub async fn close(&self) {
        match &*self.backend {
            Backend::Sqlite(pools, checkpoints) => {
                checkpoints.finish().await;
                pools.close().await;
            }
            Backend::Postgres(pools) => pools.close().await,
        }
    }
}

/// Call it between two transactions of a long job, with the start of the last, so that other writers get their turn.
pub async fn make_way(began: Instant) {
    tokio::time::sleep(began.elapsed().min(LONGEST_PAUSE)).await;
}
