//! Has deleted bytes leave SQLite's files, while others go on writing.
//!
//! `secure_delete` blanks what is deleted. But when SQLite rebalances a b-tree, it can leave a copy of a row in the unused
//! middle of a page, and the write-ahead log keeps old pages. So a purge blanks those middles, and empties the log.

use std::{
    collections::BTreeSet,
    path::PathBuf,
    time::{Duration, Instant},
};

use futures::TryStreamExt;
use sqlx::{Executor, Row, Sqlite, SqliteConnection};

use super::{
    Pools,
    sqlite::{BEGIN_WRITE, SETTINGS},
    sqlite_format::{self, MAX_PAGES, leftovers},
};
use crate::{Error, Lane, make_way};

const PAGES_PER_COMMIT: usize = 256;
/// After this many tries to catch up with the other writers, they wait for the rest.
const MOST_ROUNDS: usize = 20;
const TIME_TO_EMPTY_LOG: Duration = Duration::from_secs(15);
const BETWEEN_CHECKPOINTS: Duration = Duration::from_millis(100);

/// Reads the write-ahead log as it grows.
struct LogTail {
    path: PathBuf,
    page_bytes: usize,
    salt: Option<[u8; 8]>,
    frames_read: u64,
}

/// Returns false if a long read still keeps old pages in the log.
pub(crate) async fn run(pools: &Pools<Sqlite>) -> Result<bool, Error> {
    let can_sweep = "SELECT sqlite_compileoption_used('ENABLE_DBPAGE_VTAB') AND page_count < ? FROM pragma_page_count";
    match sqlx::query_scalar(can_sweep).bind(MAX_PAGES).fetch_one(pools.readers(Lane::Quick)).await? {
        true => sweep(pools).await?,
        false => rewrite(pools).await?,
    }
    let deadline = Instant::now() + TIME_TO_EMPTY_LOG;
    while !empty_write_ahead_log(pools).await? {
        if Instant::now() > deadline {
            return Ok(false);
        }
        tokio::time::sleep(BETWEEN_CHECKPOINTS).await;
    }
    Ok(true)
}

/// Makes one short attempt.
pub(crate) async fn empty_write_ahead_log(pools: &Pools<Sqlite>) -> Result<bool, Error> {
    // This copies most pages and holds up no writer. The checkpoint after it does, also while it waits for readers.
    pools.readers(Lane::Bulk).execute("PRAGMA wal_checkpoint(PASSIVE)").await?;
    let mut connection = pools.writers.acquire().await?;
    // In one go, so that a caller who gives up cannot leave the short timeout behind.
    let truncate = format!("PRAGMA busy_timeout = 50; PRAGMA wal_checkpoint(TRUNCATE); {SETTINGS}");
    let rows = connection.fetch_all(sqlx::AssertSqlSafe(truncate)).await?;
    let was_blocked: i64 = rows.iter().find_map(|row| row.try_get("busy").ok()).ok_or(sqlx::Error::RowNotFound)?;
    Ok(was_blocked == 0)
}

/// Writers wait for all of it.
async fn rewrite(pools: &Pools<Sqlite>) -> Result<(), Error> {
    Ok(pools.writers.execute("VACUUM").await.map(drop)?)
}

async fn sweep(pools: &Pools<Sqlite>) -> Result<(), Error> {
    // While this lasts, all that is written stays in the write-ahead log.
    let mut snapshot = pools.readers(Lane::Bulk).begin().await?;
    let mut pages = with_leftovers(&mut snapshot).await?;
    let mut tail = LogTail::of(&mut snapshot).await?;
    // A rebalancing can give a page another number before its turn comes. The log then has it under the new one.
    for _ in 0..MOST_ROUNDS {
        blank_in_steps(pools, pages).await?;
        pages = tail.next_pages(pools).await?;
        if pages.len() <= PAGES_PER_COMMIT {
            break;
        }
    }
    let mut transaction = pools.writers.begin_with(BEGIN_WRITE).await?;
    pages.extend(tail.next_pages(pools).await?);
    blank(&mut transaction, &Vec::from_iter(pages)).await?;
    transaction.commit().await?;
    Ok(snapshot.commit().await?)
}

async fn with_leftovers(snapshot: &mut SqliteConnection) -> Result<BTreeSet<i64>, Error> {
    let mut found = BTreeSet::new();
    let mut pages = snapshot.fetch("SELECT pgno, data FROM sqlite_dbpage");
    while let Some(page) = pages.try_next().await? {
        let number = page.try_get(0)?;
        found.extend(leftovers(number, page.try_get(1)?).map(|_| number));
        tokio::task::coop::consume_budget().await;
    }
    Ok(found)
}

async fn blank_in_steps(pools: &Pools<Sqlite>, pages: BTreeSet<i64>) -> Result<(), Error> {
    for step in Vec::from_iter(pages).chunks(PAGES_PER_COMMIT) {
        let mut transaction = pools.writers.begin_with(BEGIN_WRITE).await?;
        let began = Instant::now();
        blank(&mut transaction, step).await?;
        transaction.commit().await?;
        make_way(began).await;
    }
    Ok(())
}

/// Each page is judged again, since it may have changed.
async fn blank(transaction: &mut SqliteConnection, pages: &[i64]) -> Result<(), Error> {
    for &number in pages {
        let read = sqlx::query_scalar("SELECT data FROM sqlite_dbpage WHERE pgno = ?").bind(number);
        let mut page: Vec<u8> = read.fetch_optional(&mut *transaction).await?.unwrap_or_default();
        if let Some(unused) = leftovers(number, &page) {
            page[unused].fill(0);
            transaction
                .execute(sqlx::query("UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?").bind(page).bind(number))
                .await?;
        }
    }
    Ok(())
}

impl LogTail {
    async fn of(connection: &mut SqliteConnection) -> Result<Self, Error> {
        let select = "SELECT file || '-wal', page_size FROM pragma_database_list, pragma_page_size WHERE name = 'main'";
        let (path, page_bytes): (String, u32) = sqlx::query_as(select).fetch_one(connection).await?;
        Ok(Self { path: path.into(), page_bytes: page_bytes as usize, salt: None, frames_read: 0 })
    }

    /// The pages that were committed with leftovers since the last call.
    async fn next_pages(&mut self, pools: &Pools<Sqlite>) -> Result<BTreeSet<i64>, Error> {
        let failed = |cause: std::io::Error| Error::File { path: self.path.clone(), cause: cause.into() };
        let salt = sqlite_format::salt_of_log(&self.path).map_err(failed)?;
        let start = if salt == self.salt { self.frames_read } else { 0 };
        let state = pools.readers(Lane::Quick).fetch_one("PRAGMA wal_checkpoint(NOOP)").await?;
        let end: u64 = state.try_get("log")?;
        let path = self.path.clone();
        let page_bytes = self.page_bytes;
        let read =
            tokio::task::spawn_blocking(move || sqlite_format::logged_with_leftovers(&path, page_bytes, start..end));
        let pages = read.await.map_err(std::io::Error::other).flatten().map_err(failed)?;
        self.salt = salt;
        self.frames_read = end;
        Ok(pages)
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::engine::sqlite;

    /// Rows of many sizes in no order, which has SQLite rebalance.
    async fn fill(pools: &Pools<Sqlite>, mark: &str, rows: u32) {
        let insert = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?2)
            INSERT INTO notes SELECT (i * 7919 % 10007) || ?1 || substr(hex(zeroblob(200)), 1, i * 31 % 300) FROM n";
        pools.writers.execute(sqlx::query(insert).bind(mark).bind(rows)).await.unwrap();
    }

    async fn after_a_deletion(file: &Path) -> Pools<Sqlite> {
        let pools = sqlite::open(file, true).await.unwrap();
        pools
            .writers
            .execute("CREATE TABLE notes (text TEXT); CREATE INDEX notes_by_text ON notes (text)")
            .await
            .unwrap();
        fill(&pools, "kept", 20_000).await;
        fill(&pools, "erased", 20_000).await;
        pools.writers.execute("DELETE FROM notes WHERE text LIKE '%erased%'").await.unwrap();
        assert!(empty_write_ahead_log(&pools).await.unwrap());
        pools
    }

    /// Another process reads the files, since closing one here would drop SQLite's locks on it.
    fn has_erased_bytes(folder: &Path) -> bool {
        std::process::Command::new("grep").args(["-rqa", "erased"]).arg(folder).status().unwrap().success()
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn copies_that_a_deletion_leaves_are_gone_after_a_sweep_under_load() {
        let folder = tempfile::tempdir().unwrap();
        let pools = after_a_deletion(&folder.path().join("db")).await;
        assert!(has_erased_bytes(folder.path()), "`secure_delete` alone has become enough");
        let write = async {
            for _ in 0..20 {
                fill(&pools, "later", 500).await;
            }
        };
        tokio::join!(sweep(&pools), write).0.unwrap();
        assert!(empty_write_ahead_log(&pools).await.unwrap());
        assert!(!has_erased_bytes(folder.path()));
        let state = "SELECT integrity_check, (SELECT COUNT(*) FROM notes) FROM pragma_integrity_check";
        let state: (String, i64) = sqlx::query_as(state).fetch_one(&pools.writers).await.unwrap();
        assert_eq!(state, ("ok".into(), 30_000));
    }

    #[tokio::test]
    async fn a_build_that_cannot_sweep_rewrites_the_file() {
        let folder = tempfile::tempdir().unwrap();
        let pools = after_a_deletion(&folder.path().join("db")).await;
        rewrite(&pools).await.unwrap();
        assert!(empty_write_ahead_log(&pools).await.unwrap());
        assert!(!has_erased_bytes(folder.path()));
    }

    #[tokio::test]
    async fn the_log_tells_of_every_page_that_gained_leftovers_since_the_snapshot() {
        let folder = tempfile::tempdir().unwrap();
        let pools = after_a_deletion(&folder.path().join("db")).await;
        assert!(run(&pools).await.unwrap());
        let mut snapshot = pools.readers(Lane::Bulk).begin().await.unwrap();
        assert_eq!(with_leftovers(&mut snapshot).await.unwrap(), BTreeSet::new());
        let mut tail = LogTail::of(&mut snapshot).await.unwrap();
        let mut told = tail.next_pages(&pools).await.unwrap();
        for _ in 0..3 {
            fill(&pools, "later", 5000).await;
            told.extend(tail.next_pages(&pools).await.unwrap());
        }
        let present = with_leftovers(&mut pools.writers.acquire().await.unwrap()).await.unwrap();
        assert!(!present.is_empty() && present.is_subset(&told));
    }
}
